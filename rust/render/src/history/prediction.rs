//! Moves the last picture to where the camera now sees it, cell by cell, and judges how right each cell still is.

use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_simd::{ALL, Bits, F, LANES, Lanes, bits, each_bit, lerp, mask, paired, splat};
use geodesic_trace::{BLOCK, PACKET, TILE, cell};
use glam::{UVec2, Vec2, Vec3A, Vec4};
use rayon::prelude::*;

use super::hybrid_guide::HybridGuide;
use super::motion::{OCTAVE, PatchMotion, nearness_of, octave_before};
use super::path_map::{Block, PathMap, tile_in_band};
use super::photon_ring::PhotonRing;
use super::picture::Picture;
use super::resampling::resample;
use super::source::Source;
use super::square::{Square, Weights, cell_middles};
use crate::cell::{Cell, TileCells, contrast};
use crate::frame_context::FrameContext;
use crate::picture::Region;
use crate::tile_scheduler::Target;

/// The search for a cell's surface takes steps of this many pixels, and at most so many.
const SEARCH_STEP: f32 = 3.0;
const MOST_STEPS: f32 = 64.0;
/// A surface with less than this share of the greatest nearness round it is not part of the nearest one.
const BEHIND: f32 = 0.7;
/// The most pixels by which the surface that is found may move otherwise than the search took it to.
const MOST_MISFIT: f32 = 0.5;

/// A tile whose motion may be wrong by more pixels than this is solved by itself, and not with its patch.
const MOST_DOUBT: f32 = 0.5;

/// A cell is stale once parts of it have moved wrongly by this many pixels, however plain they are. The same in a
/// photon ring.
const STALE_SLIP: f32 = 8.0;
const STALE_RING_SLIP: f32 = 7.0;
/// It is stale once its tones are wrong by this much: behind an outline, all over, or in its gloss.
const STALE_BEHIND: f32 = 0.33;
const STALE_SHIFT: f32 = 0.5;
const STALE_GLOSS: f32 = 0.12;
/// The least that a cell of a photon ring gains in a frame.
const RING_STALENESS: f32 = 0.1;
/// The share of its detail that resampling takes, halfway between pixels.
const BLUR: f32 = 0.05;
/// Resampling spreads an outline's colours into the cells behind it, where they would stay as a trail. So a cell is
/// stale once its pixels have this many times the contrast of the cells that they came from, and this much more.
const STALE_CONTRAST: (f32, f32) = (1.5, 0.02);

/// Where a cell's pixels come from.
#[derive(Clone, Copy)]
struct Origin {
    /// In the last picture. It is NaN where there is nothing to move.
    corner: Vec2,
    /// See [`Overlap::contrast`](super::source::Overlap::contrast).
    contrast: f32,
}

impl Origin {
    const NONE: Self = Self { corner: Vec2::NAN, contrast: 0.0 };
}

pub struct Prediction<'a> {
    pub frame: &'a FrameContext<'a>,
    pub now: &'a PathMap,
    pub before: &'a PathMap,
    pub source: Source<'a>,
    pub rings: &'a [PhotonRing],
    pub hybrid_guide: Option<HybridGuide<'a>>,
}

/// How each cell of a tile has moved.
struct Found {
    known: Bits,
    nearness: Lanes,
    shift: [Lanes; 2],
    /// How `shift` changes with the nearness, and by how many pixels for each pixel.
    parallax: [Lanes; 2],
    stretch: Lanes,
    ratio: Lanes,
    turn: Lanes,
    doubt: Lanes,
}

impl Prediction<'_> {
    /// `expected` gets the greatest nearness that each cell should have, or 0 if it has come from outside the picture.
    /// It must be called in the renderer's pool.
    pub fn fill(&self, picture: &mut Picture, expected: &mut [[f32; LANES]]) {
        let region = picture.region;
        let bands = picture.target().bands(region, BLOCK).collect::<Vec<_>>().into_par_iter();
        let expected = expected.par_chunks_mut((region.tiles().x * (BLOCK / TILE)) as usize);
        bands
            .zip(expected)
            .zip(self.now.blocks.par_chunks(self.now.columns()))
            .with_max_len(1)
            .for_each(|((mut band, expected), blocks)| self.fill_band(region, blocks, &mut band, expected));
    }

    /// For one row of blocks.
    fn fill_band(&self, region: Region, blocks: &[Block], band: &mut Target<'_>, expected: &mut [[f32; LANES]]) {
        let (level, patches) = (self.frame.settings.simd.level, || blocks.iter().flat_map(Block::patches));
        let [mut of_patch, mut of_tile] = [(); 2].map(|()| PatchMotion::new(self.now, self.before));
        let mut origins = vec![[Origin::NONE; LANES]; band.cells.len()];
        for patch in patches() {
            of_patch.begin(patch, patch.square);
            for corner in patch.tiles(region) {
                let mut found = dispatch!(level, simd => self.find(simd, &mut of_patch, corner));
                if patch.square.side > TILE && (found.known != ALL || found.doubt.0.iter().any(|&it| it > MOST_DOUBT)) {
                    of_tile.begin(patch, Square::tile(corner));
                    found = dispatch!(level, simd => self.find(simd, &mut of_tile, corner));
                }
                let tile = tile_in_band(region, corner);
                let outputs = (&mut band.cells[tile], &mut origins[tile], &mut expected[tile]);
                dispatch!(level, simd => self.move_cells(simd, &found, (region, corner), outputs));
            }
        }
        dispatch!(level, simd => self.move_pixels(simd, region, &origins, band));
        let Some(guide) = &self.hybrid_guide else { return };
        for corner in patches().flat_map(|patch| patch.tiles(region)) {
            let (at, width) = (corner - region.corner, region.size.x as usize);
            let (sources, first) = (
                &origins[tile_in_band(region, corner)].map(|it| it.corner),
                (at.y % BLOCK) as usize * width + at.x as usize,
            );
            dispatch!(level, simd => guide.update(simd, self.frame, (corner, sources), (band, first, width)));
        }
    }

    /// Finds the nearest surface of the last picture that has moved onto each cell of a tile.
    #[inline(never)]
    #[simd]
    fn find<S: Simd>(&self, simd: S, motion: &mut PatchMotion<'_>, corner: UVec2) -> Found {
        let weights = &motion.square.cell_weights(simd, corner);
        let ([x, y], origin) = (cell_middles(simd, corner), self.source.picture.region.corner.as_vec2());
        let places = [x - origin.x, y - origin.y];
        let [least, most] = self.range(simd, motion, weights, places);
        let ends = [octave_before(simd, least) + OCTAVE, octave_before(simd, most)];
        let (far, near) = (motion.on_shell(weights, ends[0]), motion.on_shell(weights, ends[1]));
        let (furthest, per_span) = (nearness_of(ends[0]), (nearness_of(ends[1]) - nearness_of(ends[0])).recip());
        let parallax = [(near.shift[0] - far.shift[0]) * per_span, (near.shift[1] - far.shift[1]) * per_span];
        let speed = parallax[0].abs().max(parallax[1].abs());

        // From near to far along the line on which each ray's points were seen.
        let steps = (speed.reduce_max() * (most - least) / SEARCH_STEP).ceil().clamp(1.0, MOST_STEPS);
        let (mut nearness, mut open) = (splat(simd, least), ALL);
        for step in 0..steps as u32 {
            let [outer, middle] = [1.0, 0.5].map(|part| most + (least - most) * (step as f32 + part) / steps);
            let x = parallax[0].mul_add(middle - furthest, places[0] + far.shift[0]).to_array();
            let y = parallax[1].mul_add(middle - furthest, places[1] + far.shift[1]).to_array();
            let mut seen = [0.0; LANES];
            for lane in each_bit(open) {
                seen[lane] = self.source.nearest_at(Vec2::new(x[lane], y[lane]));
            }
            let seen = F::load_array(simd, seen);
            // A ray that is far behind a surface has passed its edge.
            let depth = (seen - outer) * speed;
            let meets = open & bits(depth.simd_ge(0.0) & depth.simd_lt(2.0 * SEARCH_STEP));
            let is_last = step + 1 == steps as u32;
            nearness = mask(simd, if is_last { open } else { meets }).select(seen, nearness);
            open &= !meets;
            if open == 0 {
                break;
            }
        }

        let share = ((nearness - furthest) * per_span).min(1.0);
        let mut nearness = nearness * lerp(far.ratio, near.ratio, share);
        // What is behind a lens moves otherwise than what is before it, so that line may miss the nearest surface.
        let behind = bits(nearness.simd_lt(BEHIND * most) & (speed * (most - least)).simd_gt(SEARCH_STEP));
        if behind != 0 {
            let front = motion.at(weights, splat(simd, most));
            let (x, y, mut found) = (places[0] + front.shift[0], places[1] + front.shift[1], nearness.to_array());
            for lane in each_bit(behind & front.known) {
                let seen = self.source.nearest_at(Vec2::new(x[lane], y[lane]));
                found[lane] = if seen >= BEHIND * most { seen * front.ratio[lane] } else { found[lane] };
            }
            nearness = F::load_array(simd, found);
        }
        let (own, mut stretch) = (motion.at(weights, nearness), splat(simd, 0.0));
        for (axis, component) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
            let (far, near) = (far.shift[component], near.shift[component]);
            stretch = stretch.max(lerp(paired(far, axis) - far, paired(near, axis) - near, share).abs());
        }
        Found {
            known: own.known & far.known & near.known,
            nearness: Lanes::of(nearness),
            shift: [Lanes::of(own.shift[0]), Lanes::of(own.shift[1])],
            parallax: [Lanes::of(parallax[0]), Lanes::of(parallax[1])],
            stretch: Lanes::of(stretch / PACKET as f32),
            ratio: Lanes::of(own.ratio),
            turn: Lanes::of(own.turn),
            doubt: Lanes::of(own.doubt),
        }
    }

    /// The least and greatest nearness that a tile may show.
    #[inline(always)]
    fn range<S: Simd>(
        &self,
        simd: S,
        motion: &mut PatchMotion<'_>,
        weights: &Weights<S>,
        [x, y]: [F<S>; 2],
    ) -> [f32; 2] {
        const MIDDLE: usize = 5;
        let place = Vec2::new(x[MIDDLE], y[MIDDLE]);
        let [least, most] = self.source.range_at(place);
        let shell = octave_before(simd, least.min(most)) + OCTAVE;
        let [across, down] = motion.on_shell(weights, shell).shift;
        let [least, most] = self.source.range_at(place + Vec2::new(across[MIDDLE], down[MIDDLE]));
        [least.min(most), most]
    }

    #[inline(never)]
    #[simd]
    fn move_cells<S: Simd>(
        &self,
        _simd: S,
        found: &Found,
        (region, corner): (Region, UVec2),
        (cells, origins, expected): (&mut TileCells, &mut [Origin; LANES], &mut [f32; LANES]),
    ) {
        for lane in 0..LANES {
            let first = corner + cell(lane) * PACKET;
            let place = first.as_vec2() + PACKET as f32 / 2.0;
            let (mut moved, nearest) = match found.known & 1 << lane != 0 {
                true => self.move_cell(found, lane, place - self.source.picture.region.corner.as_vec2()),
                false => (None, f32::INFINITY),
            };
            if nearest == f32::INFINITY {
                moved = self.move_with_ring(place, corner);
            }
            expected[lane] = nearest;
            let is_whole = (first + PACKET).cmple(region.corner + region.size).all();
            (cells[lane], origins[lane]) =
                moved.filter(|_| is_whole).unwrap_or((Cell { staleness: 1.0, ..Cell::default() }, Origin::NONE));
        }
    }

    /// Row by row of cells, which is the quickest order for memory.
    #[inline(never)]
    #[simd]
    fn move_pixels<S: Simd>(&self, simd: S, region: Region, origins: &[[Origin; LANES]], band: &mut Target<'_>) {
        let (source, width) = (self.source.picture, region.size.x as usize);
        let across = region.tiles().x as usize;
        for (row, tiles) in origins.chunks(across).flat_map(|tiles| [tiles; 4]).enumerate() {
            let cells = tiles.iter().flat_map(|origins| &origins[row % 4 * 4..][..4]);
            for (column, &Origin { corner, contrast }) in cells.enumerate().filter(|(_, it)| !it.corner.x.is_nan()) {
                let (start, rows) =
                    (4 * (row * width + column), resample(simd, &source.pixels, source.region.size, corner));
                for (y, colors) in rows.into_iter().enumerate() {
                    colors.store_slice(band.pixels[start + y * width..][..4].as_flattened_mut());
                }
                let (cell_now, found) =
                    (&mut band.cells[row / 4 * across + column / 4][row % 4 * 4 + column % 4], contrast_of(rows));
                if found > STALE_CONTRAST.0 * contrast + STALE_CONTRAST.1 {
                    cell_now.staleness = 1.0;
                } else if contrast.is_finite() {
                    cell_now.contrast = cell_now.contrast.max(found.min(contrast));
                }
                for pixel in (0..if band.guide.is_empty() { 0 } else { LANES }).map(cell) {
                    let from = ((corner + 0.5).as_uvec2() + pixel).min(source.region.size - 1);
                    let to = start + pixel.y as usize * width + pixel.x as usize;
                    let from = (from.y * source.region.size.x + from.x) as usize;
                    band.guide[to] = source.guide[from];
                    if self.hybrid_guide.is_some() {
                        band.pixels[to][3] = source.pixels[from][3];
                    }
                }
            }
        }
    }

    /// The same as [`move_cell`](Self::move_cell), for a place on the film that may be in a photon ring.
    #[inline(never)]
    fn move_with_ring(&self, place: Vec2, tile: UVec2) -> Option<(Cell, Origin)> {
        let (ring, picture) = (self.rings.iter().find(|ring| ring.holds(place))?, self.source.picture);
        let (before, slip) = ring.follow(place);
        let before = before - picture.region.corner.as_vec2();
        let (corner, overlap) = (before - PACKET as f32 / 2.0, self.source.overlap_at(before));
        let is_inside =
            corner.cmpge(Vec2::ZERO).all() && (corner + PACKET as f32).cmple(picture.region.size.as_vec2()).all();
        // Its tiles become stale in different frames.
        let dither = 0.6 + 0.8 * (tile.as_vec2() / TILE as f32).dot(Vec2::new(0.755, 0.57)).fract();
        let moved = Cell {
            age: overlap.cell.age.saturating_add(1),
            staleness: overlap.cell.staleness + (slip / STALE_RING_SLIP).max(RING_STALENESS) * dither,
            ..*overlap.cell
        };
        (is_inside && self.source.range_at(before)[1] < ring.nearness && moved.staleness < 1.0)
            .then_some((moved, Origin { corner, contrast: f32::INFINITY }))
    }

    /// The cell and where its pixels come from, unless it is stale; and its greatest nearness.
    #[inline(always)]
    fn move_cell(&self, found: &Found, lane: usize, place: Vec2) -> (Option<(Cell, Origin)>, f32) {
        let pair = |[x, y]: &[Lanes; 2]| Vec2::new(x.0[lane], y.0[lane]);
        let (mut place, parallax, ratio) = (place + pair(&found.shift), pair(&found.parallax), found.ratio.0[lane]);
        let (speed, mut source, mut doubt) = (parallax.length(), self.source.overlap_at(place), found.doubt.0[lane]);
        let mut misfit = source.near * ratio - found.nearness.0[lane];
        let mut uncovered = 0.0;
        if misfit.abs() * speed > MOST_MISFIT {
            // The search has found one side of an outline, and the cell may be on the other.
            let (gap, beside) = (misfit.abs() * speed, self.source.overlap_at(place + parallax * misfit));
            let rest = (beside.near - source.near) * ratio;
            if rest.abs() * speed <= MOST_MISFIT {
                (place, doubt, source, misfit) = (place + parallax * misfit, doubt + 0.1 * gap, beside, rest);
            } else if misfit < 0.0 {
                // It is just uncovered. What is beside it may do for a frame or two.
                (uncovered, misfit) = (gap, 0.0);
            }
        }
        let corner = place + parallax * misfit - PACKET as f32 / 2.0;
        let outside =
            (-corner).max(corner + PACKET as f32 - self.source.picture.region.size.as_vec2()).max_element().max(0.0);
        if outside >= 1.0 {
            return (None, 0.0);
        }
        if !(source.can_move && misfit.abs() * speed <= MOST_MISFIT) {
            return (None, f32::INFINITY);
        }

        // An outline moves with its nearer side, so what is behind it slips.
        let own = source.cell;
        let (slip, phase) = ((source.near - source.far) * speed + uncovered, corner - corner.floor());
        let shifted = doubt + outside + found.stretch.0[lane] + own.slope.abs().max_element() * speed;
        let gloss = own.gloss * found.turn.0[lane];
        let blur = BLUR * 2.0 * (phase * (1.0 - phase)).element_sum();
        let mut moved = Cell {
            age: own.age.saturating_add(1),
            near: source.near * ratio,
            far: source.near * ratio,
            offset: Vec2::ZERO,
            error: source.error + own.detail * (blur + shifted) + slip * source.far_detail + gloss,
            staleness: source.staleness
                + (slip + outside + 2.0 * doubt) / STALE_SLIP
                + slip * source.far_detail / STALE_BEHIND
                + shifted * own.detail / STALE_SHIFT
                + gloss / STALE_GLOSS,
            ..*own
        };
        if let Some(offset) = source.offset {
            (moved.near, moved.far) = (own.near * ratio, own.far * ratio);
            moved.offset =
                (offset - parallax * misfit).clamp(Vec2::splat(-(PACKET as f32)), Vec2::splat(PACKET as f32));
            // Where the outline is in the cell beside it, this one has some of what is behind.
            if moved.offset.abs().max_element() > PACKET as f32 / 2.0 && source.far < source.near {
                (moved.far, moved.far_detail) = (source.far * ratio, source.far_detail);
            }
        }
        let origin = Origin { corner, contrast: source.contrast };
        (Some((moved, origin)).filter(|_| moved.staleness < 1.0), source.near * ratio)
    }
}

/// [`Cell::contrast`], of four rows of four pixels.
#[inline(always)]
fn contrast_of<S: Simd>([a, b, c, d]: [F<S>; 4]) -> f32 {
    let columns = |rows: F<S>| bytemuck::cast::<_, [Vec4; 4]>(rows.to_array()).map(Vec3A::from_vec4);
    let (least, most) = (columns(a.min(b).min(c.min(d))), columns(a.max(b).max(c.max(d))));
    contrast(least[0].min(least[1]).min(least[2].min(least[3])), most[0].max(most[1]).max(most[2].max(most[3])))
}
