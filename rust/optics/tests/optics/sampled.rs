//! The spline through a grid of indices.

use geodesic_optics::{IndexError, IndexGrid};
use geodesic_testkit::{SceneRandom, cell_middles, index_grid};
use glam::{DVec3, UVec3};

use crate::calculus::{gradient, rise};

const SIZES: [[u32; 3]; 8] = [[1, 1, 1], [2, 1, 1], [1, 2, 1], [1, 1, 2], [2, 2, 2], [3, 1, 4], [7, 5, 2], [6, 6, 6]];

fn noise(random: &mut SceneRandom, size: UVec3) -> (IndexGrid, Vec<f64>) {
    let indices: Vec<f64> = (0..size.element_product()).map(|_| random.between(0.5, 2.0).into()).collect();
    (IndexGrid::new(size, indices.iter().copied()).unwrap(), indices)
}

#[test]
fn it_passes_through_every_sample() {
    let mut random = SceneRandom::new(1);
    for size in SIZES.map(UVec3::from) {
        let (grid, indices) = noise(&mut random, size);
        let first = cell_middles(size).next().unwrap();
        for (middle, index) in cell_middles(size).zip(&indices) {
            let (got, want) = (rise(|point| grid.gradient(point), first, middle), (index / indices[0]).ln());
            assert!((got - want).abs() < 1e-5, "{size} at {middle}: {got} is not {want}");
        }
    }
}

#[test]
fn an_even_slope_is_exact_out_to_the_faces_and_a_side_of_one_has_none() {
    let (mut random, slope) = (SceneRandom::new(2), DVec3::new(0.3, -0.2, 0.1));
    for size in SIZES.into_iter().chain([[256, 2, 1], [1, 3, 256]]).map(UVec3::from) {
        let grid = index_grid(size, |point| point.dot(slope));
        let want = DVec3::select(size.cmpgt(UVec3::ONE), slope, DVec3::ZERO);
        for point in (0..50).map(|_| random.point(1.0)).chain([DVec3::ONE, DVec3::NEG_ONE]) {
            assert!(grid.gradient(point).distance(want) < 3e-5, "{size} at {point}: {}", grid.gradient(point));
        }
    }
}

#[test]
fn on_smooth_data_the_error_falls_as_the_cube_of_the_cell() {
    let log = |point: DVec3| 0.3 * (-3.0 * point.length_squared()).exp() + 0.1 * (2.0 * point.x + point.z).sin();
    let errors = [12, 24, 48].map(|side| {
        let (grid, mut random) = (index_grid(UVec3::new(side, side + 1, side + 3), log), SceneRandom::new(3));
        let points = (0..400).map(|_| random.point(0.5));
        points.map(|point| grid.gradient(point).distance(gradient(log, point))).fold(0.0, f64::max)
    });
    assert!(errors[0] < 3e-3 && errors.is_sorted_by(|coarse, fine| *fine < coarse / 6.0), "{errors:?}");
}

#[test]
fn the_bend_has_no_jump_between_cells() {
    let mut random = SceneRandom::new(4);
    let size = UVec3::new(5, 4, 3);
    let (grid, _) = noise(&mut random, size);
    for middle in cell_middles(size) {
        assert!(grid.gradient(middle - 1e-9).distance(grid.gradient(middle + 1e-9)) < 1e-6, "at {middle}");
    }
}

#[test]
fn it_can_be_read_anywhere() {
    let (grid, _) = noise(&mut SceneRandom::new(5), UVec3::new(2, 1, 5));
    for reach in [1.0, 1.3, 1e30, f64::INFINITY] {
        assert!(grid.gradient(DVec3::splat(reach)).is_finite() && grid.gradient(DVec3::splat(-reach)).is_finite());
    }
}

#[test]
fn a_bad_size_count_or_index_is_refused_by_name() {
    let refusal = |size: [u32; 3], indices: &[f64]| IndexGrid::new(size.into(), indices.iter().copied()).unwrap_err();
    for size in [[0, 1, 1], [1, 257, 1], [u32::MAX; 3]] {
        assert_eq!(refusal(size, &[]), IndexError::Size(size.into()));
    }
    assert_eq!(refusal([2, 2, 2], &[1.0; 7]), IndexError::Count { wanted: 8, given: 7 });
    for bad in [0.0, -1.0, f64::NAN, f64::INFINITY] {
        let mut indices = [1.0; 24];
        indices[1 + 2 * (2 + 3 * 3)] = bad;
        assert!(matches!(refusal([2, 3, 4], &indices), IndexError::Value { cell, .. } if cell == UVec3::new(1, 2, 3)));
    }
}
