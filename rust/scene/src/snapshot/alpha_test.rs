//! The alpha at one point of a surface, for single rays.

use glam::{Vec2, Vec3, Vec3Swizzles, Vec4, Vec4Swizzles};

use crate::{Mapping, SceneSnapshot, VertexColor};

impl SceneSnapshot {
    /// Whether a single ray stops at a point of a triangle, given by the weights of its corners.
    pub fn is_solid_at(&self, instance: usize, triangle: u32, weights: Vec3) -> bool {
        let material = self.material_of(instance, triangle);
        let Some(threshold) = material.solid_from() else { return true };
        let shape = self.mesh_of(instance);
        let mean = |values: [Vec4; 3]| values[0] * weights.x + values[1] * weights.y + values[2] * weights.z;
        let mut alpha = material.alpha;
        if material.vertex_color != VertexColor::Ignored {
            alpha *= mean(shape.colors(triangle)).w * self.instances.tint[instance].w;
        }
        if let Some(texture) = &material.albedo_texture {
            let at = |uv: Vec2| texture.level(0).sample(uv, material.sampler).w;
            let vertices = shape.vertices(triangle);
            alpha *= if let Mapping::Triplanar { sharpness, is_in_world } = material.mapping {
                let mut position = mean(vertices.map(|vertex| vertex.position.extend(0.0))).xyz();
                let mut normal = mean(vertices.map(|vertex| vertex.normal.extend(0.0))).xyz();
                if is_in_world {
                    position = self.instances.world_from_object[instance].transform_point3(position);
                    normal = self.instances.object_from_world[instance].matrix3.transpose() * normal;
                }
                let shares = normal.normalize_or(Vec3::Y).abs().powf(sharpness);
                let p = (position * material.uv_scale + material.uv_offset) * Vec3::new(1.0, -1.0, 1.0);
                Vec3::new(at(Vec2::new(-p.z, p.y)), at(p.xz()), at(p.xy())).dot(shares) / shares.element_sum()
            } else {
                let uv = mean(vertices.map(|vertex| vertex.uv.extend(0.0).extend(0.0))).xy();
                at(uv * material.uv_scale.xy() + material.uv_offset.xy())
            };
        }
        alpha >= threshold
    }
}
