//! Directional lights. Shadow rays are straight: the light on a surface does not bend, only the view of it.

use fearless_simd::prelude::*;
use fearless_simd::u32x16;
use fearless_simd_macros::simd;
use glam::Vec3A;

use super::surface::Surfaces;
use crate::intersect::{Caster, RaySet, Target, packets_of};
use crate::lanes::{LANES, Lanes3, V3, bits, each, mask, splat};
use crate::stage::Stage;
use crate::tile::Endings;

#[simd]
pub fn gather<S: Simd>(
    simd: S,
    stage: &Stage<'_>,
    endings: &[Endings; LANES],
    surfaces: &[Surfaces; LANES],
    caster: &mut Caster,
    light: &mut [Lanes3; LANES],
) {
    let hit: RaySet = std::array::from_fn(|packet| endings[packet].outcomes.hit);
    for packet in each(packets_of(&hit)) {
        light[packet].set(V3::splat(simd, Vec3A::ZERO));
    }
    let target = Target { near: 0.0, far: f32::INFINITY, for_shadows: true, ..stage.target() };
    let Some((_, radius)) = target.extent() else { return };

    for sun in &stage.scene.suns {
        let toward = V3::splat(simd, sun.toward);
        let mut lit = hit;
        for packet in each(packets_of(&hit)) {
            let surfaces = &surfaces[packet];
            let in_layers = (u32x16::load_array_ref(simd, &surfaces.layers) & sun.shine.layers).simd_ne(0);
            lit[packet] &= bits(surfaces.normal.get(simd).dot(toward).simd_gt(0.0) & in_layers) & !surfaces.unshaded;
        }

        if sun.shine.shadow_opacity > 0.0 && packets_of(&lit) != 0 {
            let reach = splat(simd, 2.0 * radius);
            for packet in each(packets_of(&lit)) {
                let chords = &mut caster.chords[packet];
                let from = endings[packet].vector.get(simd) + surfaces[packet].lift.get(simd);
                chords.from.set(from);
                chords.to.set(from.toward(toward, reach));
                chords.start.set(splat(simd, 0.0));
                chords.end.set(reach);
            }
            caster.cast(simd, &target, &lit, None, None);
            lit.iter_mut().zip(caster.found).for_each(|(lit, shadowed)| *lit &= !shadowed);
        }

        for packet in each(packets_of(&lit)) {
            let cosine = surfaces[packet].normal.get(simd).dot(toward);
            let sum = light[packet].get(simd).toward(V3::splat(simd, sun.shine.color), cosine);
            light[packet].set_where(mask(simd, lit[packet]), sum);
        }
    }
}
