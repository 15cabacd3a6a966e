//! Meshes whose vertices a shader has moved.

use std::sync::{Arc, OnceLock};

use geodesic_blob::{Blob, Digest};
use glam::Vec3;

use super::pose::Posed;
use super::{Mesh, is_in_range};
use crate::aabb::Aabb3;

/// Its BVH is refitted by the first thread that needs it.
pub struct Deformed {
    rest: Blob<Mesh>,
    posed: Option<Arc<Posed>>,
    positions: Vec<Vec3>,
    normals: Vec<Vec3>,
    /// For each surface, what its shader gave for each of its vertices. It is empty for one that was not moved.
    pub varyings: Vec<Vec<f32>>,
    bounds: Aabb3,
    digest: Digest,
    moved: OnceLock<Mesh>,
}

impl Deformed {
    /// `posed` is `rest` as the shader was given it, if that is in a pose. `None` if no vertex is left in range.
    pub fn new(
        (rest, posed): (Blob<Mesh>, Option<Arc<Posed>>),
        positions: Vec<Vec3>,
        normals: Vec<Vec3>,
        varyings: Vec<Vec<f32>>,
        digest: Digest,
    ) -> Option<Self> {
        let used = rest.triangles.as_flattened().iter().map(|&vertex| positions[vertex as usize]);
        let bounds = used.filter(|it| is_in_range(*it)).fold(Aabb3::EMPTY, |all, corner| all.encapsulate(corner));
        let moved = OnceLock::new();
        (!bounds.is_empty()).then(|| Self { rest, posed, positions, normals, varyings, bounds, digest, moved })
    }

    pub fn rest(&self) -> &Mesh {
        &self.rest
    }

    pub fn digest(&self) -> Digest {
        self.digest
    }

    pub fn bounds(&self) -> Aabb3 {
        self.bounds
    }

    pub fn mesh(&self) -> &Mesh {
        self.moved.get_or_init(|| {
            let tangents = self.posed.as_deref().map_or(&*self.rest, Posed::mesh).tangents.clone();
            self.rest.moved(self.positions.clone(), self.normals.clone(), tangents, self.digest)
        })
    }
}
