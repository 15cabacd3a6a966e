//! Many characters with one set of settings, stepped in parallel.

mod neighbour_grid;

use std::sync::{Mutex, PoisonError};

use geodesic_collision::{BodyKey, BuiltInQueries, Portal, QueryCache, TerrainScript, Terrains, World};
use geodesic_pool::WorkerThreads;
use glam::Vec3;
use neighbour_grid::NeighbourGrid;

use crate::limits::MAX_STATE_BYTES;
use crate::state::{CROWD, Part, SLICE};
use crate::{
    BoolSetting, Character, Events, InputError, MAX_MEMBERS, NearPortals, Settings, StateError, StepContext, Wormholes,
    check_position,
};

/// How many portals a member may go through in one step.
const MAX_CROSSINGS: usize = 32;
/// How many members a thread takes at a time.
const BATCH_SIZE: usize = 32;

#[derive(Default)]
pub struct Crowd {
    members: Vec<Character>,
    neighbours: NeighbourGrid,
    caches: Vec<ThreadCache>,
    /// Those that its members go through. Each exit is in the same world.
    pub portals: Vec<Portal>,
}

/// One thread's query cache. It has CPU cache lines of its own, since every query writes to it.
#[derive(Default)]
#[repr(align(128))]
struct ThreadCache(Mutex<QueryCache>);

impl Crowd {
    pub fn members(&self) -> &[Character] {
        &self.members
    }

    pub fn members_mut(&mut self) -> &mut [Character] {
        &mut self.members
    }

    /// Sizes the crowd. A member that is moved starts from rest, with the velocity that it wanted and its facing.
    pub fn set_positions(&mut self, positions: &[Vec3]) -> Result<(), InputError> {
        if positions.len() > MAX_MEMBERS {
            return Err(InputError::Count(positions.len()));
        }
        positions.iter().try_for_each(|&position| check_position(position).map(drop))?;
        self.members.resize(positions.len(), Character::default());
        for (member, &position) in self.members.iter_mut().zip(positions) {
            if member.position.as_vec3() != position {
                member.restart_at(position.as_dvec3());
            }
        }
        Ok(())
    }

    /// Whether more than one thread would have work.
    pub fn benefits_from_threads(&self) -> bool {
        self.members.len() > 4 * BATCH_SIZE
    }

    /// `own_body` is the body that stands for the crowd in the world, if it has one.
    pub fn step_in_parallel(
        &mut self,
        context: &StepContext,
        world: &World,
        own_body: BodyKey,
        workers: &mut WorkerThreads,
    ) {
        let Some((members, task)) = self.prepare(context, own_body, workers.thread_count()) else { return };
        let batches = Mutex::new(members.chunks_mut(BATCH_SIZE).enumerate());
        let next = || batches.lock().unwrap_or_else(PoisonError::into_inner).next();
        workers.run(&|thread| {
            while let Some((batch, members)) = next() {
                geodesic_pool::fault_injection::point();
                task.run(members, batch * BATCH_SIZE, world, None, thread);
            }
        });
    }

    /// The same on this thread, which alone may ask a script.
    pub fn step(
        &mut self,
        context: &StepContext,
        world: &World,
        own_body: BodyKey,
        script: Option<&dyn TerrainScript>,
    ) {
        let Some((members, task)) = self.prepare(context, own_body, 1) else { return };
        for (batch, members) in members.chunks_mut(BATCH_SIZE).enumerate() {
            task.run(members, batch * BATCH_SIZE, world, script, 0);
        }
    }

    pub fn to_bytes(&self, settings: &Settings) -> Vec<u8> {
        CROWD.write(settings, &self.members, Part { total: self.members.len(), first: 0 })
    }

    /// Changes nothing if it fails.
    pub fn load(&mut self, bytes: &[u8]) -> Result<Settings, StateError> {
        let mut members = Vec::with_capacity(self.members.len());
        let (settings, _) = CROWD.read(bytes, |member| members.push(member))?;
        self.members = members;
        Ok(settings)
    }

    /// Its state as at least one piece. Each has at most `max_bytes`, and can be loaded without the others.
    pub fn to_slices(&self, settings: &Settings, max_bytes: i64) -> Result<Vec<Vec<u8>>, InputError> {
        let size = usize::try_from(max_bytes).ok().filter(|&size| size >= MAX_STATE_BYTES);
        let (size, total) = (size.ok_or(InputError::SliceSize(max_bytes))?, self.members.len());
        let (mut slices, mut first) = (Vec::new(), 0);
        while first < total || slices.is_empty() {
            let rest = &self.members[first..];
            let count = SLICE.count_within(size, settings, rest).max(rest.len().min(1));
            slices.push(SLICE.write(settings, &rest[..count], Part { total, first }));
            first += count;
        }
        Ok(slices)
    }

    /// Sizes the crowd as it was, and loads the slice's members. Changes nothing if it fails.
    pub fn load_slice(&mut self, bytes: &[u8]) -> Result<Settings, StateError> {
        let mut members = Vec::new();
        let (settings, Part { total, first }) = SLICE.read(bytes, |member| members.push(member))?;
        self.members.resize(total, Character::default());
        self.members[first..][..members.len()].copy_from_slice(&members);
        Ok(settings)
    }

    fn prepare<'a>(
        &'a mut self,
        context: &'a StepContext,
        own_body: BodyKey,
        threads: usize,
    ) -> Option<(&'a mut [Character], Task<'a>)> {
        if context.is_empty() {
            return None;
        }
        self.caches.resize_with(threads.max(self.caches.len()), ThreadCache::default);
        let neighbours = context.settings.is_enabled(BoolSetting::AvoidEachOther).then(|| {
            self.neighbours.sort(&self.members, context);
            &self.neighbours
        });
        Some((&mut self.members, Task { context, own_body, neighbours, caches: &self.caches, portals: &self.portals }))
    }
}

/// What every member's step reads. None reads another's result, so the order does not matter.
struct Task<'a> {
    context: &'a StepContext,
    own_body: BodyKey,
    neighbours: Option<&'a NeighbourGrid>,
    caches: &'a [ThreadCache],
    portals: &'a [Portal],
}

impl Task<'_> {
    fn run(
        &self,
        members: &mut [Character],
        first: usize,
        world: &World,
        script: Option<&dyn TerrainScript>,
        thread: usize,
    ) {
        members.iter().for_each(|member| world.prefetch_floor(member.floor(), member.position));
        let terrains = Terrains::new(world, script);
        let mut cache = self.caches[thread].0.lock().unwrap_or_else(PoisonError::into_inner);
        let filter = self.context.settings.filter(self.own_body);
        let (mut portals, mut events) = (NearPortals::new(), Events::default());
        for (member, index) in members.iter_mut().zip(first..) {
            let constraints =
                self.neighbours.map(|all| all.constraints_on(index, member, self.context)).unwrap_or_default();
            let (mut context, mut constraints, mut rest) = (self.context, &constraints[..], None);
            for _ in 0..MAX_CROSSINGS {
                portals.clear();
                if !self.portals.is_empty() {
                    portals = context.near_portals(member, self.portals);
                }
                events.collisions.clear();
                events.crossing = None;
                let mut queries = BuiltInQueries::new(terrains, filter, &mut cache).with_portals(&portals);
                let world = (&mut queries, terrains, Wormholes { spheres: None, portals: &portals });
                context.move_character(member, world, constraints, &mut events, |_, _| ());
                let Some((portal, time_left)) = events.crossing.and_then(|it| Some((it.portal?, it.time_left))) else {
                    break;
                };
                // What is left of the step is made beyond the portal, where it has other neighbours.
                let settings = &self.context.settings;
                let next = member
                    .go_through(&self.portals[portal], settings)
                    .and_then(|()| StepContext::new(settings, time_left));
                let Some(next) = next.ok().filter(|next| !next.is_empty()) else { break };
                (context, constraints) = (rest.insert(next), &[]);
            }
        }
    }
}
