//! Decides when a controller must read the transform of every body that moves, and when those near it are enough.
//!
//! Godot does not say when a node moves, and reading every body for every controller takes quadratic time. So all are
//! read once in a round: a run of calls in which no controller steps or loads a state twice. In a game that is a tick.

use std::hash::Hash;

use rustc_hash::FxHashSet;

/// Up to this many controllers all read everything, so that a game with few misses nothing.
const FEW_CALLERS: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CallKind {
    Step,
    Load,
    Cast,
}

/// `Id` names a controller.
pub struct MoverPolling<Id> {
    /// Those that have stepped or loaded a state.
    stepped: FxHashSet<Id>,
    /// How often the caller has changed.
    callers: usize,
    /// Whether the last round had more than a few.
    was_crowded: bool,
    /// The layers that have been read.
    mask: u32,
    /// The latest caller, whose calls in a row count as one.
    caller: Option<Id>,
    has_stepped: bool,
    has_loaded: bool,
}

impl<Id> Default for MoverPolling<Id> {
    fn default() -> Self {
        Self {
            stepped: FxHashSet::default(),
            callers: 0,
            was_crowded: false,
            mask: 0,
            caller: None,
            has_stepped: false,
            has_loaded: false,
        }
    }
}

impl<Id: Copy + Eq + Hash> MoverPolling<Id> {
    pub fn restart(&mut self) {
        self.begin();
        self.caller = None;
    }

    fn begin(&mut self) {
        self.stepped.clear();
        (self.was_crowded, self.callers, self.mask) = (self.callers > FEW_CALLERS + 1, 0, 0);
    }

    /// Notes a call, and returns whether it must read every body.
    pub fn needs_all(&mut self, caller: Id, call: CallKind, mask: u32) -> bool {
        if self.caller.replace(caller) != Some(caller) {
            (self.callers, self.has_stepped, self.has_loaded) = (self.callers + 1, false, false);
        }
        if call != CallKind::Cast && !std::mem::replace(&mut self.has_stepped, true) && !self.stepped.insert(caller) {
            self.begin();
            self.stepped.insert(caller);
            self.callers = 1;
        }
        // One that replays alone has the world moved between its steps.
        let is_replaying = self.has_loaded && call == CallKind::Step;
        let has_new_layers = mask & !self.mask != 0;
        (self.has_loaded, self.mask) = (self.has_loaded || call == CallKind::Load, self.mask | mask);
        self.callers <= if self.was_crowded { 1 } else { FEW_CALLERS } || is_replaying || has_new_layers
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tick(polling: &mut MoverPolling<u32>, callers: u32) -> usize {
        (0..callers).filter(|&caller| polling.needs_all(caller, CallKind::Step, 1)).count()
    }

    #[test]
    fn a_few_controllers_all_read_every_body() {
        let mut polling = MoverPolling::default();
        assert_eq!([(); 3].map(|()| tick(&mut polling, 4)), [4; 3]);
    }

    #[test]
    fn many_controllers_read_every_body_once_a_tick() {
        let mut polling = MoverPolling::default();
        assert_eq!([(); 3].map(|()| tick(&mut polling, 100)), [4, 1, 1]);
    }

    #[test]
    fn a_new_layer_or_a_replay_reads_every_body() {
        let mut polling = MoverPolling::default();
        tick(&mut polling, 100);
        assert!(!polling.needs_all(100, CallKind::Cast, 1));
        assert!(polling.needs_all(101, CallKind::Cast, 2));
        assert!(!polling.needs_all(102, CallKind::Load, 1));
        assert!(polling.needs_all(102, CallKind::Step, 1));
    }
}
