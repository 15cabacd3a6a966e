//! `tests/windowed/develop_test.gd` compares with Godot itself. These tests check what holds whatever the engine does.

mod extremes;
mod glow;
mod spherical;
mod tones;

use geodesic_pool::Pool;
use geodesic_postprocess::{Grade, PostProcessor, Texel};
use glam::UVec2;

fn post_process(grade: &Grade, size: UVec2, pixels: &[Texel]) -> Vec<[u8; 4]> {
    let mut codes = vec![[0; 4]; pixels.len()];
    Pool::new(1).unwrap().install(|| PostProcessor::default().apply(grade, size, pixels, &mut codes));
    codes
}

fn post_process_pixel(grade: &Grade, [red, green, blue]: [f32; 3]) -> [u8; 3] {
    let [red, green, blue, _] = post_process(grade, UVec2::ONE, &[[red, green, blue, 1.0]])[0];
    [red, green, blue]
}

/// The light that an sRGB code stands for.
fn decode(code: f64) -> f32 {
    let value = code / 255.0;
    (if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }) as f32
}
