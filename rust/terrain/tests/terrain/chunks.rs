//! Chunks fit each other, wherever they are seen from.

use std::collections::HashMap;

use geodesic_blob::BlobCache;
use geodesic_terrain::*;
use glam::{Affine3A, IVec2, UVec2, Vec2, Vec3, Vec3Swizzles};
use proptest::prelude::*;

use crate::strategies::*;

/// Each triangle's samples.
fn triangles(heightfield: &Heightfield, chunks: &[Chunk]) -> Vec<[IVec2; 3]> {
    let mut all = Vec::new();
    for mesh in chunks.iter().map(|chunk| chunk.mesh(heightfield)) {
        let sample = |vertex: u32| {
            let position = mesh.positions[vertex as usize];
            let at =
                (position.xz() / heightfield.cell_size + heightfield.map.cells().as_vec2() / 2.0).round().as_ivec2();
            assert_eq!(position.y, heightfield.map.sample(at.as_uvec2()));
            at
        };
        all.extend(mesh.indices.as_chunks::<3>().0.iter().map(|corners| corners.map(sample)));
    }
    all
}

#[test]
fn the_finest_chunks_are_the_terrains_own_triangles() {
    let source =
        HeightSamples::of(
            UVec2::new(70, 130),
            |at| if (at.x * 7 + at.y) % 31 == 0 { f32::NAN } else { at.x as f32 / 64.0 },
        );
    let ground = source.ground(Vec2::ONE, Affine3A::IDENTITY, Interpolation::Triangles);
    let chunks = select_chunks(ground.heightfield().unwrap(), ground.pose(), &[Vec3::ZERO], 2.0);
    let sorted = |corners: Vec<Vec3>| {
        let mut faces: Vec<Vec<u32>> = corners.chunks(3).map(|face| bits(bytemuck::cast_slice(face))).collect();
        faces.sort();
        faces
    };
    let meshes = chunks.iter().map(|chunk| chunk.mesh(ground.heightfield().unwrap()));
    let drawn = meshes.flat_map(|mesh| mesh.indices.iter().map(|&i| mesh.positions[i as usize]).collect::<Vec<_>>());
    assert!(sorted(drawn.collect()) == sorted(ground.faces(None).unwrap()));
}

#[test]
fn a_chunk_that_no_change_overlaps_is_unchanged() {
    let old = HeightSamples::of(UVec2::splat(200), |at| (at.x * at.y % 7) as f32).heightfield(Vec2::ONE);
    let chunks = select_chunks(&old, &Pose::IDENTITY, &[Vec3::ZERO], 16.0);
    for (column, remade) in [(62, 1), (63, 2), (64, 2), (65, 2), (66, 1)] {
        let at = UVec2::new(column, 10);
        let map = Heightmap::edited(&BlobCache::default(), &old.map, Region { first: at, last: at }, &[99.0]).unwrap();
        let new = Heightfield { map, ..old.clone() };
        let changes = new.shading_changes_from(&old);
        let is_touched = |chunk: &&Chunk| changes.iter().any(|change| change.overlaps(&chunk.region(&new)));
        let differs = |chunk: &&Chunk| {
            let (new, old) = (chunk.mesh(&new), chunk.mesh(&old));
            new.positions != old.positions || new.slopes != old.slopes
        };
        assert!(chunks.iter().filter(is_touched).eq(chunks.iter().filter(differs)));
        assert_eq!(chunks.iter().filter(is_touched).count(), remade);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, ..config() })]

    /// Every edge inside is run both ways, and the outline is at full detail, where it can meet any other terrain's.
    #[test]
    fn the_chunks_are_one_surface_with_no_crack(
        source in height_samples(1100, 0),
        transform in transform(),
        viewers in proptest::collection::vec([-1500.0..1500f32, -50.0..200f32, -1500.0..1500f32], 0..3),
    ) {
        let (heightfield, cells) = (source.heightfield(Vec2::new(0.7, 1.3)), (source.size - 1).as_ivec2());
        let viewers: Vec<Vec3> = viewers.into_iter().map(Vec3::from).collect();
        let chunks = select_chunks(&heightfield, &Pose::new(transform).unwrap(), &viewers, *LOD_DISTANCES.start());
        let (mut edges, mut area) = (HashMap::<_, i32>::new(), 0);
        for [a, b, c] in triangles(&heightfield, &chunks) {
            prop_assert!((b - a).perp_dot(c - a) >= 0);
            area += (b - a).perp_dot(c - a);
            for (from, to) in [(a, b), (b, c), (c, a)].into_iter().filter(|(from, to)| from != to) {
                let is_forward = from.to_array() < to.to_array();
                *edges.entry(if is_forward { (from, to) } else { (to, from) }).or_default() += if is_forward { 1 } else { -1 };
            }
        }
        prop_assert_eq!(area, 2 * cells.element_product());
        edges.retain(|_, balance| *balance != 0);
        prop_assert_eq!(edges.len() as i32, 2 * cells.element_sum());
        prop_assert!(edges.keys().all(|(from, to)| from.distance_squared(*to) == 1));
    }
}

/// The height of some meshes at each sample that they cover.
fn rasterised(meshes: impl Iterator<Item = (ChunkMesh, Vec<Vec3>)>) -> HashMap<IVec2, f32> {
    let mut heights = HashMap::new();
    for (mesh, positions) in meshes {
        for triangle in mesh.indices.as_chunks::<3>().0 {
            let [a, b, c] = triangle.map(|vertex| mesh.samples[vertex as usize]);
            for at in (Region { first: a.min(b).min(c), last: a.max(b).max(c) }).points().map(|at| at.as_ivec2()) {
                let [a, b, c] = [a, b, c].map(|corner| corner.as_ivec2() - at);
                let weights = Vec3::new(b.perp_dot(c) as f32, c.perp_dot(a) as f32, a.perp_dot(b) as f32);
                if weights.min_element() >= 0.0 && weights.element_sum() > 0.0 {
                    let corners = Vec3::from(triangle.map(|vertex| positions[vertex as usize].y));
                    heights.insert(at, weights.dot(corners) / weights.element_sum());
                }
            }
        }
    }
    heights
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 8, ..config() })]

    #[test]
    fn a_blend_starts_on_the_old_surface_ends_on_the_new_and_never_cracks(
        source in height_samples(600, 0),
        viewers in proptest::array::uniform2([-400.0..400f32, 0.0..300f32, -400.0..400f32]),
    ) {
        let heightfield = source.heightfield(Vec2::ONE);
        let choices = viewers.map(|viewer| select_chunks(&heightfield, &Pose::IDENTITY, &[viewer.into()], 1.5));
        let between = BlendedChunk::between(heightfield.map.cells(), &choices[0], &choices[1]);
        for (end, choice) in choices.iter().enumerate() {
            let plain = |chunk: &Chunk| (chunk.mesh(&heightfield), chunk.mesh(&heightfield).positions);
            let (surface, mut shared) = (rasterised(choice.iter().map(plain)), HashMap::new());
            for blended in &between {
                let mesh = blended.chunk.mesh(&heightfield);
                let cover = blended.ends.map(|ends| ends[end]).filter(|cover| *cover != blended.chunk);
                let positions = cover.map_or_else(|| mesh.positions.clone(), |cover| mesh.laid_on(cover, &heightfield).0);
                for (at, position) in mesh.samples.iter().zip(positions) {
                    prop_assert_eq!(*shared.entry(*at).or_insert(position), position);
                    // A quad that the terrain's edge cuts to one cell has upright triangles, and so two heights.
                    let level = cover.unwrap_or(blended.chunk).level;
                    let is_in_whole_quad = (at >> level).cmplt(heightfield.map.cells() >> level).all();
                    prop_assert!(!is_in_whole_quad || (position.y - surface[&at.as_ivec2()]).abs() < 1e-4);
                }
            }
        }
    }
}
