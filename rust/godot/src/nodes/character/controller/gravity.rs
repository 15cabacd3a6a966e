//! The gravity of areas, found from the collision scene, so that it is right in every tick of a replay.

use geodesic_character::{NumericSetting, Settings};
use geodesic_collision::{BodyKey, BuiltInQueries, SpatialQueries, Terrains};
use glam::DVec3;
use godot::classes::area_3d::SpaceOverride;
use godot::classes::physics_server_3d::AreaParameter;
use godot::classes::{Area3D, PhysicsServer3D, ProjectSettings};
use godot::prelude::*;

use super::KinematicCharacterController3D;
use super::queries::QueryContext;
use crate::engine::convert::{daffine, dvec3, rounded, vector3};
use crate::engine::property::ok_or_report;
use crate::nodes::character::collision_scene::{CollisionScene, gravity_mode, is_disabled, node_of};

#[godot_api(secondary)]
impl KinematicCharacterController3D {
    /// Returns the gravity at the character: the world's, changed by each [Area3D] that overrides it and detects the
    /// character's layers. It does not depend on the property [member gravity].
    #[func(gd_self)]
    fn get_gravity(this: Gd<Self>) -> Vector3 {
        let found = QueryContext::of(&this).and_then(|it| Ok(it.gravity(&mut *it.scene.borrow_mut()?)));
        ok_or_report(&this, "get_gravity", found).map_or(Vector3::ZERO, rounded)
    }
}

impl QueryContext {
    /// Turns the character against the gravity where it is, and gives these settings that gravity's strength.
    pub(super) fn follow_gravity(&self, scene: &mut CollisionScene, settings: &mut Settings) {
        let gravity = self.gravity(scene);
        let mut core = self.core.lock();
        if core.set_up_direction(-gravity.normalize_or_zero().as_vec3()).is_ok() {
            self.node.clone().set_up_direction(vector3(core.character.up()));
        }
        settings.set(NumericSetting::Gravity, (gravity.length() as f32).min(*NumericSetting::Gravity.range().end()));
    }

    fn gravity(&self, scene: &mut CollisionScene) -> DVec3 {
        let (character, settings) = self.core.read(&self.node);
        scene.update(u32::MAX);
        scene.follow_movers_near(self.node.instance_id_unchecked(), character.bounds(&settings));
        let CollisionScene { world, keys, nearby, .. } = scene;
        let mut queries = BuiltInQueries::new(Terrains::new(world, None), settings.filter(BodyKey::NONE), nearby);
        let mut touched = Vec::new();
        queries.use_frame(character.frame());
        queries.areas(&character.capsule(&settings), |_| true, |key| touched.push(key));
        touched.sort_unstable();
        touched.dedup();
        let acts = |area: &Gd<Area3D>| {
            area.get_collision_mask() & settings.collision_layer != 0 && !is_disabled(&area.clone().upcast())
        };
        let mut areas: Vec<Gd<Area3D>> =
            touched.into_iter().filter_map(|key| node_of(keys, key)).filter(acts).collect();
        areas.sort_by_cached_key(|area| std::cmp::Reverse(area.get_priority()));

        let mut total = DVec3::ZERO;
        for area in areas {
            let own = || gravity_of(&area, character.position());
            match gravity_mode(&area) {
                SpaceOverride::COMBINE => total += own(),
                SpaceOverride::COMBINE_REPLACE => return total + own(),
                SpaceOverride::REPLACE => return own(),
                SpaceOverride::REPLACE_COMBINE => total = own(),
                _ => {}
            }
        }
        total + self.world_gravity()
    }

    /// A game may change it on the server. With no physics engine it is the project's.
    fn world_gravity(&self) -> DVec3 {
        let space = self.node.get_world_3d().map_or(Rid::Invalid, |world| world.get_space());
        let read = |parameter, setting: &str| {
            let found = Some(PhysicsServer3D::singleton().area_get_param(space, parameter)).filter(|it| !it.is_nil());
            found.unwrap_or_else(|| ProjectSettings::singleton().get_setting(setting))
        };
        let direction = read(AreaParameter::GRAVITY_VECTOR, "physics/3d/default_gravity_vector").try_to();
        let strength = read(AreaParameter::GRAVITY, "physics/3d/default_gravity").try_to_relaxed::<f32>();
        dvec3(direction.unwrap_or_default()) * f64::from(strength.unwrap_or_default())
    }
}

fn gravity_of(area: &Area3D, point: DVec3) -> DVec3 {
    let strength = f64::from(area.get_gravity());
    if !area.is_gravity_a_point() {
        return dvec3(area.get_gravity_direction()) * strength;
    }
    let inwards = daffine(area.get_global_transform()).transform_point3(dvec3(area.get_gravity_point_center())) - point;
    let unit_distance = f64::from(area.get_gravity_point_unit_distance());
    let falloff = if unit_distance > 0.0 { unit_distance * unit_distance / inwards.length_squared() } else { 1.0 };
    inwards.try_normalize().map_or(DVec3::ZERO, |direction| direction * (strength * falloff))
}
