//! Finds what a straight piece of each ray in a tile hits, with one traversal of the BVHs for all of them.
//!
//! A tile is sixteen packets of sixteen rays, and the pieces are their chords. The chords are enclosed in a beam, the
//! BVHs are culled against that, and each triangle left is tested against the packets that it overlaps. Where one beam
//! would be too loose, each packet gets its own, and in the end each ray goes alone.

mod beam;
mod caster;
mod chord;
mod frustum;
mod hits;
mod local_beam;
mod packet;
mod query;
mod ray_set;
mod stack;
mod triangle_batch;

pub use beam::SampleGrid;
pub use caster::RayCaster;
pub use chord::{Chords, Interpolation, interpolate};
pub use hits::Hits;
pub use query::{CastMode, CastQuery, HIT_ERROR, InstanceFilter, RayKind, most_magnitude};
pub use ray_set::{RaySet, packets_of, rays_in};
