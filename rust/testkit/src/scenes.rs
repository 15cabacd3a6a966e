//! Builds snapshots of meshes, fields, discs and wormholes.

use std::f32::consts::{PI, TAU};
use std::sync::Arc;

use geodesic_blob::BlobCache;
use geodesic_geometry::{MeshBuilder, Persistence, Placement, Shape, SurfaceArrays};
use geodesic_material::{Cull, Lighting, Material, Texels, Texture};
use geodesic_optics::{Disc, DiscSettings, Edge, Field, FieldSettings, Mouth};
use geodesic_scene::{Entity, InstanceDesc, NodeId, SceneId, SceneSnapshot, SnapshotBuilder, Wormhole};
use glam::{Affine3A, UVec2, Vec2, Vec3};

use crate::optics::SceneRandom;

#[derive(Default)]
pub struct TestScene(pub SnapshotBuilder);

impl TestScene {
    pub fn add_grey_mesh(&mut self, mesh: &Shape, transform: Affine3A, cull: Cull) -> &mut Self {
        self.add_mesh(mesh, transform, Material { cull, ..Material::matte(Vec3::splat(0.6)) })
    }

    pub fn add_mesh(&mut self, mesh: &Shape, transform: Affine3A, material: Material) -> &mut Self {
        let mesh = self.0.mesh_id(mesh.clone());
        let materials = &[self.0.material_id(material)];
        let placement = Placement::new(transform).unwrap();
        let instance = InstanceDesc::new(mesh, materials, placement);
        self.0.add_instance(&Entity { path: "Mesh".into(), node: NodeId(1) }, instance);
        self
    }

    pub fn add_field(&mut self, settings: FieldSettings, transform: Affine3A) -> &mut Self {
        self.0.add_field(&"Field".into(), Field::new(settings, Placement::new(transform).unwrap()));
        self
    }

    pub fn hole_with_disc(&mut self, hole: FieldSettings, disc: DiscSettings, transform: Affine3A) -> &mut Self {
        let entity = Entity { path: "Ring".into(), node: NodeId(2) };
        self.0.add_disc(&entity, Disc::new(disc, &hole).unwrap(), Placement::new(transform).unwrap(), 1);
        self.add_field(hole, transform)
    }

    pub fn mouth(&mut self, mouth: Mouth, r_outer: f32, exit: Option<(u32, Mouth)>) -> &mut Self {
        let exit = exit.map(|(scene, mouth)| (SceneId(scene), mouth));
        self.0.add_wormhole(&"Mouth".into(), Wormhole { mouth, exit }, Edge::sharp(r_outer));
        self
    }

    /// Two mouths of scene 0 that lead to each other.
    pub fn pair(&mut self, [a, b]: [Mouth; 2], r_outer: f32) -> &mut Self {
        self.mouth(a, r_outer, Some((0, b)));
        self.mouth(b, r_outer, Some((0, a)))
    }

    /// With a black sky.
    pub fn finish(&mut self) -> SceneSnapshot {
        std::mem::take(&mut self.0).finish(Lighting::default(), Vec3::ZERO)
    }

    pub fn with_children<const N: usize>(&mut self, children: [&mut Self; N]) -> SceneSnapshot {
        let mut root = self.finish();
        for (id, child) in (1..).zip(children) {
            let mut child = child.finish();
            child.scene_id = SceneId(id);
            root.children.push(child.into());
        }
        root
    }
}

/// A scene of one field.
pub fn alone(settings: FieldSettings, transform: Affine3A) -> SceneSnapshot {
    TestScene::default().add_field(settings, transform).finish()
}

pub fn at(x: f32, y: f32, z: f32) -> Affine3A {
    Affine3A::from_translation(Vec3::new(x, y, z))
}

/// A grid of `cells` squared quads, whose corners are `point(column, row)`.
pub fn quad_grid(cells: u32, point: impl Fn(u32, u32) -> Vec3) -> Shape {
    let side = cells + 1;
    let positions: Vec<Vec3> = (0..side * side).map(|i| point(i % side, i / side)).collect();
    let corners = (0..cells * cells).map(|i| i / cells * side + i % cells);
    let indices: Vec<u32> = corners.flat_map(|i| [i, i + side, i + 1, i + 1, i + side, i + side + 1]).collect();
    let uvs: Vec<Vec2> = (0..side * side).map(|i| UVec2::new(i % side, i / side).as_vec2() / cells as f32).collect();
    let mut builder = MeshBuilder::default();
    builder
        .add_surface(SurfaceArrays { positions: &positions, uvs: &uvs, indices: &indices, ..SurfaceArrays::default() })
        .unwrap();
    builder.finish(&BlobCache::default(), Persistence::InMemory).unwrap().into()
}

/// Of side two in the XY plane.
pub fn square() -> Shape {
    quad_grid(2, |column, row| Vec3::new(column as f32 - 1.0, row as f32 - 1.0, 0.0))
}

/// Transparent black and opaque white texels in turn, with no mip levels of its own.
pub fn checker(side: u32) -> Option<Arc<Texture>> {
    let texels = (0..side * side).map(|i| [255 * ((i + i / side) % 2) as u8; 4]).collect();
    Some(Texture::new(side, side, Texels::Srgb(texels)).unwrap().into())
}

pub fn unshaded(albedo: Vec3) -> Material {
    Material { unshaded: true, cull: Cull::Disabled, ..Material::matte(albedo) }
}

/// Closed to the bit, with a radius of one.
pub fn ball(cells: u32) -> Shape {
    quad_grid(cells, |column, row| {
        let (around, down) = ((column % cells) as f32 / cells as f32 * TAU, row as f32 / cells as f32 * PI);
        let ring = Vec2::from_angle(around) * if row % cells == 0 { 0.0 } else { down.sin() };
        Vec3::new(ring.x, down.cos(), ring.y)
    })
}

impl SceneRandom {
    /// Hills, balls, thin poles and `fields` fields of any kind, large and small.
    pub fn landscape(&mut self, fields: usize) -> TestScene {
        let mut scene = TestScene::default();
        let hills = quad_grid(40, |x, z| {
            Vec3::new(x as f32 - 20.0, (x as f32 * 0.7).sin() * (z as f32 * 0.4).cos(), z as f32 - 20.0)
        });
        scene.add_grey_mesh(&hills, Affine3A::from_translation(Vec3::Y * -7.0), Cull::Disabled);
        let ball = ball(12);
        for index in 0..40 {
            let scale = if index % 2 == 0 { self.vector(0.1, 1.5) } else { Vec3::new(0.03, 5.0, 0.03) };
            scene.add_grey_mesh(
                &ball,
                self.transform(scale, 10.0),
                self.one_of(&[Cull::Back, Cull::Front, Cull::Disabled]),
            );
        }
        for _ in 0..fields {
            let radius = self.one_of(&[0.4, 2.0, 6.0, if fields > 4 { 1.0 } else { 30.0 }]);
            let (scale, is_round) = (self.vector(0.7, 1.4), self.one_of(&[true, false]));
            scene.add_field(
                self.field(radius),
                self.transform(if is_round { Vec3::splat(scale.x) } else { scale }, 6.0),
            );
        }
        scene
    }
}
