//! The normal and material at each hit.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_scene::{Mapping, Material, SceneSnapshot};
use glam::{Mat3A, Vec2, Vec3A};

use crate::lanes::{Bits, LANES, Lanes3, each};
use crate::stage::Stage;
use crate::tile::Endings;

/// Valid for the rays of a packet that hit.
#[derive(Clone, Copy, Default)]
pub struct Surfaces {
    /// The unit shading normal, on the side that the ray came from.
    pub normal: Lanes3,
    pub albedo: Lanes3,
    pub emission: Lanes3,
    /// From the hit to where its shadow rays start.
    pub lift: Lanes3,
    pub layers: [u32; LANES],
    pub unshaded: Bits,
}

/// What all hits on one side of one triangle share. Vectors are in world space.
struct Face<'a> {
    key: (u32, u32, bool),
    material: &'a Material,
    layers: u32,
    /// From the first corner to each.
    edges: [Vec3A; 3],
    normals: [Vec3A; 3],
    uvs: [Vec2; 3],
    /// Off the plane, by more than a hit can be behind it through rounding.
    clearance: Vec3A,
}

impl<'a> Face<'a> {
    #[inline(always)]
    fn new(scene: &'a SceneSnapshot, eye: Vec3A, key: (u32, u32, bool)) -> Self {
        let (instance, triangle, is_front) = (key.0 as usize, key.1, key.2);
        let (mesh, material) = (scene.mesh_of(instance), scene.material_of(instance, triangle));
        let world_from_object = &scene.instances.world_from_object[instance];
        let side = if is_front { 1.0 } else { -1.0 };
        let to_world: Mat3A = scene.instances.object_from_world[instance].matrix3.transpose() * side;

        let vertices = mesh.vertices(triangle);
        let [a, b, c] = vertices.map(|vertex| Vec3A::from(vertex.position));
        let flat = (to_world * (c - a).cross(b - a)).normalize_or(Vec3A::Y);
        let extent = world_from_object.matrix3.abs() * a.abs().max(b.abs()).max(c.abs());
        let magnitude = (extent + (world_from_object.translation - eye).abs()).max_element();
        let normals = vertices.map(|vertex| (to_world * Vec3A::from(vertex.normal)).normalize_or(flat));
        let uv = |corner: usize| match material.mapping {
            Mapping::Uv | Mapping::Triplanar { .. } => vertices[corner].uv,
            Mapping::HeightAndSlope => Vec2::new(vertices[corner].position.y, 1.0 - normals[corner].y.abs()),
        };
        Self {
            key,
            material,
            layers: scene.instances.layers[instance],
            edges: [Vec3A::ZERO, world_from_object.matrix3 * (b - a), world_from_object.matrix3 * (c - a)],
            normals,
            uvs: [0, 1, 2].map(|corner| uv(corner) * material.uv_scale.truncate() + material.uv_offset.truncate()),
            clearance: flat * (magnitude * 4e-6),
        }
    }

    /// Moves a hit onto the curved surface that the normals imply, so that a coarse mesh does not shade itself in
    /// facets: each corner raises it to that corner's tangent plane, by the corner's weight.
    #[inline(always)]
    fn lift(&self, weights: [f32; 3]) -> Vec3A {
        let hit = self.edges[1] * weights[1] + self.edges[2] * weights[2];
        let mut lift = self.clearance;
        for ((edge, normal), weight) in self.edges.into_iter().zip(self.normals).zip(weights) {
            lift += normal * ((edge - hit).dot(normal).max(0.0) * weight);
        }
        lift
    }
}

#[simd]
pub fn look_up<S: Simd>(simd: S, stage: &Stage<'_>, endings: &[Endings; LANES], surfaces: &mut [Surfaces; LANES]) {
    let mut last: Option<Face<'_>> = None;
    for (endings, surfaces) in endings.iter().zip(surfaces).filter(|(endings, _)| endings.outcomes.hit != 0) {
        let hits = &endings.hits;
        surfaces.unshaded = 0;
        for lane in each(endings.outcomes.hit) {
            let key = (hits.instance[lane], hits.triangle[lane], hits.front_face & 1 << lane != 0);
            let face = match &mut last {
                Some(face) if face.key == key => face,
                stale => stale.insert(Face::new(stage.scene, stage.camera.eye.into(), key)),
            };
            let (second, third) = (hits.weights[0].0[lane], hits.weights[1].0[lane]);
            let first = 1.0 - second - third;
            let material = face.material;
            let mut albedo = Vec3A::from(material.albedo);
            if let Some(texture) = &material.albedo_texture {
                albedo *= Vec3A::from_vec4(
                    texture
                        .level(0)
                        .sample(face.uvs[0] * first + face.uvs[1] * second + face.uvs[2] * third, material.sampler),
                );
            }
            surfaces
                .normal
                .set_lane(lane, face.normals[0] * first + face.normals[1] * second + face.normals[2] * third);
            surfaces.albedo.set_lane(lane, albedo);
            surfaces.emission.set_lane(lane, material.emission.into());
            surfaces.lift.set_lane(lane, face.lift([first, second, third]));
            surfaces.layers[lane] = face.layers;
            surfaces.unshaded |= Bits::from(material.unshaded) << lane;
        }
        let normal = surfaces.normal.get(simd);
        surfaces.normal.set(normal * normal.length().max(1e-12).recip());
    }
}
