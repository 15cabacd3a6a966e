//! The hierarchies find exactly what a search of everything finds.

use geodesic_blob::BlobCache;
use geodesic_geometry::{Aabb3, Leaf, MeshBuilder, Nodes, Persistence, SurfaceArrays, Tlas};
use glam::Vec3;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// On a coarse lattice, so that flat, empty and coincident boxes are common.
fn point() -> impl Strategy<Value = Vec3> {
    [-6..6, -6..6, -1..2].prop_map(|whole| Vec3::from(whole.map(|value| value as f32)))
}

fn aabb() -> impl Strategy<Value = Aabb3> {
    (point(), point()).prop_map(|(corner, size)| Aabb3::from_segment(corner, corner + size / 4.0))
}

fn overlapping(bounds: &[Aabb3], region: &Aabb3) -> Vec<usize> {
    let mut found = Vec::new();
    Tlas::new(bounds).overlapping(region, |row| found.push(row));
    found.sort_unstable();
    found
}

#[test]
fn a_query_returns_every_one_of_thousands_of_coincident_boxes() {
    let unit = Aabb3::around(Vec3::ZERO, Vec3::ONE);
    assert_eq!(overlapping(&[unit; 5000], &unit), (0..5000).collect::<Vec<_>>());
    assert!(overlapping(&[], &unit).is_empty());
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_tlas_finds_the_overlapping_rows(bounds in vec(aabb(), 0..700), region in aabb()) {
        let expected: Vec<usize> = (0..bounds.len()).filter(|&row| bounds[row].overlaps(&region)).collect();
        prop_assert_eq!(overlapping(&bounds, &region), expected);
    }

    #[test]
    fn a_blas_holds_each_triangle_once_inside_its_boxes(positions in vec(point(), 30..3000)) {
        let mut builder = MeshBuilder::default();
        builder.add_surface(SurfaceArrays { positions: &positions, ..SurfaceArrays::default() }).unwrap();
        let mesh = builder.finish(&BlobCache::default(), Persistence::InMemory).unwrap();
        let blas = mesh.blas().view();
        let stored = blas.leaves.iter().flat_map(|leaf| leaf.triangles).filter(|&id| id != Leaf::UNUSED);
        prop_assert_eq!(stored.count(), mesh.triangles.len());
        prop_assert_eq!(blas.leaves.len(), mesh.triangles.len().div_ceil(16));
        for triangle in 0..mesh.triangles.len() as u32 {
            let mut copies = 0;
            let holds_it = |bounds: &Aabb3| mesh.corners(triangle).iter().all(|&corner| bounds.contains(corner));
            blas.query(&holds_it, &mut |leaf| copies += usize::from(blas.leaves[leaf].triangles.contains(&triangle)));
            prop_assert_eq!(copies, 1);
        }
    }
}
