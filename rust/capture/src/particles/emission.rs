//! Where particles start, and which way they go.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3, Vec4};
use rand_xoshiro::SplitMix64;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

pub(super) struct Random(SplitMix64);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(SplitMix64::seed_from_u64(SplitMix64::seed_from_u64(seed).next_u64()))
    }

    /// From 0 up to 1.
    pub fn share(&mut self) -> f32 {
        (self.0.next_u64() >> 40) as f32 / (1 << 24) as f32
    }

    pub fn signed(&mut self) -> f32 {
        2.0 * self.share() - 1.0
    }

    pub fn on_sphere(&mut self) -> Vec3 {
        let height = self.signed();
        (Vec2::from_angle(TAU * self.share()) * (1.0 - height * height).sqrt()).extend(height)
    }

    /// A unit vector within `spread` radians of `direction`. With a `flatness` of 1 it turns only about the Y axis.
    pub fn around(&mut self, direction: Vec3, spread: f32, flatness: f32) -> Vec3 {
        let (yaw, pitch) =
            (Vec2::from_angle(self.signed() * spread), Vec2::from_angle(self.signed() * spread * (1.0 - flatness)));
        // The root keeps directions from crowding at the poles.
        let (level, ahead) = (pitch.x.abs().sqrt().copysign(pitch.x), direction.normalize_or(Vec3::Z));
        let aside = Vec3::Y.cross(ahead).normalize_or(Vec3::Z);
        ((ahead * yaw.x + aside * yaw.y) * level + aside.cross(ahead) * pitch.y).normalize_or(ahead)
    }
}

#[derive(Clone, Copy)]
pub struct EmissionPoint {
    pub position: Vec3,
    /// A particle's velocity is turned from +Z to this.
    pub normal: Vec3,
    pub color: Vec4,
}

#[derive(Clone, Default)]
pub enum EmissionShape {
    #[default]
    Point,
    Sphere {
        radius: f32,
        is_hollow: bool,
    },
    Box {
        extents: Vec3,
    },
    Points(Vec<EmissionPoint>),
    /// Its radius narrows along its axis to `top_radius`.
    Ring {
        axis: Vec3,
        height: f32,
        radius: f32,
        inner_radius: f32,
        top_radius: f32,
    },
}

impl EmissionShape {
    pub(super) fn sample(&self, random: &mut Random) -> EmissionPoint {
        let position = match *self {
            Self::Points(ref points) if !points.is_empty() => {
                return points[(random.share() * points.len() as f32) as usize % points.len()];
            }
            Self::Point | Self::Points(_) => Vec3::ZERO,
            // Godot's are denser towards the middle.
            Self::Sphere { radius, is_hollow } => {
                random.on_sphere() * radius * if is_hollow { 1.0 } else { random.share() }
            }
            Self::Box { extents } => Vec3::new(random.signed(), random.signed(), random.signed()) * extents,
            Self::Ring { axis, height, radius, inner_radius, top_radius } => {
                let (axis, taper) = (axis.normalize_or(Vec3::Z), top_radius / radius.max(1e-3));
                let along = 1.0 - random.share().powf(taper.clamp(0.5, 1.0));
                let square = inner_radius.powi(2) + random.share() * (radius.powi(2) - inner_radius.powi(2));
                let ring = Vec2::from_angle(TAU * random.share()) * square.sqrt() * (1.0 + (taper - 1.0) * along);
                let (across, up) = axis.any_orthonormal_pair();
                across * ring.x + up * ring.y + axis * (along - 0.5) * height
            }
        };
        EmissionPoint { position, normal: Vec3::Z, color: Vec4::ONE }
    }
}
