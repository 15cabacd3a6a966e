//! Many characters with one set of settings, stepped in parallel.

mod neighbour_grid;

use std::sync::{Mutex, PoisonError};

use geodesic_collision::{BodyKey, BuiltInQueries, QueryCache, TerrainScript, Terrains, World};
use geodesic_pool::WorkerThreads;
use glam::Vec3;
use neighbour_grid::NeighbourGrid;

use crate::mover::Mover;
use crate::state::CROWD;
use crate::{BoolSetting, Character, InputError, MAX_MEMBERS, Settings, StateError, StepContext, check_position};

/// How many members a thread takes at a time.
const BATCH_SIZE: usize = 32;

#[derive(Default)]
pub struct Crowd {
    members: Vec<Character>,
    neighbours: NeighbourGrid,
    caches: Vec<ThreadCache>,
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
                task.run(members, batch * BATCH_SIZE, Terrains::new(world, None), thread);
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
        task.run(members, 0, Terrains::new(world, script), 0);
    }

    pub fn to_bytes(&self, settings: &Settings) -> Vec<u8> {
        CROWD.write(settings, &self.members)
    }

    /// Changes nothing if it fails.
    pub fn load(&mut self, bytes: &[u8]) -> Result<Settings, StateError> {
        let (settings, members) = CROWD.read(bytes)?;
        self.members.clear();
        self.members.extend(members);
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
        Some((&mut self.members, Task { context, own_body, neighbours, caches: &self.caches }))
    }
}

/// What every member's step reads. None reads another's result, so the order does not matter.
struct Task<'a> {
    context: &'a StepContext,
    own_body: BodyKey,
    neighbours: Option<&'a NeighbourGrid>,
    caches: &'a [ThreadCache],
}

impl Task<'_> {
    fn run(&self, members: &mut [Character], first: usize, terrains: Terrains<'_>, thread: usize) {
        let mut cache = self.caches[thread].0.lock().unwrap_or_else(PoisonError::into_inner);
        let filter = self.context.settings.filter(self.own_body);
        for (member, index) in members.iter_mut().zip(first..) {
            let constraints =
                self.neighbours.map(|all| all.constraints_on(index, member, self.context)).unwrap_or_default();
            let mut queries = BuiltInQueries::new(terrains, filter, &mut cache);
            Mover::new(self.context, member, &mut queries, terrains, None).step(&constraints, |_, _| ());
        }
    }
}
