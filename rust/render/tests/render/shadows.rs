//! Shadows on coarse and on wide ground are where straight lines put them, and smooth meshes show no facets.

use std::f32::consts::TAU;

use geodesic_blob::BlobCache;
use geodesic_geometry::{Aabb3, MeshBuilder, Persistence, Shape, SurfaceArrays};
use geodesic_material::{Cull, Lamp, LightParams, Lighting, Sun};
use geodesic_render::RenderRequest;
use geodesic_scene::Projection;
use geodesic_shade::View;
use geodesic_testkit::TestScene;
use glam::{Affine3A, Quat, UVec2, Vec2, Vec3};

use crate::requests::{IntoRequest, look, render_view};

#[derive(Default)]
struct Triangles {
    positions: Vec<Vec3>,
    normals: Vec<Vec3>,
    indices: Vec<u32>,
}

impl Triangles {
    /// `point` gives a position and a normal for shares across and down. Its front is the side that those face.
    fn add(mut self, cells: UVec2, point: impl Fn(Vec2) -> (Vec3, Vec3)) -> Self {
        let (first, side) = (self.positions.len() as u32, cells.x + 1);
        for index in 0..side * (cells.y + 1) {
            let (position, normal) = point(UVec2::new(index % side, index / side).as_vec2() / cells.as_vec2());
            self.positions.push(position);
            self.normals.push(normal.normalize());
        }
        for i in (0..cells.element_product()).map(|cell| first + cell / cells.x * side + cell % cells.x) {
            for [a, b, c] in [[i, i + side, i + 1], [i + 1, i + side, i + side + 1]] {
                let [p, q, r] = [a, b, c].map(|corner| self.positions[corner as usize]);
                let is_clockwise = (r - p).cross(q - p).dot(self.normals[a as usize]) > 0.0;
                self.indices.extend(if is_clockwise { [a, b, c] } else { [a, c, b] });
            }
        }
        self
    }

    fn add_box(self, bounds: Aabb3) -> Self {
        (0..6).fold(self, |triangles, face| {
            let [normal, across, down] = [0, 1, 2].map(|axis| Vec3::AXES[(face + axis) % 3]);
            let normal = if face < 3 { normal } else { -normal };
            let corner = |at: Vec2| normal + across * (2.0 * at.x - 1.0) + down * (2.0 * at.y - 1.0);
            triangles.add(UVec2::ONE, |at| (bounds.center() + corner(at) * bounds.extents(), normal))
        })
    }

    fn shape(&self) -> Shape {
        let (mut builder, Self { positions, normals, indices }) = (MeshBuilder::default(), self);
        builder.add_surface(SurfaceArrays { positions, normals, indices, ..SurfaceArrays::default() }).unwrap();
        builder.finish(&BlobCache::default(), Persistence::InMemory).unwrap().into()
    }
}

/// Of 30 m cells, with a top at the origin.
fn hills() -> Triangles {
    Triangles::default().add(UVec2::splat(8), |at| {
        let cell = (at - 0.5) * 8.0;
        let ((sin_x, cos_x), (sin_z, cos_z)) = ((0.7 * cell.x).sin_cos(), (0.7 * cell.y).sin_cos());
        let slope = Vec2::new(sin_x * cos_z, cos_x * sin_z) * (25.0 * 0.7 / 30.0);
        (Vec3::new(30.0 * cell.x, 25.0 * (cos_x * cos_z - 1.0), 30.0 * cell.y), Vec3::new(slope.x, 1.0, slope.y))
    })
}

/// Its normal is as Godot stores it, which is not quite up.
fn plane(side: f32) -> Triangles {
    Triangles::default()
        .add(UVec2::ONE, |at| (Vec3::new(at.x - 0.5, 0.0, at.y - 0.5) * side, Vec3::new(0.0, 1.0, -1.5e-5)))
}

/// A sun, or a lamp 20 m from `target`.
fn light(scene: &mut TestScene, toward: Vec3, target: Option<Vec3>, casts_shadows: bool) {
    let params = LightParams::new(Vec3::ONE, casts_shadows);
    match target.map(|target| target + toward * 20.0) {
        None => scene.0.add_sun(Sun::new(toward, params)),
        Some(position) => scene.0.add_lamp(Lamp {
            projector: None,
            position,
            params,
            range: 1e4,
            decay: 0.0,
            size: 0.0,
            cone: None,
            fade: None,
        }),
    }
}

fn toward(elevation_deg: f32) -> Vec3 {
    Quat::from_rotation_y(1.0) * Quat::from_rotation_x(-elevation_deg.to_radians()) * Vec3::Z
}

/// Where a picture looks from, and how wide it is.
type Viewing = (Vec3, Projection, f32);

/// For each pixel that shows a surface: its position, its normal, and whether a shadow darkens it.
fn shadows(
    build: impl Fn(&mut TestScene),
    (toward, is_lamp): (Vec3, bool),
    target: Vec3,
    (back, projection, window): Viewing,
) -> Vec<(Vec3, Vec3, bool)> {
    let request = |casts_shadows: bool| {
        let mut scene = TestScene::default();
        build(&mut scene);
        light(&mut scene, toward, is_lamp.then_some(target), casts_shadows);
        let mut request: RenderRequest = scene.request(target + back, projection, window, UVec2::splat(96));
        look(&mut request, -back);
        request.lighting = Lighting::default();
        request
    };
    let [plain, shaded, places, normals] =
        [(false, View::Beauty), (true, View::Beauty), (true, View::Position), (true, View::Normal)]
            .map(|(casts_shadows, view)| render_view(&request(casts_shadows), view));
    let lit = (0..plain.len()).filter(|&index| plain[index][0] > 0.0);
    lit.map(|i| (Vec3::from_slice(&places[i]), Vec3::from_slice(&normals[i]), shaded[i][0] < 0.5 * plain[i][0]))
        .collect()
}

/// Checks the ground round a box against straight lines to the light.
fn assert_box_shadow(build: impl Fn(&mut TestScene), bounds: Aabb3, (toward, is_lamp): (Vec3, bool), subject: &str) {
    let (target, width) = (bounds.center(), 8.0 * bounds.extents().y);
    for viewing in [
        (Vec3::Y * 12.0, Projection::Orthogonal, width),
        (Vec3::new(-0.4, 0.7, 0.6) * width, Projection::Perspective, 1.0),
    ] {
        let (mut hidden, mut wrong) = (0, 0);
        for (place, _, is_dark) in shadows(&build, (toward, is_lamp), target, viewing) {
            let way = if is_lamp { target - place + toward * 20.0 } else { toward };
            let (a, b) = ((bounds.min - place) / way, (bounds.max - place) / way);
            let is_hidden = a.min(b).max_element().max(0.0) < a.max(b).min_element();
            if bounds.distance_to(place) > 0.02 * width && place.distance(target) < width {
                (hidden, wrong) = (hidden + usize::from(is_hidden), wrong + usize::from(is_hidden != is_dark));
            }
        }
        assert!(
            hidden > 30 && wrong * 20 <= hidden,
            "{subject}, lamp {is_lamp}, {viewing:?}: {wrong} wrong of {hidden}"
        );
    }
}

#[test]
fn a_person_on_coarse_ground_has_a_whole_shadow() {
    let person = Aabb3 { min: Vec3::new(12.0, -5.3, 14.0), max: Vec3::new(12.6, -3.3, 14.6) };
    let (ground, figure) = (hills().shape(), Triangles::default().add_box(person).shape());
    for (elevation, is_lamp) in [(50.0, false), (50.0, true), (20.0, false), (3.0, false), (8.0, true)] {
        let build = |scene: &mut TestScene| {
            for mesh in [&ground, &figure] {
                scene.add_grey_mesh(mesh, Affine3A::IDENTITY, Cull::Back);
            }
        };
        assert_box_shadow(build, person, (toward(elevation), is_lamp), &format!("at {elevation}°"));
    }
    let merged = hills().add_box(person).shape();
    assert_box_shadow(
        |scene| _ = scene.add_grey_mesh(&merged, Affine3A::IDENTITY, Cull::Back),
        person,
        (toward(40.0), false),
        "in one mesh",
    );
}

#[test]
fn a_crate_on_wide_ground_has_a_whole_shadow_and_the_ground_none_of_its_own() {
    let far = Vec3::new(30_000.0, 0.0, -20_000.0);
    let thick =
        Triangles::default().add_box(Aabb3 { min: Vec3::new(-5e4, -100.0, -5e4), max: Vec3::new(5e4, 0.0, 5e4) });
    let tilted = Affine3A::from_rotation_z(0.2) * Affine3A::from_rotation_y(0.4);
    for (subject, ground, transform, place) in [
        ("100 km", plane(1e5), Affine3A::IDENTITY, Vec3::ZERO),
        ("2000 km", plane(2e6), Affine3A::IDENTITY, Vec3::ZERO),
        ("scaled", plane(2.0), Affine3A::from_scale(Vec3::splat(1e5)), Vec3::ZERO),
        ("tilted", plane(1e6), tilted, Vec3::ZERO),
        ("thick", thick, Affine3A::IDENTITY, Vec3::ZERO),
        ("far from its middle", plane(1e5), Affine3A::IDENTITY, far),
        ("far from the origin", plane(50.0), Affine3A::from_translation(far), far),
    ] {
        let own = Aabb3 { min: Vec3::new(-0.25, -0.1, -0.25), max: Vec3::new(0.25, 0.4, 0.25) };
        let (ground, figure) = (ground.shape(), Triangles::default().add_box(own).shape());
        let build = |scene: &mut TestScene| {
            scene.add_grey_mesh(&ground, transform, Cull::Disabled);
            scene.add_grey_mesh(&figure, Affine3A::from_translation(place), Cull::Back);
        };
        for light in [(toward(40.0), false), (toward(14.0), false), (toward(30.0), true)] {
            assert_box_shadow(build, Aabb3 { min: own.min + place, max: own.max + place }, light, subject);
        }
    }
}

#[test]
fn a_coarse_ball_of_any_size_shows_no_facets() {
    for (cells, size) in
        [(UVec2::new(10, 6), 1.0), (UVec2::new(6, 4), 0.01), (UVec2::new(24, 12), 3.0), (UVec2::new(10, 6), 300.0)]
    {
        let ball = Triangles::default().add(cells, |at| {
            let (round, down) = (Vec2::from_angle(at.x * TAU), Vec2::from_angle(at.y * TAU / 2.0));
            let point = Vec3::new(round.x * down.y, down.x, round.y * down.y);
            (point, point)
        });
        let (ball, transform) = (ball.shape(), Affine3A::from_scale(Vec3::new(1.0, 0.7, 1.0) * size));
        for light in [(toward(20.0), false), (toward(75.0), false), (toward(-5.0), size < 10.0)] {
            let viewing = (Vec3::new(-1.0, 0.3, 2.0) * (size + 0.1), Projection::Orthogonal, 2.0 * size);
            let pixels =
                shadows(|scene| _ = scene.add_grey_mesh(&ball, transform, Cull::Back), light, Vec3::ZERO, viewing);
            let lit: Vec<bool> = pixels.iter().filter(|it| it.1.dot(light.0) > 0.12).map(|it| it.2).collect();
            let dark = lit.iter().filter(|&&is_dark| is_dark).count();
            assert!(lit.len() > 500 && dark * 100 < lit.len(), "{cells} at {size}, {light:?}: {dark} of {}", lit.len());
        }
    }
}

#[test]
fn normals_that_point_under_their_face_give_it_no_shadow_of_its_own() {
    let mut ground = Triangles::default().add(UVec2::splat(2), |at| (Vec3::new(at.x, 0.0, at.y) * 4.0 - 2.0, Vec3::Y));
    for (index, normal) in ground.normals.iter_mut().enumerate().filter(|(index, _)| index % 2 == 1) {
        *normal = Quat::from_rotation_y(index as f32) * Vec3::new(0.95, -0.3, 0.0);
    }
    let (ground, viewing) = (ground.shape(), (Vec3::new(0.0, 5.0, 1.0), Projection::Orthogonal, 5.0));
    let build = |scene: &mut TestScene| _ = scene.add_grey_mesh(&ground, Affine3A::IDENTITY, Cull::Disabled);
    let pixels = shadows(build, (toward(70.0), false), Vec3::NEG_Y * 2.0, viewing);
    let dark = pixels.iter().filter(|it| it.2).count();
    assert!(pixels.len() > 500 && dark == 0, "{dark} of {}", pixels.len());
}
