//! Decodes what `LightmapGI` and `VoxelGI` have baked. Any numbers are safe.

use geodesic_geometry::{Aabb3, finite};
use geodesic_material::{Voxel, Voxels};
use glam::{Mat3, UVec3, Vec3, Vec4};

/// The most voxels along a side that Godot bakes.
const MOST_VOXELS: u32 = 512;

/// The light probes of a `LightmapGIData`, in its node's space.
pub struct LightProbes {
    pub bounds: Aabb3,
    pub points: Vec<Vec3>,
    /// For each point.
    pub harmonics: Vec<[Vec3; 9]>,
    pub tetrahedra: Vec<[i32; 4]>,
    /// A BSP tree. Each node is the bits of a plane's four floats, and then its children over and under that. A
    /// negative child is −1 less a tetrahedron's number.
    pub tree: Vec<[i32; 6]>,
}

impl LightProbes {
    /// `None` outside the probes.
    pub fn at(&self, point: Vec3) -> Option<[Vec3; 9]> {
        let child = |node: i32| {
            let [x, y, z, distance, over, under] = *self.tree.get(usize::try_from(node).ok()?)?;
            let plane = Vec4::from([x, y, z, distance].map(|bits| f32::from_bits(bits as u32)));
            Some(if plane.truncate().dot(point) > plane.w { over } else { under })
        };
        let leaf = std::iter::successors(child(0), |&node| child(node)).take(self.tree.len()).find(|&node| node < 0)?;
        let corners = self.tetrahedra.get(!leaf as usize).filter(|_| self.bounds.distance_to(point) == 0.0)?;
        let [a, b, c, d] =
            corners.map(|corner| self.points.get(corner as usize).zip(self.harmonics.get(corner as usize)));
        let [a, b, c, d] = [a?, b?, c?, d?];
        let rest = Mat3::from_cols(b.0 - a.0, c.0 - a.0, d.0 - a.0).try_inverse()? * (point - a.0);
        let weights = Vec4::from((1.0 - rest.element_sum(), rest)).map(|weight| finite(weight).clamp(0.0, 1.0));
        Some(std::array::from_fn(|term| {
            (a.1[term] * weights.x + b.1[term] * weights.y + c.1[term] * weights.z + d.1[term] * weights.w).map(finite)
        }))
    }
}

/// From the cells of a `VoxelGIData`, whose last `leaf_count` are its voxels. `None` if they do not fit together.
///
/// A cell is four little-endian words: its place in 11, 10 and 11 bits; its albedo in bytes; its emission as RGBE9995;
/// and its normal in signed bytes.
pub fn decode_voxels(size: UVec3, cells: &[u8], leaf_count: usize) -> Option<Voxels> {
    let (cells, []) = cells.as_chunks::<16>() else { return None };
    let decode = |cell: &[u8; 16]| {
        let words: &[[u8; 4]] = cell.as_chunks().0;
        let (place, glow) = (u32::from_le_bytes(words[0]), u32::from_le_bytes(words[2]));
        let normal = Vec4::from(words[3].map(|byte| f32::from(byte as i8))).truncate() / 127.0;
        Voxel {
            place: UVec3::new(place & 0x7FF, place >> 11 & 0x3FF, place >> 21),
            albedo: Vec4::from(words[1].map(f32::from)).truncate() / 255.0,
            emission: (UVec3::new(glow, glow >> 9, glow >> 18) & 0x1FF).as_vec3() * ((glow >> 27) as f32 - 24.0).exp2(),
            normal: if normal.length() > 0.2 { normal.normalize() } else { Vec3::ZERO },
        }
    };
    let cells: Vec<Voxel> = cells[cells.len().checked_sub(leaf_count)?..].iter().map(decode).collect();
    let fits = size.min_element() > 0 && size.max_element() <= MOST_VOXELS;
    (fits && cells.iter().all(|voxel| voxel.place.cmplt(size).all())).then_some(Voxels { size, cells })
}

#[cfg(test)]
mod tests {
    use geodesic_testkit::{ensure, for_seeds};

    use super::*;

    fn probes(tree: Vec<[i32; 6]>, corners: [i32; 4]) -> LightProbes {
        let points = vec![Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z];
        let harmonics = points.iter().map(|point| [point + 1.0; 9]).collect();
        LightProbes { bounds: Aabb3::around(Vec3::ZERO, Vec3::ONE), points, harmonics, tetrahedra: vec![corners], tree }
    }

    #[test]
    fn probes_are_blended_linearly_within_their_tetrahedron() {
        let probes = probes(vec![[1f32.to_bits() as i32, 0, 0, 0, -1, i32::MIN]], [0, 1, 2, 3]);
        let point = Vec3::new(0.25, 0.5, 0.125);
        assert_eq!([probes.at(point), probes.at(-point), probes.at(point * 9.0)], [Some([point + 1.0; 9]), None, None]);
    }

    #[test]
    fn a_voxel_is_decoded_and_one_outside_its_grid_is_refused() {
        let cell = [1 | 2 << 11 | 3 << 21, 0x00FF_0033, 256 << 9 | 17 << 27, 0x8100].map(u32::to_le_bytes);
        let bytes = [[0; 16].as_slice(), cell.as_flattened()].concat();
        let want = Voxel {
            place: UVec3::new(1, 2, 3),
            albedo: Vec3::new(0.2, 0.0, 1.0),
            emission: Vec3::Y * 2.0,
            normal: -Vec3::Y,
        };
        assert_eq!(decode_voxels(UVec3::splat(4), &bytes, 1).unwrap().cells, [want]);
        assert!(
            decode_voxels(UVec3::splat(3), &bytes, 1).is_none() && decode_voxels(UVec3::splat(4), &bytes, 3).is_none()
        );
    }

    #[test]
    fn damaged_probes_give_a_colour_or_none() {
        for_seeds(500, |random| {
            let mut number = || random.below(9) as i32 - 3;
            let probes = probes((0..4).map(|_| [(); 6].map(|()| number())).collect(), [(); 4].map(|()| number()));
            ensure!(
                probes.at(Vec3::splat(0.2)).is_none_or(|it| it.iter().all(|color| color.is_finite())),
                "not finite"
            );
            Ok(())
        });
    }
}
