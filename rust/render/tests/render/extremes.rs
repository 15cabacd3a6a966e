//! Settings at the ends of their ranges, and eyes in impossible places, give finite pixels in a bounded time.

use geodesic_material::{Cull, LightParams, Sun};
use geodesic_optics::{Chart, DiscSettings, FieldSettings, IndexGrid, MetricModel, PlaneWaves, RayStatus, ShapeType};
use geodesic_render::RenderRequest;
use geodesic_scene::Projection;
use geodesic_shade::View;
use geodesic_testkit::{SceneRandom, TestScene, ball, hole, mouth};
use glam::{Affine3A, DVec3, UVec2, UVec3, Vec3};

use crate::comparison::Comparison;
use crate::requests::{IntoRequest, look, render, render_view};

const SIZES: [f32; 3] = [1e-6, 1.0, 1e9];
const SIGNED: [f32; 7] = [-1e9, -1.0, -1e-6, 0.0, 1e-6, 1.0, 1e9];

fn scale(random: &mut SceneRandom) -> Affine3A {
    let scales = [Vec3::ONE, Vec3::ONE, Vec3::splat(1e-8), Vec3::splat(1e8), Vec3::new(1e-3, 1.0, -1e3)];
    Affine3A::from_scale(random.one_of(&scales))
}

#[track_caller]
fn assert_finite(random: &mut SceneRandom, mut scene: TestScene, case: &str) {
    let eye = random.one_of(&[Vec3::ZERO, Vec3::Z * 0.4, Vec3::Y * 0.5, Vec3::Z * 18.0, Vec3::new(1.0, 2.0, 1e6)]);
    scene.0.add_sun(Sun::new(Vec3::Y, LightParams::new(Vec3::ONE, true)));
    let mut request =
        scene.request(eye, random.one_of(&[Projection::Perspective, Projection::Orthogonal]), 1.0, UVec2::splat(5));
    (request.settings.tolerance, request.settings.shifts_colors) = (random.one_of(&[1e-5, 0.002, 0.002, 0.1]), true);
    for view in [View::Position, View::Length, View::Redshift, View::Albedo, View::Normal, View::Beauty] {
        let pixels = render_view(&request, view);
        assert!(pixels.as_flattened().iter().all(|value| value.is_finite()), "{view:?} from {eye}: {case}");
    }
}

fn build_scene() -> TestScene {
    let mut scene = TestScene::default();
    scene.add_grey_mesh(&ball(4), Affine3A::from_translation(Vec3::new(0.5, 0.0, -3.0)), Cull::Disabled);
    scene
}

#[test]
fn of_every_model() {
    let mut random = SceneRandom::new(1);
    for model in MetricModel::OF_SOURCES.iter().copied().skip(2).cycle().take(120) {
        let r_outer = random.one_of(&SIZES);
        let size = random.one_of(&SIZES).max(r_outer / PlaneWaves::FINEST);
        let indices = (0..8).map(|_| random.one_of(&[1e-30, 1.0, 1e30]));
        let field = FieldSettings {
            indices: Some(IndexGrid::new(UVec3::splat(2), indices).unwrap().into()),
            turbulence: Some(PlaneWaves::new(size.into(), DVec3::splat(1e9), 0, 1e9).into()),
            amp: random.one_of(&SIGNED),
            mass: random.one_of(&SIZES),
            spin: random.one_of(&[0.0, 1e-30, 0.9, -1.0]),
            coefficients: [random.one_of(&SIGNED); 3],
            ..random.field_of(model, r_outer)
        };
        let (mut scene, node) = (build_scene(), scale(&mut random));
        scene.add_field(field.clone(), node);
        let case = format!("{model:?} {:?} in {}", (field.r_outer, field.amp, field.mass, field.spin), node.matrix3);
        assert_finite(&mut random, scene, &case);
    }
}

#[test]
fn of_discs() {
    let mut random = SceneRandom::new(2);
    for _ in 0..80 {
        let hole = hole(random.one_of(&SIZES), random.one_of(&[0.0, 1.0, -0.5]), random.one_of(&SIZES));
        let disc = DiscSettings {
            inner: random.one_of(&[0.0, 14.999]),
            outer: random.one_of(&[15.0, 1e9]),
            is_retrograde: random.one_of(&[true, false]),
            temperature: random.one_of(&[1000.0, 1e5]),
            brightness: random.one_of(&[0.0, 1e9]),
            banding: 1.0,
            turbulence: 1.0,
            time: 1e15,
            scale: 1.0,
        };
        let (mut scene, node) =
            (build_scene(), Affine3A::from_rotation_x(random.one_of(&[0.0, 0.4])) * scale(&mut random));
        let case = format!("{disc:?} {:?} in {}", (hole.mass, hole.spin, hole.r_outer), node.matrix3);
        scene.hole_with_disc(hole, disc, node);
        assert_finite(&mut random, scene, &case);
    }
}

#[test]
fn of_wormholes() {
    let mut random = SceneRandom::new(3);
    for _ in 0..120 {
        let mouths = [0.0, random.one_of(&[0.0, 5.0, 1e9])].map(|x| {
            let node = Affine3A::from_translation(Vec3::X * x) * scale(&mut random);
            mouth(random.one_of(&[Chart::Ellis, Chart::Portal]), random.one_of(&SIZES) / 2.0, node)
        });
        let (mut scene, r_outer) = (build_scene(), random.one_of(&SIZES));
        scene.add_field(hole(random.one_of(&[0.0, 1.0]), 0.9, 9.0), Affine3A::from_translation(Vec3::X * 5.0));
        scene.pair(mouths, r_outer);
        let sizes = mouths.map(|it| (it.chart, it.throat, it.placement.stretch(), it.center().x));
        assert_finite(&mut random, scene, &format!("{sizes:?} out to {r_outer}"));
    }
}

#[test]
fn of_a_heap_of_fields_in_one_place() {
    let mut random = SceneRandom::new(4);
    for _ in 0..12 {
        let (mut scene, radius, node) = (build_scene(), random.one_of(&SIZES), scale(&mut random));
        for _ in 0..20 {
            scene.add_field(random.field(radius), node);
        }
        assert_finite(&mut random, scene, &format!("{radius} in {}", node.matrix3));
    }
}

fn inside(model: MetricModel, eye: Vec3, toward: Vec3) -> RenderRequest {
    let mut scene = TestScene::default();
    scene.add_field(
        FieldSettings { model, shape: ShapeType::Box, amp: 2.0, ..FieldSettings::default() },
        Affine3A::IDENTITY,
    );
    let mut request = scene.request(eye, Projection::Perspective, 0.4, UVec2::splat(17));
    look(&mut request, toward);
    request
}

#[test]
fn rays_are_exhausted_at_an_eaton_lenss_centre_where_the_index_fails_and_on_closed_orbits() {
    let requests = [
        ("Eaton", inside(MetricModel::Eaton, Vec3::Z * 20.0, -Vec3::Z)),
        ("Luneburg", inside(MetricModel::Luneburg, Vec3::splat(9.0), -Vec3::ONE)),
        ("mirage", inside(MetricModel::Mirage, Vec3::Y * -9.0, Vec3::Y)),
        ("fish-eye", inside(MetricModel::FishEye, Vec3::new(1.0, -1.0, 0.0) * 3.5355, Vec3::new(1.0, 1.0, -2.0))),
    ];
    let mut comparison = Comparison::default();
    for (name, request) in &requests {
        assert_eq!(render(request, 1)[17 * 17 / 2], [0.0, 0.0, 0.0, RayStatus::Exhausted as u8 as f32], "{name}");
    }
    for (name, request) in &requests[..3] {
        comparison.compare(name, request, 1);
    }
    comparison.require(0.95, 0.0);
}
