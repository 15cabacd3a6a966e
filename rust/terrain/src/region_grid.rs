//! The endless grid of square terrains that a streamer keeps, which are called regions.

use glam::{DAffine2, DVec2, IVec2};

use crate::Pose;

/// The most regions that are wanted in each direction from one place.
const MAX_REACH: f64 = 16.0;
/// Further out, a 32-bit position is no use.
const MAX_INDEX: f64 = 1e6;

/// Region (0, 0) is centred on the origin of a pose.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RegionGrid {
    grid_from_world: DAffine2,
    /// Of a region in the world, in metres.
    sides: DVec2,
}

impl RegionGrid {
    /// `side` is that of a region in the pose's own space.
    pub fn new(pose: &Pose, side: f64) -> Self {
        let basis = pose.xz_basis() * side;
        let grid_from_world = DAffine2::from_mat2_translation(basis, pose.origin()).inverse();
        Self { grid_from_world, sides: DVec2::new(basis.x_axis.length(), basis.y_axis.length()) }
    }

    /// Of a region, in metres.
    pub fn width(&self) -> f64 {
        self.sides.max_element()
    }

    /// The region that holds a point.
    pub fn region_at(&self, xz: DVec2) -> Option<IVec2> {
        let place = self.grid_from_world.transform_point2(xz).round();
        place.abs().cmple(DVec2::splat(MAX_INDEX)).all().then(|| place.as_ivec2())
    }

    /// From a point to the nearest part of a region, in metres.
    pub fn distance(&self, region: IVec2, xz: DVec2) -> f64 {
        let outside = (self.grid_from_world.transform_point2(xz) - region.as_dvec2()).abs() - 0.5;
        (outside.max(DVec2::ZERO) * self.sides).length()
    }

    /// The regions within `reach` of a point, by rows, with their distances.
    pub fn regions_near(self, xz: DVec2, reach: f64) -> impl Iterator<Item = (IVec2, f64)> {
        let span = (reach / self.sides).ceil().min(DVec2::splat(MAX_REACH)).as_ivec2();
        let rows = self
            .region_at(xz)
            .into_iter()
            .flat_map(move |middle| (-span.y..=span.y).map(move |z| middle + IVec2::Y * z));
        let regions = rows.flat_map(move |middle| (-span.x..=span.x).map(move |x| middle + IVec2::X * x));
        regions.map(move |region| (region, self.distance(region, xz))).filter(move |(_, distance)| *distance <= reach)
    }

    /// Whether [`regions_near`](Self::regions_near) gives all that are within `reach`.
    pub fn can_reach(&self, reach: f64) -> bool {
        reach <= self.sides.min_element() * MAX_REACH
    }
}
