//! Mouths, and how what meets one's throat leaves another's.

use geodesic_geometry::{Placement, PlacementError};
use glam::{Affine3A, DAffine3, DMat3, DVec3, Vec2, Vec3, Vec3Swizzles};

use crate::ShapeType;
use crate::field::{Edge, Field};
use crate::model::{FieldSettings, MetricModel};

/// The wormholes that one ray may pass.
pub const MAX_CROSSINGS: u32 = 32;

/// Negates local Z.
const S: DVec3 = DVec3::new(1.0, 1.0, -1.0);

/// A half turn about local Y.
const HALF_TURN: DVec3 = DVec3::new(-1.0, 1.0, -1.0);

/// How far a flat mouth is in front of its node, in metres, so that a wall in the same plane does not hide it.
const WALL_OFFSET: f32 = 1e-3;

/// The first two numbers are part of the script API.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Chart {
    Ellis = 0,
    Portal = 1,
    /// These two are flat portals. In unit space they reach from -1 to 1 in the XY plane, and their front faces +Z.
    Rectangle,
    Ellipse,
}

impl Chart {
    #[inline]
    pub fn is_flat(self) -> bool {
        matches!(self, Self::Rectangle | Self::Ellipse)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mouth {
    pub placement: Placement,
    /// The local radius of the throat's sphere: half of `b`. It is 1 for a flat mouth, whose placement has its size.
    pub throat: f32,
    pub chart: Chart,
}

/// A mouth, and the one that it leads to. It is crossed by the first one's chart.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MouthPair {
    pub from: Mouth,
    pub to: Mouth,
}

impl Mouth {
    /// A flat mouth of some local size. Its axes are made perpendicular and right-handed.
    pub fn flat(placement: &Placement, size: Vec2, chart: Chart) -> Result<Self, PlacementError> {
        let Affine3A { matrix3: basis, translation } = *placement.world_from_local();
        let normal = basis.x_axis.cross(basis.y_axis).normalize() * basis.determinant().signum();
        let (up, half) =
            (basis.y_axis.normalize(), size * Vec2::new(basis.x_axis.length(), basis.y_axis.length()) / 2.0);
        let [x, y, z] = [up.cross(normal) * half.x, up * half.y, normal * half.min_element()];
        let placement = Placement::new(Affine3A::from_cols(x, y, z, translation + normal * WALL_OFFSET))?;
        Ok(Self { placement, throat: 1.0, chart })
    }

    /// Its bend, as a field that is hollow inside the throat. A portal's has no thickness. A flat mouth's is a box
    /// behind it, which takes only the rays that come in by its front.
    pub fn field(&self, edge: Edge) -> Field {
        if self.chart.is_flat() {
            let behind = Placement::new(*self.placement.world_from_local() * Affine3A::from_translation(Vec3::NEG_Z));
            let (model, shape) = (MetricModel::Mouth, ShapeType::Box);
            let settings = FieldSettings { model, shape, r_inner: 1.0, r_outer: 1.0, ..Default::default() };
            return Field::new(settings, behind.unwrap_or(self.placement));
        }
        let edge = if self.chart == Chart::Ellis { edge } else { Edge::sharp(self.throat) };
        let (r_inner, r_outer, edge_fade) = (self.throat, edge.radius.max(self.throat), edge.fade);
        let settings = FieldSettings { model: MetricModel::Mouth, r_inner, r_outer, edge_fade, ..Default::default() };
        Field::new(settings, self.placement)
    }

    pub fn center(&self) -> DVec3 {
        self.placement.world_from_local().translation.as_dvec3()
    }

    /// From a space in which the throat is the unit sphere.
    pub fn world_from_unit(&self) -> DAffine3 {
        DAffine3::from_mat3_translation(self.basis() * f64::from(self.throat), self.center())
    }

    pub fn unit_point(&self, point: DVec3) -> DVec3 {
        self.unit_vector(point - self.center())
    }

    pub fn unit_vector(&self, vector: DVec3) -> DVec3 {
        self.basis().inverse() * vector / f64::from(self.throat)
    }

    /// Where a line leaves the throat.
    pub fn far_side(&self, point: DVec3, direction: DVec3) -> DVec3 {
        self.world_from_unit().transform_point3(far_side(self.unit_point(point), self.unit_vector(direction)))
    }

    /// The share of a straight move at which it is first in the throat and going deeper, if it ever is.
    pub fn entry(&self, from: DVec3, to: DVec3) -> Option<f64> {
        let (start, along) = (self.unit_point(from), self.unit_vector(to - from));
        if self.chart.is_flat() {
            let share = -start.z / along.z;
            return (start.z >= 0.0 && start.z + along.z < 0.0 && self.surrounds(start + along * share))
                .then_some(share);
        }
        let closest = -start.dot(along) / along.length_squared();
        let half = ((1.0 - (start + along * closest).length_squared()) / along.length_squared()).sqrt();
        (closest > 0.0 && closest - half <= 1.0).then_some((closest - half).max(0.0))
    }

    /// Whether a ray is on a flat mouth's front, to within rounding, and is going in.
    pub fn is_at_front(&self, point: DVec3, direction: DVec3) -> bool {
        let rounding = 1e-4 + 4e-7 * self.center().length() / self.basis().z_axis.length();
        let place = self.unit_point(point);
        place.z.abs() <= rounding && self.unit_vector(direction).z < 0.0 && self.surrounds(place / (1.0 + rounding))
    }

    /// Whether a flat mouth's outline goes round a point of unit space.
    pub fn surrounds(&self, place: DVec3) -> bool {
        (if self.chart == Chart::Ellipse { place.xy().length_squared() } else { place.xy().abs().max_element() }) <= 1.0
    }

    /// Whether a point is in a throat that is a sphere.
    pub fn holds(&self, point: DVec3) -> bool {
        !self.chart.is_flat() && self.unit_point(point).length_squared() < 1.0
    }

    /// Whether two spheres of these local radii, round two mouths of one world, overlap. Exact for even scales.
    pub fn overlaps(&self, radius: f32, other: &Self, other_radius: f32) -> bool {
        let between = other.center() - self.center();
        let share = |mouth: &Self, radius: f32| f64::from(radius / mouth.throat) / mouth.unit_vector(between).length();
        share(self, radius) + share(other, other_radius) > 1.0
    }

    fn basis(&self) -> DMat3 {
        self.placement.world_from_local().as_daffine3().matrix3
    }
}

impl MouthPair {
    /// Where a point at or near the throat is, seen from the other mouth.
    ///
    /// The inside of an Ellis throat is the outside of the other, by inversion, so a point need not be on the sphere.
    pub fn point(&self, point: DVec3) -> DVec3 {
        let p = self.from.unit_point(point);
        self.to.world_from_unit().transform_point3(match self.from.chart {
            // The very centre is infinitely far away.
            Chart::Ellis => S * p.normalize_or(DVec3::Z) / p.length().max(1e-4),
            Chart::Portal => p,
            Chart::Rectangle | Chart::Ellipse => HALF_TURN * p,
        })
    }

    /// What becomes of directions at a point, up to their length.
    pub fn turn(&self, point: DVec3) -> DMat3 {
        let local = match self.from.chart {
            Chart::Ellis => {
                let n = self.from.unit_point(point).normalize_or(DVec3::Z);
                DMat3::from_diagonal(S) * (DMat3::IDENTITY - DMat3::from_cols(n * n.x, n * n.y, n * n.z) * 2.0)
            }
            Chart::Portal => DMat3::IDENTITY,
            Chart::Rectangle | Chart::Ellipse => DMat3::from_diagonal(HALF_TURN),
        };
        self.to.basis() * local * self.from.basis().inverse()
    }

    /// Where a ray that has met the throat leaves the other mouth, and its unit direction.
    pub fn ray(&self, point: DVec3, direction: DVec3) -> (DVec3, DVec3) {
        let (beyond, direction) = (self.point(point), (self.turn(point) * direction).normalize());
        let exit = match self.from.chart {
            Chart::Ellis => beyond,
            Chart::Portal => self.to.far_side(beyond, direction),
            // A ray that is just short of the entrance must not start in the wall behind the exit.
            Chart::Rectangle | Chart::Ellipse => {
                beyond - self.to.basis().z_axis * self.to.unit_point(beyond).z.min(0.0)
            }
        };
        (exit, direction)
    }
}

/// Where a line leaves the unit sphere.
fn far_side(point: DVec3, along: DVec3) -> DVec3 {
    let along = along.normalize();
    let closest = point.reject_from_normalized(along);
    closest + along * (1.0 - closest.length_squared()).max(0.0).sqrt()
}
