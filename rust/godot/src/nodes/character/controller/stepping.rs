//! A step, and going back to a saved state. Nothing is borrowed while a script runs.

use geodesic_character::{Character, Events, Movement, Settings, StepContext, ThroatTest, Triggers, Wormholes};
use geodesic_collision::{Bounds, CallKind, SpatialQueries, Terrains};
use geodesic_optics::MAX_CROSSINGS;
use godot::classes::{Area3D, CharacterBody3D};
use godot::prelude::*;

use super::queries::{QueryContext, QueryTask};
use super::wormhole_travel::FlatMouths;
use super::{ControllerState, KinematicCharacterController3D};
use crate::captured_nodes::wormhole::{Link, has_spherical_mouths};
use crate::engine::convert::rounded;
use crate::engine::error::AnyError;
use crate::engine::property::ok_or_report;
use crate::nodes::character::collision_scene::NodeKeys;
use crate::nodes::character::transform_of;

struct Step<'a> {
    step_context: &'a StepContext,
    character: &'a mut Character,
    wormholes: Wormholes<'a>,
    triggers: &'a mut Triggers,
}

impl QueryTask for Step<'_> {
    const CALL: CallKind = CallKind::Step;
    type Output = Events;

    fn region(&self) -> Bounds {
        self.step_context.region(self.character)
    }

    #[inline]
    fn run(self, queries: &mut impl SpatialQueries, terrains: Terrains<'_>) -> Events {
        self.step_context.step(self.character, queries, terrains, self.wormholes, self.triggers)
    }
}

struct FindTriggers<'a>(&'a Character, &'a Settings, &'a mut Triggers);

impl QueryTask for FindTriggers<'_> {
    const CALL: CallKind = CallKind::Load;
    type Output = ();

    fn region(&self) -> Bounds {
        self.0.bounds(self.1)
    }

    fn run(self, queries: &mut impl SpatialQueries, _: Terrains<'_>) {
        self.2.restore(queries, self.0, self.1);
    }
}

/// What a step has to tell scripts. The nodes go by id, since any handler may free any of them.
struct StepReport {
    events: Events,
    colliders: [Option<InstanceId>; Events::MAX_COLLISIONS],
    /// True for an area that was entered. It allocates only in a step that enters or leaves one.
    areas: Vec<(InstanceId, bool)>,
    /// The wormhole that it went through.
    passed: Option<Box<Link>>,
}

#[godot_api(secondary)]
impl KinematicCharacterController3D {
    /// Moves the character by one tick of `delta` seconds, from 0 to 1. It may be called many times in a frame.
    #[func(gd_self)]
    fn step(mut this: Gd<Self>, delta: f64) {
        Self::move_by(&mut this, "step", delta, Movement::Steered);
    }

    /// Restores a saved state. It moves the node at once, finds the areas that it touches, and emits no signal. If the
    /// state is not valid, it prints an error, returns `false` and changes nothing.
    #[func(gd_self)]
    pub(super) fn load_state(this: Gd<Self>, bytes: PackedByteArray) -> bool {
        let result = Character::from_bytes(bytes.as_slice())
            .map_err(AnyError::from)
            .and_then(|it| Self::restore(&this, it, bytes.as_slice()));
        ok_or_report(&this, "load_state", result).is_some()
    }
}

impl KinematicCharacterController3D {
    #[inline]
    pub(super) fn move_by(this: &mut Gd<Self>, method: &str, delta: f64, movement: Movement) {
        let result = Self::advance(this, delta, movement, true);
        let Some(Some(report)) = ok_or_report(this, method, result) else { return };
        if report.passed.is_none() {
            return Self::emit_signals(this, &report);
        }
        // What is left of the step is made beyond the wormhole, before any handler runs.
        let continue_step = |last: &StepReport| {
            let time = last.passed.as_ref().and(last.events.crossing).map(|crossing| crossing.time_left);
            let time = time.filter(|&time| time > 0.0 && this.is_instance_valid())?;
            ok_or_report(this, method, Self::advance(&mut this.clone(), time, movement, false)).flatten()
        };
        let mut reports = vec![report];
        while let Some(next) = reports.last().filter(|_| reports.len() < MAX_CROSSINGS as usize).and_then(continue_step)
        {
            reports.push(next);
        }
        reports.iter().for_each(|report| Self::emit_signals(this, report));
    }

    /// A step, or the part of one that `is_first` or comes after a wormhole.
    #[inline]
    fn advance(
        this: &mut Gd<Self>,
        delta: f64,
        movement: Movement,
        is_first: bool,
    ) -> Result<Option<StepReport>, AnyError> {
        let context = QueryContext::of(this)?;
        let (mut scene, mut core) = (context.scene.borrow_mut()?, context.core.lock());
        scene.world.prefetch_floor(core.character.floor(), core.character.position());
        let node: &CharacterBody3D = &context.node;
        if movement != Movement::Steered {
            core.follow_velocity(node);
        }
        let (before, mut settings) = (core.follow_place(node, node.get_global_transform())?, core.settings);
        let mut step_context = StepContext::new(&settings, delta)?;
        if core.uses_area_gravity {
            drop(core);
            context.follow_gravity(&mut scene, &mut settings);
            (step_context, core) = (StepContext::new(&settings, delta)?, context.core.lock());
        }
        let (step_context, uses_wormholes) = (step_context.with_movement(movement), core.uses_wormholes);
        let (mut character, mut triggers) = (core.character, std::mem::take(&mut core.triggers));
        drop(core);

        let (start, floor) = ([character.position(), character.center(&settings)], character.platform());
        let enters = |from, to| Self::entered_sphere(this, [from, to]).is_some();
        let flat_mouths = if uses_wormholes { FlatMouths::near(&context, &step_context, &character) } else { None };
        let portals = flat_mouths.as_ref().map_or(&[][..], |it| &it.portals);
        let has_spheres = uses_wormholes && has_spherical_mouths();
        let wormholes = Wormholes { spheres: has_spheres.then_some(&enters as ThroatTest<'_>), portals };
        let step = Step { step_context: &step_context, character: &mut character, wormholes, triggers: &mut triggers };
        let events = context.run_near(portals, &mut scene, &settings, floor, step);
        scene.note_step();
        let mut core = context.core.lock();
        (core.character, core.triggers) = (character, triggers);
        let (events, areas) = (events?, core.resolve_contacts(&scene.keys));
        let colliders = std::array::from_fn(|index| events.collisions.get(index).and_then(|it| scene.keys.id(it.body)));
        if is_first {
            core.last_move.clear();
        }
        core.note_move(&scene.keys, &events, start[0], delta);
        let (has_pushes, has_run_scripts) =
            (core.meet_rigid_bodies(&scene, &events, portals, delta), scene.world.has_scripts());
        drop((core, scene));
        if has_pushes {
            context.core.push_later();
        }
        if has_run_scripts && !(this.is_instance_valid() && context.node.is_inside_tree()) {
            return Ok(None);
        }

        context.show(this.upcast_mut(), before, ControllerState::wanted_transform)?;
        let may_cross = has_spheres || events.crossing.is_some();
        let passed = may_cross.then(|| Self::cross_wormhole(this, &context, (start[1], events.crossing), flat_mouths));
        Ok(Some(StepReport { events, colliders, areas, passed: passed.transpose()?.flatten().map(Box::new) }))
    }

    fn restore(this: &Gd<Self>, (character, settings): (Character, Settings), bytes: &[u8]) -> Result<(), AnyError> {
        let mut node = this.clone().upcast::<CharacterBody3D>();
        let context = node.is_inside_tree().then(|| QueryContext::of(this)).transpose()?;
        context.as_ref().map(|context| context.scene.borrow_mut()).transpose()?;

        let (shared, before) = (this.bind().core.clone(), transform_of(&node));
        let before = if before.is_finite() { before } else { Transform3D::IDENTITY };
        let mut core = shared.lock();
        // Only to learn which way the node faces.
        core.fit_capsule(before.basis);
        core.follow_transform(Transform3D { origin: Vector3::ZERO, ..before })?;
        (core.character, core.settings) = (character, settings);
        core.last_move.clear();
        core.pushing.note_load(bytes);
        core.show_settings(&mut node);
        core.ask_for_notifications(&mut node);
        let Some(context) = context else {
            let wanted = core.wanted_transform(before);
            core.show_velocity(&mut node);
            drop(core);
            shared.move_node(&mut node, |node| {
                node.set_transform(wanted);
                wanted
            });
            return Ok(());
        };
        drop(core);
        context.place(&mut node, before, ControllerState::wanted_transform, true)?;

        let (mut scene, mut triggers) = (context.scene.borrow_mut()?, std::mem::take(&mut shared.lock().triggers));
        // Where the physics engine cannot be asked, the next step finds them.
        context
            .run(&mut scene, &settings, character.platform(), FindTriggers(&character, &settings, &mut triggers))
            .ok();
        let mut core = shared.lock();
        core.triggers = triggers;
        core.resolve_contacts(&scene.keys);
        Ok(())
    }

    #[inline]
    fn emit_signals(this: &Gd<Self>, StepReport { events, colliders, areas, passed }: &StepReport) {
        let is_alive = || this.is_instance_valid();
        for (collision, collider) in events.collisions.iter().zip(colliders).take_while(|_| is_alive()) {
            let collider = collider.and_then(|id| Gd::<Node3D>::try_from_instance_id(id).ok());
            this.signals().collided().emit(collider.as_ref(), rounded(collision.normal));
        }
        if let Some(speed) = events.landed.filter(|_| is_alive()) {
            this.signals().landed().emit(speed);
        }
        if events.was_crushed && is_alive() {
            this.signals().crushed().emit();
        }
        for &(area, is_entered) in areas.iter().take_while(|_| is_alive()) {
            match Gd::<Area3D>::try_from_instance_id(area) {
                Ok(area) if is_entered => this.signals().trigger_entered().emit(&area),
                Ok(area) => this.signals().trigger_exited().emit(&area),
                Err(_) => {}
            }
        }
        if let Some(link) = passed.as_ref().filter(|_| is_alive()) {
            link.emit_traversed(&this.clone().upcast());
            if is_alive() && link.entrance.is_instance_valid() {
                this.signals().traversed().emit(&link.entrance);
            }
        }
    }
}

impl ControllerState {
    /// Finds the nodes of its floor and its triggers. Returns the areas that the last step entered and left.
    #[inline]
    pub(super) fn resolve_contacts(&mut self, keys: &NodeKeys) -> Vec<(InstanceId, bool)> {
        self.floor = self.character.floor().and_then(|key| keys.id(key));
        // By node and not by key, which a renamed area changes.
        let now = || self.triggers.touched().iter().filter_map(|&key| keys.id(key));
        let passed = self.triggers.passed().iter().filter_map(|&key| keys.id(key));
        let is_in = |area: InstanceId| now().any(|known| known == area);
        let mut changes: Vec<_> = self.areas.iter().filter(|&&area| !is_in(area)).map(|&area| (area, false)).collect();
        for area in passed.filter(|area| !self.areas.contains(area)) {
            changes.push((area, true));
            changes.extend((!is_in(area)).then_some((area, false)));
        }
        self.areas.clear();
        self.areas.extend(now());
        changes
    }
}
