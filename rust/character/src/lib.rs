//! The character controller, its saved states, and crowds.
//!
//! A [`Character`] is plain data. A [`Tick`] moves it, by its [`Settings`], through any back end that implements
//! `SpatialQueries`. A [`Crowd`] does the same for many at once.
//!
//! Only arithmetic that IEEE 754 fixes is used, with no fused multiply-add and no platform `libm`, so the bits are the
//! same on every machine.

mod barrier;
mod character;
mod crowd;
mod events;
mod ground;
mod limits;
mod mover;
mod planes;
mod settings;
mod state;
mod tick;

pub use character::Character;
pub use crowd::Crowd;
pub use events::{Crossing, Events, Triggers};
pub use limits::{BadInput, MAX_MEMBERS, check_position, check_velocity};
pub use settings::{Number, Settings, Switch};
pub use state::StateError;
pub use tick::{Throats, Tick};
