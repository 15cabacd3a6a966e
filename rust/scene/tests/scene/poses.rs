//! Meshes that bones and blend shapes move, and instances that face a camera.

use std::sync::Arc;

use geodesic_blob::{Blob, BlobCache};
use geodesic_geometry::{
    Aabb3, Mesh, MeshBuilder, Morph, Nodes, Persistence, Placement, Pose, Posed, SurfaceArrays, Triangles,
};
use geodesic_material::{Lighting, Material};
use geodesic_scene::{Billboard, Camera, Entity, InstanceDesc, NodeId, Projection, SnapshotBuilder, ViewDependence};
use geodesic_testkit::SceneRandom;
use glam::{Affine3A, Quat, Vec2, Vec3};

fn mesh(cache: &BlobCache, surfaces: &[SurfaceArrays<'_>]) -> Blob<Mesh> {
    let mut builder = MeshBuilder::default();
    surfaces.iter().for_each(|surface| builder.add_surface(*surface).unwrap());
    builder.finish(cache, Persistence::InMemory).unwrap()
}

#[test]
fn a_posed_mesh_is_refitted_round_its_moved_triangles_without_a_build() {
    let (mut random, cache) = (SceneRandom::new(1), BlobCache::default());
    let mut points = |reach: f32| -> Vec<Vec3> { (0..900).map(|_| random.vector(-reach, reach)).collect() };
    let (positions, loose, morphs) =
        (points(2.0), points(1.0), [Morph { positions: points(0.5), normals: Vec::new() }]);
    // Bone 3 is never posed.
    let bones: Vec<u32> = (0..1800).map(|_| random.one_of(&[0, 1, 2, 3])).collect();
    let weights: Vec<f32> = (0..900).map(|_| random.between(0.0, 1.0)).flat_map(|it| [it, 1.0 - it]).collect();
    let skinned = SurfaceArrays {
        positions: &positions,
        bones: &bones,
        weights: &weights,
        morphs: &morphs,
        ..SurfaceArrays::default()
    };
    let rest = mesh(&cache, &[SurfaceArrays { positions: &loose, ..SurfaceArrays::default() }, skinned]);
    rest.blas();
    let builds = cache.stats().builds;

    for _ in 0..20 {
        let pose = Pose {
            points: Vec::new(),
            bones: (0..3).map(|_| random.distortion(5.0)).collect(),
            morphs: vec![random.between(-2.0, 2.0)],
            grow: 0.0,
        };
        let posed = Posed::new(rest.clone(), pose.clone());
        let moved = posed.mesh();
        assert_eq!(moved.positions[..900], loose);
        for (vertex, &got) in moved.positions[900..].iter().enumerate() {
            let start = positions[vertex] + morphs[0].positions[vertex] * pose.morphs[0];
            let by = |slot: usize| {
                pose.bones.get(bones[slot] as usize).map_or(start, |it| it.transform_point3(start)) * weights[slot]
            };
            assert!(got.distance(by(2 * vertex) + by(2 * vertex + 1)) < 1e-4 && posed.bounds().contains(got));
        }

        let (region, blas, mut found) =
            (Aabb3::around(random.vector(-3.0, 3.0), Vec3::splat(0.3)), moved.blas().view(), Vec::new());
        let touches = |[a, b, c]: [Vec3; 3]| Aabb3::from_segment(a, b).encapsulate(c).overlaps(&region);
        blas.query(&|bounds| bounds.overlaps(&region), &mut |leaf| {
            blas.each_triangle(leaf, |triangle, corners| found.extend(touches(corners).then_some(triangle)));
        });
        found.sort_unstable();
        assert!(found.into_iter().eq((0..600).filter(|&triangle| touches(moved.corners(triangle)))));
    }
    assert_eq!(cache.stats().builds, builds);
}

#[test]
fn a_pose_that_is_not_finite_moves_nothing() {
    let positions = [Vec3::X, Vec3::Y, Vec3::Z];
    let morphs = [Morph { positions: vec![Vec3::NAN, Vec3::ONE], normals: Vec::new() }];
    let (bones, weights) = (&[0, u32::MAX, 0], &[1.0, 1.0, f32::NAN]);
    let rest = mesh(
        &BlobCache::default(),
        &[SurfaceArrays { positions: &positions, bones, weights, morphs: &morphs, ..SurfaceArrays::default() }],
    );
    let posed = Posed::new(
        rest,
        Pose { points: Vec::new(), bones: vec![Affine3A::NAN], morphs: vec![f32::NAN], grow: f32::NAN },
    );
    assert_eq!(posed.mesh().positions, positions);
}

#[test]
fn billboards_turn_to_the_camera_and_ranges_hide_what_is_out_of_them() {
    let mut builder = SnapshotBuilder::default();
    let shape = mesh(
        &BlobCache::default(),
        &[SurfaceArrays { positions: &[Vec3::X, Vec3::Y, Vec3::NEG_ONE], ..SurfaceArrays::default() }],
    );
    let (mesh, materials) = (builder.mesh_id(shape), &[builder.material_id(Material::default())]);
    let placement = Placement::new(Affine3A::from_scale(Vec3::splat(3.0))).unwrap();
    let facings = [
        ViewDependence { billboard: Billboard::Full, ..ViewDependence::default() },
        ViewDependence {
            billboard: Billboard::Upright,
            keeps_scale: true,
            range: (9.0, 11.0),
            ..ViewDependence::default()
        },
        ViewDependence { is_fixed_size: true, ..ViewDependence::default() },
        ViewDependence { range: (0.0, 9.0), ..ViewDependence::default() },
        ViewDependence { range: (11.0, 0.0), ..ViewDependence::default() },
    ];
    for view_dependence in facings {
        let entity = Entity { path: "Sign".into(), node: NodeId(1) };
        builder
            .add_instance(&entity, InstanceDesc { view_dependence, ..InstanceDesc::new(mesh, materials, placement) });
    }
    let turn = Quat::from_rotation_y(1.0) * Quat::from_rotation_x(-0.5);
    let eye = Placement::new(Affine3A::from_rotation_translation(turn, turn * Vec3::Z * 10.0)).unwrap();
    let scene = Arc::new(builder.finish(Lighting::default(), Vec3::ZERO));
    let seen = &scene.for_camera(&Camera::new(&eye, Projection::Perspective, Vec2::ONE)).instances;

    let upright = Affine3A::from_rotation_y(1.0) * *placement.world_from_local();
    let wanted = [Affine3A::from_quat(turn), upright, Affine3A::from_scale(Vec3::splat(30.0))];
    assert!(seen.world_from_object.iter().zip(wanted).all(|(got, want)| got.abs_diff_eq(want, 1e-4)));
    assert_eq!(*seen.layers, [1, 1, 1, 0, 0]);
}
