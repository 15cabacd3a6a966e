//! What input is refused.

use glam::{DVec3, Vec3};

/// On each axis, in metres a second.
pub(crate) const MAX_SPEED: f32 = 10_000.0;
/// On each axis, in metres. Beyond it `f32` cannot tell one metre from the next.
pub(crate) const MAX_COORDINATE: f64 = 1e7;
/// In seconds.
pub(crate) const MAX_DELTA: f64 = 1.0;
pub const MAX_MEMBERS: usize = 1_000_000;
/// No state of one member, with its settings, is longer.
pub(crate) const MAX_STATE_BYTES: usize = 300;
/// For how many steps after a move a static body counts as moving. A script may move it less often than it steps.
pub(crate) const FLOOR_MOVING_STEPS: u16 = 6;

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum InputError {
    #[error("a velocity must be finite, and from -{MAX_SPEED} to {MAX_SPEED} m/s on each axis, not {0}")]
    Velocity(Vec3),
    #[error("a position must be finite, and from -{MAX_COORDINATE} to {MAX_COORDINATE} m on each axis, not {0}")]
    Position(Vec3),
    #[error("a direction must be finite and not zero, not {0}")]
    Direction(Vec3),
    #[error("delta must be from 0 to {MAX_DELTA} s, not {0}")]
    Delta(f64),
    #[error("a crowd has at most {MAX_MEMBERS} members, not {0}")]
    Count(usize),
    #[error("max_bytes must be at least {MAX_STATE_BYTES}, not {0}")]
    SliceSize(i64),
}

pub fn check_velocity(velocity: Vec3) -> Result<Vec3, InputError> {
    velocity.abs().cmple(Vec3::splat(MAX_SPEED)).all().then_some(velocity).ok_or(InputError::Velocity(velocity))
}

pub fn check_position(position: Vec3) -> Result<DVec3, InputError> {
    is_in_range(position.as_dvec3()).then_some(position.as_dvec3()).ok_or(InputError::Position(position))
}

pub(crate) fn is_in_range(position: DVec3) -> bool {
    position.abs().cmple(DVec3::splat(MAX_COORDINATE)).all()
}
