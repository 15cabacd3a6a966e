use std::ops::{Add, Mul, Sub};
use std::sync::Arc;

use geodesic_blob::{Blob, Digest, Digester};
use glam::{UVec2, Vec2, Vec2Swizzles, Vec3};

use crate::{Border, Heightmap, Region};

/// A heightfield: a heightmap as triangles in its node's space, centred on the origin.
///
/// A cell is split from its corner (1, 0) to (0, 1), as HeightMapShape3D splits it. A triangle with a NaN is a hole.
#[derive(Clone, PartialEq)]
pub struct Heightfield {
    pub map: Blob<Heightmap>,
    pub cell_size: Vec2,
    pub height_scale: f32,
    /// The heights just outside its edges, for the slopes there.
    pub border: Option<Arc<Border>>,
}

impl Heightfield {
    /// The corners of a cell's two triangles, clockwise from above.
    pub const TRIANGLES: [[UVec2; 3]; 2] = [[UVec2::ZERO, UVec2::X, UVec2::Y], [UVec2::X, UVec2::ONE, UVec2::Y]];

    /// Interpolates the values at a cell's corners over its two triangles.
    #[inline]
    pub fn across_cell<T>(within: Vec2, corner: impl Fn(UVec2) -> T) -> T
    where
        T: Copy + Add<Output = T> + Sub<Output = T> + Mul<f32, Output = T>,
    {
        let (apex, weights) = if within.x + within.y > 1.0 {
            (corner(UVec2::ONE), 1.0 - within.yx())
        } else {
            (corner(UVec2::ZERO), within)
        };
        apex + (corner(UVec2::X) - apex) * weights.x + (corner(UVec2::Y) - apex) * weights.y
    }

    /// A sample's local X and Z. Everything that makes triangles uses this, so that their corners agree to the bit.
    #[inline(always)]
    pub fn place(&self, at: UVec2) -> Vec2 {
        (at.as_vec2() - self.map.cells().as_vec2() * 0.5) * self.cell_size
    }

    #[inline]
    pub fn height(&self, at: UVec2) -> f32 {
        self.map.sample(at) * self.height_scale
    }

    #[inline]
    pub fn position(&self, at: UVec2) -> Vec3 {
        let place = self.place(at);
        Vec3::new(place.x, self.height(at), place.y)
    }

    #[inline]
    pub fn uv(&self, at: UVec2) -> Vec2 {
        at.as_vec2() / self.map.cells().as_vec2()
    }

    /// The smooth slope at a sample, along X and along Z, from those of its neighbours that are there.
    #[inline]
    pub fn slope(&self, at: UVec2) -> Vec2 {
        self.height_and_slope(at).1
    }

    #[inline(always)]
    pub(crate) fn height_and_slope(&self, at: UVec2) -> (f32, Vec2) {
        let (here, [along_x, along_z]) = match self.map.sample_and_neighbours(at) {
            Some((here, [x, z])) => (here * self.height_scale, [x * self.height_scale, z * self.height_scale]),
            None => (self.height(at), self.neighbours(at)),
        };
        let rise = |Vec2 { x: before, y: after }| match (after - before) * 0.5 {
            both if !both.is_nan() => both,
            _ => [after - here, here - before].into_iter().find(|rise| !rise.is_nan()).unwrap_or(0.0),
        };
        (here, Vec2::new(rise(along_x), rise(along_z)) / self.cell_size)
    }

    /// The heights before and after a sample, along X and along Z.
    fn neighbours(&self, at: UVec2) -> [Vec2; 2] {
        [0, 1].map(|axis| {
            let step = UVec2::AXES[axis];
            let beyond =
                |is_far| self.border.as_ref().map_or(f32::NAN, |border| border.beyond(axis, is_far, at[1 - axis]));
            let before = if at[axis] > 0 { self.height(at - step) } else { beyond(false) };
            Vec2::new(before, if at[axis] < self.map.cells()[axis] { self.height(at + step) } else { beyond(true) })
        })
    }

    /// The unit normal for shading.
    #[inline]
    pub fn normal(slope: Vec2) -> Vec3 {
        Vec3::new(-slope.x, 1.0, -slope.y).normalize_or(Vec3::Y)
    }

    /// The least and greatest corners, unless it is all holes.
    pub fn bounds(&self) -> Option<(Vec3, Vec3)> {
        let (min, max) = self.map.range()?;
        let (low, high, half) = (min * self.height_scale, max * self.height_scale, self.place(self.map.cells()));
        Some((Vec3::new(-half.x, low.min(high), -half.y), Vec3::new(half.x, low.max(high), half.y)))
    }

    /// The least and greatest corners of a box that holds every triangle with a corner in a region, unless none has.
    pub fn bounds_around(&self, samples: Region) -> Option<(Vec3, Vec3)> {
        let Region { first, last } = samples.grown().intersection(&self.map.whole())?;
        let (min, max) = self.map.range_around(Region { first, last: last.min(self.map.cells() - 1) });
        let (low, high, first, last) =
            (min * self.height_scale, max * self.height_scale, self.place(first), self.place(last));
        (min <= max).then(|| (Vec3::new(first.x, low.min(high), first.y), Vec3::new(last.x, low.max(high), last.y)))
    }

    /// Regions that hold every sample whose position differs from that in `old`.
    pub fn position_changes_from(&self, old: &Self) -> Vec<Region> {
        if (self.cell_size, self.height_scale) != (old.cell_size, old.height_scale) {
            vec![self.map.whole()]
        } else if self.map == old.map {
            Vec::new()
        } else {
            self.map.changes_from(&old.map)
        }
    }

    /// Regions that hold every sample whose position or slope differs from that in `old`.
    pub fn shading_changes_from(&self, old: &Self) -> Vec<Region> {
        let mut regions: Vec<Region> = self.position_changes_from(old).iter().map(Region::grown).collect();
        if self.border != old.border && self.map.cells() == old.map.cells() {
            regions.extend(Border::changes(self.border.as_deref(), old.border.as_deref(), self.map.cells()));
        }
        regions
    }

    pub fn digest(&self) -> Digest {
        // The text is part of the hash, and must not change.
        Digester::new("relief")
            .digest(Some(self.map.id().0))
            .floats(&[self.cell_size.x, self.cell_size.y, self.height_scale])
            .digest(self.border.as_ref().map(|border| border.digest()))
            .finish()
    }
}
