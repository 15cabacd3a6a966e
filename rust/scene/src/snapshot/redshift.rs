//! How holes and their discs shift the frequency of light, and how fields delay it.

use geodesic_geometry::Aabb3;
use geodesic_optics::Field;
use glam::DVec3;

use super::SceneSnapshot;

impl SceneSnapshot {
    /// The rate of a clock at rest, over that of one far from every hole.
    #[inline]
    pub fn lapse_at(&self, point: DVec3) -> f64 {
        self.fields.holes.iter().map(|&hole| self.fields.rows[hole].lapse(point)).product()
    }

    /// A ray's frequency far from every hole, over that measured where it meets an instance. Only a disc moves.
    #[inline]
    pub fn lapse_on(&self, instance: usize, point: DVec3, direction: DVec3, is_backward: bool) -> f64 {
        let Some(disc) = self.disc_of(instance) else { return self.lapse_at(point) };
        let to_local = self.instances.object_from_world[instance].as_daffine3().matrix3;
        let holes = self.fields.holes.iter().map(|&hole| &self.fields.rows[hole]);
        let others: f64 = holes.filter(|hole| !self.orbits(instance, hole)).map(|hole| hole.lapse(point)).product();
        others * disc.lapse(self.point_in(instance, point), to_local * direction, is_backward)
    }

    /// The coordinate time that light takes for a metre. Those of overlapping fields are multiplied.
    pub fn slowness_at(&self, point: DVec3, direction: DVec3, is_backward: bool) -> f64 {
        let mut slowness = 1.0;
        self.field_tlas().overlapping(&Aabb3::from_segment(point.as_vec3(), point.as_vec3()), |row| {
            let field = &self.fields.rows[row];
            slowness *= if field.acts_at(point) { field.slowness(point, direction, is_backward) } else { 1.0 };
        });
        slowness
    }

    /// A point in an instance's own space.
    #[inline]
    pub fn point_in(&self, instance: usize, point: DVec3) -> DVec3 {
        let offset = point - self.instances.world_from_object[instance].translation.as_dvec3();
        self.instances.object_from_world[instance].as_daffine3().matrix3 * offset
    }

    /// Whether a disc is this hole's: it is placed by its hole's transform.
    #[inline]
    pub fn orbits(&self, disc: usize, hole: &Field) -> bool {
        self.instances.world_from_object[disc] == *hole.placement().world_from_local()
    }
}
