//! Reads a ParticleProcessMaterial, to simulate it.

use geodesic_capture::material::TexelMeaning;
use geodesic_capture::particles::{Curve, EmissionPoint, EmissionShape, Parameter, ParticleProcess};
use geodesic_geometry::finite;
use glam::{Vec2, Vec3, Vec4};
use godot::classes::base_material_3d::TextureFilter;
use godot::classes::particle_process_material::EmissionShape as Shape;
use godot::classes::{GpuParticles3D, ParticleProcessMaterial};
use godot::prelude::*;

use crate::capture::read_context::ReadContext;
use crate::engine::convert::{linear_rgba, vec3};
use crate::engine::describe::describe_object;
use crate::engine::enums::read_enum;

/// The most points that particles are emitted from.
const MOST_POINTS: i32 = 1 << 20;
/// The switches that only the GPU follows, and what a warning calls them.
const IGNORED: [(&str, &str); 3] = [
    ("turbulence_enabled", "the turbulence of particles that it simulates"),
    ("collision_mode", "the collisions of particles that it simulates"),
    ("sub_emitter_mode", "the sub-emitters of particles that it simulates"),
];

struct Reader<'a> {
    material: Gd<ParticleProcessMaterial>,
    node: &'a Gd<GpuParticles3D>,
    context: &'a mut ReadContext,
}

/// `None` if the node has no such material.
pub fn read(node: &Gd<GpuParticles3D>, context: &mut ReadContext) -> Option<ParticleProcess> {
    let material = match node.get_process_material()?.try_cast::<ParticleProcessMaterial>() {
        Ok(material) => material,
        Err(other) => {
            context.omissions.note(("particle shader", other.instance_id()), || {
                let [node, other] = [node.clone().upcast(), other.clone().upcast()].map(describe_object);
                format!("The film does not draw {node} here: it simulates particles, and cannot run their {other}.")
            });
            return None;
        }
    };
    for (_, name) in IGNORED.into_iter().filter(|(property, _)| material.get(*property).booleanize()) {
        context.omissions.note_ignored(name, node);
    }
    Some(Reader { material, node, context }.process())
}

impl Reader<'_> {
    fn process(&mut self) -> ParticleProcess {
        ParticleProcess {
            lifetime_randomness: self.number("lifetime_randomness").clamp(0.0, 1.0),
            aligns_y: self.is_on("particle_flag_align_y"),
            rotates_y: self.is_on("particle_flag_rotate_y"),
            is_flat: self.is_on("particle_flag_disable_z"),
            damps_as_friction: self.is_on("particle_flag_damping_as_friction"),
            shape: self.shape(),
            shape_offset: self.vector("emission_shape_offset"),
            shape_scale: self.vector("emission_shape_scale"),
            direction: self.vector("direction"),
            spread: self.number("spread"),
            flatness: self.number("flatness"),
            inherit_velocity_ratio: self.number("inherit_velocity_ratio"),
            velocity_pivot: self.vector("velocity_pivot"),
            gravity: self.vector("gravity"),
            initial_velocity: self.parameter("initial_velocity"),
            angle: self.parameter("angle"),
            angular_velocity: self.parameter("angular_velocity"),
            directional_velocity: self.parameter("directional_velocity"),
            orbit_velocity: self.parameter("orbit_velocity"),
            radial_velocity: self.parameter("radial_velocity"),
            velocity_limit: self.curve("velocity_limit_curve"),
            linear_accel: self.parameter("linear_accel"),
            radial_accel: self.parameter("radial_accel"),
            tangential_accel: self.parameter("tangential_accel"),
            damping: self.parameter("damping"),
            scale: self.parameter("scale"),
            scale_over_velocity: self.parameter("scale_over_velocity"),
            color: linear_rgba(self.material.get_color()),
            color_ramp: self.curve("color_ramp"),
            color_initial_ramp: self.curve("color_initial_ramp"),
            alpha_curve: self.curve("alpha_curve"),
            emission_curve: self.curve("emission_curve"),
            hue_variation: self.parameter("hue_variation"),
            anim_speed: self.parameter("anim_speed"),
            anim_offset: self.parameter("anim_offset"),
        }
    }

    fn shape(&mut self) -> EmissionShape {
        let shape = read_enum(&self.material, "emission_shape", || self.material.get_emission_shape());
        match shape {
            Shape::SPHERE | Shape::SPHERE_SURFACE => EmissionShape::Sphere {
                radius: self.number("emission_sphere_radius"),
                is_hollow: shape == Shape::SPHERE_SURFACE,
            },
            Shape::BOX => EmissionShape::Box { extents: self.vector("emission_box_extents") },
            Shape::POINTS | Shape::DIRECTED_POINTS => {
                EmissionShape::Points(self.points(shape == Shape::DIRECTED_POINTS))
            }
            Shape::RING => {
                let (radius, height) = (self.number("emission_ring_radius"), self.number("emission_ring_height"));
                let slope = (90.0 - self.number("emission_ring_cone_angle")).to_radians().tan().abs();
                let (axis, inner_radius) =
                    (self.vector("emission_ring_axis"), self.number("emission_ring_inner_radius"));
                EmissionShape::Ring {
                    axis,
                    height,
                    radius,
                    inner_radius,
                    top_radius: (radius - slope * height).max(0.0),
                }
            }
            _ => EmissionShape::Point,
        }
    }

    fn points(&mut self, are_directed: bool) -> Vec<EmissionPoint> {
        let [positions, normals, colors] =
            ["point", "normal", "color"].map(|name| self.curve(&format!("emission_{name}_texture")).0);
        let Some(size) = positions.as_ref().map(|it| it.size()) else { return Vec::new() };
        let sampler = self.context.sampler(TextureFilter::NEAREST, false);
        let point = |index: u32| {
            let uv = (Vec2::new((index % size.x) as f32, (index / size.x) as f32) + 0.5) / size.as_vec2();
            let [position, normal, color] =
                [&positions, &normals, &colors].map(|it| it.as_ref().map(|it| it.level(0).sample(uv, sampler)));
            EmissionPoint {
                position: position.unwrap_or_default().truncate(),
                normal: normal.filter(|_| are_directed).map_or(Vec3::Z, Vec4::truncate),
                color: color.unwrap_or(Vec4::ONE),
            }
        };
        (0..self.material.get_emission_point_count().clamp(0, MOST_POINTS) as u32).map(point).collect()
    }

    fn is_on(&self, property: &str) -> bool {
        self.material.get(property).booleanize()
    }

    fn number(&self, property: &str) -> f32 {
        finite(self.material.get(property).try_to_relaxed().unwrap_or(0.0))
    }

    fn vector(&self, property: &str) -> Vec3 {
        vec3(self.material.get(property).try_to().unwrap_or_default()).map(finite)
    }

    fn curve(&mut self, property: &str) -> Curve {
        Curve(
            self.material
                .get(property)
                .try_to()
                .ok()
                .and_then(|texture| self.context.texture(&texture, TexelMeaning::Data, self.node)),
        )
    }

    fn parameter(&mut self, name: &str) -> Parameter {
        Parameter {
            range: ["min", "max"].map(|end| self.number(&format!("{name}_{end}"))),
            curve: self.curve(&format!("{name}_curve")),
        }
    }
}
