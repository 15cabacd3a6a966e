//! Builds scenes, and renders them.

use std::f32::consts::{PI, TAU};
use std::sync::Arc;

use geodesic_blob::BlobCache;
use geodesic_film::{Film, Pixel, Settings, Shot, View};
use geodesic_pool::Pool;
use geodesic_scene::field::{Edge, Field, FieldSettings};
use geodesic_scene::*;
use glam::{Affine3A, Mat3, UVec2, Vec2, Vec3};

use crate::dice::Dice;

#[derive(Default)]
pub struct Set(pub SnapshotBuilder);

impl Set {
    pub fn place(&mut self, mesh: &Shape, transform: Affine3A, cull: Cull) {
        self.paint(mesh, transform, Material { cull, ..Material::matte(Vec3::splat(0.6)) });
    }

    pub fn paint(&mut self, mesh: &Shape, transform: Affine3A, material: Material) {
        let mesh = self.0.mesh_id(mesh.clone());
        let materials = &[self.0.material_id(material)];
        let placement = Placement::new(transform).unwrap();
        let instance = InstanceDesc::new(mesh, materials, placement);
        self.0.add_instance(&Entity { path: "Mesh".into(), node: NodeId(1) }, instance);
    }

    pub fn bend(&mut self, settings: FieldSettings, transform: Affine3A) {
        self.0.add_field(&"Field".into(), Field::new(settings, Placement::new(transform).unwrap()));
    }

    pub fn hole_with_disc(&mut self, hole: FieldSettings, disc: DiscSettings, transform: Affine3A) {
        let entity = Entity { path: "Ring".into(), node: NodeId(2) };
        self.0.add_disc(&entity, Disc::new(disc, &hole).unwrap(), Placement::new(transform).unwrap(), 1);
        self.bend(hole, transform);
    }

    pub fn mouth(&mut self, mouth: Mouth, r_outer: f32, exit: Option<(u32, Mouth)>) {
        let exit = exit.map(|(scene, mouth)| (SceneId(scene), mouth));
        self.0.add_wormhole(&"Mouth".into(), Wormhole { mouth, exit }, Edge::sharp(r_outer));
    }

    /// Two mouths of scene 0 that lead to each other.
    pub fn pair(&mut self, [a, b]: [Mouth; 2], r_outer: f32) {
        self.mouth(a, r_outer, Some((0, b)));
        self.mouth(b, r_outer, Some((0, a)));
    }

    /// Hit positions, seen from `eye` down −Z.
    pub fn shot(self, eye: Vec3, projection: Projection, window: f32, size: UVec2) -> Shot {
        let placement = Placement::new(Affine3A::from_translation(eye)).unwrap();
        let lighting = Lighting::plain(Vec3::splat(0.2));
        Shot {
            scene: Arc::new(self.0.finish(lighting.clone(), eye)),
            camera: Camera::new(&placement, projection, size.as_vec2() / size.y as f32 * window),
            lighting,
            settings: Settings { view: View::Position, ..Settings::new(size) },
        }
    }
}

/// Adds a child scene whose sky is a grey as bright as its id.
pub fn add_child(shot: &mut Shot, child: Set) {
    let root = Arc::get_mut(&mut shot.scene).unwrap();
    let id = root.children.len() as u32 + 1;
    let mut scene = child.0.finish(Lighting::plain(Vec3::splat(id as f32)), Vec3::ZERO);
    scene.scene_id = SceneId(id);
    root.children.push(scene.into());
}

pub fn look(shot: &mut Shot, toward: Vec3) {
    let back = -toward.normalize();
    let right = Vec3::Y.cross(back).normalize_or(Vec3::X);
    shot.camera.axes = Mat3::from_cols(right, back.cross(right), back);
}

pub fn render_view(shot: &Shot, view: View) -> Vec<Pixel> {
    render(&Shot { settings: Settings { view, ..shot.settings }, ..shot.clone() }, 2)
}

pub fn render(shot: &Shot, threads: usize) -> Vec<Pixel> {
    let mut pixels = vec![[f32::NAN; 4]; shot.settings.pixel_count()];
    Film::default().render(&Pool::new(threads).unwrap(), shot, &mut pixels).unwrap();
    pixels
}

/// A sheet of `cells` squared quads, whose corners are `point(column, row)`.
pub fn sheet(cells: u32, point: impl Fn(u32, u32) -> Vec3) -> Shape {
    let side = cells + 1;
    let positions: Vec<Vec3> = (0..side * side).map(|i| point(i % side, i / side)).collect();
    let corners = (0..cells * cells).map(|i| i / cells * side + i % cells);
    let indices: Vec<u32> = corners.flat_map(|i| [i, i + side, i + 1, i + 1, i + side, i + side + 1]).collect();
    let uvs: Vec<Vec2> = (0..side * side).map(|i| UVec2::new(i % side, i / side).as_vec2() / cells as f32).collect();
    let mut builder = MeshBuilder::default();
    builder.add_surface(Surface { positions: &positions, uvs: &uvs, indices: &indices, ..Surface::default() }).unwrap();
    builder.finish(&BlobCache::default(), Lifespan::Fleeting).unwrap().into()
}

/// Of side two in the XY plane.
pub fn square() -> Shape {
    sheet(2, |column, row| Vec3::new(column as f32 - 1.0, row as f32 - 1.0, 0.0))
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
    sheet(cells, |column, row| {
        let (around, down) = ((column % cells) as f32 / cells as f32 * TAU, row as f32 / cells as f32 * PI);
        let ring = Vec2::from_angle(around) * if row % cells == 0 { 0.0 } else { down.sin() };
        Vec3::new(ring.x, down.cos(), ring.y)
    })
}

impl Dice {
    /// Hills, balls, thin poles and `fields` fields of any kind, large and small.
    pub fn landscape(&mut self, fields: usize) -> Set {
        let mut set = Set::default();
        let hills = sheet(40, |x, z| {
            Vec3::new(x as f32 - 20.0, (x as f32 * 0.7).sin() * (z as f32 * 0.4).cos(), z as f32 - 20.0)
        });
        set.place(&hills, Affine3A::from_translation(Vec3::Y * -7.0), Cull::Disabled);
        let ball = ball(12);
        for index in 0..40 {
            let scale = if index % 2 == 0 { self.vector(0.1, 1.5) } else { Vec3::new(0.03, 5.0, 0.03) };
            set.place(&ball, self.transform(scale, 10.0), self.one_of(&[Cull::Back, Cull::Front, Cull::Disabled]));
        }
        for _ in 0..fields {
            let radius = self.one_of(&[0.4, 2.0, 6.0, if fields > 4 { 1.0 } else { 30.0 }]);
            let (scale, is_round) = (self.vector(0.7, 1.4), self.one_of(&[true, false]));
            set.bend(self.field(radius), self.transform(if is_round { Vec3::splat(scale.x) } else { scale }, 6.0));
        }
        set
    }
}
