//! Heights, normals and walkability for scripts. Nothing is borrowed while an override or a logger runs.

use std::sync::Arc;

use geodesic_geometry::Aabb3;
use geodesic_pool::guard;
use geodesic_terrain::Ground;
use glam::{DVec2, DVec3, Vec2, Vec3};
use godot::prelude::*;

use super::TerrainProvider3D;
use super::script_overrides::Override;
use crate::captured_nodes::terrain::{ground_cache, query_pool};
use crate::engine::convert::{aabb, as_vec2s, as_vec3s_mut, vec3, vector3};
use crate::engine::property::ok_or_report;
use crate::engine::{log, packed_arrays};
use crate::resources::heightmap::HeightmapData;

/// How far to each side a script's heights are read for a normal, in metres.
const SLOPE_STEP: f64 = 0.01;

#[godot_api(secondary)]
impl TerrainProvider3D {
    /// Returns the height of the ground in world space. Over a hole it is `NAN`. Outside the terrain it is the height
    /// of the nearest edge.
    #[func(gd_self)]
    pub fn get_height(this: Gd<Self>, x: f64, z: f64) -> f64 {
        if !Self::are_finite(&this, "get_height", &[x, z]) {
            f64::NAN
        } else if Override::Height.is_on(&this) {
            Override::Height.call(&this, vslice![x, z]).unwrap_or(f64::NAN)
        } else {
            Self::ground_for(&this, "get_height").map_or(f64::NAN, |ground| ground.height(DVec2::new(x, z)).into())
        }
    }

    /// Returns the normal of the ground in world space. Over a hole it points up. Outside the terrain it is the normal
    /// of the nearest edge.
    #[func(gd_self)]
    pub fn get_normal(this: Gd<Self>, x: f64, z: f64) -> Vector3 {
        if !Self::are_finite(&this, "get_normal", &[x, z]) {
            Vector3::UP
        } else if Override::Normal.is_on(&this) {
            Override::Normal.call(&this, vslice![x, z]).unwrap_or(Vector3::UP)
        } else if Override::Height.is_on(&this) {
            let height = |dx: f64, dz: f64| Override::Height.call(&this, vslice![x + dx, z + dz]).unwrap_or(f64::NAN);
            let fall = |dx: f64, dz: f64| height(-dx, -dz) - height(dx, dz);
            let normal = DVec3::new(fall(SLOPE_STEP, 0.0), 2.0 * SLOPE_STEP, fall(0.0, SLOPE_STEP));
            vector3(normal.normalize_or(DVec3::Y).as_vec3())
        } else {
            Self::ground_for(&this, "get_normal").map_or(Vector3::UP, |ground| vector3(ground.normal(DVec2::new(x, z))))
        }
    }

    /// Returns `false` outside the terrain, over a hole and in a blocked cell. Only a script's override uses `y`.
    #[func(gd_self)]
    pub fn is_walkable(this: Gd<Self>, x: f64, y: f64, z: f64) -> bool {
        let point = DVec2::new(x, z);
        if !Self::are_finite(&this, "is_walkable", &[x, y, z]) {
            false
        } else if Override::Walkable.is_on(&this) {
            Override::Walkable.call(&this, vslice![x, y, z]).unwrap_or(false)
        } else if Override::Height.is_on(&this) {
            let is_open = Self::ground_for(&this, "is_walkable").is_some_and(|ground| ground.is_open(point));
            is_open && Override::Height.call(&this, vslice![x, z]).is_some_and(f64::is_finite)
        } else {
            Self::ground_for(&this, "is_walkable").is_some_and(|ground| ground.is_walkable(point))
        }
    }

    /// [method get_height] at each (x, z), in parallel.
    #[func(gd_self)]
    fn get_heights(this: Gd<Self>, points: PackedVector2Array) -> PackedFloat32Array {
        let Some(mut heights) = ok_or_report(&this, "get_heights", packed_arrays::packed(points.len())) else {
            return PackedFloat32Array::new();
        };
        let single: Single<f32> = |this, x, z| Self::get_height(this, x, z) as f32;
        let query = Batch {
            method: "get_heights",
            scripted: Override::Height.is_on(&this).then_some(single),
            built_in: |ground, points, out| ground.heights(points, out, query_pool),
            fallback: f32::NAN,
        };
        query.answer(&this, as_vec2s(points.as_slice()), heights.as_mut_slice());
        heights
    }

    /// [method get_normal] at each (x, z), in parallel.
    #[func(gd_self)]
    fn get_normals(this: Gd<Self>, points: PackedVector2Array) -> PackedVector3Array {
        let Some(mut normals) = ok_or_report(&this, "get_normals", packed_arrays::packed(points.len())) else {
            return PackedVector3Array::new();
        };
        let single: Single<Vec3> = |this, x, z| vec3(Self::get_normal(this, x, z));
        let query = Batch {
            method: "get_normals",
            scripted: (Override::Normal.is_on(&this) || Override::Height.is_on(&this)).then_some(single),
            built_in: |ground, points, out| ground.normals(points, out, query_pool),
            fallback: Vec3::Y,
        };
        query.answer(&this, as_vec2s(points.as_slice()), as_vec3s_mut(normals.as_mut_slice()));
        normals
    }

    /// Returns the vertices, in world space, of the triangles that touch no blocked cell. With `bounds`, it returns
    /// only the triangles that intersect it.
    #[func(gd_self)]
    pub fn get_faces(this: Gd<Self>, #[opt(default = Aabb::default())] bounds: Aabb) -> PackedVector3Array {
        let (min, max) = (vec3(bounds.abs().position), vec3(bounds.abs().end()));
        if !Self::are_finite(&this, "get_faces", [min, max].map(|corner| corner.as_dvec3().to_array()).as_flattened()) {
            return PackedVector3Array::new();
        }
        let faces = Self::ground_for(&this, "get_faces").and_then(|ground| {
            let faces = ground.faces((bounds != Aabb::default()).then_some((min, max))).and_then(|faces| {
                let mut array = packed_arrays::packed(faces.len())?;
                as_vec3s_mut(array.as_mut_slice()).copy_from_slice(&faces);
                Ok(array)
            });
            let advice = "give smaller bounds, or for a bake set the NavigationMesh's filter_baking_aabb";
            ok_or_report(&this, "get_faces", faces.map_err(|error| format!("{error}; {advice}")))
        });
        faces.unwrap_or_default()
    }

    /// The ground's bounds in the world, which are empty where it is flat or all holes.
    #[func(gd_self)]
    fn get_aabb(this: Gd<Self>) -> Aabb {
        let bounds = Self::ground_for(&this, "get_aabb").and_then(|ground| {
            let (min, max) = ground.heightfield()?.bounds()?;
            Some(Aabb3 { min, max }.transformed(ground.pose().world_from_local()))
        });
        bounds.as_ref().map(aabb).unwrap_or_default()
    }

    /// Returns the heights in use, from [member heightmap] or [member descriptor]. They stay in memory while you keep
    /// the result.
    #[func(gd_self)]
    fn get_heightmap_data(this: Gd<Self>) -> Option<Gd<HeightmapData>> {
        Self::wait_for_heights(&this);
        this.bind().source.loaded.as_ref().map(|loaded| loaded.data.clone())
    }
}

impl TerrainProvider3D {
    pub(super) fn wait_for_heights(this: &Gd<Self>) {
        Self::wait_for_ground(this).ok();
        log::flush();
    }

    pub(super) fn ground_for(this: &Gd<Self>, method: &str) -> Option<Arc<Ground>> {
        let find = || ok_or_report(this, method, Self::wait_for_ground(this));
        ground_cache::ground_of(this.instance_id_unchecked(), this.upcast_ref(), find)
    }

    pub(super) fn are_finite(this: &Gd<Self>, method: &str, numbers: &[f64]) -> bool {
        let Some(bad) = numbers.iter().find(|number| !number.is_finite()) else { return true };
        ok_or_report(this, method, Err::<(), _>(format!("its coordinates must be finite, not {bad}"))).is_some()
    }
}

type Single<T> = fn(Gd<TerrainProvider3D>, f64, f64) -> T;

/// A query of many places.
struct Batch<T> {
    method: &'static str,
    /// Asks for one place, where a script supplies the answers.
    scripted: Option<Single<T>>,
    /// Returns whether every place was finite.
    built_in: fn(&Ground, &[Vec2], &mut [T]) -> bool,
    /// For a place that is not finite, or where there is no ground.
    fallback: T,
}

impl<T: Copy> Batch<T> {
    /// Places that are not finite get one error between them.
    fn answer(&self, this: &Gd<TerrainProvider3D>, points: &[Vec2], out: &mut [T]) {
        if let Some(ask) = self.scripted {
            for (point, out) in points.iter().zip(out) {
                let is_good = point.is_finite() && this.is_instance_valid();
                *out = if is_good { ask(this.clone(), point.x.into(), point.y.into()) } else { self.fallback };
            }
        } else if let Some(ground) = TerrainProvider3D::ground_for(this, self.method) {
            match guard(|| (self.built_in)(&ground, points, out)) {
                Ok(true) => return,
                Ok(false) => {}
                Err(panic) => {
                    out.fill(self.fallback);
                    ok_or_report(this, self.method, Err::<(), _>(panic));
                }
            }
        } else {
            out.fill(self.fallback);
        }
        if let Some(index) = points.iter().position(|point| !point.is_finite()).filter(|_| this.is_instance_valid()) {
            let error = format!("point {index} must be finite, not {}", points[index]);
            ok_or_report(this, self.method, Err::<(), _>(error));
        }
    }
}
