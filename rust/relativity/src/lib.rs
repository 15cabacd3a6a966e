//! Observers, and the paths of bodies that fall round a black hole.
//!
//! A four-vector is `(x, y, z, t)`. A frame is a matrix whose columns are its three axes and its four-velocity. A ZAMO
//! is an observer with zero angular momentum: round a hole without spin, one that is at rest.

mod eye_frame;
mod eye_rays;
mod free_fall;
mod hole_frame;
mod ingoing;
mod lorentz;
mod near_eye;
mod observer;
mod zamo;

pub use eye_frame::EyeFrame;
pub use eye_rays::{EyeRay, EyeRays};
pub use free_fall::{FallError, FallState, FreeFall};
pub use hole_frame::HoleFrame;
pub use lorentz::SpeedError;
pub use observer::Observer;
