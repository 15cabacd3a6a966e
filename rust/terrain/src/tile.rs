//! A square of 64×64 cells: the unit that heightmaps share.
//!
//! It has its own copy of the samples on its far edges, so that no cell needs two tiles.

use std::borrow::Cow;

use bytemuck::{Pod, Zeroable};
use geodesic_blob::memory::{self, OutOfMemory};
use geodesic_blob::{Blob, BlobCache, BlobId, Digest, Digester, Inline, Layout, Packed, Payload, ReadOnly, Span};
use glam::UVec2;

use crate::pyramid::{EMPTY_RANGE, Ranges, union_range};

/// Cells per side.
pub(crate) const TILE: u32 = 64;
/// Cells per side of the smallest square whose range of heights is kept.
pub const BLOCK: u32 = 4;
pub(crate) const STRIDE: usize = TILE as usize + 1;

/// By rows. Those beyond the heightmap's edge are NaN.
pub(crate) type Samples = [f32; STRIDE * STRIDE];
/// Of the blocks in each of the tile's sixteen parts, and last of those parts.
type TileRanges = [Ranges; 17];

/// The way in which a heightmap's tiles are held.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Storage {
    #[default]
    Inline,
    Shared,
    Packed,
    ReadOnly,
}

impl Storage {
    /// By their numbers in files and in the script API.
    pub const ALL: [Self; 4] = [Self::Inline, Self::Shared, Self::Packed, Self::ReadOnly];
}

/// A tile's content. Its bytes are what is hashed, and written to disk.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct TileData {
    pyramid: TileRanges,
    samples: Samples,
}

impl TileData {
    /// `fill` gets samples that are all holes.
    pub fn new(fill: impl FnOnce(&mut Samples)) -> Self {
        let mut tile = Self { pyramid: TileRanges::zeroed(), samples: [f32::NAN; STRIDE * STRIDE] };
        fill(&mut tile.samples);
        // One pattern of bits for each value, so that equal heights have equal ids.
        tile.samples.iter_mut().for_each(|sample| *sample = if sample.is_nan() { f32::NAN } else { *sample + 0.0 });

        const SIDE: usize = BLOCK as usize;
        let mut blocks = [[EMPTY_RANGE; 16]; 16];
        for (down, blocks) in blocks.iter_mut().enumerate() {
            let (mut min, mut max) = ([f32::INFINITY; STRIDE], [f32::NEG_INFINITY; STRIDE]);
            for row in tile.samples.as_chunks::<STRIDE>().0[down * SIDE..][..=SIDE].iter() {
                for column in 0..STRIDE {
                    (min[column], max[column]) = union_range((min[column], max[column]), (row[column], row[column]));
                }
            }
            for (across, block) in blocks.iter_mut().enumerate() {
                *block =
                    (0..=SIDE).map(|i| (min[across * SIDE + i], max[across * SIDE + i])).fold(EMPTY_RANGE, union_range);
            }
        }
        for slot in 0..16 {
            let corner = Ranges::part(slot) * 4;
            tile.pyramid[slot] = Ranges::from_fn(|at| blocks[(corner.y + at.y) as usize][(corner.x + at.x) as usize]);
        }
        tile.pyramid[16] = Ranges::from_fn(|part| tile.pyramid[(part.y * 4 + part.x) as usize].whole());
        tile
    }

    pub fn digest(&self) -> Digest {
        Digest::of(bytemuck::bytes_of(self))
    }
}

/// What can be done with a tile once it is in the cache.
pub(crate) trait ReadTile: Payload {
    fn samples(&self) -> &Samples;
    fn pyramid(&self) -> &TileRanges;
}

/// A tile as an ordinary Rust value, which its owner could change.
pub(crate) struct OwnedTile {
    pyramid: Box<TileRanges>,
    samples: Box<Samples>,
}

impl Payload for OwnedTile {
    fn heap_bytes(&self) -> usize {
        size_of::<TileData>()
    }
}

impl ReadTile for OwnedTile {
    fn samples(&self) -> &Samples {
        &self.samples
    }

    fn pyramid(&self) -> &TileRanges {
        &self.pyramid
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct PackedTile {
    pyramid: Span<TileRanges>,
    samples: Span<Samples>,
}

#[derive(Clone, PartialEq)]
pub(crate) enum Tile {
    Inline(Blob<Inline<TileData>>),
    Shared(Blob<OwnedTile>),
    Packed(Blob<Packed<PackedTile>>),
    ReadOnly(Blob<ReadOnly<dyn ReadTile>>),
}

impl Tile {
    /// With its handle and its places in the cache and in its heightmap.
    pub const BYTES: usize = size_of::<TileData>() + 256;

    /// `digest` is that of `data`. Equal tiles are stored once, in whichever heightmaps they are.
    pub fn store(cache: &BlobCache, storage: Storage, data: &TileData, digest: Digest) -> Result<Self, OutOfMemory> {
        memory::check_available(Self::BYTES)?;
        let id = Digester::recipe("height tile", 1).slice(&[storage as u8]).digest(Some(digest)).id();
        let owned = || OwnedTile { pyramid: Box::new(data.pyramid), samples: Box::new(data.samples) };
        Ok(match storage {
            Storage::Inline => Self::Inline(cache.share(id, || Inline(*data))),
            Storage::Shared => Self::Shared(cache.share(id, owned)),
            Storage::ReadOnly => Self::ReadOnly(cache.share(id, || ReadOnly::<dyn ReadTile>::new(Box::new(owned())))),
            Storage::Packed => Self::Packed(cache.share(id, || {
                let mut layout = Layout::default();
                let header = PackedTile { pyramid: layout.array(1), samples: layout.array(1) };
                let mut builder = layout.allocate(header);
                builder.array_mut(header.pyramid)[0] = data.pyramid;
                builder.array_mut(header.samples)[0] = data.samples;
                builder.finish()
            })),
        })
    }

    pub fn id(&self) -> BlobId {
        match self {
            Self::Inline(tile) => tile.id(),
            Self::Shared(tile) => tile.id(),
            Self::Packed(tile) => tile.id(),
            Self::ReadOnly(tile) => tile.id(),
        }
    }

    #[inline(always)]
    pub fn samples(&self) -> &Samples {
        if let Self::Inline(tile) = self { &tile.samples } else { self.parts().0 }
    }

    /// Of the blocks in one of the tile's parts, or with `None`, of those parts.
    #[inline]
    pub fn ranges(&self, part: Option<UVec2>) -> &Ranges {
        &self.parts().1[part.map_or(16, |part| (part.y * 4 + part.x) as usize)]
    }

    pub fn bytes(&self) -> Cow<'_, [u8]> {
        if let Self::Inline(tile) = self {
            return bytemuck::bytes_of::<TileData>(tile).into();
        }
        let (samples, pyramid) = self.parts();
        bytemuck::bytes_of(&TileData { pyramid: *pyramid, samples: *samples }).to_vec().into()
    }

    fn parts(&self) -> (&Samples, &TileRanges) {
        match self {
            Self::Inline(tile) => (&tile.samples, &tile.pyramid),
            Self::Shared(tile) => (tile.samples(), tile.pyramid()),
            Self::Packed(tile) => (&tile.array(tile.header().samples)[0], &tile.array(tile.header().pyramid)[0]),
            Self::ReadOnly(tile) => (tile.samples(), tile.pyramid()),
        }
    }
}

/// Where a sample is in its tile's [`Samples`], given its place from the tile's first.
#[inline(always)]
pub(crate) fn index(offset: UVec2) -> usize {
    offset.y as usize * STRIDE + offset.x as usize
}

/// A tile's samples, from the first corner of one cell on.
#[derive(Clone, Copy)]
pub struct Cell<'a>(&'a [f32]);

impl<'a> Cell<'a> {
    #[inline(always)]
    pub(crate) fn of(samples: &'a Samples, offset: UVec2) -> Self {
        Self(&samples[index(offset)..])
    }

    /// At (0, 0), (1, 0), (0, 1) and (1, 1).
    #[inline(always)]
    pub fn corners(self) -> [f32; 4] {
        let samples = &self.0[..STRIDE + 2];
        [samples[0], samples[1], samples[STRIDE], samples[STRIDE + 1]]
    }

    /// Those at (0, 0) and (0, 1), without reading them.
    #[inline(always)]
    pub fn row_starts(self) -> [&'a f32; 2] {
        [&self.0[0], &self.0[STRIDE]]
    }

    /// Four samples of a row, from an offset. They must be in the cell's block, and are NaN beyond the heightmap.
    #[inline(always)]
    pub fn four(self, offset: UVec2) -> &'a [f32] {
        &self.0[index(offset)..][..4]
    }
}
