//! The character controller, its saved states, and crowds.
//!
//! A [`Character`] is plain data. A [`StepContext`] moves it, by its [`Settings`], through any back end that implements
//! `SpatialQueries`. A [`Crowd`] does the same for many at once.
//!
//! Only arithmetic that IEEE 754 fixes is used, with no fused multiply-add and no platform `libm`, so the bits are the
//! same on every machine.

mod cast;
mod character;
mod crowd;
mod events;
mod ground_check;
mod limits;
mod local_terrains;
mod mover;
mod plane_solver;
mod portals;
mod settings;
mod state;
mod step_context;
mod terrain_barriers;
mod up_direction;

pub use character::Character;
pub use crowd::Crowd;
pub use events::{Collision, Events, Triggers, WormholeCrossing};
pub use limits::{InputError, MAX_MEMBERS, check_position, check_velocity};
pub use portals::NearPortals;
pub use settings::{BoolSetting, NumericSetting, Settings};
pub use state::StateError;
pub use step_context::{Movement, StepContext, ThroatTest, Wormholes};
