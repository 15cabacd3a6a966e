//! Motion vectors through curved light: where the last frame saw the points that a patch's rays now pass.
//!
//! They are solved for the patch's own rays on shells of fixed path length, by Newton's method in the last frame's
//! [`PathMap`]. Every other point's are interpolated.

use std::array::from_fn;
use std::cell::OnceCell;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_simd::{ALL, Bits, F, Lanes, Lanes3, V3, bits, exp2, first_lane, lerp, log2, mask, max_where, splat};
use geodesic_trace::BLOCK;
use glam::{Vec2, Vec3A};

use super::path_map::{Patch, PathMap, ROUGHEST};
use super::square::{Square, Weights, third_difference};

/// The shells for each doubling of the length, and the last one, which stands for the sky.
pub const OCTAVE: i32 = 4;
const SKY: i32 = OCTAVE * 30;

/// The four rays in the middle of a patch.
const INNER: Bits = 0x0660;

const MOST_ITERATIONS: u32 = 5;
/// A step of Newton's that is shorter than this share of a patch's side leaves almost no error.
const LAST_STEP: f32 = 1.0 / 48.0;
/// In pixels.
const LONGEST_STEP: f32 = 96.0;
/// The rays are first found where they have turned by less than this, since a lens may show a point more than once.
const UNTURNED: f32 = 0.03;

/// On a lens's ring the picture of a point moves without limit, so there may be no solution. Then a move of a pixel
/// from where the lens has gone is taken to be as bad as a miss of this many.
const RESTRAINT: f32 = 0.2;
/// A miss that is left counts as magnified by up to about this much.
const MOST_MAGNIFICATION: f32 = 50.0;

/// For a square's rays, at one length.
#[derive(Clone, Copy)]
struct Shell {
    /// In pixels, to where the last frame saw their points.
    shift: [Lanes; 2],
    /// The length there, over that now.
    ratio: Lanes,
    /// The most radians by which their direction has changed.
    turn: f32,
    /// The pixels by which `shift` may be wrong.
    doubt: Lanes,
}

/// Where a square's rays are at one length, from the last frame's eye.
#[derive(Clone, Copy)]
struct Target {
    length: f32,
    world: u8,
    points: Lanes3,
    heading: Lanes3,
}

/// The same as a [`Shell`], for sixteen points.
#[derive(Clone, Copy)]
pub struct Motion<S: Simd> {
    /// The points for which there is one.
    pub known: Bits,
    pub shift: [F<S>; 2],
    pub ratio: F<S>,
    pub turn: F<S>,
    pub doubt: F<S>,
}

/// The motion of one patch at a time, or of a part of one. Shells are solved as they are needed.
pub struct PatchMotion<'a> {
    now: &'a PathMap,
    before: &'a PathMap,
    /// The last film's pixels for each of this one's.
    zoom: Vec2,
    patch: Option<&'a Patch>,
    pub square: Square,
    /// See [`Self::lens_motion`].
    lens: OnceCell<Option<(f32, [Lanes; 2])>>,
    shells: Vec<(i32, Option<Shell>)>,
}

/// The nearness of a shell.
#[inline(always)]
pub fn nearness_of(shell: i32) -> f32 {
    const STEPS: [f32; 4] = [1.0, 0.840_896_4, 0.707_106_77, 0.594_603_54];
    f32::from_bits(((127 - shell.div_euclid(4)) as u32) << 23) * STEPS[shell.rem_euclid(4) as usize]
}

/// The last shell before each point.
#[inline(always)]
fn shells_before<S: Simd>(nearness: F<S>) -> F<S> {
    (log2(nearness) * -OCTAVE as f32).floor().max(-SKY as f32).min(SKY as f32)
}

/// The last before a point, of the shells that are an octave apart.
#[inline(always)]
pub fn octave_before<S: Simd>(simd: S, nearness: f32) -> i32 {
    (shells_before(splat(simd, nearness))[0] as i32).div_euclid(OCTAVE) * OCTAVE
}

impl<'a> PatchMotion<'a> {
    pub fn new(now: &'a PathMap, before: &'a PathMap) -> Self {
        Self {
            now,
            before,
            zoom: before.size.as_vec2() / now.size.as_vec2(),
            patch: None,
            lens: OnceCell::new(),
            square: Square::default(),
            shells: Vec::new(),
        }
    }

    pub fn begin(&mut self, patch: &'a Patch, square: Square) {
        (self.patch, self.square) = (Some(patch), square);
        self.lens.take();
        self.shells.clear();
    }

    /// Of the points that the rays with these weights reach at a nearness each.
    #[inline(always)]
    pub fn at<S: Simd>(&mut self, weights: &Weights<S>, nearness: F<S>) -> Motion<S> {
        let (simd, inner) = (nearness.simd, shells_before(nearness));
        let (zero, is_sky) = (splat(simd, 0.0), inner.simd_ge(SKY as f32));
        let fall = 1.0 - nearness_of(1);
        let outward = is_sky.select(zero, (-nearness * exp2(inner / OCTAVE as f32) + 1.0) * fall.recip());
        let mut motion = Motion { known: ALL, shift: [zero; 2], ratio: zero, turn: zero, doubt: zero };
        let mut shell = inner.reduce_min();
        while shell <= SKY as f32 {
            let (as_inner, as_outer) = (inner.simd_eq(shell), inner.simd_eq(shell - 1.0));
            let share = as_inner.select(-outward + 1.0, as_outer.select(outward, zero));
            let own = self.on_shell(weights, shell as i32);
            motion.known &= own.known | !bits(as_inner | as_outer);
            motion.shift = [own.shift[0].mul_add(share, motion.shift[0]), own.shift[1].mul_add(share, motion.shift[1])];
            motion.ratio = own.ratio.mul_add(share, motion.ratio);
            motion.turn = own.turn.mul_add(share, motion.turn);
            motion.doubt = own.doubt.mul_add(share, motion.doubt);
            shell = if as_inner.any_true() { shell + 1.0 } else { -max_where(inner.simd_gt(shell), -inner) };
        }
        motion
    }

    #[inline(always)]
    pub fn on_shell<S: Simd>(&mut self, weights: &Weights<S>, shell: i32) -> Motion<S> {
        let (simd, shell) = (weights.simd(), shell.min(SKY));
        let index = match self.shells.iter().position(|(known, _)| *known == shell) {
            Some(index) => index,
            None => self.add_shell(simd, shell),
        };
        let zero = splat(simd, 0.0);
        match &self.shells[index].1 {
            Some(Shell { shift: [x, y], ratio, turn, doubt }) => Motion {
                known: ALL,
                shift: [weights.mix(x), weights.mix(y)],
                ratio: weights.mix(ratio),
                turn: splat(simd, *turn),
                doubt: weights.mix(doubt).abs(),
            },
            None => Motion { known: 0, shift: [zero; 2], ratio: zero + 1.0, turn: zero, doubt: zero },
        }
    }

    #[inline(never)]
    #[simd]
    fn add_shell<S: Simd>(&mut self, simd: S, shell: i32) -> usize {
        let solve = |patch: &Patch| {
            let (nearness, length) = (nearness_of(shell), nearness_of(shell).recip());
            let target = self.target(simd, patch, length)?;
            let mut guess = self.guess_from_shells(simd, nearness);
            // A whole block is too far from any lens to see a point twice.
            if guess.is_none() && patch.square.side < BLOCK {
                guess = self.lens_motion(simd, patch, length);
            }
            let is_sure = |shell: &Shell| shell.doubt.0[0] < 1.0;
            self.solve(simd, &target, &guess.unwrap_or_default(), 0.0)
                .filter(is_sure)
                .or_else(|| self.solve(simd, &target, &self.lens_motion(simd, patch, length)?, RESTRAINT))
        };
        let solved = self.patch.and_then(solve);
        self.shells.push((shell, solved));
        self.shells.len() - 1
    }

    /// Motion is nearly linear in the nearness, so the two shells that are closest in that tell it well.
    #[inline(always)]
    fn guess_from_shells<S: Simd>(&self, simd: S, nearness: f32) -> Option<[Lanes; 2]> {
        let solved =
            self.shells.iter().filter_map(|(shell, it)| Some((nearness_of(*shell) - nearness, &it.as_ref()?.shift)));
        let closer = |a: &(f32, _), b: &(f32, _)| a.0.abs().total_cmp(&b.0.abs());
        let (gap, first) = solved.clone().min_by(closer)?;
        let Some((other_gap, second)) = solved.filter(|it| it.0 != gap).min_by(closer) else { return Some(*first) };
        let share = splat(simd, (gap / (gap - other_gap)).max(-2.0));
        let axis = |axis: usize| Lanes::of(lerp(first[axis].get(simd), second[axis].get(simd), share));
        Some([axis(0), axis(1)])
    }

    /// The motion of the place where the rays begin to bend, if that is before `length`.
    #[simd]
    fn lens_motion<S: Simd>(&self, simd: S, patch: &Patch, length: f32) -> Option<[Lanes; 2]> {
        let solve = || {
            let unturned = patch.path.length_before_turn(simd, UNTURNED).filter(|&it| it > 0.0)?;
            Some((unturned, self.solve(simd, &self.target(simd, patch, unturned)?, &Default::default(), 0.0)?.shift))
        };
        self.lens.get_or_init(solve).filter(|(unturned, _)| *unturned < length).map(|(_, shift)| shift)
    }

    #[simd]
    fn target<S: Simd>(&self, simd: S, patch: &Patch, length: f32) -> Option<Target> {
        let sample = patch.path.sample(splat(simd, length));
        let world = sample
            .common_world()
            .filter(|_| patch.roughness(&sample.position, self.now.pixel_at(length)) <= ROUGHEST)?;
        let (mut points, mut heading) = (sample.position.get(simd), sample.direction.get(simd));
        if self.square.side < patch.square.side {
            let weights = patch.square.weights(self.square.places(simd));
            (points, heading) = (weights.mix_vectors(&sample.position), weights.mix_vectors(&sample.direction));
        }
        let moved = self.now.eyes[usize::from(world)] - self.before.eyes[usize::from(world)];
        Some(Target {
            length,
            world,
            points: Lanes3::of(points + V3::splat(simd, moved)),
            heading: Lanes3::of(heading),
        })
    }

    /// With a [`RESTRAINT`], it stays near to the guess.
    #[inline(never)]
    #[simd]
    fn solve<S: Simd>(&self, simd: S, target: &Target, guess: &[Lanes; 2], restraint: f32) -> Option<Shell> {
        // Lengths are measured in the last frame's unbent pixels.
        let (Target { length, world, .. }, own) = (*target, self.square.places(simd));
        let (per_pixel, zero) = (self.before.pixel_at(length).recip(), splat(simd, 0.0));
        let mut x = (own[0] + guess[0].get(simd)) * self.zoom.x;
        let mut y = (own[1] + guess[1].get(simd)) * self.zoom.y;
        let (start, mut ratio, mut turn, mut missed, mut open) = ([x, y], zero, zero, zero, ALL);
        let mut last_longest = f32::INFINITY;
        for _ in 0..MOST_ITERATIONS {
            let (mut rest, mut longest) = (open, 0.0f32);
            while rest != 0 {
                let first = first_lane(if rest & INNER != 0 { rest & INNER } else { rest });
                let other = self.before.patch_at(Vec2::new(x[first], y[first]));
                let (middle, reach) = (other.square.corner.as_vec2() + other.square.side as f32 / 2.0, other.reach);
                let lanes = rest & bits((x - middle.x).abs().max((y - middle.y).abs()).simd_le(reach)) | 1 << first;
                rest &= !lanes;
                let seen = other.path.sample(splat(simd, length));
                seen.common_world().filter(|&it| it == world)?;
                let weights = other.square.weights([x, y]);
                let [by_x, by_y] = other.square.slope_weights([x, y], &weights);
                let (heading, miss) = (
                    weights.mix_vectors(&seen.direction),
                    target.points.get(simd) - weights.mix_vectors(&seen.position),
                );
                let along = miss.dot(heading);
                let longer = along.mul_add(length.recip(), 1.0);
                let scale = (along * (self.before.pixel.1 * per_pixel) + 1.0) * per_pixel;
                let slopes = [by_x.mix_vectors(&seen.position) * scale, by_y.mix_vectors(&seen.position) * scale];
                let miss = miss.add_scaled(heading, -along) * splat(simd, per_pixel);
                let [step_x, step_y] = newton_step(heading, slopes, miss, (restraint, [start[0] - x, start[1] - y]));
                let (size, chosen) = (step_x.abs().max(step_y.abs()), mask(simd, lanes));
                longest = longest.max(max_where(chosen, size));
                let share = (size.recip() * LONGEST_STEP).min(1.0);
                (x, y) = (chosen.select(step_x.mul_add(share, x), x), chosen.select(step_y.mul_add(share, y), y));
                if restraint > 0.0 {
                    // The lens magnifies what is left of the miss.
                    let [x, y] = newton_step(heading, slopes, miss, (1.0 / MOST_MAGNIFICATION, [zero; 2]));
                    missed = chosen.select((miss.length() * 0.5).max(x.abs().max(y.abs())), missed);
                }
                ratio = chosen.select(longer, ratio);
                turn = chosen.select((heading - target.heading.get(simd)).length(), turn);
                open &= !(lanes
                    & bits(
                        size.simd_lt(LAST_STEP * other.square.side as f32 + 4.0 * restraint) & longer.simd_gt(0.25),
                    ));
            }
            // Near a ring it wanders.
            if restraint == 0.0 && open != 0 && longest > 0.5 * last_longest {
                return None;
            }
            last_longest = longest;
            if open == 0 {
                let shift = [x / self.zoom.x - own[0], y / self.zoom.y - own[1]];
                let doubt = 0.1 * third_difference(&from_fn(|lane| Vec3A::new(shift[0][lane], shift[1][lane], 0.0)));
                let shift = [Lanes::of(shift[0]), Lanes::of(shift[1])];
                let (ratio, doubt) = (Lanes::of(ratio), Lanes::of(missed + doubt));
                return Some(Shell { shift, ratio, turn: turn.reduce_max(), doubt });
            }
        }
        None
    }
}

/// The move on the film that brings rays nearest to points that they `miss`. `slopes` are the rays' own moves for each
/// pixel across and down. A `restraint` pulls it towards the move that is given with it.
#[inline(always)]
fn newton_step<S: Simd>(
    heading: V3<S>,
    [across, down]: [V3<S>; 2],
    miss: V3<S>,
    (restraint, back): (f32, [F<S>; 2]),
) -> [F<S>; 2] {
    let (across, down) =
        (across.add_scaled(heading, -across.dot(heading)), down.add_scaled(heading, -down.dot(heading)));
    let pull = restraint * restraint;
    let (a, b, c) = (across.dot(across) + (pull + 1e-4), across.dot(down), down.dot(down) + (pull + 1e-4));
    let (u, v) = (back[0].mul_add(pull, across.dot(miss)), back[1].mul_add(pull, down.dot(miss)));
    let inverse = a.mul_sub(c, b * b).recip();
    [c.mul_sub(u, b * v) * inverse, a.mul_sub(v, b * u) * inverse]
}
