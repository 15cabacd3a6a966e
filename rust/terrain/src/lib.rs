//! Tiled heightmaps, and the ground that they describe.
//!
//! A [`Heightmap`] is samples. A [`Relief`] gives them a size in metres, and is what is drawn, traced and collided
//! with. A [`Ground`] puts that in the world, and answers queries.
//!
//! Generation and queries use no fused multiply-add and no platform `libm`, so their bits are the same on every CPU.

mod apron;
mod batch;
mod chunk;
pub mod embedded;
mod faces;
mod file;
mod ground;
mod heightmap;
mod history;
mod job;
mod lod;
pub mod palette;
mod patch;
mod pose;
mod pyramid;
mod recipe;
mod region;
mod relief;
mod state;
mod tile;
mod walkability;

pub use apron::Apron;
pub use chunk::{Chunk, ChunkMesh};
pub use faces::{FacesError, MAX_FACES};
pub use file::HeightFile;
pub use geodesic_heightfile::{EXTENSIONS, Encoding, MAX_HEIGHT, Options, Sidecar, Size, SizeError};
pub use ground::{Ground, Interpolation};
pub use heightmap::{Error, Heightmap};
pub use history::History;
pub use job::{Job, Jobs, Outcome, Progress};
pub use lod::{LOD_DISTANCES, select_chunks};
pub use patch::{Patch, PatchGrid};
pub use pose::{Pose, PoseError};
pub use pyramid::Ranges;
pub use recipe::{ForeignNoise, Noise, Perlin, Recipe};
pub use region::Region;
pub use relief::Relief;
pub use state::{State, StateError};
pub use tile::{BLOCK, Cell, Storage};
pub use walkability::{Walkability, WalkabilityError};
