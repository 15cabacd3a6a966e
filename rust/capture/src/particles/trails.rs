//! The mesh of an emitter's trails. Each particle has one copy of a skinned mesh, whose bones are its trail's sections.

use geodesic_blob::BlobCache;
use geodesic_geometry::{MeshBuilder, MeshError, Persistence, Shape, SurfaceArrays};
use glam::{Vec2, Vec3, Vec4};

use super::Particle;

/// A surface of the skinned mesh. Its arrays other than `positions` may be empty.
#[derive(Default)]
pub struct TrailSurface {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub uvs: Vec<Vec2>,
    pub colors: Vec<Vec4>,
    /// Three for each triangle.
    pub indices: Vec<u32>,
    pub bones: Vec<[i32; 4]>,
    pub weights: Vec<[f32; 4]>,
}

impl TrailSurface {
    fn add_copy(&mut self, rest: &Self, sections: &[Particle], origin: Vec3) {
        let first = self.positions.len() as u32;
        for (vertex, &position) in rest.positions.iter().enumerate() {
            let bones =
                rest.bones.get(vertex).unwrap_or(&[0; 4]).iter().filter_map(|&bone| sections.get(bone as usize));
            let pulls = bones.zip(rest.weights.get(vertex).unwrap_or(&[1.0, 0.0, 0.0, 0.0]));
            let normal = rest.normals.get(vertex).copied().unwrap_or_default();
            let (mut moved, mut turned, mut color) = (Vec3::ZERO, Vec3::ZERO, Vec4::ZERO);
            for (section, &weight) in pulls {
                moved += (section.transform.transform_point3(position) - origin) * weight;
                turned += section.transform.transform_vector3(normal) * weight;
                color += section.color * weight;
            }
            self.positions.push(moved);
            self.normals.push(turned.normalize_or_zero());
            self.uvs.push(rest.uvs.get(vertex).copied().unwrap_or_default());
            self.colors.push(color * rest.colors.get(vertex).unwrap_or(&Vec4::ONE));
        }
        self.indices.extend(rest.indices.iter().map(|index| first.saturating_add(*index)));
    }
}

/// The mesh, whose origin is `origin`, and the factor on its colours. Each trail is `sections` of the particles.
pub fn trail_mesh(
    surfaces: &[TrailSurface],
    particles: &[Particle],
    sections: usize,
    origin: Vec3,
) -> Result<Option<(Shape, Vec4)>, MeshError> {
    let trails = particles.chunks_exact(sections).filter(|trail| trail.iter().all(|it| it.place(None).is_some()));
    // A mesh's own colours cannot be brighter than white.
    let (mut builder, brightest) =
        (MeshBuilder::default(), trails.clone().flatten().fold(Vec4::ONE, |most, it| most.max(it.color)));
    for rest in surfaces {
        let mut all = TrailSurface::default();
        trails.clone().filter(|_| !rest.indices.is_empty()).for_each(|trail| all.add_copy(rest, trail, origin));
        all.colors.iter_mut().for_each(|color| *color /= brightest);
        let TrailSurface { positions, normals, uvs, colors, indices, .. } = &all;
        builder.add_surface(SurfaceArrays { positions, normals, uvs, colors, indices, ..SurfaceArrays::default() })?;
    }
    Ok(builder.finish(&BlobCache::default(), Persistence::InMemory).map(|mesh| (mesh.into(), brightest)))
}
