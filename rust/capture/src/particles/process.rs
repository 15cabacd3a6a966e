//! How a `ParticleProcessMaterial` moves and colours one particle.

use std::f32::consts::TAU;
use std::sync::Arc;

use geodesic_material::{Sampler, Texture};
use glam::{Affine3A, Mat3, Quat, Vec2, Vec3, Vec4};

use super::Particle;
use super::emission::{EmissionShape, Random};

/// A texture that is read from left to right.
#[derive(Clone, Default)]
pub struct Curve(pub Option<Arc<Texture>>);

impl Curve {
    fn get(&self, share: f32) -> Option<Vec4> {
        Some(self.0.as_ref()?.level(0).sample(Vec2::splat(share), Sampler { repeat: false, ..Sampler::TRILINEAR }))
    }

    fn at(&self, share: f32) -> Vec4 {
        self.get(share).unwrap_or(Vec4::ONE)
    }
}

/// Each particle has a value between two limits, which a curve multiplies over its life.
#[derive(Clone, Default)]
pub struct Parameter {
    pub range: [f32; 2],
    pub curve: Curve,
}

impl Parameter {
    fn pick(&self, random: &mut Random) -> f32 {
        self.range[0] + (self.range[1] - self.range[0]) * random.share()
    }

    fn at(&self, age: f32, random: &mut Random) -> f32 {
        self.pick(random) * self.curve.at(age).x
    }
}

/// Its properties, by their own names. Angles are in degrees, and colours are linear.
#[derive(Clone, Default)]
pub struct ParticleProcess {
    pub lifetime_randomness: f32,
    pub aligns_y: bool,
    pub rotates_y: bool,
    pub is_flat: bool,
    pub damps_as_friction: bool,
    pub shape: EmissionShape,
    pub shape_offset: Vec3,
    pub shape_scale: Vec3,
    pub direction: Vec3,
    pub spread: f32,
    pub flatness: f32,
    pub inherit_velocity_ratio: f32,
    pub velocity_pivot: Vec3,
    pub gravity: Vec3,
    pub initial_velocity: Parameter,
    pub angle: Parameter,
    pub angular_velocity: Parameter,
    pub directional_velocity: Parameter,
    pub orbit_velocity: Parameter,
    pub radial_velocity: Parameter,
    pub velocity_limit: Curve,
    pub linear_accel: Parameter,
    pub radial_accel: Parameter,
    pub tangential_accel: Parameter,
    pub damping: Parameter,
    pub scale: Parameter,
    pub scale_over_velocity: Parameter,
    pub color: Vec4,
    pub color_ramp: Curve,
    pub color_initial_ramp: Curve,
    pub alpha_curve: Curve,
    pub emission_curve: Curve,
    pub hue_variation: Parameter,
    pub anim_speed: Parameter,
    pub anim_offset: Parameter,
}

#[derive(Clone, Copy)]
pub(super) struct State {
    /// Its random numbers are made again from this whenever they are needed.
    seed: u64,
    /// In seconds.
    pub age: f32,
    pub lifetime: f32,
    /// That as a share of the emitter's.
    life_share: f32,
    pub position: Vec3,
    /// What forces act on, and what it last moved by.
    velocity: Vec3,
    pub whole_velocity: Vec3,
    axes: Mat3,
    color: Vec4,
}

impl ParticleProcess {
    pub(super) fn start(&self, seed: u64, lifetime: f32, emitter: &Affine3A, emitter_velocity: Vec3) -> State {
        let random = &mut Random::new(seed);
        let (point, spread) = (self.shape.sample(random), self.spread.to_radians());
        let heading = match self.is_flat {
            true => Vec2::from_angle(self.direction.truncate().to_angle() + random.signed() * spread).extend(0.0),
            false => {
                Quat::from_rotation_arc(Vec3::Z, point.normal.normalize_or(Vec3::Z))
                    * random.around(self.direction, spread, self.flatness)
            }
        };
        let velocity = emitter.transform_vector3(heading * self.initial_velocity.pick(random))
            + emitter_velocity * self.inherit_velocity_ratio;
        let life_share = 1.0 - self.lifetime_randomness * random.share();
        State {
            seed,
            age: 0.0,
            lifetime: lifetime * life_share,
            life_share,
            position: emitter.transform_point3(point.position * self.shape_scale + self.shape_offset)
                * self.free_axes(),
            velocity: velocity * self.free_axes(),
            whole_velocity: velocity * self.free_axes(),
            axes: unit_axes(emitter.matrix3.into()),
            color: self.color * point.color * self.color_initial_ramp.at(random.share()),
        }
    }

    fn free_axes(&self) -> Vec3 {
        Vec3::ONE.with_z(f32::from(!self.is_flat))
    }

    pub(super) fn advance(&self, state: &mut State, emitter: &Affine3A, seconds: f32) {
        state.age += seconds;
        let (random, age) = (&mut Random::new(!state.seed), state.age / state.lifetime);
        let outward = (state.position - Vec3::from(emitter.translation)).normalize_or_zero();
        let around =
            if self.is_flat { Vec3::Z.cross(outward) } else { outward.cross(self.gravity) }.normalize_or_zero();
        let acceleration = self.gravity
            + state.velocity.normalize_or_zero() * self.linear_accel.at(age, random)
            + outward * self.radial_accel.at(age, random)
            + around * self.tangential_accel.at(age, random);
        let (heading, speed) = (state.velocity + acceleration * self.free_axes() * seconds).normalize_and_length();
        let drag =
            self.damping.at(age, random).max(0.0) * if self.damps_as_friction { 0.05 * speed * speed } else { 1.0 };
        state.velocity = heading * (speed - drag * seconds).max(0.0);
        let velocity = (state.velocity + self.steered(state, emitter, seconds, random)) * self.free_axes();
        state.whole_velocity =
            self.velocity_limit.get(age).map_or(velocity, |limit| velocity.clamp_length_max(limit.x.abs()));
        state.position += state.whole_velocity * seconds;
    }

    /// The velocity that is given outright, and that no force changes.
    fn steered(&self, state: &State, emitter: &Affine3A, seconds: f32, random: &mut Random) -> Vec3 {
        let (age, offset) =
            (state.age / state.lifetime, state.position - emitter.transform_point3(self.velocity_pivot));
        let radial = self.radial_velocity.at(age, random).max(-offset.length() / seconds.max(1e-3));
        let mut velocity = offset.normalize_or(random.on_sphere()) * radial;
        velocity += self.directional_velocity.curve.get(age).unwrap_or_default().truncate()
            * self.directional_velocity.pick(random);
        let turns = match self.is_flat {
            true => Vec3::NEG_Z * self.orbit_velocity.curve.at(age).z,
            false => self.orbit_velocity.curve.get(age).unwrap_or_default().truncate(),
        };
        let spin = unit_axes(emitter.matrix3.into()) * turns * (TAU * self.orbit_velocity.pick(random));
        if spin != Vec3::ZERO && seconds > 0.0 {
            velocity += (Quat::from_scaled_axis(spin * seconds) * offset - offset) / seconds;
        }
        velocity
    }

    pub(super) fn appearance(&self, state: &State) -> Particle {
        let (random, age) = (&mut Random::new(state.seed.rotate_left(32)), state.age / state.lifetime);
        let angle = (self.angle.at(age, random) + self.angular_velocity.at(age, random) * state.age).to_radians();
        let axes = match () {
            _ if self.rotates_y && !self.is_flat => Mat3::from_rotation_y(angle),
            _ if self.aligns_y => y_along(state.whole_velocity, if self.is_flat { Mat3::IDENTITY } else { state.axes }),
            _ if self.is_flat => Mat3::from_rotation_z(-angle),
            _ => state.axes,
        };
        let Parameter { range: [slow, fast], curve } = &self.scale_over_velocity;
        let scale = self.scale.curve.at(age)
            * curve.at(state.whole_velocity.length() / (fast - slow))
            * self.scale.pick(random);
        let scale = scale.truncate().map(|it| it.abs().max(1e-3).copysign(it));
        let color = state.color * self.color_ramp.at(age);
        let glow = 1.0 + self.emission_curve.get(age).map_or(0.0, |it| it.x);
        let offset = self.anim_offset.pick(random) + self.anim_offset.curve.get(age).map_or(0.0, |it| it.x);
        Particle {
            transform: Affine3A::from_mat3_translation(axes * Mat3::from_diagonal(scale), state.position),
            color: (turn_hue(color.truncate(), self.hue_variation.at(age, random)) * glow)
                .extend(color.w * self.alpha_curve.at(age).x),
            custom: Vec4::new(
                angle,
                age * state.life_share,
                offset + age * self.anim_speed.at(age, random),
                state.life_share,
            ),
        }
    }
}

fn unit_axes(Mat3 { x_axis, y_axis, z_axis }: Mat3) -> Mat3 {
    Mat3::from_cols(x_axis.normalize_or(Vec3::X), y_axis.normalize_or(Vec3::Y), z_axis.normalize_or(Vec3::Z))
}

/// Unit axes whose Y is along a velocity, and whose Z is as near to that of `axes` as it can be.
pub(super) fn y_along(velocity: Vec3, axes: Mat3) -> Mat3 {
    let y = velocity.normalize_or(axes.y_axis.normalize_or(Vec3::Y));
    let x = y.cross(axes.z_axis).normalize_or(y.any_orthonormal_vector());
    Mat3::from_cols(x, y, x.cross(y))
}

/// Turns the chroma of the YIQ colour space.
fn turn_hue(color: Vec3, turns: f32) -> Vec3 {
    const TO_YIQ: Mat3 = Mat3::from_cols_array(&[0.299, 0.596, 0.211, 0.587, -0.274, -0.523, 0.114, -0.322, 0.312]);
    if turns == 0.0 { color } else { TO_YIQ.inverse() * Mat3::from_rotation_x(-TAU * turns) * TO_YIQ * color }
}
