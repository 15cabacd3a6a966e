//! Heightmaps from noise.

use std::ops::RangeInclusive;
use std::sync::Arc;

use geodesic_blob::{Blob, BlobCache, BlobId, Digest, Digester, memory};
use geodesic_heightfile::Size;
use glam::{DVec2, UVec2, Vec2};
use noise::NoiseFn;

use crate::heightmap::HeightmapInfo;
use crate::tile::{STRIDE, Samples};
use crate::{Error, Heightmap, Progress, Region, Storage};

/// Raise this whenever a recipe would give other bits.
const GENERATOR: u32 = 1;
/// The `noise` crate's Perlin noise repeats after this many cycles.
const PERIOD: f64 = 256.0;

#[derive(Clone)]
pub struct Recipe {
    pub resolution: u32,
    pub world_size: f32,
    pub max_height: f32,
    /// Where the centre is in the noise, in metres.
    pub offset: Vec2,
    pub noise: Noise,
    pub storage: Storage,
}

#[derive(Clone)]
pub enum Noise {
    Perlin(Perlin),
    External(Arc<dyn ExternalNoise>),
}

#[derive(Clone, Copy, Debug)]
pub struct Perlin {
    pub seed: i64,
    /// Cycles per metre, of the first octave.
    pub frequency: f32,
    pub octaves: u32,
    pub lacunarity: f32,
    pub gain: f32,
}

/// Noise from outside this crate.
pub trait ExternalNoise: Send + Sync {
    /// The hash of all that decides its values.
    fn digest(&self) -> Digest;
    /// From −1 to 1, at a point in metres.
    fn at(&self, x: f32, z: f32) -> f32;
}

impl Recipe {
    pub const RESOLUTIONS: RangeInclusive<u32> = 2..=16385;

    pub fn id(&self) -> BlobId {
        let mut recipe = Digester::recipe("heightmap recipe", GENERATOR);
        recipe.slice(&[self.resolution, self.storage as u32]);
        recipe.floats(&[self.world_size, self.max_height, self.offset.x, self.offset.y]);
        match &self.noise {
            Noise::Perlin(Perlin { seed, frequency, octaves, lacunarity, gain }) => {
                recipe.slice(&[*seed, i64::from(*octaves)]).floats(&[*frequency, *lacunarity, *gain])
            }
            Noise::External(noise) => recipe.digest(Some(noise.digest())),
        }
        .id()
    }

    /// Equal for recipes that differ only in what has no effect on their heights and size.
    pub fn heights_id(&self) -> BlobId {
        let mut plain = Self { storage: Storage::default(), ..self.clone() };
        if let Noise::Perlin(perlin) = &mut plain.noise
            && (perlin.octaves == 1 || perlin.gain == 0.0)
        {
            (perlin.octaves, perlin.lacunarity, perlin.gain) = (1, 1.0, 0.0);
        }
        if self.max_height == 0.0 {
            plain.offset = Vec2::ZERO;
            plain.noise = Noise::Perlin(Perlin { seed: 0, frequency: 0.0, octaves: 1, lacunarity: 1.0, gain: 0.0 });
        }
        plain.id()
    }

    pub fn cell_size(&self) -> Vec2 {
        Vec2::splat(self.world_size / (self.resolution - 1) as f32)
    }

    pub fn size(&self) -> Result<Size, Error> {
        Ok(Size::new(self.resolution.into(), self.resolution.into())?)
    }

    /// Builds only on a miss.
    pub fn heightmap(&self, cache: &BlobCache, progress: &Progress) -> Result<Blob<Heightmap>, Error> {
        let info = HeightmapInfo::new(self.size()?, self.cell_size(), self.storage);
        progress.get_or_build(cache, self.id(), || {
            // The tiles of level ground are equal, and held once. Other ground fails here, before it fills the memory.
            memory::check_available(if self.max_height == 0.0 { 0 } else { info.tile_bytes() })?;
            match &self.noise {
                Noise::Perlin(perlin) => {
                    let octaves = perlin.octaves();
                    Heightmap::generate(cache, info, progress, |tile, out| self.fill_from_octaves(&octaves, tile, out))
                }
                Noise::External(noise) => Heightmap::generate(cache, info, progress, |tile, out| {
                    for at in tile.points() {
                        let place = self.place(at).as_vec2();
                        out[crate::tile::index(at - tile.first)] = self.height(noise.at(place.x, place.y).into());
                    }
                }),
            }
        })
    }

    fn fill_from_octaves(&self, octaves: &[Octave], tile: Region, out: &mut Samples) {
        let size = tile.size().as_usizevec2();
        let mut sums = [[0.0; STRIDE]; STRIDE];
        for octave in octaves {
            // Each coordinate depends on the column or the row alone, so the diagonal gives them all.
            let diagonal: [DVec2; STRIDE] = std::array::from_fn(|i| {
                let cycles = self.place(tile.first + i as u32) * octave.frequency + octave.phase;
                cycles - (cycles / PERIOD).floor() * PERIOD
            });
            for (sums, down) in sums.iter_mut().zip(&diagonal[..size.y]) {
                for (sum, across) in sums.iter_mut().zip(&diagonal[..size.x]) {
                    *sum += octave.noise.get([across.x, down.y]) * octave.weight;
                }
            }
        }
        for (row, sums) in out.chunks_mut(STRIDE).zip(&sums[..size.y]) {
            row.iter_mut().zip(&sums[..size.x]).for_each(|(sample, &sum)| *sample = self.height(sum));
        }
    }

    /// Exactly half of `world_size` from `offset` at the edges, so that recipes side by side agree there to the bit.
    fn place(&self, at: UVec2) -> DVec2 {
        self.offset.as_dvec2() + (at.as_dvec2() / f64::from(self.resolution - 1) - 0.5) * f64::from(self.world_size)
    }

    fn height(&self, noise: f64) -> f32 {
        ((noise * 0.5 + 0.5).clamp(0.0, 1.0) * f64::from(self.max_height)) as f32
    }
}

struct Octave {
    noise: noise::Perlin,
    frequency: f64,
    /// Perlin noise is zero at every whole cycle. This keeps the octaves' zeros off each other and off the samples.
    phase: DVec2,
    /// The weights add up to one.
    weight: f64,
}

impl Perlin {
    fn octaves(&self) -> Vec<Octave> {
        let (mut frequency, mut weight) = (f64::from(self.frequency), 1.0);
        let mut octaves = Vec::new();
        for octave in 0..self.octaves {
            let digest = Digester::new("octave").slice(&[self.seed, octave.into()]).finish();
            let [seed, x, z, ..]: [u32; 8] = bytemuck::cast(digest);
            let phase = UVec2::new(x, z).as_dvec2() / f64::from(1 << 24);
            octaves.push(Octave { noise: noise::Perlin::new(seed), frequency, phase, weight });
            frequency *= f64::from(self.lacunarity);
            weight *= f64::from(self.gain);
        }
        let total: f64 = octaves.iter().map(|octave| octave.weight).sum();
        octaves.iter_mut().for_each(|octave| octave.weight /= total);
        octaves
    }
}
