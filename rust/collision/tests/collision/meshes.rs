//! Sides, seams and insides of meshes, heightmaps and terrain.

use geodesic_collision::{Capsule, QueryCache, SpatialQueries};
use geodesic_testkit::collision::*;
use geodesic_testkit::{ensure, for_seeds};
use glam::{DAffine3, DVec3, Vec3, Vec3Swizzles, dvec3, vec3};

use crate::random_shapes::{cast, contacts, ray};

/// Clockwise from above.
const FLOOR: [Vec3; 3] = [vec3(-5.0, 0.0, -5.0), vec3(5.0, 0.0, -5.0), vec3(0.0, 0.0, 5.0)];

fn exit(scene: &CollisionScene, point: DVec3) -> Option<DVec3> {
    scene.queries(&mut QueryCache::default()).exit_from_mesh(point)
}

#[test]
fn a_one_sided_face_stops_only_what_comes_at_its_front() {
    // A mirror keeps the front on the side that it was, unless it is the face's own plane.
    let mirrors = [(DVec3::ONE, 1.0), (dvec3(-1.0, 1.0, 1.0), 1.0), (dvec3(1.0, -1.0, 1.0), -1.0)];
    for ((scale, front), kind) in
        mirrors.into_iter().flat_map(|it| [(it, MeshKind::OneSided), (it, MeshKind::TwoSided)])
    {
        let shape = ShapeDesc::Mesh { faces: vec![FLOOR], kind };
        let scene = CollisionScene::new(vec![TestBody::new(shape, DAffine3::from_scale(scale))], None);
        for side in [1.0, -1.0] {
            let (out, is_solid) = (DVec3::Y * side, side == front || kind == MeshKind::TwoSided);
            let normals = [
                ray(&scene, out * 2.0, out * -4.0).map(|hit| hit.normal),
                cast(&scene, &Capsule::standing(out * 3.0, 0.4, 1.8), out * -6.0).map(|hit| hit.normal),
                contacts(&scene, &Capsule::sphere(out * 0.3, 0.4)).first().map(|contact| contact.normal),
            ];
            let is_right =
                |normal: &Option<DVec3>| normal.map_or(!is_solid, |it| is_solid && it.abs_diff_eq(out, 1e-9));
            assert!(normals.iter().all(is_right), "{normals:?} from {out} of {kind:?} scaled by {scale}");
        }
    }
}

#[test]
fn no_ray_slips_through_a_shared_edge_or_corner() {
    for_seeds(60, |random| {
        let samples = grid(7, |_| random.between(-0.2, 0.2) as f32);
        let mesh = ShapeDesc::Mesh { faces: grid_faces(7, &samples), kind: MeshKind::OneSided };
        let shape = if random.one_in(2) { mesh } else { ShapeDesc::Heightfield { columns: 7, samples } };
        let place = random.direction() * random.pick(&[0.0, 100.0, 10_000.0]);
        let pose = random.pose(place);
        let (faces, up) = (brute_force::faces(&shape, &pose), pose.matrix3.y_axis);
        let scene = CollisionScene::new(vec![TestBody::new(shape, pose)], None);
        for [a, b, c] in faces {
            for target in [a, a.midpoint(b), b.midpoint(c), c.lerp(a, random.between(0.0, 1.0))] {
                let back = (up + pose.matrix3 * random.vector(-0.3, 0.3) * random.pick(&[0.0, 1.0])) * 5.0;
                let hit = ray(&scene, target + back, back * -2.0);
                ensure!(hit.is_some_and(|hit| hit.point.distance(target) < 1e-3), "{hit:?}, and not {target}");
            }
        }
        Ok(())
    });
}

#[test]
fn a_capsule_that_skims_a_flat_mesh_catches_on_no_seam() {
    let shape = ShapeDesc::Mesh { faces: grid_faces(21, &[0.0; 21 * 21]), kind: MeshKind::OneSided };
    let scene = CollisionScene::new(vec![TestBody::at(shape, DVec3::ZERO)], None);
    for_seeds(100, |random| {
        let capsule = Capsule::standing(random.vector(-4.0, 4.0).with_y(1e-4), 0.4, 1.8);
        let hit = cast(&scene, &capsule, random.heading() * 5.0);
        ensure!(hit.is_none(), "{hit:?}");
        Ok(())
    });
}

#[test]
fn a_long_low_ray_finds_the_one_spike_on_a_large_terrain() {
    let desc = TerrainDesc::of(1025, |at| if at == glam::dvec2(400.0, 400.0) { 2.0 } else { 0.0 });
    let scene = CollisionScene::new(Vec::new(), Some(desc.build()));
    let hit = ray(&scene, dvec3(-9000.0, 1.0, 400.0), DVec3::X * 1e6).unwrap();
    assert!(hit.point.abs_diff_eq(dvec3(399.5, 1.0, 400.0), 1e-3), "{hit:?}");
    let hit = ray(&scene, dvec3(-500.0, 1.0, -500.0), dvec3(1000.0, 0.0, 1000.0)).unwrap();
    assert!(hit.point.abs_diff_eq(dvec3(399.75, 1.0, 399.75), 1e-3), "{hit:?}");
    assert_eq!(ray(&scene, dvec3(-9000.0, 1.0, 400.6), DVec3::X * 1e6), None);
}

#[test]
fn a_ray_down_meets_terrain_at_its_height_and_passes_through_its_holes() {
    for_seeds(30, |random| {
        let scene = CollisionScene::new(Vec::new(), Some(TerrainDesc::random(random, false).build()));
        for from in (0..200).map(|_| random.vector(-20.0, 20.0).with_y(30.0)) {
            let expected = scene.terrain.as_ref().unwrap().surface(from.xz());
            let found = ray(&scene, from, DVec3::NEG_Y * 60.0).map_or(f64::NAN, |hit| hit.point.y);
            // Heights reach a little beyond the edge of a hole.
            let beside = grid(3, |offset| scene.terrain.as_ref().unwrap().surface(from.xz() + offset * 1e-3));
            let may_miss = beside.iter().any(|height| height.is_nan());
            ensure!((found - expected).abs() < 1e-3 || found.is_nan() && may_miss, "{found}, not {expected}");
        }
        Ok(())
    });
}

#[test]
fn only_a_point_inside_a_closed_mesh_is_given_a_way_out() {
    let mut inside = 0;
    for_seeds(200, |random| {
        let (shape, pose) = (ShapeDesc::random(5, random), random.pose(DVec3::ZERO));
        let (faces, scene) =
            (brute_force::faces(&shape, &pose), CollisionScene::new(vec![TestBody::new(shape.clone(), pose)], None));
        for point in (0..20).map(|_| random.vector(-1.5, 1.5)) {
            let (way, is_inside) = (exit(&scene, point), brute_force::distance(&shape, &pose, [point; 2]) == 0.0);
            ensure!(way.is_some() == is_inside, "{way:?} from {point}");
            ensure!(
                way.is_none_or(|way| brute_force::to_faces(&faces, [point + way; 2]) < 1e-4),
                "{way:?} ends elsewhere"
            );
            inside += usize::from(is_inside);
        }
        Ok(())
    });
    assert!(inside > 200);
}

#[test]
fn a_point_in_a_closed_mesh_is_inside_it_whatever_other_meshes_cross_it() {
    let (large, small) = (ShapeDesc::box_mesh(DVec3::splat(6.0)), ShapeDesc::box_mesh(DVec3::ONE));
    for way in DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
        let scene = CollisionScene::new(
            vec![TestBody::at(large.clone(), DVec3::ZERO), TestBody::at(small.clone(), way * 2.0)],
            None,
        );
        assert!(exit(&scene, DVec3::ZERO).is_some_and(|out| (out.length() - 3.0).abs() < 1e-3), "{way}");
    }
}

#[test]
fn a_room_whose_faces_look_inwards_is_not_a_solid() {
    let ShapeDesc::Mesh { faces, .. } = ShapeDesc::box_mesh(DVec3::splat(6.0)) else { unreachable!() };
    let faces = faces.iter().map(|&[a, b, c]| [a, c, b]).collect();
    let scene =
        CollisionScene::new(vec![TestBody::at(ShapeDesc::Mesh { faces, kind: MeshKind::OneSided }, DVec3::ZERO)], None);
    assert_eq!(exit(&scene, DVec3::ONE), None);
}
