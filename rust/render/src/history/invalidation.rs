//! Finds the cells that the scene's changes reach: directly, or by their shadows and their light.

use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_geometry::Aabb3;
use geodesic_material::{Lamp, LightParams};
use geodesic_simd::{ALL, Bits, F, LANES, Lanes, Lanes3, V3, bits, each_bit, map3, mask, max_where, min_where, splat};
use geodesic_trace::{BLOCK, PathSample, TILE, lanes_in};
use glam::{UVec2, Vec3A};
use rayon::prelude::*;

use super::changes::Changes;
use super::path_map::{Patch, PathMap, ROUGHEST, tile_in_band};
use super::picture::Picture;
use crate::cell::TileCells;
use crate::frame_context::FrameContext;

/// Paths are followed in chords, each of which ends at this many times the length of its start.
const CHORD_GROWTH: f32 = 2.0;
/// One that sags by more pixels than the first of these is shortened, down to the second.
const MOST_SAG: f32 = 4.0;
const LEAST_GROWTH: f32 = 1.15;
/// From a cell's middle to beyond its corners, in pixels. Filters and rounding reach a little further.
const CELL_RADIUS: f32 = 4.0;
/// The share by which a cell's surfaces may be further or nearer than it says.
const LENGTH_MARGIN: f32 = 0.02;

/// Sixteen boxes to a vector.
struct Boxes<'a> {
    each: &'a [Aabb3],
    corners: Vec<[Lanes3; 2]>,
}

/// Sixteen segments, each with a radius.
#[derive(Clone, Copy)]
struct Capsules<S: Simd> {
    from: V3<S>,
    to: V3<S>,
    radius: F<S>,
}

/// A patch's rays between two lengths.
struct Chord {
    lengths: [f32; 2],
    ends: [PathSample; 2],
    /// The world that they are all in, if the rays between them can be interpolated.
    world: Option<u8>,
    /// How far a cell's rays may be from its middle one at each end, and that from the chord.
    radii: [f32; 2],
    sag: f32,
}

pub struct Invalidation<'a> {
    frame: &'a FrameContext<'a>,
    map: &'a PathMap,
    /// For each world: [`Changes::seen`], [`Changes::casting`] and [`Changes::lit`].
    boxes: Vec<[Boxes<'a>; 3]>,
    changes: &'a [Changes],
    /// The length of the first chord, and that beyond which nothing has changed.
    lengths: [f32; 2],
}

impl<'a> Boxes<'a> {
    fn new(each: &'a [Aabb3]) -> Self {
        let corners = |run: &[Aabb3]| {
            let mut corners = [Lanes3::default(); 2];
            for (lane, bounds) in run.iter().cycle().take(LANES).enumerate() {
                corners[0].set_lane(lane, bounds.min.into());
                corners[1].set_lane(lane, bounds.max.into());
            }
            corners
        };
        Self { each, corners: each.chunks(LANES).map(corners).collect() }
    }

    /// Those of `lanes` that touch one.
    #[inline(always)]
    fn touched_by<S: Simd>(&self, capsules: &Capsules<S>, lanes: Bits) -> Bits {
        let (simd, mut touched) = (capsules.radius.simd, 0);
        if lanes == 0 || self.each.is_empty() {
            return 0;
        }
        let all = capsules.around(lanes);
        for ([min, max], run) in self.corners.iter().zip(self.each.chunks(LANES)) {
            for bounds in each_bit(all.touch(min.get(simd), max.get(simd))).filter_map(|lane| run.get(lane)) {
                touched |= capsules.touch(V3::splat(simd, bounds.min), V3::splat(simd, bounds.max)) & lanes;
                if touched == lanes {
                    return touched;
                }
            }
        }
        touched
    }
}

impl<S: Simd> Capsules<S> {
    /// One that holds some of them, in every lane.
    #[inline(always)]
    fn around(&self, lanes: Bits) -> Self {
        let (simd, chosen) = (self.radius.simd, mask(self.radius.simd, lanes));
        let from = map3!(self.from, |it| splat(simd, min_where(chosen, it).midpoint(max_where(chosen, it))));
        let to = map3!(self.to, |it| splat(simd, min_where(chosen, it).midpoint(max_where(chosen, it))));
        let reach = (self.from - from).max_abs().max((self.to - to).max_abs()) + self.radius;
        Self { from, to, radius: splat(simd, max_where(chosen, reach)) }
    }

    /// The middle and radius of a ball round each.
    #[inline(always)]
    fn balls(&self) -> (V3<S>, F<S>) {
        let middle = self.from.lerp(self.to, splat(self.radius.simd, 0.5));
        (middle, (self.to - middle).length() + self.radius)
    }

    /// Those that may reach into a lamp's range and cone.
    #[inline(always)]
    fn lit_by(&self, lamp: &Lamp) -> Bits {
        let (simd, (middle, radius)) = (self.radius.simd, self.balls());
        let outward = middle - V3::splat(simd, lamp.position);
        let distance = outward.length();
        let mut is_beyond = distance.simd_gt(radius + lamp.range);
        if let Some(cone) = lamp.cone {
            is_beyond |= outward.dot(V3::splat(simd, cone.axis)).simd_lt(distance * cone.edge - radius * 2.0);
        }
        !bits(is_beyond)
    }

    /// Those that may touch a box each.
    #[inline(always)]
    fn touch(&self, min: V3<S>, max: V3<S>) -> Bits {
        let (radius, simd) = (V3::broadcast(self.radius), self.radius.simd);
        let rate = map3!(self.to - self.from, |it| it.abs().max(1e-20).copysign(it).recip());
        let (low, high) = ((min - radius - self.from) * rate, (max + radius - self.from) * rate);
        let (mut enter, mut leave) = (splat(simd, 0.0), splat(simd, 1.0));
        for (low, high) in [(low.x, high.x), (low.y, high.y), (low.z, high.z)] {
            (enter, leave) = (enter.max(low.min(high)), leave.min(low.max(high)));
        }
        !bits(enter.simd_gt(leave))
    }
}

impl<'a> Invalidation<'a> {
    /// There are changes for each world. `None` if none has a place.
    pub fn new(frame: &'a FrameContext<'a>, map: &'a PathMap, changes: &'a [Changes]) -> Option<Self> {
        let lists = || changes.iter().map(|it| [&it.seen, &it.casting, &it.lit]);
        let lamps = changes.iter().flat_map(|it| &it.lamps).map(|lamp| lamp.position.length() + lamp.range);
        let furthest = lists().flatten().flatten().map(|it| it.max_abs().length()).chain(lamps).reduce(f32::max)?;
        // A lens may send a ray back past the eye.
        let fields = frame
            .worlds
            .iter()
            .flat_map(|world| world.scene.fields.rows.iter().map(|it| it.center().distance(world.eye)));
        let detour = 3.0 * frame.worlds.len() as f32 * fields.fold(0.0, f32::max);
        let last = (furthest + detour + frame.worlds[0].options.aperture).min(1e12);
        let lengths = [frame.camera.near.max(1e-4 * last.min(1e3)), last];
        Some(Self {
            frame,
            map,
            changes,
            boxes: lists().map(|lists| lists.map(|it| Boxes::new(it))).collect(),
            lengths,
        })
    }

    /// Makes the cells stale that the changes reach. It must be called in the renderer's pool.
    pub fn apply(&self, picture: &mut Picture) {
        let (region, columns) = (picture.region, picture.region.tiles().x);
        let bands = picture.cells.par_chunks_mut((columns * (BLOCK / TILE)) as usize);
        bands.zip(self.map.blocks.par_chunks(self.map.columns())).with_max_len(1).for_each(|(cells, blocks)| {
            let mut chords = Vec::new();
            for patch in blocks.iter().flat_map(|block| block.patches()) {
                let index = |corner| tile_in_band(region, corner);
                let kept = patch.tiles(region).flat_map(|it| &cells[index(it)]).filter(|it| it.staleness < 1.0);
                let Some([far, near]) =
                    kept.map(|it| [it.far, it.near]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
                else {
                    continue;
                };
                dispatch!(self.frame.settings.simd.level, simd => {
                    self.follow(simd, patch, [near, far], &mut chords);
                    for corner in patch.tiles(region).filter(|_| !chords.is_empty()) {
                        self.mark_tile(simd, patch, corner, &chords, &mut cells[index(corner)]);
                    }
                });
            }
        });
    }

    /// Finds the chords of a patch that matter, for surfaces between two values of nearness.
    #[simd]
    fn follow<S: Simd>(&self, simd: S, patch: &Patch, [near, far]: [f32; 2], chords: &mut Vec<Chord>) {
        let surfaces = [(1.0 - LENGTH_MARGIN) / near, (1.0 + LENGTH_MARGIN) / far];
        // Shadows fall any distance from what casts them.
        let has_shadows = self.boxes.iter().any(|[_, casting, _]| !casting.each.is_empty());
        let scene = self
            .frame
            .worlds
            .iter()
            .filter_map(|it| it.query().extent())
            .map(|(center, radius)| center.length() + radius);
        let last = surfaces[1].min(self.lengths[1] + if has_shadows { scene.sum() } else { 0.0 });
        let (mut lengths, mut start) = ([0.0, self.lengths[0]], patch.path.sample(splat(simd, 0.0)));
        chords.clear();
        while lengths[0] < last && start.reached != 0 {
            let end = patch.path.sample(splat(simd, lengths[1]));
            let ([from, to], pixel) =
                ([start.position.get(simd), end.position.get(simd)], self.map.pixel_at(lengths[1]));
            let span = lengths[1] - lengths[0];
            let sag = 0.25 * span * (end.direction.get(simd) - start.direction.get(simd)).length().reduce_max();
            if sag > MOST_SAG * pixel && lengths[0] > 0.0 && lengths[1] > LEAST_GROWTH * lengths[0] {
                lengths[1] = (lengths[0] * lengths[1]).sqrt();
                continue;
            }
            let world = start.common_world().filter(|&world| {
                let is_unbroken = (to - from).length().simd_le(1.01 * span).all_true();
                is_unbroken && end.common_world() == Some(world) && patch.roughness(&end.position, pixel) <= ROUGHEST
            });
            let radius = |points: V3<S>, length: f32| {
                CELL_RADIUS
                    * (points.relative_to(0).length().reduce_max() / (1.4 * patch.square.side as f32))
                        .max(self.map.pixel_at(length))
            };
            let chord = Chord {
                lengths,
                ends: [start, end],
                world,
                radii: [radius(from, lengths[0]), radius(to, lengths[1])],
                sag,
            };
            let has_surfaces = lengths[1] >= surfaces[0];
            if has_surfaces || world.is_none_or(|world| self.may_see(simd, &chord, world)) {
                chords.push(chord);
            }
            (lengths, start) = ([lengths[1], lengths[1] * CHORD_GROWTH], end);
        }
    }

    #[inline(always)]
    fn may_see<S: Simd>(&self, simd: S, chord: &Chord, world: u8) -> bool {
        let [from, to] = &chord.ends;
        let rays = Capsules {
            from: from.position.get(simd),
            to: to.position.get(simd),
            radius: splat(simd, chord.radii[0].max(chord.radii[1]) + chord.sag),
        };
        self.boxes[usize::from(world)][0].touched_by(&rays.around(ALL), 1) != 0
    }

    #[simd]
    fn mark_tile<S: Simd>(&self, simd: S, patch: &Patch, corner: UVec2, chords: &[Chord], cells: &mut TileCells) {
        let (mut open, mut lengths) = (0, [Lanes::default(); 2]);
        for (lane, cell) in cells.iter().enumerate() {
            let spread = cell.slope.abs().element_sum() * CELL_RADIUS;
            open |= Bits::from(cell.staleness < 1.0) << lane;
            lengths[0].0[lane] = (1.0 - LENGTH_MARGIN) / (cell.near + spread);
            lengths[1].0[lane] = (1.0 + LENGTH_MARGIN) / (cell.far - spread).max(0.0);
        }
        let (weights, [first, last]) =
            (patch.square.cell_weights(simd, corner), [lengths[0].get(simd), lengths[1].get(simd)]);
        let mut stale = 0;
        for chord in chords {
            let [start, end] = chord.lengths;
            let lanes = open & !stale & bits(last.simd_ge(start));
            if lanes == 0 {
                break;
            }
            let Some(world) = chord.world else {
                // Where its rays go from here is not known.
                stale |= if self.reaches_beyond(chord) { lanes } else { 0 };
                continue;
            };
            let from = weights.mix_vectors(&chord.ends[0].position);
            let along = (weights.mix_vectors(&chord.ends[1].position) - from) * splat(simd, (end - start).recip());
            let to = from.add_scaled(along, last.min(end) - start);
            let growth = (chord.radii[1] - chord.radii[0]).max(0.0) / (end - start);
            let rays =
                Capsules { from, to, radius: (last.min(end) - start).mul_add(growth, chord.radii[0] + chord.sag) };
            let [seen, _, lit] = &self.boxes[usize::from(world)];
            stale |= seen.touched_by(&rays, lanes);
            let lanes = lanes & !stale & bits(first.simd_le(end));
            if lanes != 0 {
                let surfaces = Capsules { from: from.add_scaled(along, first.max(start) - start), ..rays };
                stale |= lit.touched_by(&surfaces, lanes) | self.shadowed(world, &surfaces, lanes);
                for lamp in &self.changes[usize::from(world)].lamps {
                    stale |= lanes & surfaces.lit_by(lamp);
                }
            }
        }
        each_bit(stale).for_each(|lane| cells[lane].staleness = 1.0);
    }

    /// Whether anything has changed in a world that a chord's rays are in.
    fn reaches_beyond(&self, chord: &Chord) -> bool {
        let is_in = |world: u8| chord.ends.iter().any(|end| end.reached & lanes_in(&end.scene_id, world) != 0);
        (0..).zip(self.changes).any(|(world, changes)| is_in(world) && changes.has_places())
    }

    /// Those of `lanes` whose surfaces, which lie in these capsules, may have another shadow.
    #[inline(always)]
    fn shadowed<S: Simd>(&self, world: u8, surfaces: &Capsules<S>, lanes: Bits) -> Bits {
        let (simd, casting, context) =
            (surfaces.radius.simd, &self.boxes[usize::from(world)][1], self.frame.shading(world));
        if casting.each.is_empty() {
            return 0;
        }
        let (from, radius) = surfaces.balls();
        let casts = |params: &LightParams| params.shadow_opacity > 0.0 && params.color != glam::Vec3::ZERO;
        let (mut stale, length) = (0, max_where(mask(simd, lanes), from.length()) + self.lengths[1]);
        for sun in context.world.scene.suns.iter().filter(|sun| casts(&sun.params)) {
            let flare = (sun.size * sun.params.shadow_scale).clamp(0.0, 1.0).tan();
            // A cone, as ever wider capsules.
            let mut end = length;
            for piece in 0..if flare > 0.0 { 5 } else { 1 } {
                let start = if flare > 0.0 && piece < 4 { end / 4.0 } else { 0.0 };
                let [near, far] =
                    [from + V3::splat(simd, sun.toward * start), from + V3::splat(simd, sun.toward * end)];
                let rays = Capsules { from: near, to: far, radius: radius + (sun.params.shadow_blur + flare * end) };
                (stale, end) = (stale | casting.touched_by(&rays, lanes & !stale), start);
            }
        }
        for lamp in context.lights.lamps.iter().filter(|lamp| casts(&lamp.params)) {
            let to = V3::splat(simd, Vec3A::from(lamp.position));
            let distance = (to - from).length();
            let blur = distance.mul_add(lamp.params.shadow_blur, lamp.size * lamp.params.shadow_scale);
            let reached = lanes & !stale & bits(distance.simd_lt(radius.mul_add(2.0, lamp.range)));
            stale |= casting.touched_by(&Capsules { from, to, radius: radius + blur }, reached);
        }
        stale
    }
}
