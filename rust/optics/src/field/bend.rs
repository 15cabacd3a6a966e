//! Each model's bend in double precision.

use glam::{DMat3, DVec3};

use super::{Field, FieldSettings, MetricModel, ShapeType};

/// A ray is given up where the index falls below this: the bend is infinite where it is zero.
pub const LEAST_INDEX: f64 = 1e-3;

/// `−d ln n / dr` of a black hole, outside its horizon at `mass / 2`.
pub fn black_hole_pull(mass: f64, r: f64) -> f64 {
    let m = mass / (2.0 * r);
    mass / (r * r) * (2.0 - m) / (1.0 - m * m)
}

impl ShapeType {
    /// The distance from the centre by which the shape is `radius ≤ r_outer`.
    pub fn radius(self, local: DVec3) -> f64 {
        match self {
            Self::Sphere => local.length(),
            Self::Box => local.abs().max_element(),
        }
    }
}

impl FieldSettings {
    /// `−d ln n / dr` of a model whose index depends on `r` alone, and otherwise zero.
    pub(super) fn pull(&self, r: f64) -> f64 {
        let (outer, throat) = (f64::from(self.r_outer), f64::from(self.r_inner));
        match self.model {
            MetricModel::BlackHole => black_hole_pull(self.mass.into(), r),
            MetricModel::Luneburg => r / (2.0 * outer * outer - r * r).max((LEAST_INDEX * outer).powi(2)),
            MetricModel::FishEye => 2.0 * r / (outer * outer + r * r),
            MetricModel::Eaton => outer / (r * (2.0 * outer - r).max(0.1 * outer)),
            MetricModel::Mouth => 2.0 * throat * throat / (r * (r * r + throat * throat)),
            _ => 0.0,
        }
    }

    /// A mirage's `d ln n / dy`, continued a little below its floor.
    pub(super) fn mirage_lift(&self, y: f64) -> f64 {
        let depth = f64::from(self.coefficients[0]);
        let dip = f64::from(self.amp) * (-y / depth).min(1.0).exp();
        dip / (depth * (1.0 - dip).max(LEAST_INDEX))
    }

    /// An index model's `∇ ln n`, in its own space.
    fn gradient(&self, local: DVec3) -> DVec3 {
        let (amp, outer) = (f64::from(self.amp), f64::from(self.r_outer));
        match (self.model, &self.indices, &self.turbulence) {
            (MetricModel::Rod, ..) => {
                let across = local.with_z(0.0);
                across.normalize_or_zero() * (-amp * (amp * across.length()).tanh())
            }
            (MetricModel::Mirage, ..) => DVec3::Y * self.mirage_lift(local.y),
            (MetricModel::Sampled, Some(grid), _) => grid.gradient(local / outer) / outer,
            (MetricModel::Turbulence, _, Some(waves)) => waves.gradient(local, self.shape, outer) * amp,
            _ => match local.length() {
                r if r <= self.static_horizon().unwrap_or(0.0) => DVec3::ZERO,
                r => local * (-self.pull(r) / r),
            },
        }
    }

    /// That of the same hole without spin.
    pub(super) fn static_horizon(&self) -> Option<f64> {
        self.kerr().map(|_| f64::from(self.mass) / 2.0)
    }

    /// Whether the index at a local point of the shape is too near zero, or is not a number.
    pub fn is_void_at(&self, local: DVec3) -> bool {
        match self.model {
            MetricModel::Luneburg => {
                2.0 - local.length_squared() / f64::from(self.r_outer).powi(2) < LEAST_INDEX.powi(2)
            }
            MetricModel::Mirage if self.bends() => {
                1.0 - f64::from(self.amp) * (-local.y.max(0.0) / f64::from(self.coefficients[0])).exp() < LEAST_INDEX
            }
            _ => false,
        }
    }
}

impl Field {
    /// Turns an offset from the centre, or a direction, into the field's own space.
    pub fn to_local(&self, offset: DVec3) -> DVec3 {
        self.inverse() * offset
    }

    pub fn local_point(&self, point: DVec3) -> DVec3 {
        self.to_local(point - self.center().as_dvec3())
    }

    fn inverse(&self) -> DMat3 {
        self.placement.local_from_world().as_daffine3().matrix3
    }

    pub fn acts_at(&self, point: DVec3) -> bool {
        let (settings, local) = (&self.settings, self.local_point(point));
        let r = settings.shape.radius(local);
        r <= f64::from(settings.r_outer)
            && settings.hollow_radius().is_none_or(|hollow| r >= f64::from(hollow))
            && !(settings.has_floor() && local.y < 0.0)
    }

    /// The local radius of the horizon, if there is one.
    pub fn horizon(&self) -> Option<f64> {
        self.settings.kerr().map(|kerr| kerr.horizon() * f64::from(self.settings.mass))
    }

    /// The local radius inside which a falling ray is absorbed. The bend is infinite on the horizon itself, and a
    /// spinning hole winds a ray round it without end. No ray turns back this far in.
    pub fn point_of_no_return(&self) -> Option<f64> {
        self.horizon().map(|horizon| horizon * (1.001 + 0.2 * f64::from(self.settings.spin).powi(2)))
    }

    /// The rate of a clock at rest, over that of one far away.
    pub fn lapse(&self, point: DVec3) -> f64 {
        self.settings.kerr().map_or(1.0, |kerr| kerr.lapse(self.local_point(point) / f64::from(self.settings.mass)))
    }

    /// The bend `a` without spin, continued smoothly past the shape. Zero at the centre and behind a horizon, where it
    /// has no value.
    pub fn bend(&self, point: DVec3) -> DVec3 {
        let (settings, local) = (&self.settings, self.local_point(point));
        if !settings.bends() {
            return DVec3::ZERO;
        }
        if !settings.model.has_curve() {
            return self.inverse().transpose() * settings.gradient(local) * settings.fade_at(local);
        }
        let u = (settings.shape.radius(local) - f64::from(settings.r_inner)) * f64::from(settings.ramp());
        let outward = (point - self.center().as_dvec3()).normalize_or_zero();
        outward * f64::from(settings.outward_amp()) * settings.curve_at(u.clamp(0.0, 1.0)) * settings.fade_at(local)
    }

    /// The whole bend of a ray that is followed forward or backward in time.
    pub fn bend_along(&self, point: DVec3, direction: DVec3, is_backward: bool) -> DVec3 {
        let Some(kerr) = self.settings.kerr().filter(|kerr| kerr.spin != 0.0) else { return self.bend(point) };
        let mass = f64::from(self.settings.mass);
        let x = self.local_point(point) / mass;
        if x.length() <= kerr.horizon() {
            return DVec3::ZERO;
        }
        let bend = if is_backward { kerr.reversed() } else { kerr }.bend(x, self.to_local(direction) / mass);
        self.placement.world_from_local().as_daffine3().matrix3 * bend * (mass * self.settings.fade_at(x * mass))
    }
}
