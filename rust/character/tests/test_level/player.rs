//! A character with all that it needs to step.

use geodesic_character::{Character, Events, Number, Settings, Tick, Triggers};
use geodesic_collision::{BuiltIn, Key, Nearby};
use glam::DVec3;

use crate::scenery::Stage;

pub const TICK: f64 = 1.0 / 60.0;

#[derive(Default)]
pub struct Actor {
    pub character: Character,
    pub settings: Settings,
    pub triggers: Triggers,
    pub nearby: Nearby,
}

impl Actor {
    pub fn at(feet: DVec3) -> Self {
        let mut actor = Self::default();
        actor.character.teleport(feet.as_vec3()).unwrap();
        actor
    }

    pub fn set(&mut self, number: Number, value: f64) {
        assert!(self.settings.set(number, value as f32));
    }

    pub fn want(&mut self, velocity: DVec3) {
        self.character.set_move_velocity(velocity.as_vec3()).unwrap();
    }

    pub fn step(&mut self, stage: &Stage, delta: f64) -> Events {
        let mut queries = BuiltIn::new(stage.land(), self.settings.filter(Key::NONE), &mut self.nearby);
        let tick = Tick::new(&self.settings, delta).unwrap();
        tick.step(&mut self.character, &mut queries, stage.land(), None, &mut self.triggers)
    }

    pub fn feet(&self) -> DVec3 {
        self.character.position()
    }

    pub fn state(&self) -> Vec<u8> {
        self.character.to_bytes(&self.settings)
    }
}
