//! Builds scenes, and renders them.

use std::f32::consts::{PI, TAU};
use std::sync::Arc;

use geodesic_blob::BlobCache;
use geodesic_film::{Film, Pixel, Settings, Shot, View};
use geodesic_pool::Pool;
use geodesic_scene::field::{CurveTable, CurveType, Field, FieldSettings, MetricModel, ShapeType};
use geodesic_scene::*;
use glam::{Affine3A, Quat, UVec2, Vec2, Vec3};
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

#[derive(Default)]
pub struct Set(pub SnapshotBuilder);

impl Set {
    pub fn place(&mut self, mesh: &Shape, transform: Affine3A, cull: Cull) {
        let mesh = self.0.mesh_id(mesh.clone());
        let materials = &[self.0.material_id(Material { cull, ..Material::default() })];
        let placement = Placement::new(transform).unwrap();
        let instance = InstanceDesc { mesh, materials, placement, layers: 1, shadows: Shadows::On };
        self.0.add_instance(&Entity { path: "Mesh".into(), node: NodeId(1) }, instance);
    }

    pub fn bend(&mut self, settings: FieldSettings, transform: Affine3A) {
        self.0.add_field(&"Field".into(), Field::new(settings, Placement::new(transform).unwrap()));
    }

    /// Hit positions, seen from `eye` down −Z.
    pub fn shot(self, eye: Vec3, projection: Projection, window: f32, size: UVec2) -> Shot {
        let placement = Placement::new(Affine3A::from_translation(eye)).unwrap();
        let lighting = Lighting::plain(Vec3::splat(0.2));
        Shot {
            scene: Arc::new(self.0.finish(lighting.clone(), eye, None)),
            camera: Camera::new(&placement, projection, size.as_vec2() / size.y as f32 * window),
            lighting,
            settings: Settings { view: View::Position, ..Settings::new(size) },
        }
    }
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
    let mut builder = MeshBuilder::default();
    builder.add_surface(Surface { positions: &positions, indices: &indices, ..Surface::default() }).unwrap();
    builder.finish(&BlobCache::default(), Lifespan::Fleeting).unwrap().into()
}

/// Closed to the bit, with a radius of one.
pub fn ball(cells: u32) -> Shape {
    sheet(cells, |column, row| {
        let (around, down) = ((column % cells) as f32 / cells as f32 * TAU, row as f32 / cells as f32 * PI);
        let ring = Vec2::from_angle(around) * if row % cells == 0 { 0.0 } else { down.sin() };
        Vec3::new(ring.x, down.cos(), ring.y)
    })
}

pub struct Dice(TestRng);

impl Dice {
    pub fn new(seed: u8) -> Self {
        Self(TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]))
    }

    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * (self.0.next_u32() >> 8) as f32 / (1 << 24) as f32
    }

    pub fn one_of<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.0.next_u32() as usize % choices.len()]
    }

    pub fn vector(&mut self, low: f32, high: f32) -> Vec3 {
        Vec3::new(self.between(low, high), self.between(low, high), self.between(low, high))
    }

    /// Somewhere within `reach` of the origin, turned, and often mirrored.
    pub fn transform(&mut self, scale: Vec3, reach: f32) -> Affine3A {
        let scale = scale * Vec3::new(self.one_of(&[1.0, -1.0]), 1.0, 1.0);
        Affine3A::from_scale_rotation_translation(
            scale,
            Quat::from_scaled_axis(self.vector(-3.0, 3.0)),
            self.vector(-reach, reach),
        )
    }

    pub fn field(&mut self, r_outer: f32) -> FieldSettings {
        use CurveType::*;
        let ripples = self.between(3.0, 20.0);
        FieldSettings {
            model: self.one_of(&[MetricModel::Repel, MetricModel::Attract, MetricModel::BlackHole]),
            shape: self.one_of(&[ShapeType::Sphere, ShapeType::Box]),
            curve: self.one_of(&[Linear, Power, Polynomial, Exponential, Custom]),
            r_inner: self.between(0.0, 0.6) * r_outer,
            r_outer,
            amp: self.between(0.1, 0.8) / r_outer,
            coefficients: [self.between(0.3, 2.0), self.between(-1.0, 1.0), self.between(-1.0, 1.0)],
            custom_curve: Some(CurveTable::sampling(|u| (ripples * u).cos())),
            flags: self.one_of(&[0, 1, 2, 3]),
            mass: self.between(0.002, 0.04) * r_outer,
            ..FieldSettings::default()
        }
    }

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
