//! The walkable triangles, for a navigation bake.

use geodesic_blob::memory::{self, OutOfMemory};
use glam::{UVec2, Vec3, Vec3Swizzles};

use crate::{Ground, Heightfield, Region};

const MAX_FACES: u64 = 1 << 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FacesError {
    #[error("{0} triangles are more than the limit of {MAX_FACES}")]
    TooMany(u64),
    #[error(transparent)]
    OutOfMemory(#[from] OutOfMemory),
}

impl Ground {
    /// The corners, in the world and clockwise from above, of the triangles whose cells overlap no blocked cell.
    /// With `bounds`, a box's least and greatest corners, only those whose own boxes overlap it.
    pub fn faces(&self, bounds: Option<(Vec3, Vec3)>) -> Result<Vec<Vec3>, FacesError> {
        let Some(heightfield) = self.heightfield() else { return Ok(Vec::new()) };
        let cells = heightfield.map.cells();
        let mut region = Region { first: UVec2::ZERO, last: cells - 1 };
        if let Some((min, max)) = bounds {
            let (min, max) = self.fractions_in(min.xz().as_dvec2(), max.xz().as_dvec2());
            let [first, last] = [min, max].map(|corner| (corner * cells.as_dvec2()).as_uvec2());
            let Some(common) = region.intersection(&Region { first, last }) else { return Ok(Vec::new()) };
            region = common;
        }
        let count = 2 * region.size().as_u64vec2().element_product();
        if count > MAX_FACES {
            return Err(FacesError::TooMany(count));
        }
        memory::check_available(count as usize * size_of::<[Vec3; 3]>())?;

        let (transform, is_mirrored) = (self.pose().world_from_local(), self.pose().is_mirrored());
        let mut faces = Vec::with_capacity(3 * count as usize);
        for cell in
            region.points().filter(|&cell| self.walkability().is_none_or(|grid| grid.allows_all_of(cell, cells)))
        {
            for corners in Heightfield::TRIANGLES {
                let [a, b, c] = corners.map(|corner| transform.transform_point3(heightfield.position(cell + corner)));
                let overlaps = |(min, max)| a.min(b).min(c).cmple(max).all() && a.max(b).max(c).cmpge(min).all();
                if !(a + b + c).is_nan() && bounds.is_none_or(overlaps) {
                    faces.extend(if is_mirrored { [a, c, b] } else { [a, b, c] });
                }
            }
        }
        Ok(faces)
    }
}
