//! Where a field acts, and its bend, in double precision.

use glam::{DMat3, DVec3};

use super::Field;
use crate::model::{BlackHole, FieldModel, FieldPoint};

impl Field {
    /// Turns an offset from the centre, or a direction, into the field's own space.
    #[inline]
    pub fn to_local(&self, offset: DVec3) -> DVec3 {
        self.inverse() * offset
    }

    #[inline]
    pub fn local_point(&self, point: DVec3) -> DVec3 {
        self.to_local(point - self.center().as_dvec3())
    }

    #[inline]
    fn inverse(&self) -> DMat3 {
        self.placement.local_from_world().as_daffine3().matrix3
    }

    pub fn acts_at(&self, point: DVec3) -> bool {
        let (settings, local) = (&self.settings, self.local_point(point));
        let r = settings.shape.radius(local);
        r <= f64::from(settings.r_outer)
            && self.domain.hollow_radius.is_none_or(|hollow| r >= f64::from(hollow))
            && !(self.domain.has_floor && local.y < 0.0)
    }

    /// A ray's direction once it has met the surface at `point`, by Snell's law. It may be totally reflected.
    pub fn refracted(&self, point: DVec3, direction: DVec3) -> DVec3 {
        let local = self.local_point(point);
        let (outward, index) = (
            (self.inverse().transpose() * self.settings.shape.normal(local)).normalize(),
            self.model.surface_index(local),
        );
        let (normal, ratio) = if direction.dot(outward) < 0.0 { (outward, index.recip()) } else { (-outward, index) };
        direction.refract(normal, ratio).try_normalize().unwrap_or_else(|| direction.reflect(normal))
    }

    /// The local radius of the horizon, if there is one.
    pub fn horizon(&self) -> Option<f64> {
        self.black_hole().map(BlackHole::horizon)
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

    /// The coordinate time that light takes for a metre, if this field acts there alone.
    pub fn slowness(&self, point: DVec3, direction: DVec3, is_backward: bool) -> f64 {
        let local = self.local_point(point);
        let slowness = match self.settings.kerr() {
            _ if !self.domain.bends => 1.0,
            Some(kerr) if kerr.spin != 0.0 => (if is_backward { kerr.reversed() } else { kerr })
                .slowness(local / f64::from(self.settings.mass), self.to_local(direction)),
            _ => self.model.index(local),
        };
        match self.fade_at(local) {
            _ if !(slowness.is_finite() && slowness > 0.0) => 1.0,
            1.0 => slowness,
            fade => slowness.powf(fade),
        }
    }

    /// The bend `a` without spin, continued smoothly past the shape. Zero at the centre and behind a horizon, where it
    /// has no value.
    pub fn bend(&self, point: DVec3) -> DVec3 {
        if !self.domain.bends {
            return DVec3::ZERO;
        }
        let offset = point - self.center().as_dvec3();
        let point = FieldPoint { offset, local: self.to_local(offset), local_from_world: self.inverse() };
        self.model.bend(&point) * self.fade_at(point.local)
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
        self.placement.world_from_local().as_daffine3().matrix3 * bend * (mass * self.fade_at(x * mass))
    }
}
