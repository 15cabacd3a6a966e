//! The alpha at one point of a surface, for single rays.

use geodesic_material::SurfaceShader;
use glam::Vec3;

use super::SceneSnapshot;

impl SceneSnapshot {
    /// Whether a single ray stops at a point of a triangle, given by the weights of its corners.
    pub fn is_solid_at(&self, instance: usize, triangle: u32, weights: Vec3) -> bool {
        let material = self.material_of(instance, triangle);
        let Some(threshold) = material.solid_from() else { return true };
        material.shader().alpha_at(&self.shape_instance(instance), triangle, weights) >= threshold
    }
}
