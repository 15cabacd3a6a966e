//! Meshes whose vertices a shader moves.

use std::sync::Arc;

use geodesic_geometry::Shape;
use geodesic_material::{BoundShader, Material, ShaderBinding, ShaderSurface};
use geodesic_scene::SceneSnapshot;
use geodesic_shader::{Renderer, Shader, ShaderSource};
use geodesic_testkit::{TestScene, at, square};

/// Two instances of one mesh, at one time and at another.
fn moved_by(code: &str) -> [Arc<SceneSnapshot>; 2] {
    let source = ShaderSource::parse(&format!("shader_type spatial; {code}"), "", Renderer::ForwardPlus, |_| None);
    let binding = ShaderBinding::new(Arc::new(Shader::new(source.unwrap())), Vec::new(), 1);
    let surface = Arc::new(ShaderSurface::new(BoundShader::new(binding, 0.0)));
    let material = Material { shader_surface: Some(surface), ..Material::default() };
    let mut scene = TestScene::default();
    let first = scene
        .add_mesh(&square(), at(0.0, 0.0, 0.0), material.clone())
        .add_mesh(&square(), at(5.0, 0.0, 0.0), material)
        .finish();
    let mut second = first.clone();
    second.time = 2.0;
    [first, second].map(|scene| Arc::new(scene).for_rays())
}

/// Whether the second instance, and the first at the other time, have the first one's very mesh.
fn sharing(code: &str) -> [bool; 2] {
    let [first, second] = moved_by(code);
    let mesh = |scene: &SceneSnapshot, row: usize| match scene.mesh_of(row) {
        Shape::Deformed(deformed) => Arc::as_ptr(deformed),
        _ => panic!("{code} moved nothing"),
    };
    [mesh(&first, 1), mesh(&second, 0)].map(|other| other == mesh(&first, 0))
}

#[test]
fn vertices_are_moved_again_only_when_what_they_read_has_changed() {
    assert_eq!(sharing("void vertex() { VERTEX.z += 1.0; } void fragment() { ALBEDO.r = TIME; }"), [true, true]);
    assert_eq!(sharing("void vertex() { VERTEX.z += TIME + 1.0; }"), [true, false]);
    assert_eq!(sharing("void vertex() { VERTEX.z += NODE_POSITION_WORLD.x + 1.0; }"), [false, true]);
}

#[test]
fn bounds_follow_the_vertices_and_a_shader_that_moves_none_keeps_its_mesh() {
    let [_, later] = moved_by("void vertex() { VERTEX.z += 3.0 * TIME; }");
    assert!((later.instances.world_bounds[1].center().z - 6.0).abs() < 1e-4);
    assert!(matches!(moved_by("void vertex() { UV *= 2.0; }")[0].mesh_of(0), Shape::Mesh(_)));
}
