//! What lies in and round a field.

use std::cell::Cell;

use fearless_simd::prelude::*;
use geodesic_geometry::Aabb3;
use geodesic_scene::SceneSnapshot;
use geodesic_simd::{Bits, F, V3, bits, splat};
use glam::{Vec3, Vec3A};

use super::Medium;
use crate::field::{PreparedField, Termination};
use crate::rays::Rays;

pub struct Neighbourhood {
    /// The fields that may overlap it, and itself, in ascending order.
    pub fields: Vec<usize>,
    /// Those of them that act all over it, and are smooth there. `None` if it is not solid, or wave steps are quicker.
    pub enclosing: Option<Vec<usize>>,
    /// Round the geometry in it, and round that and the other fields. Both are relative to the eye.
    pub geometry: Aabb3,
    pub obstacles: Aabb3,
}

/// The rays whose step may touch a box.
#[inline(always)]
pub fn may_touch<S: Simd>(bounds: &Aabb3, before: &Rays<S>, after: &Rays<S>) -> Bits {
    if bounds.is_empty() {
        return 0;
    }
    // More than its step can sag.
    let bulge = (after.direction - before.direction).max_abs() * (after.length - before.length) * 0.25;
    let gap = gap_from([bounds.center(), bounds.extents()], before.position, after.position - before.position);
    bits(gap.simd_le(bulge))
}

/// How far the box of each chord is to one side of another box.
#[inline(always)]
fn gap_from<S: Simd>([center, extents]: [Vec3; 2], from: V3<S>, along: V3<S>) -> F<S> {
    let offset = from.add_scaled(along, splat(from.x.simd, 0.5)) - V3::splat(from.x.simd, center);
    (offset.x.abs() - along.x.abs().mul_add(0.5, extents.x))
        .max(offset.y.abs() - along.y.abs().mul_add(0.5, extents.y))
        .max(offset.z.abs() - along.z.abs().mul_add(0.5, extents.z))
}

impl Medium {
    /// Worked out by the first thread to need it.
    #[inline(always)]
    pub fn neighbourhood(&self, scene: &SceneSnapshot, field: usize) -> &Neighbourhood {
        self.neighbourhoods[field].get_or_init(|| self.find_neighbourhood(scene, field))
    }

    fn find_neighbourhood(&self, scene: &SceneSnapshot, field: usize) -> Neighbourhood {
        let (source, center) = (&self.sources[field], self.fields.rows[field].center());
        // A step may overshoot the surface a little.
        let margin = 0.02 * source.reach + 1e-5 * (center.abs().max_element() + source.center.length());
        let (region, reach) = (self.fields.bounds[field].expand(margin), source.reach + margin);
        let mut fields = Vec::new();
        self.fields.tlas(scene).overlapping(&region, |other| fields.push(other));
        fields.retain(|&other| self.sources[other].center.distance(source.center) <= self.sources[other].reach + reach);
        fields.sort_unstable();

        let geometry = Cell::new(Aabb3::EMPTY);
        scene.instance_tlas().overlapping(&region, |instance| {
            let (to_world, local) = (
                &scene.instances.world_from_object[instance],
                region.transformed(&scene.instances.object_from_world[instance]),
            );
            // A box that adds nothing to those found so far need not be opened.
            let matters = |bounds: &Aabb3| {
                let known = geometry.get();
                bounds.overlaps(&local) && {
                    let bounds = bounds.transformed(to_world);
                    bounds.distance_to(center) <= reach && known.union(&bounds.intersection(&region)) != known
                }
            };
            let add = |bounds: &Aabb3| {
                geometry.set(geometry.get().union(&bounds.transformed(to_world).intersection(&region)))
            };
            scene.mesh_of(instance).leaf_bounds(matters, add);
        });
        let (enclosing, others): (Vec<usize>, Vec<usize>) =
            fields.iter().partition(|&&other| other == field || self.sources[other].encloses(source.center, reach));
        let overlaps = others.iter().map(|&other| self.fields.bounds[other].intersection(&region));
        let obstacles = overlaps.fold(geometry.get(), |all, overlap| all.union(&overlap));
        let from_eye = |Aabb3 { min, max }| Aabb3 { min: min - self.eye - margin, max: max - self.eye + margin };

        let is_solid = source.ends_rays_only_at_center() && source.is_solid();
        let has_wave_steps = source.weak_turbulence().is_some() && enclosing.len() == 1;
        Neighbourhood {
            fields,
            enclosing: (is_solid && !has_wave_steps).then_some(enclosing),
            geometry: from_eye(geometry.get()),
            obstacles: from_eye(obstacles),
        }
    }
}

impl PreparedField {
    /// Whether it acts all over a sphere, and changes little across it.
    fn encloses(&self, center: Vec3A, radius: f32) -> bool {
        let distance = self.center.distance(center);
        let inner = match self.termination {
            Termination::Never => self.hollow.unwrap_or(0.0),
            Termination::Horizon(hole) => hole.capture,
            Termination::Throat(..) => self.hollow.unwrap_or(0.0),
            Termination::Singular(_) => return false,
        };
        let is_smooth =
            radius <= self.hints.resolution * self.stretch.0 && distance - inner * self.stretch.1 >= 3.0 * radius;
        is_smooth && distance + radius <= self.core
    }
}
