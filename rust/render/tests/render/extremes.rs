//! Settings at the ends of their ranges, and eyes in impossible places, give finite pixels in a bounded time.

use geodesic_film::{Shot, View};
use geodesic_scene::field::{FieldSettings, IndexGrid, MetricModel, ShapeType, Turbulence};
use geodesic_scene::{Chart, Cull, DiscSettings, Projection, Shine, Status, Sun};
use glam::{Affine3A, DVec3, UVec2, UVec3, Vec3};

use crate::dice::{Dice, MODELS, hole, mouth};
use crate::judge::Verdict;
use crate::set::{Set, ball, look, render, render_view};

const SIZES: [f32; 3] = [1e-6, 1.0, 1e9];
const SIGNED: [f32; 7] = [-1e9, -1.0, -1e-6, 0.0, 1e-6, 1.0, 1e9];

fn scale(dice: &mut Dice) -> Affine3A {
    let scales = [Vec3::ONE, Vec3::ONE, Vec3::splat(1e-8), Vec3::splat(1e8), Vec3::new(1e-3, 1.0, -1e3)];
    Affine3A::from_scale(dice.one_of(&scales))
}

#[track_caller]
fn assert_finite(dice: &mut Dice, mut set: Set, case: &str) {
    let eye = dice.one_of(&[Vec3::ZERO, Vec3::Z * 0.4, Vec3::Y * 0.5, Vec3::Z * 18.0, Vec3::new(1.0, 2.0, 1e6)]);
    set.0.add_sun(Sun::new(Vec3::Y, Shine::new(Vec3::ONE, true)));
    let mut shot = set.shot(eye, dice.one_of(&[Projection::Perspective, Projection::Orthogonal]), 1.0, UVec2::splat(5));
    (shot.settings.tolerance, shot.settings.shifts_colors) = (dice.one_of(&[1e-5, 0.002, 0.002, 0.1]), true);
    for view in [View::Position, View::Length, View::Redshift, View::Albedo, View::Normal, View::Beauty] {
        let pixels = render_view(&shot, view);
        assert!(pixels.as_flattened().iter().all(|value| value.is_finite()), "{view:?} from {eye}: {case}");
    }
}

fn stage() -> Set {
    let mut set = Set::default();
    set.place(&ball(4), Affine3A::from_translation(Vec3::new(0.5, 0.0, -3.0)), Cull::Disabled);
    set
}

#[test]
fn of_every_model() {
    let mut dice = Dice::new(1);
    for model in MODELS.into_iter().skip(2).cycle().take(120) {
        let r_outer = dice.one_of(&SIZES);
        let size = dice.one_of(&SIZES).max(r_outer / Turbulence::FINEST);
        let indices = (0..8).map(|_| dice.one_of(&[1e-30, 1.0, 1e30]));
        let field = FieldSettings {
            indices: Some(IndexGrid::new(UVec3::splat(2), indices).unwrap().into()),
            turbulence: Some(Turbulence::new(size.into(), DVec3::splat(1e9), 0, 1e9).into()),
            amp: dice.one_of(&SIGNED),
            mass: dice.one_of(&SIZES),
            spin: dice.one_of(&[0.0, 1e-30, 0.9, -1.0]),
            coefficients: [dice.one_of(&SIGNED); 3],
            ..dice.field_of(model, r_outer)
        };
        let (mut set, node) = (stage(), scale(&mut dice));
        set.bend(field.clone(), node);
        let case = format!("{model:?} {:?} in {}", (field.r_outer, field.amp, field.mass, field.spin), node.matrix3);
        assert_finite(&mut dice, set, &case);
    }
}

#[test]
fn of_discs() {
    let mut dice = Dice::new(2);
    for _ in 0..80 {
        let hole = hole(dice.one_of(&SIZES), dice.one_of(&[0.0, 1.0, -0.5]), dice.one_of(&SIZES));
        let disc = DiscSettings {
            inner: dice.one_of(&[0.0, 14.999]),
            outer: dice.one_of(&[15.0, 1e9]),
            is_retrograde: dice.one_of(&[true, false]),
            temperature: dice.one_of(&[1000.0, 1e5]),
            brightness: dice.one_of(&[0.0, 1e9]),
            banding: 1.0,
        };
        let (mut set, node) = (stage(), Affine3A::from_rotation_x(dice.one_of(&[0.0, 0.4])) * scale(&mut dice));
        let case = format!("{disc:?} {:?} in {}", (hole.mass, hole.spin, hole.r_outer), node.matrix3);
        set.hole_with_disc(hole, disc, node);
        assert_finite(&mut dice, set, &case);
    }
}

#[test]
fn of_wormholes() {
    let mut dice = Dice::new(3);
    for _ in 0..120 {
        let mouths = [0.0, dice.one_of(&[0.0, 5.0, 1e9])].map(|x| {
            let node = Affine3A::from_translation(Vec3::X * x) * scale(&mut dice);
            mouth(dice.one_of(&[Chart::Ellis, Chart::Portal]), dice.one_of(&SIZES) / 2.0, node)
        });
        let (mut set, r_outer) = (stage(), dice.one_of(&SIZES));
        set.bend(hole(dice.one_of(&[0.0, 1.0]), 0.9, 9.0), Affine3A::from_translation(Vec3::X * 5.0));
        set.pair(mouths, r_outer);
        let sizes = mouths.map(|it| (it.chart, it.throat, it.placement.stretch(), it.center().x));
        assert_finite(&mut dice, set, &format!("{sizes:?} out to {r_outer}"));
    }
}

#[test]
fn of_a_heap_of_fields_in_one_place() {
    let mut dice = Dice::new(4);
    for _ in 0..12 {
        let (mut set, radius, node) = (stage(), dice.one_of(&SIZES), scale(&mut dice));
        (0..20).for_each(|_| set.bend(dice.field(radius), node));
        assert_finite(&mut dice, set, &format!("{radius} in {}", node.matrix3));
    }
}

fn inside(model: MetricModel, eye: Vec3, toward: Vec3) -> Shot {
    let mut set = Set::default();
    set.bend(FieldSettings { model, shape: ShapeType::Box, amp: 2.0, ..FieldSettings::default() }, Affine3A::IDENTITY);
    let mut shot = set.shot(eye, Projection::Perspective, 0.4, UVec2::splat(17));
    look(&mut shot, toward);
    shot
}

#[test]
fn rays_are_exhausted_at_an_eaton_lenss_centre_where_the_index_fails_and_on_closed_orbits() {
    let shots = [
        ("Eaton", inside(MetricModel::Eaton, Vec3::Z * 20.0, -Vec3::Z)),
        ("Luneburg", inside(MetricModel::Luneburg, Vec3::splat(9.0), -Vec3::ONE)),
        ("mirage", inside(MetricModel::Mirage, Vec3::Y * -9.0, Vec3::Y)),
        ("fish-eye", inside(MetricModel::FishEye, Vec3::new(1.0, -1.0, 0.0) * 3.5355, Vec3::new(1.0, 1.0, -2.0))),
    ];
    let mut verdict = Verdict::default();
    for (name, shot) in &shots {
        assert_eq!(render(shot, 1)[17 * 17 / 2], [0.0, 0.0, 0.0, Status::Exhausted as u8 as f32], "{name}");
    }
    for (name, shot) in &shots[..3] {
        verdict.judge(name, shot, 1);
    }
    verdict.require(0.95, 0.0);
}
