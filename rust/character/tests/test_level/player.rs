//! A character with all that it needs to step.

use geodesic_character::{Character, Events, NumericSetting, Settings, StepContext, Triggers, Wormholes};
use geodesic_collision::{BodyKey, BuiltInQueries, Portal, QueryCache};
use geodesic_testkit::collision::CollisionScene;
use glam::DVec3;

pub const TICK: f64 = 1.0 / 60.0;

#[derive(Default)]
pub struct Player {
    pub character: Character,
    pub settings: Settings,
    pub triggers: Triggers,
    pub query_cache: QueryCache,
    pub portals: Vec<Portal>,
}

impl Player {
    pub fn at(feet: DVec3) -> Self {
        let mut player = Self::default();
        player.character.teleport(feet.as_vec3()).unwrap();
        player
    }

    pub fn set(&mut self, number: NumericSetting, value: f64) {
        assert!(self.settings.set(number, value as f32));
    }

    pub fn set_move_velocity(&mut self, velocity: DVec3) {
        self.character.set_move_velocity(velocity.as_vec3()).unwrap();
    }

    pub fn step(&mut self, scene: &CollisionScene, delta: f64) -> Events {
        let tick = StepContext::new(&self.settings, delta).unwrap();
        let portals = &tick.near_portals(&self.character, &self.portals);
        let queries = BuiltInQueries::new(scene.terrains(), self.settings.filter(BodyKey::NONE), &mut self.query_cache);
        let wormholes = Wormholes { spheres: None, portals };
        let events = tick.step(
            &mut self.character,
            &mut queries.with_portals(portals),
            scene.terrains(),
            wormholes,
            &mut self.triggers,
        );
        if let Some((portal, time_left)) = events.crossing.and_then(|it| Some((it.portal?, it.time_left))) {
            self.character.go_through(&self.portals[portal], &self.settings).unwrap();
            self.step(scene, time_left);
        }
        events
    }

    pub fn feet(&self) -> DVec3 {
        self.character.position()
    }

    pub fn state(&self) -> Vec<u8> {
        self.character.to_bytes(&self.settings)
    }
}
