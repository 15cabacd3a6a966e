//! Runs a controller's queries on whichever back end it has, and gives scripts its casts.

use std::cell::RefCell;
use std::mem::ManuallyDrop;
use std::rc::Rc;

use geodesic_character::{Character, Settings, check_position};
use geodesic_collision::{
    BodyKey, Bounds, BuiltInQueries, CallKind, Capsule, Hit, NearPortal, QueryFilter, SpatialQueries, Terrains,
};
use geodesic_simd::prefetch;
use glam::DVec3;
use godot::classes::CharacterBody3D;
use godot::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{KinematicCharacterController3D, SharedState};
use crate::captured_nodes::wormhole::has_flat_mouths;
use crate::engine::convert::{rounded, vec3};
use crate::engine::error::ErrorMessage;
use crate::engine::property::ok_or_report;
use crate::nodes::character::collision_scene::{CollisionScene, TerrainScripts, node_of};
use crate::nodes::character::physics_queries::{PhysicsQueries, QueryParameters};
use crate::nodes::character::server_sync::SharedScene;

/// Work for a back end of any type.
pub trait QueryTask {
    const CALL: CallKind;
    type Output;

    /// The approximate region of its queries.
    fn region(&self) -> Bounds;

    fn run(self, queries: &mut impl SpatialQueries, terrains: Terrains<'_>) -> Self::Output;
}

/// All that a controller needs to query its world, with no borrow of its node.
pub struct QueryContext {
    pub node: Gd<CharacterBody3D>,
    pub core: SharedState,
    pub scene: SharedScene,
    /// With the physics back end.
    parameters: Option<Rc<RefCell<QueryParameters>>>,
}

/// With its state, so that the state's address is known before the context is read.
type KnownContext = (Rc<QueryContext>, SharedState);

thread_local! {
    /// Those of the controllers in the tree that have made a query before, on the built-in back end. With the binding's
    /// support for threads, borrowing a node makes system calls that take as long as the rest of a step. A cast calls
    /// the engine.
    // With no destructor: one registered for the main thread would keep the library from being unloaded.
    static CONTEXTS: ManuallyDrop<RefCell<FxHashMap<InstanceId, KnownContext>>> =
        const { ManuallyDrop::new(RefCell::new(FxHashMap::with_hasher(FxBuildHasher))) };
}

impl QueryContext {
    #[inline]
    pub fn of(this: &Gd<KinematicCharacterController3D>) -> Result<Rc<Self>, ErrorMessage> {
        let id = this.instance_id_unchecked();
        // Among many controllers, neither is in the CPU's cache. The two are then fetched at the same time.
        let take = |(context, core): &KnownContext| {
            prefetch(&*core.0);
            context.clone()
        };
        if let Some(context) = CONTEXTS.with(|known| known.borrow().get(&id).map(take)) {
            return Ok(context);
        }
        let (node, mut this) = (this.clone().upcast::<CharacterBody3D>(), this.clone());
        let mut controller = this.bind_mut();
        let (core, scene) = (controller.core.clone(), controller.server_sync.scene(&node)?);
        let parameters = controller.parameters.clone();
        let context = Rc::new(Self { node, core, scene, parameters });
        if context.parameters.is_none() {
            CONTEXTS.with(|known| known.borrow_mut().insert(id, (context.clone(), context.core.clone())));
        }
        Ok(context)
    }

    /// Must follow a controller's leaving its world.
    pub fn forget(controller: InstanceId) {
        CONTEXTS.with(|known| known.borrow_mut().remove(&controller));
    }

    pub fn uses_physics(&self) -> bool {
        self.parameters.is_some()
    }

    /// A terrain's script may run meanwhile, and free anything.
    #[inline]
    pub fn run<Q: QueryTask>(
        &self,
        scene: &mut CollisionScene,
        settings: &Settings,
        floor: Option<BodyKey>,
        task: Q,
    ) -> Result<Q::Output, ErrorMessage> {
        self.run_near(&[], scene, settings, floor, task)
    }

    /// The same in front of flat portals. No physics engine can open their walls, so the built-in back end answers.
    #[inline]
    pub fn run_near<Q: QueryTask>(
        &self,
        portals: &[NearPortal],
        scene: &mut CollisionScene,
        settings: &Settings,
        floor: Option<BodyKey>,
        task: Q,
    ) -> Result<Q::Output, ErrorMessage> {
        let (id, parameters) =
            (self.node.instance_id_unchecked(), self.parameters.as_ref().filter(|_| portals.is_empty()));
        // The physics back end needs no colliders from the collision scene.
        let mask = if parameters.is_some() { 0 } else { settings.collision_mask };
        scene.update(mask);
        scene.require(mask, || std::iter::once(task.region()));
        if portals.is_empty() {
            scene.follow_movers_for((id, Q::CALL), mask, || task.region());
        } else {
            scene.follow_movers(mask);
        }
        scene.follow_floors(floor);
        let excluded = parameters.map(|_| {
            scene.terrain_colliders().chain([self.node.get_rid()]).chain(scene.exceptions.rids_of(id)).collect()
        });
        let CollisionScene { world, keys, nearby, exceptions, .. } = scene;
        let scripts = TerrainScripts::new(keys);
        let terrains = Terrains::new(world, Some(&scripts));
        let filter = settings.filter(keys.key(id).unwrap_or(BodyKey::NONE));
        let is_exception = |key: BodyKey| keys.id(key).is_some_and(|other| exceptions.are_between(id, other));
        let Some((parameters, excluded)) = parameters.zip(excluded) else {
            let queries = BuiltInQueries::new(terrains, filter, nearby);
            return Ok(task.run(&mut queries.with_exceptions(&is_exception).with_portals(portals), terrains));
        };
        let space = self.node.get_world_3d().and_then(|world| world.get_direct_space_state());
        let space = space.ok_or("the physics engine cannot be asked now; call it from _physics_process")?;
        let (terrain, mut parameters) =
            (BuiltInQueries::new(terrains, QueryFilter { mask: 0, ..filter }, nearby), parameters.borrow_mut());
        let mut queries =
            PhysicsQueries::new(terrain, space, (&mut parameters, keys), filter.mask, (excluded, &is_exception));
        Ok(task.run(&mut queries, terrains))
    }
}

struct Cast {
    from: DVec3,
    motion: DVec3,
    caster: (Character, Settings),
    /// If not, it is a ray.
    is_capsule: bool,
}

impl QueryTask for &Cast {
    const CALL: CallKind = CallKind::Cast;
    type Output = Option<Hit>;

    fn region(&self) -> Bounds {
        let (character, settings) = &self.caster;
        let reach = if self.is_capsule { character.height(settings) } else { 0.0 };
        Capsule::sphere(self.from, reach).bounds().swept(self.motion)
    }

    fn run(self, queries: &mut impl SpatialQueries, terrains: Terrains<'_>) -> Option<Hit> {
        let (character, settings) = self.caster;
        if self.is_capsule {
            character.cast_capsule(&settings, (queries, terrains), self.from, self.motion)
        } else {
            character.cast_ray(&settings, (queries, terrains), self.from, self.motion)
        }
    }
}

#[godot_api(secondary)]
impl KinematicCharacterController3D {
    /// Returns the first body or terrain on a straight line: `position`, `normal`, `collider` and `fraction`. The
    /// dictionary is empty if there is none.
    #[func(gd_self)]
    fn cast_ray(this: Gd<Self>, from: Vector3, to: Vector3) -> VarDictionary {
        Self::cast(&this, "cast_ray", [from, to], false).unwrap_or_default()
    }

    /// Like [method cast_ray], for the character's capsule, with its feet moving from `from` to `to`. `position` is the
    /// point of contact, and `feet` is where the capsule stops. Ground that is not walkable stops it too.
    #[func(gd_self)]
    fn cast_capsule(this: Gd<Self>, from: Vector3, to: Vector3) -> VarDictionary {
        Self::cast(&this, "cast_capsule", [from, to], true).unwrap_or_default()
    }

    /// Reads the world's colliders again now. Most changes are otherwise seen by the next physics frame.
    #[func(gd_self)]
    fn refresh_world(this: Gd<Self>) {
        let result = QueryContext::of(&this).and_then(|context| {
            let mask = if context.uses_physics() && !has_flat_mouths() { 0 } else { context.node.get_collision_mask() };
            context.scene.borrow_mut().map(|mut scene| scene.refresh(mask))
        });
        ok_or_report(&this, "refresh_world", result);
    }
}

impl KinematicCharacterController3D {
    fn cast(this: &Gd<Self>, method: &str, ends: [Vector3; 2], is_capsule: bool) -> Option<VarDictionary> {
        let [from, to] = ends.map(|end| check_position(vec3(end)));
        let (from, to) = ok_or_report(this, method, from.and_then(|from| Ok((from, to?))))?;
        let found = QueryContext::of(this).and_then(|context| {
            let (character, settings) = context.core.read(&context.node);
            let cast = Cast { from, motion: to - from, caster: (character, settings), is_capsule };
            let mut scene = context.scene.borrow_mut()?;
            let hit = context.run(&mut scene, &settings, character.platform(), &cast)?;
            Ok(hit.map(|hit| (hit, node_of::<Node3D>(&scene.keys, hit.body))))
        });
        let (hit, collider) = ok_or_report(this, method, found)??;
        let mut found = vdict! {
            "position" => rounded(hit.point),
            "normal" => rounded(hit.normal),
            "collider" => &collider.filter(Gd::is_instance_valid).to_variant(),
            "fraction" => hit.fraction,
        };
        if is_capsule {
            found.set("feet", rounded(from + (to - from) * hit.fraction));
        }
        Some(found)
    }
}
