//! Simulates a `GPUParticles3D` on the CPU.
//!
//! Each frame only records what the emitter did. The steps are taken when a film asks, and give the same particles
//! however seldom it does.

use std::collections::VecDeque;

use glam::{Affine3A, Mat3, Vec3, Vec3A};

use super::Particle;
use super::emission::Random;
use super::process::{ParticleProcess, State, y_along};

/// No particle lives for more steps than this. A longer life takes longer steps.
const MOST_STEPS: f32 = 1024.0;
/// The most frames that are recorded. Older ones count as the oldest that is kept.
const MOST_FRAMES: usize = 4096;

/// `transform_align`.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Alignment {
    #[default]
    Disabled,
    ZBillboard,
    YToVelocity,
    ZBillboardYToVelocity,
}

#[derive(Clone, Default, PartialEq)]
pub struct EmitterSettings {
    pub amount: usize,
    /// In seconds. It is more than zero.
    pub lifetime: f32,
    pub explosiveness: f32,
    pub randomness: f32,
    pub steps_per_second: f32,
    pub is_one_shot: bool,
    pub has_local_coords: bool,
    pub alignment: Alignment,
    /// The bind pose of each section of a trail, or else empty; and the seconds that a trail spans.
    pub trail_poses: Vec<Affine3A>,
    pub trail_lifetime: f32,
}

/// What an emitter does in one frame.
#[derive(Clone, Copy)]
pub struct EmitterFrame {
    pub transform: Affine3A,
    pub is_emitting: bool,
    pub amount_ratio: f32,
}

/// An emitter's frames since it last started, each with the time at its end.
pub struct EmitterClock {
    pub seed: u64,
    frames: VecDeque<(f64, EmitterFrame)>,
}

impl EmitterClock {
    /// It has already run for `seconds`.
    pub fn new(seed: u64, seconds: f64, frame: EmitterFrame) -> Self {
        Self { seed, frames: [(seconds, frame)].into() }
    }

    pub fn last(&self) -> &(f64, EmitterFrame) {
        self.frames.back().expect("it always has a frame")
    }

    pub fn record(&mut self, seconds: f64, frame: EmitterFrame) {
        let time = self.last().0 + seconds;
        if seconds == 0.0 && self.frames.len() > 1 {
            self.frames.pop_back();
        } else if self.frames.len() == MOST_FRAMES {
            self.frames.pop_front();
        }
        self.frames.push_back((time, frame));
    }

    /// The frame at a time, with the emitter's place between frames, and its velocity.
    fn at(&self, time: f64) -> (EmitterFrame, Vec3) {
        let index = self.frames.partition_point(|(end, _)| *end < time).min(self.frames.len() - 1);
        let ((start, before), (end, mut frame)) = (self.frames[index.saturating_sub(1)], self.frames[index]);
        let moved = frame.transform.translation - before.transform.translation;
        let velocity = if end > start { moved / (end - start) as f32 } else { Vec3A::ZERO };
        frame.transform.translation -= velocity * (end - time.max(start)) as f32;
        (frame, velocity.into())
    }
}

#[derive(Default)]
pub struct Simulation {
    /// What it was started for.
    key: (u64, EmitterSettings),
    /// The steps that have been taken.
    steps: u64,
    /// For each particle, its latest states from the newest back. Empty for one that is not alive.
    histories: Vec<VecDeque<State>>,
}

impl EmitterSettings {
    fn step(&self) -> f64 {
        f64::from(self.steps_per_second.recip().max(self.lifetime / MOST_STEPS).min(self.lifetime))
    }

    fn trail_steps(&self) -> usize {
        if self.trail_poses.is_empty() {
            0
        } else {
            (f64::from(self.trail_lifetime) / self.step()).min(MOST_STEPS.into()) as usize
        }
    }

    /// The cycle in which a particle starts within some times, if it does, and when.
    fn birth(&self, seed: u64, index: usize, [from, to]: [f64; 2]) -> Option<(u64, f64)> {
        let (lifetime, last) = (f64::from(self.lifetime), (to / f64::from(self.lifetime)) as u64);
        let cycles = (last.saturating_sub(1)..=last).filter(|&cycle| cycle == 0 || !self.is_one_shot);
        let mut births = cycles.map(|cycle| {
            let seed = (seed << 32).wrapping_add(cycle.wrapping_mul(self.amount as u64)).wrapping_add(index as u64);
            let delay = if self.randomness > 0.0 { self.randomness * Random::new(seed ^ 1 << 63).share() } else { 0.0 };
            let phase = (index as f32 + delay) / self.amount as f32 * (1.0 - self.explosiveness);
            (seed, (cycle as f64 + f64::from(phase)) * lifetime)
        });
        births.find(|(_, time)| (from..to).contains(time))
    }
}

impl Simulation {
    /// Every particle as it is now, by its number. With trails, each is followed by the rest of its sections. `view`
    /// has the camera's axes.
    pub fn particles(
        &mut self,
        clock: &EmitterClock,
        settings: &EmitterSettings,
        process: &ParticleProcess,
        view: Mat3,
    ) -> Vec<Particle> {
        let (step, (now, frame)) = (settings.step(), *clock.last());
        let wanted = (now / step) as u64;
        let earliest = wanted.saturating_sub((f64::from(settings.lifetime) / step) as u64 + 2);
        if !(earliest..=wanted).contains(&self.steps) || self.key.0 != clock.seed || self.key.1 != *settings {
            let histories = vec![VecDeque::new(); settings.amount];
            *self = Self { key: (clock.seed, settings.clone()), steps: earliest, histories };
        }
        while self.steps < wanted {
            self.step(clock, settings, process);
        }
        let to_world = if settings.has_local_coords { frame.transform } else { Affine3A::IDENTITY };
        let (poses, ahead) = (
            if settings.trail_poses.is_empty() { &[Affine3A::IDENTITY] } else { &settings.trail_poses[..] },
            now - wanted as f64 * step,
        );
        let section = |history: &VecDeque<State>, (index, pose): (usize, &Affine3A)| {
            let back = (index * settings.trail_steps()) as f32 / poses.len() as f32;
            let Some(state) = history.get(back as usize).or(history.back()) else { return Particle::DEAD };
            let mut particle = process.appearance(state);
            let seconds = if (back as usize) < history.len() { ahead as f32 - back.fract() * step as f32 } else { 0.0 };
            particle.transform.translation += Vec3A::from(state.whole_velocity * seconds);
            let velocity = to_world.transform_vector3(state.whole_velocity);
            Particle {
                transform: settings.alignment.apply(to_world * particle.transform, velocity, view) * *pose,
                ..particle
            }
        };
        self.histories.iter().flat_map(|history| poses.iter().enumerate().map(move |it| section(history, it))).collect()
    }

    fn step(&mut self, clock: &EmitterClock, settings: &EmitterSettings, process: &ParticleProcess) {
        let times = [self.steps, self.steps + 1].map(|steps| steps as f64 * settings.step());
        let space = |time: f64| match clock.at(time) {
            (frame, _) if settings.has_local_coords => {
                (EmitterFrame { transform: Affine3A::IDENTITY, ..frame }, Vec3::ZERO)
            }
            in_world => in_world,
        };
        let (emitter, kept) = (space(times[1]).0.transform, settings.trail_steps());
        for (index, history) in self.histories.iter_mut().enumerate() {
            let mut seconds = settings.step();
            if let Some((seed, time)) = settings.birth(clock.seed, index, times) {
                let (frame, velocity) = space(time);
                if (frame.is_emitting || settings.is_one_shot)
                    && Random::new(seed ^ 1 << 62).share() < frame.amount_ratio
                {
                    (*history, seconds) =
                        ([process.start(seed, settings.lifetime, &frame.transform, velocity)].into(), times[1] - time);
                }
            }
            let Some(mut state) = history.front().copied() else { continue };
            process.advance(&mut state, &emitter, seconds as f32);
            history.truncate(kept);
            if state.age <= state.lifetime { history.push_front(state) } else { history.clear() }
        }
        self.steps += 1;
    }
}

impl Alignment {
    fn apply(self, transform: Affine3A, velocity: Vec3, view: Mat3) -> Affine3A {
        let own = Mat3::from(transform.matrix3);
        let scale = Mat3::from_diagonal([own.x_axis, own.y_axis, own.z_axis].map(Vec3::length).into());
        let axes = match self {
            Self::Disabled => own,
            Self::ZBillboard => view * own,
            Self::YToVelocity => y_along(velocity, own) * scale,
            Self::ZBillboardYToVelocity => y_along(velocity.reject_from(view.z_axis), view) * scale,
        };
        Affine3A { matrix3: axes.into(), ..transform }
    }
}

#[cfg(test)]
mod tests {
    use geodesic_testkit::{ensure, for_seeds};
    use glam::Vec4;

    use super::super::{EmissionShape, Parameter};
    use super::*;

    fn frame(x: f32) -> EmitterFrame {
        EmitterFrame { transform: Affine3A::from_translation(Vec3::X * x), is_emitting: true, amount_ratio: 1.0 }
    }

    fn fountain() -> (EmitterSettings, ParticleProcess) {
        let between = |least, most| Parameter { range: [least, most], ..Parameter::default() };
        let process = ParticleProcess {
            direction: Vec3::X,
            gravity: Vec3::Y * -10.0,
            initial_velocity: between(2.0, 2.0),
            scale: between(0.5, 1.0),
            shape_scale: Vec3::ONE,
            color: Vec4::ONE,
            ..ParticleProcess::default()
        };
        (EmitterSettings { amount: 20, lifetime: 1.0, steps_per_second: 120.0, ..EmitterSettings::default() }, process)
    }

    fn alive_at(seconds: f64, settings: &EmitterSettings, process: &ParticleProcess) -> Vec<Vec3A> {
        let particles = Simulation::default().particles(
            &EmitterClock::new(7, seconds, frame(0.0)),
            settings,
            process,
            Mat3::IDENTITY,
        );
        particles.iter().filter(|it| it.place(None).is_some()).map(|it| it.transform.translation).collect()
    }

    #[test]
    fn particles_start_one_after_another_and_fall_along_a_parabola() {
        let (settings, process) = fountain();
        assert_eq!([0.0, 0.49, 1e6 + 0.02].map(|seconds| alive_at(seconds, &settings, &process).len()), [0, 10, 20]);
        let places = alive_at(3.02, &settings, &process);
        assert!(
            places.iter().all(|it| (it.y + 5.0 * (it.x / 2.0).powi(2)).abs() < 0.05 && it.z.abs() < 1e-5),
            "{places:?}"
        );
    }

    #[test]
    fn an_explosion_that_is_one_shot_starts_all_at_once_and_does_not_return() {
        let (settings, process) = fountain();
        let settings = EmitterSettings { is_one_shot: true, explosiveness: 1.0, ..settings };
        assert_eq!([0.1, 1.1].map(|seconds| alive_at(seconds, &settings, &process).len()), [20, 0]);
    }

    #[test]
    fn the_particles_do_not_depend_on_which_frames_were_asked_for() {
        for_seeds(20, |random| {
            let (settings, process) = fountain();
            let trail_poses = vec![Affine3A::IDENTITY; random.below(2) * 4];
            let settings = EmitterSettings {
                randomness: 0.5,
                steps_per_second: 30.0,
                trail_poses,
                trail_lifetime: 0.3,
                ..settings
            };
            let process = ParticleProcess { spread: 90.0, shape: EmissionShape::Box { extents: Vec3::ONE }, ..process };
            let (mut clock, mut often) =
                (EmitterClock::new(random.below(99) as u64, 0.0, frame(0.0)), Simulation::default());
            let mut last = Vec::new();
            for index in 0..=random.below(200) {
                clock.record(0.023, EmitterFrame { is_emitting: index % 50 < 40, ..frame(index as f32) });
                last = often.particles(&clock, &settings, &process, Mat3::IDENTITY);
            }
            ensure!(
                last == Simulation::default().particles(&clock, &settings, &process, Mat3::IDENTITY),
                "they differ"
            );
            Ok(())
        });
    }
}
