//! Many characters with one set of settings, stepped in parallel.

mod neighbours;

use std::sync::{Mutex, PoisonError};

use geodesic_collision::{BuiltIn, Key, Land, Nearby, Script, World};
use geodesic_pool::WorkerThreads;
use glam::Vec3;
use neighbours::Neighbours;

use crate::mover::Mover;
use crate::state::CROWD;
use crate::{BadInput, Character, MAX_MEMBERS, Settings, StateError, Switch, Tick, check_position};

/// How many members a thread takes at a time.
const BATCH: usize = 32;

#[derive(Default)]
pub struct Crowd {
    members: Vec<Character>,
    neighbours: Neighbours,
    rooms: Vec<Room>,
}

/// One thread's. It has cache lines of its own, since every query writes to it.
#[derive(Default)]
#[repr(align(128))]
struct Room(Mutex<Nearby>);

impl Crowd {
    pub fn members(&self) -> &[Character] {
        &self.members
    }

    pub fn members_mut(&mut self) -> &mut [Character] {
        &mut self.members
    }

    /// Sizes the crowd. A member that is moved starts from rest, with the velocity that it wanted and its facing.
    pub fn set_positions(&mut self, positions: &[Vec3]) -> Result<(), BadInput> {
        if positions.len() > MAX_MEMBERS {
            return Err(BadInput::Count(positions.len()));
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
    pub fn is_worth_sharing(&self) -> bool {
        self.members.len() > 4 * BATCH
    }

    /// `own` is the body that stands for the crowd in the world, if it has one.
    pub fn step_in_parallel(&mut self, tick: &Tick, world: &World, own: Key, workers: &mut WorkerThreads) {
        let Some((members, task)) = self.prepare(tick, own, workers.thread_count()) else { return };
        let batches = Mutex::new(members.chunks_mut(BATCH).enumerate());
        let next = || batches.lock().unwrap_or_else(PoisonError::into_inner).next();
        workers.run(&|thread| {
            while let Some((batch, members)) = next() {
                geodesic_pool::fault_injection::point();
                task.run(members, batch * BATCH, Land::new(world, None), thread);
            }
        });
    }

    /// The same on this thread, which alone may ask a script.
    pub fn step(&mut self, tick: &Tick, world: &World, own: Key, script: Option<&dyn Script>) {
        let Some((members, task)) = self.prepare(tick, own, 1) else { return };
        task.run(members, 0, Land::new(world, script), 0);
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

    fn prepare<'a>(&'a mut self, tick: &'a Tick, own: Key, threads: usize) -> Option<(&'a mut [Character], Task<'a>)> {
        if tick.is_empty() {
            return None;
        }
        self.rooms.resize_with(threads.max(self.rooms.len()), Room::default);
        let neighbours = tick.settings.is_on(Switch::AvoidEachOther).then(|| {
            self.neighbours.sort(&self.members, tick);
            &self.neighbours
        });
        Some((&mut self.members, Task { tick, own, neighbours, rooms: &self.rooms }))
    }
}

/// What every member's step reads. None reads another's result, so the order does not matter.
struct Task<'a> {
    tick: &'a Tick,
    own: Key,
    neighbours: Option<&'a Neighbours>,
    rooms: &'a [Room],
}

impl Task<'_> {
    fn run(&self, members: &mut [Character], first: usize, land: Land<'_>, thread: usize) {
        let mut room = self.rooms[thread].0.lock().unwrap_or_else(PoisonError::into_inner);
        let filter = self.tick.settings.filter(self.own);
        for (member, index) in members.iter_mut().zip(first..) {
            let demands = self.neighbours.map(|all| all.demands_on(index, member, self.tick)).unwrap_or_default();
            let mut queries = BuiltIn::new(land, filter, &mut room);
            Mover::new(self.tick, member, &mut queries, land, None).step(&demands, |_, _| ());
        }
    }
}
