use geodesic_postprocess::{Blend, Glow, Grade, Texel};
use glam::{UVec2, Vec2};

use crate::{decode, post_process};

fn glow_alone(glow: Glow) -> Grade {
    Grade { glow: Some(Glow { blend: Blend::Replace, intensity: 1.0, ..glow }), ..Grade::default() }
}

/// A square of light on black, an eighth of the height across.
fn lamp(size: UVec2, light: f32) -> Vec<Texel> {
    let is_lit = |x: u32, y: u32| {
        (Vec2::new(x as f32, y as f32) + 0.5 - size.as_vec2() / 2.0).abs().max_element() < size.y as f32 / 16.0
    };
    (0..size.element_product()).map(|at| [if is_lit(at % size.x, at / size.x) { light } else { 0.0 }; 4]).collect()
}

#[test]
fn even_light_glows_by_the_sum_of_its_levels_at_any_size() {
    // Halfway up the ramp, half of the light glows. Each level is then 0.8 times the one before.
    let levels = [0.1, 0.0, 0.2, 0.0, 0.0, 0.0, 0.3];
    let want = 1.0 * (0.1 + 0.2 * 0.8_f32.powi(2) + 0.3 * 0.8_f32.powi(6));
    for size in [UVec2::ONE, UVec2::new(1, 37), UVec2::new(3, 2), UVec2::new(131, 77)] {
        let pixels = vec![[2.5; 4]; size.element_product() as usize];
        for code in post_process(&glow_alone(Glow { levels, strength: 0.8, ..Glow::default() }), size, &pixels) {
            assert!((decode(code[0].into()) - want).abs() < 0.003, "{code:?} at {size}");
        }
    }
}

#[test]
fn light_below_the_threshold_does_not_glow() {
    let size = UVec2::splat(64);
    assert!(post_process(&glow_alone(Glow::default()), size, &lamp(size, 1.0)).iter().all(|code| code[0] == 0));
}

#[test]
fn a_film_of_another_size_glows_as_far_as_one_of_the_size_shown() {
    let shown = UVec2::new(384, 256);
    let grade = Grade { shown_size: Some(shown), ..glow_alone(Glow { bloom: 1.0, ..Glow::default() }) };
    // The light in each of 24×16 cells.
    let cells = |size: UVec2| {
        let mut cells = vec![0.0; 24 * 16];
        let side = size.y / 16;
        for (at, code) in (0..).zip(post_process(&grade, size, &lamp(size, 0.7))) {
            cells[(at % size.x / side + at / size.x / side * 24) as usize] +=
                decode(code[0].into()) / (side * side) as f32;
        }
        cells
    };
    let want = cells(shown);
    assert!(want[8 * 24 + 13] > 0.05, "the glow must reach beyond the lamp");
    for size in [shown / 4, shown / 2, shown * 3 / 4, shown * 2] {
        let worst = cells(size).iter().zip(&want).map(|(got, want)| (got - want).abs()).fold(0.0, f32::max);
        assert!(worst < 0.012, "{worst} at {size}");
    }
}
