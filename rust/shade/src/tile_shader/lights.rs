//! Suns and lamps on a tile's hits. Shadow rays are straight: the light on a surface does not bend, only the view of it.

use std::f32::consts::{GOLDEN_RATIO, TAU};

use fearless_simd::prelude::*;
use fearless_simd::u32x16;
use fearless_simd_macros::simd;
use geodesic_scene::{Aabb3, Lamp, Shine, Sun};
use glam::{Vec2, Vec3, Vec3A};

use super::reflectance::Incidence;
use super::shadow::{cast_by_depth, freed_by_lifts};
use super::{Pass, Shader};
use crate::intersect::{Caster, Purpose, RaySet, Target, packets_of};
use crate::lanes::{
    Bits, F, LANES, Lanes, Lanes3, V3, bits, each, greatest, least, mask, pow, saturate, smooth, splat,
};
use crate::stage::Stage;
use crate::tile::{Endings, packet_places};

/// The light that is being added, at a packet's hits.
#[derive(Clone, Copy, Default)]
pub struct Arrival {
    toward: Lanes3,
    strength: Lanes,
    breadth: Lanes,
    /// The share of it that a shadow would take.
    darkness: Lanes,
}

/// A lamp as the camera's distance has faded it, with its position taken from the eye. `None` if it is out.
pub fn faded(lamp: &Lamp, eye: Vec3) -> Option<Lamp> {
    let mut lamp = Lamp { position: lamp.position - eye, ..*lamp };
    if let Some(fade) = lamp.fade {
        let left = |begin: f32| {
            let share = 1.0 - ((lamp.position.length() - begin) / fade.length.max(1e-6)).clamp(0.0, 1.0);
            share * share * (3.0 - 2.0 * share)
        };
        (lamp.shine.color, lamp.shine.shadow_opacity) =
            (lamp.shine.color * left(fade.light), lamp.shine.shadow_opacity * left(fade.shadow));
    }
    (lamp.shine.color != Vec3::ZERO && lamp.shine.color.is_finite() && lamp.range > 0.0).then_some(lamp)
}

/// Where a sample's shadow rays aim on a light of radius one. The first aims at its middle.
fn aim(sample: u32, toward: Vec3A) -> Vec3A {
    let place = Vec2::from_angle(TAU * (GOLDEN_RATIO * sample as f32).fract());
    let place = place * (sample.reverse_bits() as f32 / u32::MAX as f32).sqrt();
    let (across, up) = toward.normalize_or(Vec3A::Y).any_orthonormal_pair();
    across * place.x + up * place.y
}

impl Shader {
    /// `shaded` are the rays that hit something that takes light.
    #[simd]
    pub(super) fn add_lights<S: Simd>(
        &mut self,
        simd: S,
        stage: &Stage<'_>,
        pass: &Pass,
        endings: &[Endings; LANES],
        shaded: &RaySet,
        caster: &mut Caster,
    ) {
        let Some((_, radius)) = stage.target().extent() else { return };
        for sun in stage.scene.suns.iter().filter(|sun| sun.shine.color != Vec3::ZERO) {
            let toward = Vec3A::from(sun.toward);
            let shadow_ray = (toward + aim(pass.sample, toward) * sun.size.clamp(0.0, 1.0).tan()) * (2.0 * radius);
            let (mut lit, mut tested) = ([0; LANES], [0; LANES]);
            for packet in each(packets_of(shaded)) {
                self.meet_sun(simd, stage, pass, sun, &endings[packet], packet);
                (lit[packet], tested[packet]) = self.reached(simd, &sun.shine, packet, shaded[packet]);
                if tested[packet] != 0 {
                    let from = self.shadow_start(simd, &endings[packet], packet);
                    caster.chords[packet].set_straight(from, from + V3::splat(simd, shadow_ray));
                }
            }
            self.add_light(simd, stage, (&sun.shine, true), endings, [&lit, &tested], caster);
        }
        if stage.lamps.is_empty() {
            return;
        }

        let bounds = bounds(simd, endings, shaded);
        for lamp in stage.lamps.iter().filter(|lamp| bounds.distance_to(lamp.position) < lamp.range) {
            // It is the same for every tile, so that soft shadows have no steps between them.
            let target = Vec3A::from(lamp.position) + aim(pass.sample, Vec3A::Y) * lamp.size;
            let (mut lit, mut tested) = ([0; LANES], [0; LANES]);
            for packet in each(packets_of(shaded)) {
                let lanes = self.meet_lamp(simd, lamp, &endings[packet], packet, shaded[packet]);
                if lanes != 0 {
                    (lit[packet], tested[packet]) = self.reached(simd, &lamp.shine, packet, lanes);
                }
                if tested[packet] != 0 {
                    // Godot's shadow maps see nothing this near their lamp, such as its bulb or the wall that it is on.
                    let gap = self.arrivals[packet].toward.get(simd) * splat(simd, lamp.range.min(0.025));
                    let from = self.shadow_start(simd, &endings[packet], packet);
                    caster.chords[packet].set_straight(from, V3::splat(simd, target) - gap);
                }
            }
            self.add_light(simd, stage, (&lamp.shine, false), endings, [&lit, &tested], caster);
        }
    }

    #[inline(always)]
    fn meet_sun<S: Simd>(
        &mut self,
        simd: S,
        stage: &Stage<'_>,
        pass: &Pass,
        sun: &Sun,
        endings: &Endings,
        packet: usize,
    ) {
        let (arrival, (begin, end)) = (&mut self.arrivals[packet], sun.shadow_fade);
        arrival.toward.set(V3::splat(simd, sun.toward));
        arrival.strength.set(splat(simd, 1.0));
        arrival.breadth.set(splat(simd, 2.0 * (sun.size / 2.0).sin().powi(2)));
        let mut darkness = splat(simd, sun.shine.shadow_opacity);
        if sun.shine.shadow_opacity > 0.0 && end.is_finite() {
            let depth = stage.lens.depth_rate(pass.origin, packet_places(simd, packet)) * endings.length.get(simd);
            darkness *= smooth((-depth + end) * (end - begin).max(1e-6).recip());
        }
        arrival.darkness.set(darkness);
    }

    /// Returns those of `lanes` that are within its range and cone.
    #[inline(always)]
    fn meet_lamp<S: Simd>(&mut self, simd: S, lamp: &Lamp, endings: &Endings, packet: usize, lanes: Bits) -> Bits {
        let offset = V3::splat(simd, lamp.position) - endings.vector.get(simd);
        let square = offset.dot(offset).max(1e-8);
        let reach = square * (lamp.range * lamp.range).recip();
        if bits(reach.simd_lt(1.0)) & lanes == 0 {
            return 0;
        }
        let (inverse, window) = (square.sqrt().recip(), reach.mul_add(-reach, 1.0).max(0.0));
        let toward = offset * inverse;
        let mut strength = window * window * if lamp.decay == 1.0 { inverse } else { pow(inverse, lamp.decay) };
        if let Some(cone) = lamp.cone {
            let outward = (toward.dot(V3::splat(simd, cone.axis)) + 1.0) * (1.0 - cone.edge).max(1e-9).recip();
            strength *=
                outward.simd_lt(1.0).select(saturate(-pow(outward.max(1e-4), cone.exponent) + 1.0), splat(simd, 0.0));
        }
        let arrival = &mut self.arrivals[packet];
        arrival.toward.set(toward);
        arrival.strength.set(strength);
        arrival.breadth.set(if lamp.size > 0.0 {
            -(inverse * inverse).mul_add(lamp.size * lamp.size, 1.0).sqrt().recip() + 1.0
        } else {
            splat(simd, 0.0)
        });
        arrival.darkness.set(splat(simd, lamp.shine.shadow_opacity));
        bits(strength.simd_gt(0.0)) & lanes
    }

    /// Those of `lanes` that a light adds to, and those of them that need a shadow ray.
    #[inline(always)]
    fn reached<S: Simd>(&self, simd: S, shine: &Shine, packet: usize, lanes: Bits) -> (Bits, Bits) {
        let (surfaces, arrival) = (&self.surfaces[packet], &self.arrivals[packet]);
        let is_facing = (self.cosine(simd, packet) + arrival.breadth.get(simd)).simd_gt(0.0);
        let is_in_layers = (u32x16::load_array_ref(simd, &surfaces.layers) & shine.layers).simd_ne(0);
        let lit = lanes & bits(is_in_layers) & (bits(is_facing) | surfaces.traits.all_round);
        (lit, lit & surfaces.traits.shadowed & bits(arrival.darkness.get(simd).simd_gt(0.0)))
    }

    #[inline(always)]
    fn cosine<S: Simd>(&self, simd: S, packet: usize) -> F<S> {
        self.surfaces[packet].normal.get(simd).dot(self.arrivals[packet].toward.get(simd))
    }

    /// Minus one for light that comes through a surface, and so is not shadowed by it. Otherwise one.
    #[inline(always)]
    fn side<S: Simd>(&self, simd: S, packet: usize) -> F<S> {
        let is_behind = mask(simd, self.surfaces[packet].traits.extras) & self.cosine(simd, packet).simd_lt(0.0);
        is_behind.select(splat(simd, -1.0), splat(simd, 1.0))
    }

    #[inline(always)]
    fn shadow_start<S: Simd>(&self, simd: S, endings: &Endings, packet: usize) -> V3<S> {
        endings.vector.get(simd).toward(self.surfaces[packet].starts.offset.get(simd), self.side(simd, packet))
    }

    /// Returns those of `tested` that are in shadow. The caster holds their chords.
    #[inline(always)]
    fn cast_shadows<S: Simd>(
        &mut self,
        simd: S,
        stage: &Stage<'_>,
        (shine, is_sun): (&Shine, bool),
        endings: &[Endings; LANES],
        tested: &RaySet,
        caster: &mut Caster,
    ) -> RaySet {
        let cull_mask = stage.camera.cull_mask & shine.casters;
        let target = Target { near: 0.0, far: f32::INFINITY, purpose: Purpose::Shadow, cull_mask, ..stage.target() };
        let (shadowed, mut doubtful) = (cast_by_depth(simd, &target, endings, *tested, caster), [0; LANES]);
        for packet in each(packets_of(&shadowed)) {
            let (toward, side) = (self.arrivals[packet].toward.get(simd), self.side(simd, packet));
            doubtful[packet] =
                self.surfaces[packet].starts.lifts(toward, side, shadowed[packet], &mut self.lifts[packet]);
        }
        if packets_of(&doubtful) == 0 {
            return shadowed;
        }
        let freed = freed_by_lifts(simd, &target, endings, (doubtful, &self.lifts), is_sun, caster);
        std::array::from_fn(|packet| shadowed[packet] & !freed[packet])
    }

    #[simd]
    fn add_light<S: Simd>(
        &mut self,
        simd: S,
        stage: &Stage<'_>,
        (shine, is_sun): (&Shine, bool),
        endings: &[Endings; LANES],
        [lit, tested]: [&RaySet; 2],
        caster: &mut Caster,
    ) {
        let mut shadowed = [0; LANES];
        if packets_of(tested) != 0 {
            shadowed = self.cast_shadows(simd, stage, (shine, is_sun), endings, tested, caster);
        }
        for packet in each(packets_of(lit)) {
            let (arrival, surfaces) = (&self.arrivals[packet], &self.surfaces[packet]);
            let unshadowed = arrival.strength.get(simd);
            let dimmed = unshadowed.mul_add(-arrival.darkness.get(simd), unshadowed);
            let strength = mask(simd, shadowed[packet]).select(dimmed, unshadowed);
            let lanes = lit[packet] & (bits(strength.simd_gt(0.0)) | surfaces.traits.extras);
            if lanes != 0 {
                let (toward, breadth) = (arrival.toward.get(simd), arrival.breadth.get(simd));
                let light =
                    Incidence { toward, color: shine.color, strength, unshadowed, breadth, specular: shine.specular };
                self.reflectances[packet].add(simd, surfaces, &light, lanes);
            }
        }
    }
}

/// A box round some hits.
#[inline(always)]
fn bounds<S: Simd>(simd: S, endings: &[Endings; LANES], rays: &RaySet) -> Aabb3 {
    let mut bounds = Aabb3::EMPTY;
    for packet in each(packets_of(rays)) {
        for (axis, values) in endings[packet].vector.0.iter().enumerate() {
            bounds.min[axis] = bounds.min[axis].min(least(mask(simd, rays[packet]), values.get(simd)));
            bounds.max[axis] = bounds.max[axis].max(greatest(mask(simd, rays[packet]), values.get(simd)));
        }
    }
    bounds
}
