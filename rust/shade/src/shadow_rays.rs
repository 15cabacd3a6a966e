//! Shadow rays, and where they start.
//!
//! A coarse mesh with smooth normals would shade itself in facets, near the edge of its lit side. Hanika's remedy
//! starts the ray from the curved surface that the normals imply. On coarse ground that can be above a person's head,
//! so here it only decides whether an instance shades itself, and only where the light grazes a facet.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_material::{Normals, SurfaceInteraction};
use geodesic_raycast::{CastQuery, HIT_ERROR, InstanceFilter, RayCaster, RaySet, most_magnitude, packets_of};
use geodesic_simd::{Bits, F, LANES, Lanes3, V3, bits, each_bit, equal_to, first_lane, mask, rsqrt, saturate, splat};
use geodesic_trace::RayResults;
use glam::Vec3A;

use crate::context::ShadingContext;

/// The depth of the hits whose shadow rays are cast together, in the widths of a pixel there.
const SLICE: f32 = 32.0;

/// A lift of this share of a pixel moves no shadow visibly, so every ray takes it.
const FREE_LIFT: f32 = 0.25;

/// Of a packet's hits. For light that comes through a surface, each vector is reversed.
#[derive(Clone, Copy, Default)]
pub struct ShadowOrigins {
    /// From the hit to where its shadow rays start.
    pub offset: Lanes3,
    /// The hits that are further than that below the curved surface.
    coarse: Bits,
    /// For those, the rest of the way; and the facet's normal, over the angle by which the normals turn across it.
    lift: Lanes3,
    steepness: Lanes3,
}

impl ShadowOrigins {
    #[inline(always)]
    pub fn set<S: Simd>(
        &mut self,
        context: &ShadingContext<'_>,
        instance: usize,
        interaction: &SurfaceInteraction<'_, S>,
        results: &RayResults,
        normals: &Normals<S>,
    ) {
        let (Normals { geometric: flat, interpolated: given, side }, lanes) = (*normals, interaction.lanes);
        let (simd, hit, [second, third]) = (flat.x.simd, interaction.mix(interaction.positions), interaction.weights);
        let length = results.length.get(simd);
        // Each corner raises the hit to that corner's tangent plane, by the corner's weight.
        let (mut lift, mut extent) = (V3::splat(simd, Vec3A::ZERO), splat(simd, 0.0));
        for (corner, weight) in [-second - third + 1.0, second, third].into_iter().enumerate() {
            let (position, normal) = (interaction.positions[corner], interaction.normals[corner]);
            lift = lift.add_scaled(normal, ((position - hit).dot(normal) * side).max(0.0) * weight);
            extent = extent.max(position.max_abs());
        }
        let lift = lift.transformed(interaction.to_world);
        // Normals that point under their triangle must not take the start there.
        let lift = lift.add_scaled(flat, (-lift.dot(flat)).max(0.0)) * side;
        let free = length.mul_add(context.world.options.cone.growth, context.world.options.cone.width) * FREE_LIFT;
        let share = (free * rsqrt(lift.dot(lift).max(1e-30))).min(1.0);

        // The start clears the triangle's plane by more than the hit can be behind it.
        let (scale, origin) = context.world.query().magnitude_rule(instance);
        let magnitude = extent.mul_add(scale, origin);
        let is_refined =
            magnitude.min(context.world.query().magnitude).simd_gt(most_magnitude(&context.world.options.cone, length));
        let magnitude = is_refined.select(results.vector.get(simd).max_abs().max(length), magnitude);
        let chosen = mask(simd, lanes);
        self.offset.set_where(chosen, (lift * share).add_scaled(flat, magnitude * HIT_ERROR * side));

        let coarse = bits(share.simd_lt(1.0)) & lanes;
        self.coarse = self.coarse & !lanes | coarse;
        if coarse != 0 {
            let [a, b, c] = interaction.normals;
            let (to_b, to_c) =
                ((b - a).transformed(&interaction.normal_to_world), (c - a).transformed(&interaction.normal_to_world));
            let turn = to_b.dot(to_b).max(to_c.dot(to_c)).max((to_c - to_b).dot(to_c - to_b)) / given.dot(given);
            self.lift.set_where(chosen, lift * (-share + 1.0));
            self.steepness.set_where(chosen, flat * (rsqrt(turn.max(1e-6)) * side));
        }
    }

    /// Those of `lanes` whose own instance may shade them only for being coarse, and how to move their starts.
    #[inline(always)]
    pub fn lifts<S: Simd>(&self, toward: V3<S>, side: F<S>, lanes: Bits, lifts: &mut Lanes3) -> Bits {
        let (simd, lanes) = (side.simd, lanes & self.coarse);
        if lanes == 0 {
            return 0;
        }
        let share = saturate((self.steepness.get(simd).dot(toward) * side).mul_add(-2.0, 2.0));
        lifts.set(self.lift.get(simd) * (share * side));
        lanes & bits(share.simd_gt(0.0))
    }
}

/// Returns those of `rest` whose chords are blocked. Hits at very different depths are far apart, and one box round
/// their shadow rays would hold far more than they can meet, so they are cast in slices from front to back.
#[simd]
pub fn cast_by_depth<S: Simd>(
    simd: S,
    query: &CastQuery<'_>,
    results: &[RayResults; LANES],
    mut rest: RaySet,
    caster: &mut RayCaster,
) -> RaySet {
    let mut shadowed = [0; LANES];
    while packets_of(&rest) != 0 {
        let mut lengths = splat(simd, f32::INFINITY);
        for packet in each_bit(packets_of(&rest)) {
            lengths = mask(simd, rest[packet]).select(lengths.min(results[packet].length.get(simd)), lengths);
        }
        let nearest = lengths.reduce_min();
        let limit = nearest + SLICE * nearest.abs().mul_add(query.cone.growth, query.cone.width);
        let mut slice = [0; LANES];
        for packet in each_bit(packets_of(&rest)) {
            slice[packet] = rest[packet] & !bits(results[packet].length.get(simd).simd_gt(limit));
            rest[packet] &= !slice[packet];
        }
        let most = most_magnitude(query.cone, splat(simd, nearest))[0];
        let query = CastQuery { most_magnitude: (most < query.magnitude).then_some(most), ..*query };
        caster.cast(simd.level(), &query, &slice, None, None);
        shadowed.iter_mut().zip(caster.found).for_each(|(shadowed, found)| *shadowed |= found);
    }
    shadowed
}

/// Of some blocked chords, returns those that only their own instance blocks, and only until they are lifted. A sun's
/// chords stay parallel, and a lamp's still end at it.
#[inline(never)]
#[simd]
pub fn freed_by_lifts<S: Simd>(
    simd: S,
    query: &CastQuery<'_>,
    results: &[RayResults; LANES],
    (mut rest, lifts): (RaySet, &[Lanes3; LANES]),
    are_parallel: bool,
    caster: &mut RayCaster,
) -> RaySet {
    let mut freed = [0; LANES];
    while packets_of(&rest) != 0 {
        let packet = first_lane(packets_of(&rest));
        let (instance, mut rays) = (results[packet].hits.instance[first_lane(rest[packet])], [0; LANES]);
        for packet in each_bit(packets_of(&rest)) {
            rays[packet] = equal_to(simd, &results[packet].hits.instance, instance) & rest[packet];
            rest[packet] &= !rays[packet];
        }
        let others = CastQuery { filter: InstanceFilter::AllBut(instance as usize), ..*query };
        let blocked = cast_by_depth(simd, &others, results, rays, caster);
        for packet in each_bit(packets_of(&rays)) {
            rays[packet] &= !blocked[packet];
            let lift = V3::select(mask(simd, rays[packet]), lifts[packet].get(simd), V3::splat(simd, Vec3A::ZERO));
            let chords = &mut caster.chords[packet];
            let to = if are_parallel { chords.to.get(simd) + lift } else { chords.to.get(simd) };
            chords.set_straight(chords.from.get(simd) + lift, to);
        }
        let itself = CastQuery { filter: InstanceFilter::Only(instance as usize), ..*query };
        let blocked = cast_by_depth(simd, &itself, results, rays, caster);
        (0..LANES).for_each(|packet| freed[packet] |= rays[packet] & !blocked[packet]);
    }
    freed
}
