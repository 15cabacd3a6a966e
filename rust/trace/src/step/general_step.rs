//! Chooses each step's length, and takes it.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_scene::SceneSnapshot;

use super::coast::may_coast;
use super::cruise::{Wake, cruise};
use super::nystrom::{self, Step};
use super::{Medium, Rays, Surroundings};
use crate::lanes::{
    ALL, Bits, F, Lanes, Mask, V3, bits, close_recip, greatest, least, mask, rough_rsqrt, rough_sqrt, splat,
};

/// A step is cut to a fifth at most each time, so this many tries span any range of lengths that matters.
const MAX_TRIES: u32 = 12;

/// A bundle's samples may each stretch their step by this factor, to land on a field's surface together.
pub const LANDING_STRETCH: f32 = 1.3;

/// A step that can meet no field's surface may be this many times as long as one chord could follow.
pub const MOST_CHORDS: f32 = 8.0;

/// A step is taken again if its error or its sag is over this many times what was aimed for.
pub const MOST_EXCESS: f32 = 1.5;

/// Rays set out among new fields by at most this share of their distance from a hole.
const FIRST_STEP: f32 = 0.2;

/// The rays that did not move, because they are finished or at a throat.
#[derive(Clone, Copy, Default)]
pub struct Ended {
    /// No field lies ahead.
    pub escaped: Bits,
    pub absorbed: Bits,
    /// They are where the index has no value.
    pub exhausted: Bits,
    /// They are falling into the throat of `wormhole`.
    pub crossing: Bits,
    pub wormhole: usize,
    /// They are at another throat, or need more care than the rest. Their turn comes later.
    pub waiting: Bits,
    /// How many chords beyond the first it takes to follow the others' step.
    pub extra_chords: u32,
}

impl Ended {
    #[inline(always)]
    pub fn all(&self) -> Bits {
        self.escaped | self.absorbed | self.exhausted | self.crossing | self.waiting
    }
}

/// What is known of the rays.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    /// They are the samples of a bundle, with its middle one in this lane, and pass through small fields. They must
    /// move alike, for the rays between them to be interpolated.
    Bundle(usize),
    /// This field acts on them all, so no search is needed for the others.
    Within(usize),
    Anywhere,
}

impl Scope {
    #[inline(always)]
    pub(super) fn middle(self) -> Option<usize> {
        if let Self::Bundle(middle) = self { Some(middle) } else { None }
    }

    /// Whether a step may be taken by just these rays.
    #[inline(always)]
    pub(super) fn can_go<S: Simd>(self, rays: Mask<S>) -> bool {
        if self.middle().is_some() { bits(rays) == ALL } else { bits(rays) != 0 }
    }
}

/// Moves the live rays by one step. `None` if they are a bundle's, and cannot move alike.
#[inline(always)]
pub fn advance<S: Simd>(
    simd: S,
    scene: &SceneSnapshot,
    medium: &Medium,
    around: &mut Surroundings,
    rays: &mut Rays<S>,
    live: Bits,
    scope: Scope,
) -> Option<Ended> {
    if medium.sources.is_empty() {
        return Some(Ended { escaped: live, ..Ended::default() });
    }
    let mut may_set_out = around.wake.as_ref().is_none_or(|wake| !wake.serves(live, scope));
    loop {
        if let Some(ended) = cruise(simd, medium, around, rays, live, scope) {
            return Some(ended);
        }
        match survey_and_step(simd, scene, medium, around, rays, live, (scope, may_set_out))? {
            Surveyed::Stepped(ended) => return Some(ended),
            Surveyed::SetOut => may_set_out = false,
        }
    }
}

enum Surveyed {
    Stepped(Ended),
    /// The rays have not moved, but have a wake to cruise in.
    SetOut,
}

#[inline(never)]
#[simd]
fn survey_and_step<S: Simd>(
    simd: S,
    scene: &SceneSnapshot,
    medium: &Medium,
    around: &mut Surroundings,
    rays: &mut Rays<S>,
    live: Bits,
    (scope, may_set_out): (Scope, bool),
) -> Option<Surveyed> {
    around.wake = None;
    let bundle = scope.middle();
    let clear = (rays.position - V3::splat(simd, medium.extent.0)).rough_length().mul_add(1.04, medium.extent.1);
    let survey = around.survey(scene, medium, rays, clear, live, scope);
    // A bundle goes on while it can, as its other samples may soon be doomed too.
    let absorbed = if bundle.is_none() || survey.doomed == live { survey.doomed } else { survey.ended.absorbed };
    let exhausted = survey.ended.exhausted & !absorbed;
    let ended =
        Ended { absorbed, exhausted, crossing: survey.ended.crossing & !(absorbed | exhausted), ..survey.ended };
    let is_torn = ended.all() != 0 || around.acting.iter().any(|&(_, acted_on)| acted_on != ALL);
    if bundle.is_some() && is_torn && absorbed != live && ended.crossing != live {
        return None;
    }
    let live = live & !ended.all();
    if live == 0 {
        return Some(Surveyed::Stepped(ended));
    }
    let (bent, cell) = (mask(simd, survey.bent & live), survey.cell);
    let per_error = (medium.accuracy.step_error * survey.leniency).recip();
    let wake = (cell.is_none() && survey.is_calm).then_some(Wake {
        rays: bits(bent),
        scope,
        per_error,
        distance: Lanes(survey.distance.min(1e18).to_array()),
        is_lenient: survey.is_lenient,
        may_cruise: survey.bow.is_infinite(),
        may_coast: may_coast(medium, around),
        is_fresh: false,
    });
    if let Some(wake) = wake.filter(|wake| may_set_out && wake.may_cruise && ended.all() == 0 && bits(bent) == live) {
        around.wake = Some(Wake { is_fresh: true, ..wake });
        rays.stride = bent.select(clear.min(survey.distance * FIRST_STEP), rays.stride);
        return Some(Surveyed::SetOut);
    }

    let turn = nystrom::turn(around.bend(medium, cell, [rays.position, rays.residue], rays.direction), rays.direction);
    let (curvature, radius) = (turn.rough_length(), rough_rsqrt(turn.dot(turn)));
    let by_sag = one_chord(medium, rays, turn);
    let shortest = rays.position.magnitude().mul_add(1e-6, 1e-12);
    // A step leaves its tangent by K·h/2 of its length, or twice that if the bend grows along it.
    let mut open = (survey.clearance * (0.999 / LANDING_STRETCH)).min(radius * survey.bow);
    if let ([only], true) = (&around.nearby[..], survey.bent == live && survey.bow.is_infinite())
        && medium.sources[*only].is_solid()
    {
        // A surface that can only be left is not missed for a little more sag.
        open = open.max(by_sag * 2.0);
    }
    let mut wanted = survey.longest_step.min(by_sag.max(open.min(by_sag * MOST_CHORDS)));

    let mut tries = 0;
    loop {
        wanted = bent.select(shared(bent, wanted, bundle.is_some()).max(shortest), clear);

        // Most steps are deep inside their fields.
        let is_in_open = bits(survey.clearance.simd_gt(wanted * LANDING_STRETCH) & bent) == live;
        let surface = if is_in_open {
            splat(simd, f32::INFINITY)
        } else {
            surface_distance(medium, around, rays, turn, curvature, (&mut wanted, bundle.is_some()), live)
        };
        let escaped = live & !bits(bent | surface.is_finite());
        let mut length = if bundle.is_some() && !is_in_open {
            land_together(surface, wanted, escaped)?
        } else {
            wanted.min(surface)
        };
        let moving = mask(simd, live & !escaped);

        let mut step = Step::take(medium, around, cell, rays, turn, moving.select(length, splat(simd, 0.0)));
        let sags = sags(medium, rays, &step, length);
        let excess = length
            .simd_le(open * LANDING_STRETCH)
            .select(sags * MOST_CHORDS.powi(-2), sags)
            .max(step.error * per_error);
        let is_too_long = bent & !excess.simd_le(MOST_EXCESS) & length.simd_gt(shortest);
        tries += 1;
        if is_too_long.any_true() && tries < MAX_TRIES {
            let factor = (rough_rsqrt(excess) * 0.85).max_precise(0.2);
            wanted = is_too_long.select(length * factor, wanted);
            continue;
        }

        if let Some(middle) = bundle
            && !(is_in_open && is_narrow(step.position, middle, survey.clearance - length))
        {
            let heading = if escaped == 0 { (step.position - rays.position).normalize() } else { rays.direction };
            for &field in &around.nearby {
                if medium.sources[field].may_hide_in(rays.position, heading, length, middle) {
                    return None;
                }
            }
        }
        let stride = length.simd_lt(wanted).select(wanted, length * growth(excess));
        let landed = bent & length.simd_eq(surface);
        if landed.any_true() {
            length += settle(medium, around, &mut step, landed, length);
        }
        let extra_chords = extra_chords(medium, rays, &step, length, bent & sags.simd_gt(MOST_EXCESS));
        around.wake = wake.map(|wake| Wake { rays: bits(bent & !landed), ..wake });
        rays.go(moving, &step, length);
        rays.stride = moving.select(bent.select(stride, splat(simd, f32::INFINITY)), rays.stride);
        return Some(Surveyed::Stepped(Ended { escaped, extra_chords, ..ended }));
    }
}

/// Rays that could step about as far do so exactly, which keeps their chords side by side.
#[inline(always)]
pub fn shared<S: Simd>(lanes: Mask<S>, wanted: F<S>, is_bundle: bool) -> F<S> {
    let common = splat(wanted.simd, least(lanes, wanted));
    if is_bundle { common } else { wanted.simd_lt(common + common).select(common, wanted) }
}

/// A chord of length `h` sags by `K·h²/8`. This is the `h` at which that is the allowed share of the path so far.
#[inline(always)]
pub fn one_chord<S: Simd>(medium: &Medium, rays: &Rays<S>, turn: V3<S>) -> F<S> {
    let (sag, curvature, radius) = (medium.accuracy.sag, turn.rough_length(), rough_rsqrt(turn.dot(turn)));
    (rough_sqrt((rays.length * (8.0 * sag)).mul_add(curvature, 16.0 * sag * sag)) + 4.0 * sag) * radius
}

/// A step's sag, over what one chord may have.
#[inline(always)]
pub fn sags<S: Simd>(medium: &Medium, rays: &Rays<S>, step: &Step<S>, length: F<S>) -> F<S> {
    step.curvature * (length * length * close_recip((rays.length + length).max(1e-20) * (8.0 * medium.accuracy.sag)))
}

/// The next step over the last.
#[inline(always)]
pub fn growth<S: Simd>(excess: F<S>) -> F<S> {
    (rough_rsqrt(rough_sqrt(excess)) * 0.85).min(3.0)
}

/// See [`Ended::extra_chords`].
#[inline(always)]
pub fn extra_chords<S: Simd>(medium: &Medium, rays: &Rays<S>, step: &Step<S>, length: F<S>, sagging: Mask<S>) -> u32 {
    // Chords may grow as the root of the path's length, so they are spaced evenly in that.
    if sagging.all_false() {
        return 0;
    }
    let span = length * close_recip(rough_sqrt(rays.length + length) + rough_sqrt(rays.length));
    greatest(sagging, span * rough_sqrt(step.curvature * (0.4 / medium.accuracy.sag))).min(2.0 * MOST_CHORDS) as u32
}

/// The path length to each ray's next field surface, if it is near. Shortens `wanted` to approach one gently.
#[inline(always)]
fn surface_distance<S: Simd>(
    medium: &Medium,
    around: &Surroundings,
    rays: &Rays<S>,
    turn: V3<S>,
    curvature: F<S>,
    (wanted, is_bundle): (&mut F<S>, bool),
    live: Bits,
) -> F<S> {
    let reach = *wanted * LANDING_STRETCH;
    let mut surface = reach;
    // The chord's heading depends on its length, so aim again once that is roughly known.
    for pass in 0..2 {
        let heading = rays.direction.toward(turn, surface.min(*wanted) * 0.5).normalize();
        let found = around.next_surface(medium, rays, heading, reach, live);
        if pass == 1 {
            return (found.simd_lt(surface * 2.0) | surface.simd_gt(reach)).select(found, surface);
        }
        surface = found;
        let lands = mask(reach.simd, live) & surface.simd_lt(reach);
        if (lands & curvature.simd_gt(1e-18)).all_false() {
            break;
        }
        let gentle = curvature.recip() * medium.accuracy.landing_turn;
        *wanted = lands.select(wanted.min(gentle.max(surface * if is_bundle { 0.7 } else { 0.9 })), *wanted);
    }
    surface
}

/// Slides the end of a curved step onto the surface that it was aimed at, and returns by how much. A bundle's samples
/// must all end on the same side of it.
#[inline(always)]
fn settle<S: Simd>(medium: &Medium, around: &Surroundings, step: &mut Step<S>, landed: Mask<S>, length: F<S>) -> F<S> {
    let limit = length * 0.1;
    let mut rest = limit;
    for &field in &around.nearby {
        rest = medium.sources[field].nearest_crossing(step.position, step.direction, rest);
    }
    let rest = (landed & rest.abs().simd_lt(limit)).select(rest, splat(rest.simd, 0.0));
    step.position = step.position.toward(step.direction.toward(step.last_turn, rest * 0.5), rest);
    step.direction = step.direction.toward(step.last_turn, rest).normalize();
    rest
}

/// Whether a bundle's samples are all within `room` of its middle one.
#[inline(always)]
pub fn is_narrow<S: Simd>(positions: V3<S>, middle: usize, room: F<S>) -> bool {
    let spread = positions.relative_to(middle).magnitude();
    2.0 * spread.reduce_max() < room.reduce_min()
}

/// Step lengths by which a bundle's samples all reach the next surface, or all stop short of it.
#[inline(always)]
fn land_together<S: Simd>(surface: F<S>, wanted: F<S>, escaped: Bits) -> Option<F<S>> {
    if escaped != 0 {
        return (escaped == ALL).then_some(wanted);
    }
    let (wanted, first) = (wanted.reduce_min(), surface.reduce_min());
    if surface.simd_lt(wanted * LANDING_STRETCH).all_true() {
        return Some(surface);
    }
    if first > 0.25 * wanted { Some(splat(surface.simd, wanted.min(0.85 * first))) } else { None }
}
