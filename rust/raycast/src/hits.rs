//! Where the rays of a packet hit.

use fearless_simd::prelude::*;
use fearless_simd::u32x16;
use geodesic_material::{Footprint, SurfaceInteraction};
use geodesic_scene::SceneSnapshot;
use geodesic_simd::{Bits, LANES, Lanes, Mask, first_lane, for_blending};

/// The nearest hit of each ray in a packet.
#[derive(Clone, Copy, Default)]
pub struct Hits {
    /// The share of the chord that comes before the hit.
    pub t: Lanes,
    /// The weights of the triangle's second and third corners.
    pub weights: [Lanes; 2],
    pub instance: [u32; LANES],
    pub triangle: [u32; LANES],
    /// Positive on a front face, and negative on a back one.
    pub facing: Lanes,
}

impl Hits {
    #[inline(always)]
    pub fn set_lane(
        &mut self,
        lane: usize,
        instance: usize,
        triangle: u32,
        is_front: bool,
        [t, second, third]: [f32; 3],
    ) {
        (self.t.0[lane], self.weights[0].0[lane], self.weights[1].0[lane]) = (t, second, third);
        (self.instance[lane], self.triangle[lane]) = (instance as u32, triangle);
        self.facing.0[lane] = if is_front { 1.0 } else { -1.0 };
    }

    /// Takes the chosen lanes from `other`.
    #[inline(always)]
    pub fn merge<S: Simd>(&mut self, chosen: Mask<S>, other: &Self) {
        let simd = chosen.token();
        for (weights, other) in self.weights.iter_mut().zip(&other.weights) {
            weights.set_where(chosen, other.get(simd));
        }
        set_ids_where(&mut self.instance, chosen, u32x16::load_array_ref(simd, &other.instance));
        set_ids_where(&mut self.triangle, chosen, u32x16::load_array_ref(simd, &other.triangle));
        self.facing.set_where(chosen, other.facing.get(simd));
    }

    /// The geometry at some of them, which must all be on one instance.
    #[inline(always)]
    pub fn interaction<'a, S: Simd>(
        &'a self,
        scene: &'a SceneSnapshot,
        lanes: Bits,
        footprint: &Footprint<S>,
    ) -> SurfaceInteraction<'a, S> {
        let (simd, instance) =
            (footprint.minification.simd, scene.shape_instance(self.instance[first_lane(lanes)] as usize));
        let weights = [self.weights[0].get(simd), self.weights[1].get(simd)];
        SurfaceInteraction::new(instance, &self.triangle, weights, lanes, footprint)
    }
}

#[inline(always)]
pub(crate) fn set_ids_where<S: Simd>(ids: &mut [u32; LANES], chosen: Mask<S>, values: u32x16<S>) {
    chosen.select(values, u32x16::load_array_ref(chosen.token(), for_blending(chosen.token(), ids))).store_array(ids);
}

/// Where some rays of a packet passed one blended triangle.
pub struct TransparentHit {
    pub packet: usize,
    pub rays: Bits,
    pub hits: Hits,
}
