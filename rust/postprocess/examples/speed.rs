//! Times each kind of grade at 1280×720: `cargo run --release -p geodesic-postprocess --example speed`.

use std::sync::Arc;
use std::time::Instant;

use geodesic_pool::Pool;
use geodesic_postprocess::{Adjustments, Correction, Glow, Grade, PostProcessor, Texel, ToneMapper};
use glam::{UVec2, UVec3};

fn main() {
    let size = UVec2::new(1280, 720);
    let pixels: Vec<Texel> =
        (0..size.element_product()).map(|at| [at % 1280, at / 1280, at % 97, 0].map(|it| it as f32 / 500.0)).collect();
    let mut codes = vec![[0; 4]; pixels.len()];
    let agx = Grade { tone_mapper: ToneMapper::Agx { white: 16.0, contrast: 1.25 }, ..Grade::default() };
    let correction = Correction::lut_3d(UVec3::splat(33), &pixels[..33 * 33 * 33]).map(Arc::new);
    let grades = [
        ("neutral", Grade::default()),
        ("filmic", Grade { tone_mapper: ToneMapper::Filmic { white: 6.0 }, ..Grade::default() }),
        ("AgX", agx.clone()),
        ("AgX and glow", Grade { glow: Some(Glow::default()), ..agx.clone() }),
        (
            "AgX and a 3D table",
            Grade { adjustments: Some(Adjustments { correction, ..Adjustments::default() }), ..agx },
        ),
    ];
    for threads in [1, Pool::machine_threads()] {
        let (pool, mut post_processor) = (Pool::new(threads).expect("threads"), PostProcessor::default());
        for (name, grade) in &grades {
            let times = (0..100).map(|_| {
                let started = Instant::now();
                pool.install(|| post_processor.apply(grade, size, &pixels, &mut codes));
                started.elapsed()
            });
            println!("{name}, on {threads} of the threads: at best {:.2?}", times.min().unwrap_or_default());
        }
    }
}
