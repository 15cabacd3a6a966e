//! How a world's fields slow clocks and light, for sixteen rays at a time.

use fearless_simd::prelude::*;
use geodesic_optics::{KerrLanes, ShapeType};
use geodesic_scene::SceneSnapshot;
use geodesic_simd::{Bits, F, LANES, Lanes, Lanes3, V3, each_bit, splat};
use glam::{Vec3, Vec3A};

#[derive(Default)]
pub struct Clocks {
    holes: Vec<Hole>,
    /// All the fields are holes with a plain round boundary, or none.
    are_all_round_holes: bool,
    eye: Vec3,
}

struct Hole {
    /// From the eye.
    center: Vec3A,
    kerr: KerrLanes,
    /// The world radius of its boundary.
    reach: f32,
}

impl Clocks {
    pub fn prepare(&mut self, scene: &SceneSnapshot, eye: Vec3) {
        let holes = scene.fields.holes.iter().map(|&row| &scene.fields.rows[row]);
        self.holes.clear();
        self.holes.extend(holes.clone().map(|hole| Hole {
            center: (hole.center() - eye).into(),
            kerr: hole.kerr_lanes(),
            reach: hole.settings().r_outer * hole.stretch.0,
        }));
        let round = holes.filter(|it| it.settings().shape == ShapeType::Sphere && it.fade_start().is_none());
        self.are_all_round_holes =
            round.filter(|it| it.stretch.1 < 1.001 * it.stretch.0).count() == scene.fields.rows.len();
        self.eye = eye;
    }

    /// The rate of a clock at rest, from all the holes but one that has this centre.
    #[inline(always)]
    pub fn lapse<S: Simd>(&self, points: V3<S>, without: Option<Vec3A>) -> F<S> {
        let (simd, mut lapse) = (points.x.simd, splat(points.x.simd, 1.0));
        for hole in &self.holes {
            if without != Some(hole.center) {
                lapse *= hole.kerr.lapse(points - V3::splat(simd, hole.center));
            }
        }
        lapse
    }

    /// See [`SceneSnapshot::slowness_at`]. The light is followed backward.
    #[inline(always)]
    pub fn slowness<S: Simd>(&self, scene: &SceneSnapshot, points: V3<S>, directions: V3<S>, lanes: Bits) -> F<S> {
        let (simd, mut slowness) = (points.x.simd, splat(points.x.simd, 1.0));
        if !self.are_all_round_holes {
            return self.each_slowness(scene, [Lanes3::of(points), Lanes3::of(directions)], lanes).get(simd);
        }
        for hole in &self.holes {
            let offset = points - V3::splat(simd, hole.center);
            let is_inside = offset.dot(offset).simd_le(hole.reach * hole.reach);
            slowness = is_inside.select(slowness * hole.kerr.slowness(offset, directions), slowness);
        }
        slowness
    }

    fn each_slowness(&self, scene: &SceneSnapshot, [points, directions]: [Lanes3; 2], lanes: Bits) -> Lanes {
        let mut slowness = Lanes([1.0; LANES]);
        for lane in each_bit(lanes) {
            let point = points.lane(lane).as_dvec3() + self.eye.as_dvec3();
            slowness.0[lane] = scene.slowness_at(point, directions.lane(lane).as_dvec3(), true) as f32;
        }
        slowness
    }
}
