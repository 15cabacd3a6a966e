//! One 16×16 tile of the picture, from its rays to its pixels.

mod bundle;
mod discs;
mod encounters;
mod endings;
mod flight;
mod layout;
mod packet;
mod tracer;

use std::array::from_fn;
use std::sync::atomic::Ordering;

pub use endings::Endings;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use flight::lanes_in;
use glam::{DVec2, UVec2, Vec2};
pub use layout::{MIDDLE, TILE};
use layout::{PACKET, cell};
use tracer::Tracer;
use tracing::trace_span;

use crate::Pixel;
use crate::intersect::{RaySet, packets_of};
use crate::lanes::{ALL, LANES, Lanes, each, mask, splat};
use crate::shade::Shader;
use crate::stage::Stage;

/// One thread's working memory.
#[derive(Default)]
pub struct Tile {
    tracer: Tracer,
    shader: Shader,
    /// Four channels for each packet.
    pixels: [[Lanes; 4]; LANES],
}

impl Tile {
    /// Renders the tile whose top left pixel is `corner`, and returns the number of steps that its rays took.
    #[simd]
    pub fn render<S: Simd>(&mut self, simd: S, stages: &[Stage<'_>], corner: UVec2) -> u64 {
        let stage = &stages[0];
        let rays = rays_within(stage.settings.size - corner);
        let passes = stage.settings.passes();
        let mut steps = splat(simd, 0.0);
        for pass in 0..passes {
            if stage.cancelled.load(Ordering::Relaxed) {
                break;
            }
            let span = trace_span!("transport").entered();
            self.tracer.trace(simd, stages, corner.as_vec2() + sample_place(pass, passes), &rays);
            drop(span);

            let _span = trace_span!("shade").entered();
            for packet in each(packets_of(&rays)) {
                let taken = self.tracer.endings[packet].steps.get(simd);
                steps += mask(simd, rays[packet]).select(taken, splat(simd, 0.0));
            }
            if stages.len() == 1 {
                self.shade(simd, stage, &rays, pass);
                continue;
            }
            let whole: [_; LANES] = from_fn(|packet| self.tracer.endings[packet].outcomes);
            for (world, stage) in (0..).zip(stages) {
                let here: RaySet = from_fn(|packet| rays[packet] & lanes_in(&self.tracer.endings[packet].world, world));
                if packets_of(&here) != 0 {
                    for ((endings, outcomes), lanes) in self.tracer.endings.iter_mut().zip(whole).zip(here) {
                        endings.outcomes = outcomes.among(lanes);
                    }
                    self.shade(simd, stage, &here, pass);
                }
            }
        }
        steps.reduce_sum() as u64
    }

    /// Adds a pass to the mean of the pixels whose rays ended in one world.
    #[simd]
    fn shade<S: Simd>(&mut self, simd: S, stage: &Stage<'_>, rays: &RaySet, pass: u32) {
        let Tracer { endings, caster, .. } = &mut self.tracer;
        self.shader.prepare(simd, stage, endings, caster);
        for packet in each(packets_of(rays)) {
            let values = self.shader.values(simd, stage, &endings[packet], packet);
            for (mean, value) in self.pixels[packet].iter_mut().zip(values) {
                let so_far = mean.get(simd);
                let value = if pass == 0 { value } else { (value - so_far).mul_add(1.0 / (pass + 1) as f32, so_far) };
                if rays[packet] == ALL { mean.set(value) } else { mean.set_where(mask(simd, rays[packet]), value) }
            }
        }
    }

    /// Copies the tile into its band of the picture, starting at column `left`.
    #[simd]
    pub fn resolve<S: Simd>(&self, simd: S, band: &mut [Pixel], width: usize, left: usize) {
        let _span = trace_span!("resolve").entered();
        let count = (width - left).min(TILE as usize);
        for (y, row) in band.chunks_exact_mut(width).enumerate() {
            let lanes = y % 4 * 4..y % 4 * 4 + 4;
            for (run, channels) in row[left..left + count].chunks_mut(4).zip(&self.pixels[y / 4 * 4..]) {
                let quad = |channel: usize| fearless_simd::f32x4::from_slice(simd, &channels[channel].0[lanes.clone()]);
                let mut pixels = [[0.0; 4]; 4];
                SimdInterleaved::store_four_interleaved(
                    [quad(0), quad(1), quad(2), quad(3)],
                    pixels.as_flattened_mut(),
                );
                match <&mut [Pixel; 4]>::try_from(&mut *run) {
                    Ok(whole) => *whole = pixels,
                    Err(_) => run.copy_from_slice(&pixels[..run.len()]),
                }
            }
        }
    }
}

/// The rays of a tile that has `room` pixels of the picture to its right and below it.
fn rays_within(room: UVec2) -> RaySet {
    if room.min_element() >= TILE {
        return [ALL; LANES];
    }
    from_fn(|packet| {
        let inside = (0..LANES).filter(|&lane| (cell(packet) * PACKET + cell(lane)).cmplt(room).all());
        inside.fold(0, |rays, lane| rays | 1 << lane)
    })
}

/// Where in its pixel a sample goes: a lattice with even columns and golden-ratio rows, centred on the pixel.
fn sample_place(index: u32, count: u32) -> Vec2 {
    let from_middle = f64::from(index) - f64::from(count - 1) / 2.0;
    (0.5 + from_middle * DVec2::new(1.0 / f64::from(count), std::f64::consts::GOLDEN_RATIO)).fract_gl().as_vec2()
}
