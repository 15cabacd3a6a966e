//! A character whose up direction is not +Y.

use geodesic_character::{BoolSetting, Character};
use geodesic_collision::SurfaceVelocity;
use geodesic_testkit::collision::*;
use geodesic_testkit::{ensure, for_seeds};
use glam::{DAffine3, DMat3, DVec3, Vec3};

use crate::test_level::*;

fn player_at(feet: DVec3, up: DVec3) -> Player {
    let mut player = Player::at(feet);
    player.settings.set_enabled(BoolSetting::DefaultGround, false);
    player.character.set_up(up.as_vec3(), &player.settings).unwrap();
    player
}

#[test]
fn a_turned_level_gives_the_turned_path() {
    for_seeds(24, |random| {
        let turn = match random.below(4) {
            0 => DMat3::from_rotation_x(std::f64::consts::PI),
            _ => DMat3::from_quat(random.rotation()),
        };
        let belt = SurfaceVelocity { linear: DVec3::Z * 0.5, angular: DVec3::ZERO };
        let level = [
            TestBody::block([-9.0, -1.0, -9.0], [9.0, 0.0, 9.0]),
            TestBody::block([2.0, 0.0, -9.0], [9.0, 0.2, 9.0]),
            TestBody {
                surface_velocity: belt,
                ..TestBody::at(ShapeDesc::box_mesh(DVec3::new(3.0, 0.8, 18.0)), DVec3::X * 5.0)
            },
            TestBody::block([7.5, 0.0, -9.0], [9.0, 4.0, 9.0]),
        ];
        let wish = DVec3::new(random.between(2.5, 5.0), 0.0, random.between(-1.0, 1.0));
        let [plain, turned] = [DMat3::IDENTITY, turn].map(|turn| {
            let turned = |body: &TestBody| TestBody {
                rest_pose: DAffine3::from_mat3(turn) * body.rest_pose,
                surface_velocity: SurfaceVelocity { linear: turn * body.surface_velocity.linear, angular: DVec3::ZERO },
                ..body.clone()
            };
            let scene = CollisionScene::new(level.iter().map(turned).collect(), None);
            let mut player = player_at(turn.y_axis * 0.5, turn.y_axis);
            player.set_move_velocity(turn * wish);
            for tick in 0..300 {
                if tick == 200 {
                    player.character.jump();
                }
                player.step(&scene, TICK);
                assert_eq!(Character::from_bytes(&player.state()), Ok((player.character, player.settings)));
            }
            let back = |vector: Vec3| turn.transpose() * vector.as_dvec3();
            [
                turn.transpose() * player.feet(),
                back(player.character.floor_normal()),
                back(player.character.wall_normal()),
            ]
        });
        ensure!(plain[0].x > 7.0 && plain[1] == DVec3::Y, "it ended at {plain:?}");
        ensure!(plain.iter().zip(&turned).all(|(a, b)| a.distance(*b) < 0.1), "{plain:?} and {turned:?}");
        Ok(())
    });
}

#[test]
fn it_walks_round_a_planet_without_leaving_it() {
    let scene = CollisionScene::new(vec![TestBody::at(ShapeDesc::Sphere(5.0), DVec3::ZERO)], None);
    let (mut player, mut angle) = (player_at(DVec3::Y * 5.0, DVec3::Y), 0.0);
    for _ in 0..600 {
        let up = player.feet().normalize();
        player.character.set_up(up.as_vec3(), &player.settings).unwrap();
        player.set_move_velocity(DVec3::X.cross(up) * 4.0);
        player.step(&scene, TICK);
        angle += up.angle_between(player.feet());
        assert!(player.character.is_on_floor() && (player.feet().length() - 5.0).abs() < 0.005, "at {}", player.feet());
    }
    assert!((angle * 5.0 - 40.0).abs() < 0.4, "it went {} m", angle * 5.0);
}

#[test]
fn turned_upside_down_it_keeps_its_place_and_falls_to_the_ceiling() {
    let room =
        vec![TestBody::block([-9.0, -0.1, -9.0], [9.0, 0.0, 9.0]), TestBody::block([-9.0, 4.0, -9.0], [9.0, 5.0, 9.0])];
    let (scene, mut player) = (CollisionScene::new(room, None), player_at(DVec3::ZERO, DVec3::Y));
    player.step(&scene, TICK);
    let center = player.character.center(&player.settings);
    player.character.set_up(Vec3::NEG_Y * 3.0, &player.settings).unwrap();
    assert!(player.character.center(&player.settings).distance(center) < 1e-6 && !player.character.is_on_floor());
    player.step(&scene, 1.0);
    assert!(player.character.floor_normal() == Vec3::NEG_Y && (player.feet().y - 4.0).abs() < 0.003);
    assert!(player.character.set_up(Vec3::ZERO, &player.settings).is_err() && player.character.up() == Vec3::NEG_Y);
}
