//! Queries against triangles that are built here, from the plain samples and the node's own transform.

use std::sync::Arc;

use geodesic_blob::BlobCache;
use geodesic_pool::Pool;
use geodesic_terrain::*;
use glam::{Affine3A, DVec2, DVec3, UVec2, Vec2, Vec3, Vec3Swizzles};
use proptest::prelude::*;

use crate::strategies::*;

const CELL: Vec2 = Vec2::new(0.7, 1.3);

fn corner(source: &HeightSamples, transform: &Affine3A, at: UVec2) -> DVec3 {
    let place = (at.as_dvec2() - (source.size - 1).as_dvec2() / 2.0) * CELL.as_dvec2();
    let flat = transform.as_daffine3().transform_point3(DVec3::new(place.x, 0.0, place.y));
    flat + DVec3::Y * f64::from(transform.matrix3.y_axis.y) * f64::from(source.at(at))
}

fn plain(source: &HeightSamples, transform: Affine3A) -> Ground {
    source.ground(Vec2::ONE, transform, Interpolation::Triangles)
}

#[test]
fn bilinear_ground_is_a_saddle_where_triangles_make_a_valley() {
    let source = HeightSamples { size: UVec2::splat(2), samples: vec![0.0, 0.0, 0.0, 4.0] };
    let saddle = source.ground(Vec2::ONE, Affine3A::IDENTITY, Interpolation::Bilinear);
    assert_eq!([plain(&source, Affine3A::IDENTITY).height(DVec2::ZERO), saddle.height(DVec2::ZERO)], [0.0, 1.0]);
    assert!(saddle.normal(DVec2::new(0.25, 0.0)).abs_diff_eq(Vec3::new(-2.0, 1.0, -3.0).normalize(), 1e-6));
}

#[test]
fn a_hole_takes_six_triangles_and_leaves_its_edge() {
    let source = HeightSamples::of(UVec2::splat(5), |at| if at == UVec2::splat(2) { f32::NAN } else { at.x as f32 });
    for interpolation in [Interpolation::Triangles, Interpolation::Bilinear] {
        let ground = source.ground(Vec2::ONE, Affine3A::IDENTITY, interpolation);
        assert_eq!(ground.faces(None).unwrap().len(), 3 * (32 - 6));
        assert!(ground.height(DVec2::new(0.9, -0.9)).is_nan() && !ground.is_walkable(DVec2::new(0.4, 0.4)));
        for place in [[0.75, 0.75], [0.5, 0.5], [-1.0, 0.0], [-1.0, 0.5], [0.0, -1.0]].map(DVec2::from) {
            assert_eq!(ground.height(place), place.x as f32 + 2.0, "at {place}");
        }
    }
}

#[test]
fn off_the_terrain_is_blocked_and_at_the_edges_height() {
    let ground = plain(&HeightSamples::of(UVec2::new(3, 2), |at| at.x as f32), Affine3A::IDENTITY);
    let places = [[-1e300, 0.0], [1.0, 0.5], [1.01, 0.0], [0.5, 9.0]].map(DVec2::from);
    assert_eq!(places.map(|place| ground.height(place)), [0.0, 2.0, 2.0, 1.5]);
    assert_eq!(places.map(|place| ground.is_walkable(place)), [false, true, false, false]);
    assert!(ground.height(DVec2::NAN).is_nan() && ground.height(DVec2::INFINITY).is_nan());
}

#[test]
fn a_thin_blocked_cell_takes_the_faces_of_the_cell_that_it_is_in() {
    let grid = Walkability::new(&BlobCache::default(), 8, 1, &[0, 0, 0, 9, 0, 0, 0, 0]).unwrap();
    let heightfield = HeightSamples::of(UVec2::new(5, 2), |_| 0.0).heightfield(Vec2::ONE);
    let ground = Ground::new(Pose::IDENTITY, Some(heightfield), Interpolation::Triangles, Some(grid), Vec2::ONE);
    assert_eq!([-0.6, -0.4, -0.1, 0.1].map(|x| ground.is_walkable(DVec2::X * x)), [true, false, false, true]);
    let faces = ground.faces(None).unwrap();
    let least_x: Vec<f32> = faces.chunks(3).map(|face| face[0].min(face[2]).x).collect();
    assert_eq!(least_x, [-2.0, -2.0, 0.0, 0.0, 1.0, 1.0]);
    assert_eq!(ground.faces(Some((Vec3::new(1.5, -1.0, -9.0), Vec3::splat(9.0)))).unwrap().len(), 6);
}

#[test]
fn a_tilt_is_taken_out_and_a_transform_with_no_area_is_refused() {
    let upright = Affine3A::from_rotation_y(0.7) * Affine3A::from_scale(Vec3::new(2.0, 3.0, 4.0));
    let tilted = Pose::new(Affine3A::from_rotation_z(0.4) * upright).unwrap();
    assert!(tilted.is_tilted() && tilted.world_from_local().abs_diff_eq(upright, 1e-5));
    assert!(!Pose::new(upright).unwrap().is_tilted());
    assert_eq!(Pose::new(Affine3A::from_scale(Vec3::new(1.0, 1.0, 0.0))), Err(PoseError::Flat));
}

#[test]
fn terrains_side_by_side_have_the_slopes_of_the_whole_that_they_were_cut_from() {
    let whole = HeightSamples::of(UVec2::new(21, 9), |at| ((at.x * 7 + at.y * 3) % 5) as f32);
    let half = |first: u32, rise: f32| {
        let place = Affine3A::from_translation(Vec3::new(first as f32 - 5.0, rise, 0.0));
        plain(&HeightSamples::of(UVec2::new(11, 9), |at| whole.at(at + UVec2::X * first)), place)
    };
    let (halves, expected) = ([half(0, 0.0), half(10, 0.0)], whole.heightfield(Vec2::ONE));
    for (ground, column) in halves.iter().zip([10, 0]) {
        let heightfield =
            Heightfield { border: Border::new(ground, &halves).map(Arc::new), ..ground.heightfield().unwrap().clone() };
        assert!((0..9).all(|row| heightfield.slope(UVec2::new(column, row)) == expected.slope(UVec2::new(10, row))));
    }
    assert!(Border::new(&halves[0], [&half(10, 0.5)]).is_none());
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn queries_and_patches_lie_on_the_triangles(source in height_samples(200, 20), transform in transform(), picks in any::<[[u32; 4]; 32]>()) {
        let ground = source.ground(CELL, transform, Interpolation::Triangles);
        let (heightfield, pose) = (ground.heightfield().unwrap(), ground.pose());
        for [column, row, half, weight] in picks {
            let cell = UVec2::new(column, row) % (source.size - 1);
            let off_diagonal = cell + half % 2;
            let [a, b, c] = [off_diagonal, cell + UVec2::X, cell + UVec2::Y].map(|at| corner(&source, &transform, at));
            let point = a.lerp(b.lerp(c, f64::from(weight % 97 + 1) / 98.0), f64::from(weight % 89 + 1) / 90.0);
            let (place, normal) = (point.xz(), (b - a).cross(c - a).normalize());
            prop_assert_eq!(ground.is_walkable(place), !point.y.is_nan());
            prop_assert!(point.y.is_nan() || (f64::from(ground.height(place)) - point.y).abs() < 1e-4);
            prop_assert!(point.y.is_nan() || ground.normal(place).as_dvec3().abs_diff_eq(normal * normal.y.signum(), 1e-5));
        }

        let (grid, mut count) = (PatchGrid::new(heightfield, pose, true), 0);
        for patch in grid.regions_in(heightfield.map.whole()).filter_map(|region| grid.patch(heightfield, region)) {
            let world_from_patch = PatchGrid::world_from_body(pose) * patch.body_from_patch;
            prop_assert!(world_from_patch.matrix3.determinant() > 0.0);
            for (i, &height) in patch.heights.iter().enumerate().filter(|(_, height)| !height.is_nan()) {
                let at = UVec2::new(i as u32 % patch.side, i as u32 / patch.side).as_vec2() - (patch.side - 1) as f32 / 2.0;
                let point = world_from_patch.transform_point3(Vec3::new(at.x, height, at.y));
                let local = transform.inverse().transform_point3(point).xz() / CELL + (source.size - 1).as_vec2() / 2.0;
                prop_assert!(corner(&source, &transform, local.round().as_uvec2()).distance(point.as_dvec3()) < 2e-4);
                count += 1;
            }
        }
        prop_assert!(count >= source.samples.iter().filter(|sample| !sample.is_nan()).count());
    }

    #[test]
    fn a_batch_on_threads_gives_the_single_answers(source in height_samples(100, 20), transform in transform(), bad in 0..60_000usize) {
        let ground = source.ground(CELL, transform, [Interpolation::Triangles, Interpolation::Bilinear][bad % 2]);
        let mut places: Vec<Vec2> = (0..30_000).map(|i| Vec2::new((i % 173) as f32, (i / 173) as f32) - 86.3).collect();
        places.get_mut(bad).into_iter().for_each(|place| place.y = f32::INFINITY);
        let mut heights = vec![0.0; places.len()];
        prop_assert_eq!(ground.heights(&places, &mut heights, || Pool::new(3).ok().map(Arc::new)), bad >= places.len());
        let singles: Vec<f32> = places.iter().map(|place| ground.height(place.as_dvec2())).collect();
        prop_assert!(bits(&heights) == bits(&singles));
    }
}
