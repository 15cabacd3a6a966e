//! Panoramas and domes.

use std::f32::consts::{PI, TAU};

use geodesic_postprocess::{Adjustments, Blend, Glow, Grade, Layout, Texel};
use glam::{UVec2, Vec2, Vec3};

use crate::{decode, post_process};

fn glow_alone(layout: Layout) -> Grade {
    let glow = Glow { blend: Blend::Replace, intensity: 1.0, bloom: 1.0, ..Glow::default() };
    Grade { glow: Some(glow), layout, ..Grade::default() }
}

fn middles(size: UVec2) -> impl Iterator<Item = Vec2> {
    (0..size.element_product()).map(move |at| UVec2::new(at % size.x, at / size.x).as_vec2() + 0.5)
}

fn direction(longitude: f32, colatitude: f32) -> Vec3 {
    (Vec2::from_angle(longitude) * colatitude.sin()).extend(colatitude.cos())
}

#[test]
fn a_lamp_glows_alike_anywhere_on_a_panorama() {
    const RING: f32 = 0.05;
    for size in [UVec2::new(768, 384), UVec2::new(750, 375)] {
        let angles = middles(size).map(|middle| middle / size.as_vec2() * Vec2::new(TAU, PI));
        let directions: Vec<Vec3> = angles.map(|it| direction(it.x, it.y)).collect();
        // The dimmest and the brightest code on each of some circles around the lamp.
        let rings = |lamp: Vec3| {
            let angles: Vec<f32> = directions.iter().map(|it| it.angle_between(lamp)).collect();
            let pixels: Vec<Texel> = angles.iter().map(|&angle| [f32::from(angle < 0.1) * 0.7; 4]).collect();
            let codes = post_process(&glow_alone(Layout::Equirectangular), size, &pixels);
            [1.0, 2.0, 3.0, 4.0, 5.0].map(|ring| {
                let on_ring = angles.iter().zip(&codes).filter(|(angle, _)| (*angle - ring * RING).abs() < 0.002);
                let lights = on_ring.map(|(_, code)| decode(code[0].into()));
                lights.fold((f32::MAX, 0.0f32), |(min, max), light| (min.min(light), max.max(light)))
            })
        };
        let want = rings(direction(PI, PI / 2.0));
        assert!(want[2].0 > 0.05, "the glow must reach beyond the lamp: {want:?}");
        for (longitude, colatitude) in
            [(0.0, PI / 2.0), (0.12, 1.2), (-0.2, 0.5), (0.0, 0.0), (1.0, 0.12), (3.0, PI - 0.2)]
        {
            for ((min, max), (want, _)) in rings(direction(longitude, colatitude)).into_iter().zip(want) {
                let error = (want - min).max(max - want);
                assert!(error < 0.06, "{min} to {max} for {want}, at {longitude} and {colatitude} in {size}");
            }
        }
    }
}

#[test]
fn an_even_dome_glows_evenly_up_to_its_edge_and_is_black_beyond() {
    for size in [UVec2::splat(96), UVec2::new(151, 80), UVec2::new(40, 77)] {
        let is_inside = |middle: Vec2| middle.distance(size.as_vec2() / 2.0) <= size.min_element() as f32 / 2.0;
        let pixels: Vec<Texel> = middles(size).map(|middle| [f32::from(is_inside(middle)) * 0.3; 4]).collect();
        let adjustments = Some(Adjustments { contrast: 0.8, ..Adjustments::default() });
        let codes = post_process(&Grade { adjustments, ..glow_alone(Layout::Dome) }, size, &pixels);
        let center = codes[(size.y / 2 * size.x + size.x / 2) as usize];
        assert!(center[0] > 100);
        for (middle, code) in middles(size).zip(codes) {
            assert_eq!(code, if is_inside(middle) { center } else { [0, 0, 0, 255] }, "at {middle} of {size}");
        }
    }
}
