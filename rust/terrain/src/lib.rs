//! Tiled heightmaps, and the ground that they describe.
//!
//! A [`Heightmap`] is samples. A [`Heightfield`] gives them a size in metres, and is what is drawn, traced and collided
//! with. A [`Ground`] puts that in the world, and answers queries.
//!
//! Generation and queries use no fused multiply-add and no platform `libm`, so their bits are the same on every CPU.

mod batch;
mod border;
mod build;
mod chunk;
mod collider_patch;
pub mod embedded;
mod error;
mod file;
mod ground;
mod group;
mod heightfield;
mod heightmap;
mod history;
mod job;
mod layers;
mod lod;
mod lod_blend;
mod navigation_faces;
mod neighbours;
mod paint;
pub mod palette;
mod pose;
mod progress;
mod pyramid;
mod recipe;
mod region;
mod region_grid;
mod state;
mod tile;
mod walkability;

pub use border::Border;
pub use build::{Build, BuildResult};
pub use chunk::{Chunk, ChunkMesh};
pub use collider_patch::{Patch, PatchGrid};
pub use error::Error;
pub use file::HeightFile;
pub use geodesic_heightfile::{EXTENSIONS, Encoding, MAX_HEIGHT, Options, Sidecar, Size, SizeError};
pub use ground::{Ground, Interpolation};
pub use group::TerrainGroup;
pub use heightfield::Heightfield;
pub use heightmap::{HeightTile, Heightmap, HeightmapInfo};
pub use history::{History, StateBlobs};
pub use job::{Job, Jobs};
pub use layers::{Band, LayerCover, Rule};
pub use lod::{LOD_DISTANCES, select_chunks};
pub use lod_blend::BlendedChunk;
pub use navigation_faces::FacesError;
pub use paint::{CHANNELS, Page, PaintBytes, PaintMap, PaintPages, PaintTile, TileKey};
pub use pose::{Pose, PoseError};
pub use progress::Progress;
pub use pyramid::Ranges;
pub use recipe::{ExternalNoise, Noise, Perlin, Recipe};
pub use region::Region;
pub use region_grid::RegionGrid;
pub use state::{State, StateError};
pub use tile::{BLOCK, Cell, Storage};
pub use walkability::{Walkability, WalkabilityError};
