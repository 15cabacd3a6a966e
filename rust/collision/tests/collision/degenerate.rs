//! Shapes that are flat, empty, thin, vast or not finite.

use geodesic_blob::BlobCache;
use geodesic_collision::{Capsule, Shape, ShapeError, SurfaceVelocity};
use geodesic_testkit::collision::*;
use geodesic_testkit::{Random, ensure, for_seeds};
use glam::{DAffine3, DVec3, Vec3, dvec3, vec3};

use crate::random_shapes::*;

fn shapes() -> Vec<ShapeDesc> {
    let line = |shares: &[f32]| shares.iter().map(|fraction| vec3(1.0, 0.5, -0.25) * fraction).collect();
    let square = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0), (0.0, 0.0), (1.0, 1.0)];
    let triangle = |face: [Vec3; 3]| ShapeDesc::Mesh { faces: vec![face], kind: MeshKind::TwoSided };
    vec![
        ShapeDesc::Cuboid(DVec3::ZERO),
        ShapeDesc::Cuboid(dvec3(0.0, 3.0, 0.0)),
        ShapeDesc::Cuboid(dvec3(3.0, 0.0, 0.0)),
        ShapeDesc::Cuboid(dvec3(3.0, 0.0, 2.0)),
        ShapeDesc::Cuboid(dvec3(0.0, 3.0, 2.0)),
        ShapeDesc::Cuboid(dvec3(2000.0, 0.001, 2000.0)),
        ShapeDesc::Sphere(0.0),
        ShapeDesc::Capsule { radius: 0.0, height: 3.0 },
        ShapeDesc::Capsule { radius: 1.0, height: 2.0 },
        ShapeDesc::Cylinder { radius: 0.0, height: 3.0 },
        ShapeDesc::Cylinder { radius: 1.5, height: 0.0 },
        ShapeDesc::Cylinder { radius: 100.0, height: 0.1 },
        ShapeDesc::Hull(line(&[0.5])),
        ShapeDesc::Hull(line(&[0.5, 0.5, 0.5, 0.5])),
        ShapeDesc::Hull(line(&[0.0, -2.0, 1.0, 2.0, 0.5])),
        ShapeDesc::Hull(square.map(|(x, z)| vec3(x, 0.0, z)).to_vec()),
        ShapeDesc::Hull(square.map(|(x, y)| vec3(x, y, 0.0)).to_vec()),
        triangle([vec3(-2.0, 0.0, 0.0), vec3(2.0, 0.0, 0.0), vec3(0.5, 1e-6, 0.0)]),
        triangle([vec3(-2.0, 0.0, 0.0), vec3(2.0, 0.0, 0.0), vec3(2.0, 0.0, 1e-6)]),
        triangle([vec3(-50.0, 0.0, 0.0), vec3(50.0, 0.0, 0.0), vec3(0.0, 0.0, 1e-7)]),
        triangle([Vec3::ZERO, Vec3::X * 1e-5, Vec3::Y * 1e-5]),
        triangle([vec3(-5000.0, 0.0, -5000.0), vec3(5000.0, 0.0, -5000.0), vec3(0.0, 0.0, 5000.0)]),
    ]
}

fn for_shapes(count: u64, check: impl Fn(&mut Random, &CollisionScene) -> Result<bool, String>) {
    let mut touched = vec![false; shapes().len()];
    for_seeds(count, |random| {
        shapes().into_iter().zip(&mut touched).try_for_each(|(shape, touched)| {
            let scene = CollisionScene::new(vec![TestBody::new(shape.clone(), random.pose(DVec3::ZERO))], None);
            *touched |= check(random, &scene).map_err(|fault| format!("{shape:?}: {fault}"))?;
            Ok(())
        })
    });
    assert!(!touched.contains(&false), "{touched:?}");
}

#[test]
fn flat_thin_and_vast_shapes_stop_a_capsule_where_it_touches() {
    for_shapes(30, |random, scene| {
        let capsule = capsule(random, 3.0);
        check_cast(scene, &capsule, (random.vector(-0.5, 0.5) - capsule.center()) * 2.0)
    });
}

#[test]
fn flat_thin_and_vast_shapes_overlap_by_the_true_depth() {
    for_shapes(60, |random, scene| {
        let capsule = capsule(random, 0.7);
        let through_the_middle = Capsule { low: DVec3::NEG_Y * capsule.length * 0.5, ..capsule };
        check_overlap(scene, if random.one_in(4) { &through_the_middle } else { &capsule })
    });
}

#[test]
fn a_flat_shape_stops_a_ray() {
    let square = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)].map(|(x, z)| vec3(x, 0.0, z));
    let shapes = [
        ShapeDesc::Cuboid(dvec3(2.0, 0.0, 2.0)),
        ShapeDesc::Cylinder { radius: 1.0, height: 0.0 },
        ShapeDesc::Hull(square.into()),
    ];
    for_seeds(600, |random| {
        let (pose, shape) = (random.pose(DVec3::ZERO), shapes[random.below(3)].clone());
        let target = pose.transform_point3(random.vector(-0.7, 0.7).with_y(0.0));
        let from = pose.transform_point3(random.vector(-3.0, 3.0).with_y(random.pick(&[-2.0, 2.0])));
        let hit = ray(&CollisionScene::new(vec![TestBody::new(shape, pose)], None), from, (target - from) * 2.0);
        ensure!(hit.is_some_and(|hit| hit.point.distance(target) < 1e-3), "{hit:?}, and not {target}");
        Ok(())
    });
}

#[test]
fn empty_shapes_are_never_hit() {
    let collinear = [Vec3::ZERO, Vec3::X, Vec3::X * 2.0];
    let shapes = [
        ShapeDesc::Hull(Vec::new()),
        ShapeDesc::Mesh { faces: Vec::new(), kind: MeshKind::TwoSided },
        ShapeDesc::Mesh { faces: vec![collinear, [Vec3::ZERO; 3]], kind: MeshKind::TwoSided },
        ShapeDesc::Heightfield { columns: 2, samples: vec![f32::NAN; 4] },
    ];
    let scene = CollisionScene::new(shapes.map(|shape| TestBody::at(shape, DVec3::ZERO)).into(), None);
    assert_eq!(cast(&scene, &Capsule::sphere(DVec3::Y * 3.0, 1.0), DVec3::NEG_Y * 6.0), None);
    assert_eq!(contacts(&scene, &Capsule::sphere(DVec3::ZERO, 1.0)), []);
}

#[test]
fn sizes_that_are_negative_or_not_finite_are_refused() {
    let cache = BlobCache::default();
    for bad in [-1.0, f64::NAN, f64::INFINITY] {
        let shapes = [
            Shape::cuboid(dvec3(1.0, bad, 1.0)),
            Shape::sphere(bad),
            Shape::capsule(bad, 2.0),
            Shape::capsule(0.5, bad),
            Shape::cylinder(bad, 1.0),
            Shape::cylinder(1.0, bad),
        ];
        assert!(shapes.into_iter().all(|shape| shape.err() == Some(ShapeError::Size)), "{bad}");
    }
    let shapes = [
        Shape::hull(&[Vec3::ZERO, Vec3::NAN]),
        Shape::mesh(&cache, &[Vec3::ZERO, Vec3::X, Vec3::INFINITY], false),
        Shape::half_space(DVec3::ZERO, 1.0),
        Shape::half_space(DVec3::Y, f64::NAN),
    ];
    assert!(shapes.into_iter().all(|shape| shape.err() == Some(ShapeError::Size)));
    assert!(matches!(Shape::heightfield(&cache, 3, 3, &[0.0; 8]), Err(ShapeError::Data(_))));
}

#[test]
fn a_body_with_a_bad_transform_is_left_out_until_it_has_a_good_one() {
    let bad = [DAffine3::NAN, DAffine3::from_scale(dvec3(1.0, 0.0, 1.0)), DAffine3::from_scale(DVec3::splat(1e13))];
    let mut scene = CollisionScene::new(vec![TestBody::at(ShapeDesc::Sphere(1.0), DVec3::ZERO)], None);
    for transform in bad {
        assert_eq!(
            scene.world.place_body(body_key(0), transform, SurfaceVelocity::default()),
            Err(ShapeError::Transform)
        );
        assert_eq!(contacts(&scene, &Capsule::sphere(DVec3::ZERO, 1.0)), []);
        assert_eq!(scene.world.place_body(body_key(0), DAffine3::IDENTITY, SurfaceVelocity::default()), Ok(()));
        assert_eq!(contacts(&scene, &Capsule::sphere(DVec3::ZERO, 1.0)).len(), 1);
    }
}
