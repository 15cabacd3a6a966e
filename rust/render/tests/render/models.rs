//! Every model of field, alone and mixed.

use geodesic_film::{Shot, SimdLevel};
use geodesic_scene::field::{FieldSettings, MetricModel, ShapeType};
use geodesic_scene::{Chart, Cull, DiscSettings, Projection};
use glam::{Affine3A, UVec2, Vec3};

use crate::dice::{Dice, MODELS, hole};
use crate::judge::{Verdict, distance, ray_of};
use crate::set::{Set, look, render, sheet};

const SIZE: UVec2 = UVec2::new(139, 101);

/// From outside the fields, from among them, or with parallel rays.
fn shoot(set: Set, viewpoint: usize) -> Shot {
    match viewpoint % 3 {
        0 => set.shot(Vec3::new(0.0, 1.0, 18.0), Projection::Perspective, 0.7, SIZE),
        1 => set.shot(Vec3::new(0.5, 1.0, 3.0), Projection::Perspective, 1.6, SIZE),
        _ => set.shot(Vec3::new(0.0, 1.0, 18.0), Projection::Orthogonal, 13.0, SIZE),
    }
}

fn mixture(seed: u8) -> Shot {
    let mut dice = Dice::new(seed);
    let mut set = dice.landscape(0);
    for _ in 0..dice.one_of(&[2, 4, 9]) {
        let radius = dice.one_of(&[0.5, 2.0, 2.0, 5.0]);
        set.bend(dice.any_field(radius), dice.distortion(6.0));
    }
    if seed.is_multiple_of(2) {
        let chart = dice.one_of(&[Chart::Ellis, Chart::Portal]);
        set.pair([Vec3::new(-4.0, 2.0, 6.0), Vec3::new(5.0, 0.0, -3.0)].map(|center| dice.mouth(chart, center)), 4.0);
    }
    if seed % 4 == 1 {
        set.hole_with_disc(hole(0.25, dice.between(-1.0, 1.0), 6.0), DiscSettings::default(), dice.distortion(4.0));
    }
    shoot(set, seed.into())
}

#[test]
fn each_model_matches_the_reference() {
    let (mut dice, mut verdict) = (Dice::new(1), Verdict::default());
    for model in MODELS.into_iter().skip(2) {
        for trial in 0..4 {
            let mut set = if trial % 3 == 0 { dice.landscape(0) } else { Set::default() };
            set.bend(dice.field_of(model, 5.0), dice.distortion(1.5));
            verdict.judge(&format!("{model:?} {trial}"), &shoot(set, trial), 211);
        }
    }
    verdict.require(0.995, 0.001);
}

#[test]
fn mixtures_with_wormholes_and_discs_match_the_reference() {
    let mut verdict = Verdict::default();
    for seed in 0..12 {
        verdict.judge(&format!("seed {seed}"), &mixture(seed), 149);
    }
    verdict.require(0.98, 0.001);
}

#[test]
fn every_vector_level_has_every_model() {
    for simd in SimdLevel::available() {
        let (mut dice, mut verdict) = (Dice::new(2), Verdict::default());
        let mut shots = vec![mixture(4), mixture(9)];
        for model in MODELS.into_iter().skip(2) {
            let mut set = Set::default();
            set.bend(FieldSettings { spin: 0.9, ..dice.field_of(model, 6.0) }, dice.distortion(1.0));
            shots.push(shoot(set, 0));
        }
        for (index, mut shot) in shots.into_iter().enumerate() {
            shot.settings.simd = simd;
            verdict.judge(&format!("{} {index}", simd.name()), &shot, 353);
        }
        verdict.require(0.99, 0.0);
    }
}

#[test]
fn halving_the_tolerance_reduces_the_error() {
    let (mut dice, tolerances) = (Dice::new(3), [0.008, 0.004, 0.002, 0.001, 0.0005]);
    for model in MODELS.into_iter().skip(2) {
        let mut set = Set::default();
        let field = FieldSettings { shape: ShapeType::Sphere, spin: 0.9, ..dice.field_of(model, 8.0) };
        set.bend(field, dice.similarity(0.5));
        let mut shot = shoot(set, 0);
        let rays: Vec<_> = (0..shot.settings.pixel_count()).step_by(131).map(|at| (at, ray_of(&shot, at))).collect();
        let errors = tolerances.map(|tolerance| {
            shot.settings.tolerance = tolerance;
            let pixels = render(&shot, 2);
            let mut errors: Vec<f64> = rays.iter().map(|(at, ray)| distance(ray, pixels[*at])).collect();
            errors.sort_by(f64::total_cmp);
            errors[..errors.len() * 97 / 100].iter().sum::<f64>() / errors.len() as f64
        });
        for (pair, tolerance) in errors.windows(2).zip(&tolerances[1..]) {
            // That far under the tolerance, it is the size of the field that limits the steps.
            assert!(pair[1] < pair[0] || pair[1] < f64::from(tolerance / 50.0), "{model:?}: {errors:?}");
        }
    }
}

#[test]
fn a_desert_road_turns_grazing_rays_to_the_sky() {
    let mut verdict = Verdict::default();
    for (amp, depth, floor) in [(3e-4, 0.05, 0.0), (0.002, 0.3, 0.0), (-0.001, 2.0, 0.0), (3e-4, 0.05, 0.1)] {
        let mut set = Set::default();
        let road = sheet(2, |x, z| Vec3::new(x as f32 - 1.0, 0.0, z as f32 - 1.0) * 2000.0);
        set.place(&road, Affine3A::IDENTITY, Cull::Disabled);
        let air = FieldSettings { amp, coefficients: [depth; 3], r_outer: 1000.0, ..FieldSettings::default() };
        let air = FieldSettings { model: MetricModel::Mirage, shape: ShapeType::Box, ..air };
        set.bend(air, Affine3A::from_translation(Vec3::Y * floor));
        let mut shot = set.shot(Vec3::Y * 1.6, Projection::Perspective, 0.16, SIZE);
        look(&mut shot, Vec3::new(0.2, -0.03, -1.0));
        verdict.judge(&format!("{amp} over {depth}"), &shot, 37);
    }
    verdict.require(0.97, 0.0);
}
