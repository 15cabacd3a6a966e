//! Follows batches of curved rays through fields and wormholes, until each hits, escapes or is absorbed.
//!
//! A batch is a tile: sixteen packets of sixteen rays. The [`Tracer`] takes any [`RayBatch`]. Where the rays are
//! neighbours on a grid, as a camera's are, it integrates only sixteen sample rays for a whole bundle, interpolates the
//! rest, and traverses the BVH once for each chord of the bundle.
//!
//! Points are held relative to each [`World`]'s eye, so that precision does not depend on where the camera is. In a
//! world beyond a wormhole, the eye is a mouth that leads there.

mod block_paths;
mod bundle_path;
mod discs;
mod field;
mod field_octree;
mod field_sum;
mod layout;
mod median;
mod medium;
mod packet_path;
mod path_integrals;
mod ray_batch;
mod ray_packet;
mod rays;
mod results;
mod scene_bounds;
mod step;
mod step_curve;
mod tracer;
mod transparent_hits;
mod world;

pub use field::PreparedField;
pub use layout::{BLOCK, PACKET, TILE, cell, packet_places, rays_where, rays_within};
pub use medium::Medium;
pub use packet_path::{PacketPath, PathSample};
pub use path_integrals::{GasOutput, Integrands, PathIntegrals, PathIntegrator, TimeOutput};
pub use ray_batch::{GridRays, RayBatch, RayGrid, RayStarts};
pub use ray_packet::lanes_in;
pub use results::{RayResults, StatusMasks};
pub use tracer::{TileTracer, Tracer};
pub use transparent_hits::TransparentHits;
pub use world::{TraceOptions, World};
