//! Solves for a move that satisfies several planes at once.

use glam::DVec3;

/// How many planes [`solve_planes`] takes.
pub const MAX_PLANES: usize = 12;

/// A constraint on a move: `normal · move ≥ min_distance`.
#[derive(Clone, Copy, Debug)]
pub struct Plane {
    pub normal: DVec3,
    pub min_distance: f64,
}

/// The shortest move that satisfies every plane, by projected Gauss-Seidel. If none can, the earliest planes win.
pub fn solve_planes(planes: &[Plane]) -> DVec3 {
    let (mut pushes, mut total) = ([0.0; MAX_PLANES], DVec3::ZERO);
    for _ in 0..24 {
        let mut change = 0.0;
        for (plane, knockback) in planes.iter().zip(&mut pushes).rev() {
            let more = (plane.min_distance - plane.normal.dot(total)).max(-*knockback);
            *knockback += more;
            total += plane.normal * more;
            change += more.abs();
        }
        if change < 1e-9 {
            break;
        }
    }
    total
}

/// The nearest vector that goes into none of the planes through the origin. It is the vector itself, or lies in one
/// plane, or along the crease of two, or is zero.
#[inline]
pub fn clip(vector: DVec3, normals: &[DVec3]) -> DVec3 {
    let slack = -1e-9 * vector.abs().max_element();
    let is_free = |way: &DVec3| normals.iter().all(|normal| normal.dot(*way) >= slack);
    if is_free(&vector) {
        return vector;
    }
    let in_planes = normals.iter().map(|&normal| vector - normal * normal.dot(vector));
    let pairs = normals.iter().enumerate().flat_map(|(index, a)| normals[..index].iter().map(|b| a.cross(*b)));
    let in_creases = pairs.filter(|crease| crease.length_squared() > 1e-12).map(|crease| vector.project_onto(crease));
    // Each is a projection, so the nearest is the longest.
    let longer = |best: DVec3, way: DVec3| if way.length_squared() > best.length_squared() { way } else { best };
    in_planes.chain(in_creases).filter(is_free).fold(DVec3::ZERO, longer)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn direction() -> impl Strategy<Value = DVec3> {
        prop::array::uniform3(-1.0..1.0).prop_filter_map("zero", |parts| DVec3::from(parts).try_normalize())
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), ..ProptestConfig::default() })]

        #[test]
        fn a_clipped_vector_is_free_and_no_free_one_is_nearer(
            vector in direction(),
            normals in prop::collection::vec(direction(), 1..5),
            others in prop::collection::vec(direction(), 200),
        ) {
            let clipped = clip(vector, &normals);
            prop_assert!(normals.iter().all(|normal| normal.dot(clipped) > -1e-8));
            for other in others.into_iter().filter(|other| normals.iter().all(|normal| normal.dot(*other) >= 0.0)) {
                let rival = other * other.dot(vector).max(0.0);
                prop_assert!(vector.distance(clipped) <= vector.distance(rival) + 1e-9);
            }
        }
    }

    #[test]
    fn a_corner_is_left_by_its_diagonal_and_a_plane_that_is_met_adds_nothing() {
        let plane = |normal, min_distance| Plane { normal, min_distance };
        let planes = [plane(DVec3::X, 0.3), plane(DVec3::new(0.6, 0.0, 0.8), 0.1), plane(DVec3::Z, 0.2)];
        assert!(solve_planes(&planes).abs_diff_eq(DVec3::new(0.3, 0.0, 0.2), 1e-8));
    }
}
