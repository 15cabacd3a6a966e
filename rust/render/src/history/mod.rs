//! Makes a live picture from the last one, and traces only what that cannot give.
//!
//! 1. The [`PathMap`]s of the two frames say where each point has gone, even through a lens.
//! 2. [`Prediction`] moves the picture there, in cells of 4×4 pixels.
//! 3. [`Invalidation`] finds the cells that the scene's [`Changes`] reach.
//! 4. Those are traced, with the cells that [`refresh`] takes to be the most wrong.

mod changes;
mod hybrid_guide;
mod invalidation;
mod motion;
mod path_map;
mod photon_ring;
mod picture;
mod prediction;
mod refresh;
mod resampling;
mod source;
mod square;
mod witnesses;

use std::mem::swap;

use changes::{Changes, WorldState};
use geodesic_scene::{Camera, Projection};
use geodesic_simd::{ALL, Bits, LANES};
use glam::UVec2;
use hybrid_guide::HybridGuide;
use invalidation::Invalidation;
use path_map::PathMap;
use photon_ring::{PhotonRing, Viewing};
pub use picture::Picture;
use prediction::Prediction;
use rayon::prelude::*;
use refresh::Newcomers;
use source::{Source, SourceIndex};
use tracing::info_span;
use witnesses::Witnesses;

use crate::camera_rays::CameraRays;
use crate::cell::TileCells;
use crate::frame_context::FrameContext;
use crate::hybrid::FieldRegions;
use crate::picture::{Pixel, Region};
use crate::settings::Settings;
use crate::tile_scheduler::Target;

/// A film of up to this many pixels is traced whole, since that takes little longer than reusing it.
pub const SMALL_FILM: usize = 1 << 16;

/// The most bytes that history takes for each pixel of the film. Paths that need more are not followed.
const MOST_BYTES: usize = 64;

/// A cell is stale once something has moved that makes up this share of its colour.
const STALE_INDIRECT: f32 = 0.1;
/// With redshift, the whole picture is stale once the eye's clock has changed its rate by this share.
const STALE_LAPSE: f32 = 0.004;

/// Traces some cells of each tile into a picture, or else all.
pub type Trace<'a> = dyn FnMut(Target<'_>, Option<&[Bits]>) + 'a;

#[derive(Default)]
pub struct History {
    pub picture: Picture,
    /// The one before it, whose memory the next takes.
    spare: Picture,
    map: PathMap,
    spare_map: PathMap,
    /// What the picture shows, if it can be reused.
    shown: Option<Shown>,
    /// For each tile: whether it is as a still would have it.
    is_exact: Vec<bool>,
    has_more_samples: bool,
    source_index: SourceIndex,
    expected: Vec<[f32; LANES]>,
}

struct Shown {
    camera: Camera,
    rays: CameraRays,
    settings: Settings,
    is_hybrid: bool,
    worlds: Vec<WorldState>,
}

impl Shown {
    fn of(frame: &FrameContext<'_>, is_hybrid: bool) -> Self {
        let worlds = (0..frame.worlds.len() as u8).map(|world| WorldState::of(&frame.shading(world))).collect();
        Self { camera: *frame.camera, rays: frame.camera_rays, settings: *frame.settings, is_hybrid, worlds }
    }

    fn viewing(&self) -> Viewing<'_> {
        (&self.worlds[0].scene, &self.camera, &self.rays)
    }

    fn bends_like(&self, other: &Self) -> bool {
        self.worlds.iter().zip(&other.worlds).all(|(own, other)| own.bends_like(other))
    }

    /// Whether the camera's rays go other ways.
    fn has_moved_since(&self, before: &Self) -> bool {
        (self.camera, self.settings.size) != (before.camera, before.settings.size) || !self.bends_like(before)
    }

    /// Whether its picture can be made from that of another.
    fn can_follow(&self, before: &Self) -> bool {
        let kind = |Self { camera, settings, is_hybrid, worlds, .. }: &Self| {
            let size = if *is_hybrid { settings.size } else { UVec2::ZERO };
            // Parallel rays that turn move far things most, which nearness does not tell apart.
            let axes = (camera.projection == Projection::Orthogonal).then_some(camera.axes);
            let lens = (camera.projection, camera.near, camera.far, camera.cull_mask, axes);
            (
                lens,
                Settings { size, depth_of_field: None, ..*settings },
                settings.blur().is_some(),
                *is_hybrid,
                worlds.len(),
            )
        };
        kind(self) == kind(before) && (!self.settings.shifts_colors || self.bends_like(before))
    }
}

impl History {
    /// Whether the picture is as a still would have it.
    pub fn is_exact(&self) -> bool {
        self.is_exact.iter().all(|&it| it)
    }

    /// The picture, for a pass that adds samples to it. Cells that are traced later will lack those.
    pub fn for_more_samples(&mut self) -> Target<'_> {
        self.has_more_samples = true;
        self.picture.target()
    }

    /// Makes the picture of a frame's region, and returns whether it has reused the last one. It must be called in the
    /// renderer's pool.
    pub fn advance(
        &mut self,
        frame: &FrameContext<'_>,
        (region, field_regions): (Region, Option<&FieldRegions>),
        may_reuse: bool,
        trace: &mut Trace<'_>,
    ) -> bool {
        let (settings, before, is_hybrid) = (frame.settings, self.shown.take(), field_regions.is_some());
        let can_reuse = may_reuse && region.size.min_element() > 0;
        let has_guide = is_hybrid || settings.blur().is_some();
        let mut shown = can_reuse.then(|| Shown::of(frame, is_hybrid));
        let before = before.filter(|before| shown.as_ref().is_some_and(|it| it.can_follow(before)));
        let has_moved = shown.as_ref().is_some_and(|shown| {
            before.as_ref().is_none_or(|before| region != self.picture.region || shown.has_moved_since(before))
        });
        if has_moved {
            swap(&mut self.map, &mut self.spare_map);
            let most_bytes = bytes_for_a_map(settings, region, has_guide);
            shown = shown.filter(|_| info_span!("path_map").in_scope(|| self.map.trace(frame, region, most_bytes)));
        }
        if shown.is_none() {
            (self.spare, self.map, self.spare_map) = Default::default();
        }
        let is_reused = shown.as_ref().zip(before.as_ref()).is_some_and(|(shown, before)| {
            self.reuse(frame, (region, field_regions), ([shown, before], has_moved), trace)
        });
        if !is_reused {
            self.picture.resize(region, has_guide, shown.is_some());
            trace(self.picture.target(), None);
            self.is_exact = vec![true; self.picture.cells.len()];
        }
        (self.shown, self.has_more_samples) = (shown, false);
        is_reused
    }

    /// Returns false if the whole picture must be traced after all.
    fn reuse(
        &mut self,
        frame: &FrameContext<'_>,
        (region, field_regions): (Region, Option<&FieldRegions>),
        ([shown, before], has_moved): ([&Shown; 2], bool),
        trace: &mut Trace<'_>,
    ) -> bool {
        let worlds = (0..).zip(shown.worlds.iter().zip(&before.worlds));
        let changes: Vec<Changes> =
            worlds.map(|(id, (now, before))| now.changes_since(before, &frame.shading(id), has_moved)).collect();
        let has_changed = has_moved || changes.iter().any(Changes::is_any);
        // Which pixels take more samples depends on their neighbours.
        let needs_whole = !has_changed && frame.settings.adaptive_samples > 0 && !self.is_exact();
        let mut staleness = changes.iter().map(|it| it.staleness).fold(0.0, f32::max);
        if shown.settings.shifts_colors {
            let lapse = |camera: &Camera| frame.scene.lapse_at(camera.eye.as_dvec3()) as f32;
            staleness += (lapse(&shown.camera) / lapse(&before.camera) - 1.0).abs() / STALE_LAPSE;
        }
        if needs_whole || staleness >= 1.0 || staleness.is_nan() {
            return false;
        }

        let parallax = shown.camera.eye.distance(before.camera.eye) / self.map.pixel.1.max(1e-9)
            * f32::from(self.map.pixel.1 > 0.0);
        if has_moved {
            let is_same_size = shown.settings.size == before.settings.size;
            let rings = if is_same_size { PhotonRing::all(shown.viewing(), before.viewing()) } else { Vec::new() };
            let (rays, eye) = (&before.rays, before.camera.eye - shown.camera.eye);
            let guide = field_regions.map(|field_regions| HybridGuide {
                field_regions,
                rays,
                region: self.picture.region,
                eye,
            });
            info_span!("predict").in_scope(|| self.predict(frame, region, parallax, &rings, guide));
        }
        if has_moved || staleness > 0.0 || self.has_more_samples {
            self.is_exact = vec![false; self.picture.cells.len()];
        }
        let span = info_span!("invalidate").entered();
        Invalidation::new(frame, &self.map, &changes).inspect(|it| it.apply(&mut self.picture));
        self.age(staleness, has_moved, has_changed, changes.iter().any(|it| it.is_sky_new));
        let mut traced = Vec::new();
        refresh::choose(&self.picture, &self.is_exact, !has_moved, &mut traced);
        drop(span);

        let witnesses = changes.iter().any(|it| it.is_relit).then(|| Witnesses::new(&self.picture, &traced));
        trace(self.picture.target(), Some(&traced));
        if witnesses.is_some_and(|before| !before.are_unchanged(&self.picture)) {
            return false;
        }
        if has_moved {
            self.follow_newcomers(&mut traced, parallax, trace);
        } else {
            let is_whole = frame.settings.adaptive_samples == 0;
            self.is_exact
                .iter_mut()
                .zip(&traced)
                .filter(|(_, cells)| **cells == ALL)
                .for_each(|(it, _)| *it = is_whole);
        }
        true
    }

    fn predict(
        &mut self,
        frame: &FrameContext<'_>,
        region: Region,
        parallax: f32,
        rings: &[PhotonRing],
        hybrid_guide: Option<HybridGuide<'_>>,
    ) {
        let has_guide = !self.picture.guide.is_empty();
        if self.spare_map.size == self.map.size {
            swap(&mut self.picture, &mut self.spare);
        } else {
            self.spare.resize(region, has_guide, true);
            self.spare.stretch(&self.picture);
        }
        self.picture.resize(region, has_guide, true);
        self.expected.resize(self.picture.cells.len(), [0.0; LANES]);
        let source = Source::new(&self.spare, parallax, &mut self.source_index);
        let prediction = Prediction { frame, now: &self.map, before: &self.spare_map, source, rings, hybrid_guide };
        prediction.fill(&mut self.picture, &mut self.expected);
    }

    /// Adds the changes that have no place.
    fn age(&mut self, staleness: f32, has_moved: bool, has_changed: bool, is_sky_new: bool) {
        self.picture.cells.par_iter_mut().zip(&mut self.is_exact).for_each(|(cells, is_exact)| {
            for cell in cells {
                let indirect = if has_changed { cell.indirect / STALE_INDIRECT } else { 0.0 };
                cell.staleness += staleness + indirect + f32::from(is_sky_new && cell.far == 0.0);
                cell.age = cell.age.saturating_add(u16::from(!has_moved && !*is_exact));
                *is_exact &= cell.staleness == 0.0;
            }
        });
    }

    /// Traces on from the cells that show something unexpected, for as far as that reaches.
    fn follow_newcomers(&mut self, traced: &mut [Bits], parallax: f32, trace: &mut Trace<'_>) {
        const MOST_REACH: i32 = 16;
        let (mut latest, mut round) = (traced.to_vec(), 0);
        loop {
            let newcomers =
                Newcomers { picture: &self.picture, expected: &self.expected, traced, least_gap: parallax.recip() };
            let Some(more) = newcomers.surroundings(&latest, (2 + round * round).min(MOST_REACH)) else { return };
            trace(self.picture.target(), Some(&more));
            traced.iter_mut().zip(&more).for_each(|(traced, more)| *traced |= more);
            (latest, round) = (more, round + 1);
        }
    }
}

/// Half of what is left of [`MOST_BYTES`] after the last picture, and the cells of two frames with their index.
fn bytes_for_a_map(settings: &Settings, region: Region, has_guide: bool) -> usize {
    let pixels = size_of::<Pixel>() * (1 + usize::from(has_guide)) * region.size.element_product() as usize;
    let cells = 3 * size_of::<TileCells>() * region.tiles().element_product() as usize;
    // A smaller picture is of a film that a budget has shrunk.
    (MOST_BYTES * settings.pixel_count().max(SMALL_FILM)).saturating_sub(pixels + cells) / 2
}
