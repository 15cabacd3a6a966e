//! Puts a question to whichever back end a controller has, and opens its casts to scripts.

use std::cell::RefCell;
use std::mem::ManuallyDrop;
use std::rc::Rc;

use geodesic_character::{Character, Settings, check_position};
use geodesic_collision::{BodyKey, Bounds, BuiltInQueries, Call, Capsule, Hit, QueryFilter, SpatialQueries, Terrains};
use glam::DVec3;
use godot::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{KinematicCharacterController3D, SharedCore};
use crate::engine::convert::{rounded, vec3};
use crate::engine::property::reported;
use crate::nodes::character::collision_scene::{Level, Scripts, node_of};
use crate::nodes::character::physics_queries::{EngineQueries, Probes};
use crate::nodes::character::server_sync::{Refusal, SharedLevel};

/// How far beyond a question's own reach bodies are read, in metres. It is about as far as one can move in a tick.
const MARGIN: f64 = 2.0;

/// Work for a back end of any type.
pub trait Question {
    const CALL: Call;
    type Answer;

    /// About where it will look.
    fn region(&self) -> Bounds;

    fn ask(self, queries: &mut impl SpatialQueries, land: Terrains<'_>) -> Self::Answer;
}

/// All that a controller needs to ask its world, with no borrow of its node.
#[derive(Clone)]
pub struct Asker {
    pub node: Gd<Node3D>,
    pub core: SharedCore,
    pub level: SharedLevel,
    /// With the physics back end, and its own body there.
    probes: Option<(Rc<RefCell<Probes>>, Rid)>,
}

thread_local! {
    /// Those of the controllers in the tree that have asked before, on the built-in back end. With the binding's support
    /// for threads, borrowing a node makes system calls that take as long as the rest of a step. A cast calls the engine.
    // With no destructor: one registered for the main thread would keep the library from being unloaded.
    static KNOWN: ManuallyDrop<RefCell<FxHashMap<InstanceId, Asker>>> =
        const { ManuallyDrop::new(RefCell::new(FxHashMap::with_hasher(FxBuildHasher))) };
}

impl Asker {
    #[inline]
    pub fn of(this: &Gd<KinematicCharacterController3D>) -> Result<Self, Refusal> {
        let id = this.instance_id_unchecked();
        if let Some(asker) = KNOWN.with(|known| known.borrow().get(&id).cloned()) {
            return Ok(asker);
        }
        let (node, mut this) = (this.clone().upcast::<Node3D>(), this.clone());
        let mut controller = this.bind_mut();
        let (core, level) = (controller.core.clone(), controller.presence.level(&node)?);
        let probes = controller.probes.clone().map(|probes| (probes, controller.presence.body()));
        let asker = Self { node, core, level, probes };
        if asker.probes.is_none() {
            KNOWN.with(|known| known.borrow_mut().insert(id, asker.clone()));
        }
        Ok(asker)
    }

    /// Must follow a controller's leaving its world.
    pub fn forget(controller: InstanceId) {
        KNOWN.with(|known| known.borrow_mut().remove(&controller));
    }

    /// The layers that the level must read. The physics back end needs none.
    fn mask(&self, settings: &Settings) -> u32 {
        if self.probes.is_some() { 0 } else { settings.collision_mask }
    }

    /// A terrain's script may run meanwhile, and free anything.
    #[inline]
    pub fn ask<Q: Question>(
        &self,
        level: &mut Level,
        settings: &Settings,
        floor: Option<BodyKey>,
        question: Q,
    ) -> Result<Q::Answer, Refusal> {
        level.update(self.mask(settings));
        let call = (self.node.instance_id_unchecked(), Q::CALL);
        level.follow_movers_for(call, self.mask(settings), || question.region().expand(MARGIN));
        level.follow_floors(floor);
        let excluded = self.probes.as_ref().map(|(_, own)| level.terrain_colliders().chain([*own]).collect());
        let Level { world, names, nearby, .. } = level;
        let scripts = Scripts::new(names);
        let land = Terrains::new(world, Some(&scripts));
        let own = (settings.collision_layer != 0).then(|| names.key(self.node.instance_id_unchecked())).flatten();
        let filter = settings.filter(own.unwrap_or(BodyKey::NONE));
        let Some(((probes, _), excluded)) = self.probes.as_ref().zip(excluded) else {
            return Ok(question.ask(&mut BuiltInQueries::new(land, filter, nearby), land));
        };
        let space = self.node.get_world_3d().and_then(|world| world.get_direct_space_state());
        let space = space.ok_or("the physics engine cannot be asked now; call it from _physics_process")?;
        let (terrain, mut probes) =
            (BuiltInQueries::new(land, QueryFilter { mask: 0, ..filter }, nearby), probes.borrow_mut());
        Ok(question.ask(&mut EngineQueries::new(terrain, space, (&mut probes, names), filter.mask, excluded), land))
    }
}

struct Cast {
    from: DVec3,
    motion: DVec3,
    caster: (Character, Settings),
    /// If not, it is a ray.
    is_capsule: bool,
}

impl Question for &Cast {
    const CALL: Call = Call::Cast;
    type Answer = Option<Hit>;

    fn region(&self) -> Bounds {
        let (character, settings) = &self.caster;
        let own = character.capsule(settings).moved(self.from - character.position());
        if self.is_capsule { own } else { Capsule::sphere(self.from, 0.0) }.bounds().swept(self.motion)
    }

    fn ask(self, queries: &mut impl SpatialQueries, land: Terrains<'_>) -> Option<Hit> {
        let (mut character, settings) = self.caster;
        character.find_ground(&settings, queries, land);
        if self.is_capsule {
            character.cast(&settings, queries, land, self.from, self.motion)
        } else {
            queries.cast_ray(self.from, self.motion)
        }
    }
}

#[godot_api(secondary)]
impl KinematicCharacterController3D {
    /// The first solid or terrain on a line: `position`, `normal`, `collider` and `fraction`, or an empty dictionary.
    #[func(gd_self)]
    fn cast_ray(this: Gd<Self>, from: Vector3, to: Vector3) -> VarDictionary {
        Self::cast(&this, "cast_ray", [from, to], false).unwrap_or_default()
    }

    /// As [method cast_ray] for its own capsule, with the feet going from `from` to `to`. `position` is the point
    /// touched, and `feet` is where it stops. Blocked ground stops it too.
    #[func(gd_self)]
    fn cast_capsule(this: Gd<Self>, from: Vector3, to: Vector3) -> VarDictionary {
        Self::cast(&this, "cast_capsule", [from, to], true).unwrap_or_default()
    }

    /// Reads the world's colliders again now. Most changes are otherwise seen by the next physics frame.
    #[func(gd_self)]
    fn refresh_world(this: Gd<Self>) {
        let result = Asker::of(&this).and_then(|asker| {
            let mask = asker.mask(&asker.core.lock().settings);
            asker.level.open().map(|mut level| level.refresh(mask))
        });
        reported(&this, "refresh_world", result);
    }
}

impl KinematicCharacterController3D {
    fn cast(this: &Gd<Self>, method: &str, ends: [Vector3; 2], is_capsule: bool) -> Option<VarDictionary> {
        let [from, to] = ends.map(|end| check_position(vec3(end)));
        let (from, to) = reported(this, method, from.and_then(|from| Ok((from, to?))))?;
        let found = Asker::of(this).and_then(|asker| {
            let (character, settings) = asker.core.read(&asker.node);
            let cast = Cast { from, motion: to - from, caster: (character, settings), is_capsule };
            let mut level = asker.level.open()?;
            let hit = asker.ask(&mut level, &settings, character.platform(), &cast)?;
            Ok(hit.map(|hit| (hit, node_of::<Node3D>(&level.names, hit.body))))
        });
        let (hit, collider) = reported(this, method, found)??;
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
