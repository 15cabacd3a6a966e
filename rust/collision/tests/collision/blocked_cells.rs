//! The sweep over a walkability grid, against a fine scan of the terrain's own answers.

use geodesic_testkit::collision::*;
use geodesic_testkit::{ensure, for_seeds};
use glam::{DVec2, DVec3, Vec3Swizzles, dvec3};

const MARGIN: f64 = 0.005;

fn flat(side: usize, mut is_blocked: impl FnMut(DVec2) -> bool) -> CollisionScene {
    let desc = TerrainDesc { blocked: grid(side, |at| is_blocked(at).into()), ..TerrainDesc::of(11, |_| 0.0) };
    CollisionScene::new(Vec::new(), Some(desc.build()))
}

#[test]
fn a_path_is_free_up_to_the_first_blocked_cell() {
    let mut stopped = 0;
    for_seeds(100, |random| {
        let scene = CollisionScene::new(Vec::new(), Some(TerrainDesc::random(random, true).build()));
        let terrain = scene.terrain.as_ref().unwrap();
        // Points all around, at a multiple of the margin.
        let ring = |at: DVec3, size: f64| grid(5, |offset| at.xz() + offset * 0.5 * size * MARGIN);
        let is_near = |at: DVec3, size: f64| ring(at, size).into_iter().any(|place| terrain.is_blocked(place));
        for _ in 0..20 {
            let (from, ways) = (random.vector(-22.0, 22.0), [random.heading(), terrain.desc.pose.x_axis, DVec3::NEG_Z]);
            let motion = random.pick(&ways) * random.pick(&[0.1, 2.0, 40.0]);
            if is_near(from, 3.0) {
                continue;
            }
            let hit = scene.terrains().cast_at_blocked_cells(from, motion, MARGIN);
            let free = motion * hit.map_or(1.0, |hit| hit.fraction);
            let count = (free.length() / MARGIN) as usize + 1;
            let blocked = (0..=count).map(|at| from + free * (at as f64 / count as f64)).find(|&at| is_near(at, 0.6));
            ensure!(blocked.is_none(), "from {from} by {motion} it passed {blocked:?}, and gave {hit:?}");
            let Some(hit) = hit else { continue };
            ensure!(is_near(from + free, 3.0), "from {from} by {motion}, nothing is at {hit:?}");
            let along = [terrain.desc.pose.x_axis, terrain.desc.pose.z_axis].map(|axis| axis.dot(hit.normal).abs());
            let is_square = along[0].min(along[1]) < 1e-5 && hit.normal.is_normalized();
            ensure!(is_square && hit.normal.dot(motion) < 0.0 && hit.body == TERRAIN, "{hit:?}");
            stopped += 1;
        }
        Ok(())
    });
    assert!(stopped > 100);
}

#[test]
fn a_cell_is_hit_a_margin_before_its_border() {
    // From 2 to 3 on X, and 0 to 1 on Z.
    let scene = flat(10, |at| at == DVec2::new(2.5, 0.5));
    let cast = |from, motion| scene.terrains().cast_at_blocked_cells(from, motion, MARGIN);
    let hit = cast(dvec3(0.0, 7.0, 0.5), DVec3::X * 10.0).unwrap();
    assert!((hit.fraction - 0.1995).abs() < 1e-12 && hit.normal == DVec3::NEG_X, "{hit:?}");
    assert_eq!(cast(dvec3(0.0, 7.0, 1.006), DVec3::X * 10.0), None);
    assert!(cast(dvec3(0.0, 7.0, 1.004), DVec3::X * 10.0).is_some());
}

#[test]
fn no_path_squeezes_between_cells_that_meet_at_a_corner() {
    let scene = flat(10, |at| at.x + at.y == 0.0);
    for corner in -4..=4 {
        let from = dvec3(f64::from(corner) - 0.5, 0.0, f64::from(-corner) - 0.5);
        assert!(scene.terrains().cast_at_blocked_cells(from, dvec3(1.0, 0.0, 1.0), MARGIN).is_some());
    }
}

#[test]
fn from_within_the_margin_only_a_motion_further_in_is_stopped() {
    let scene = flat(10, |at| at.x > 0.0);
    let cast = |motion| scene.terrains().cast_at_blocked_cells(dvec3(-0.002, 0.0, 0.3), motion, MARGIN);
    assert_eq!([DVec3::NEG_X, DVec3::Z * 4.0, DVec3::NEG_Z * 4.0, DVec3::Y].map(cast), [None; 4]);
    assert_eq!(cast(dvec3(0.1, 0.0, 3.0)).map(|hit| (hit.fraction, hit.normal)), Some((0.0, DVec3::NEG_X)));
}
