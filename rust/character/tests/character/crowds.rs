//! Members that avoid each other.

use geodesic_character::{BoolSetting, Crowd, Settings, StepContext};
use geodesic_collision::BodyKey;
use geodesic_testkit::collision::*;
use geodesic_testkit::{ensure, for_seeds};
use glam::{DVec3, Vec3, Vec3Swizzles};

use crate::test_level::TICK;

/// Twice the default radius.
const WIDTH: f64 = 0.8;

fn placed(positions: &[Vec3]) -> Crowd {
    let mut crowd = Crowd::default();
    crowd.set_positions(positions).unwrap();
    crowd
}

fn step(crowd: &mut Crowd, scene: &CollisionScene) {
    let mut settings = Settings::default();
    settings.set_enabled(BoolSetting::AvoidEachOther, true);
    crowd.step(&StepContext::new(&settings, TICK).unwrap(), &scene.world, BodyKey::NONE, None);
}

/// Between any two, in the XZ plane.
fn least_distance(crowd: &Crowd) -> f64 {
    let places: Vec<_> = crowd.members().iter().map(|member| member.position().xz()).collect();
    let pairs = (0..places.len()).flat_map(|one| (0..one).map(move |other| (one, other)));
    pairs.map(|(one, other)| places[one].distance(places[other])).fold(f64::INFINITY, f64::min)
}

#[test]
fn members_that_cross_a_ring_keep_apart_and_arrive() {
    let scene = CollisionScene::new(Vec::new(), None);
    for_seeds(12, |random| {
        let (count, speed, middle) = (random.pick(&[2, 3, 8, 20]), random.between(2.0, 8.0), random.heading() * 500.0);
        let way = |index: i32| Vec3::X.rotate_y(std::f32::consts::TAU * index as f32 / count as f32).as_dvec3();
        let mut crowd = placed(&(0..count).map(|index| (middle + way(index) * 6.0).as_vec3()).collect::<Vec<_>>());
        let remaining = |position: DVec3, index| middle - way(index) * 6.0 - position;
        for tick in 0..1200 {
            for (member, index) in crowd.members_mut().iter_mut().zip(0..) {
                let desired = (remaining(member.position(), index) * 5.0).clamp_length_max(speed);
                member.set_move_velocity(desired.as_vec3()).unwrap();
            }
            step(&mut crowd, &scene);
            let least = least_distance(&crowd);
            ensure!(least > WIDTH - 0.01, "two of {count} at {speed} m/s are {least} m apart in tick {tick}");
        }
        let late =
            crowd.members().iter().zip(0..).filter(|(it, index)| remaining(it.position(), *index).length() > 0.1);
        ensure!(late.count() == 0, "not all of {count} at {speed} m/s arrived");
        Ok(())
    });
}

#[test]
fn members_put_in_one_place_spread_out() {
    let (scene, mut crowd) = (CollisionScene::new(Vec::new(), None), placed(&[Vec3::ZERO; 100]));
    (0..900).for_each(|_| step(&mut crowd, &scene));
    assert!(least_distance(&crowd) > WIDTH - 0.01, "{}", least_distance(&crowd));
}

#[test]
fn a_crush_against_a_thin_wall_pushes_no_member_into_it() {
    let scene = CollisionScene::new(vec![TestBody::block([0.0, 0.0, -99.0], [0.001, 3.0, 99.0])], None);
    let mut crowd = placed(&grid(10, |at| Vec3::new(at.x as f32 - 6.0, 0.0, at.y as f32)));
    crowd.members_mut().iter_mut().for_each(|member| member.set_move_velocity(Vec3::X * 8.0).unwrap());
    for _ in 0..200 {
        step(&mut crowd, &scene);
        assert!(crowd.members().iter().all(|member| member.position().x < -0.4));
        assert!(least_distance(&crowd) > WIDTH - 0.05, "{}", least_distance(&crowd));
    }
}

#[test]
fn members_on_different_storeys_do_not_meet() {
    let scene = CollisionScene::new(vec![TestBody::block([-9.0, 2.0, -9.0], [9.0, 2.1, 9.0])], None);
    let mut crowd = placed(&[Vec3::ZERO, Vec3::Y * 2.1]);
    (0..30).for_each(|_| step(&mut crowd, &scene));
    assert_eq!(least_distance(&crowd), 0.0);
}
