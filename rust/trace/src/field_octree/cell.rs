//! One cell of the field grid: a least-squares cubic for the fields that it can stand in for, and a list of the rest.

use std::array::from_fn;
use std::sync::atomic::Ordering;
use std::sync::{LazyLock, OnceLock};

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_geometry::Aabb3;
use geodesic_simd::{F, LANES, Lanes, V3, splat};
use glam::{Vec3, Vec3A};

use super::{LEAST_OVERLAP, OctreeInputs};
use crate::field::{PreparedField, Termination};

/// A cubic is fitted over this many times its cell's size, so that a step may leave the cell.
const DOMAIN: f32 = 2.0;
/// The share of that which steps may use: about as far as the outermost samples.
const USABLE: f32 = 0.9;

/// A cell is split while its listed fields cost more than this. A surface costs more than its field, as steps end on
/// it.
const MAX_CELL_COST: usize = 10;
const SURFACE_COST: usize = 6;

/// The misfit allowed, over the tolerance. A misfit is orthogonal to every cubic, so most of it cancels along a step,
/// and what is left adds at random from cell to cell.
const MISFIT: f32 = 1.0;

/// The degrees in X, Y and Z of the products of Legendre polynomials that make a cubic.
const TERMS: [[usize; 3]; 20] = [
    [0, 0, 0],
    [1, 0, 0],
    [0, 1, 0],
    [0, 0, 1],
    [2, 0, 0],
    [1, 1, 0],
    [0, 2, 0],
    [1, 0, 1],
    [0, 1, 1],
    [0, 0, 2],
    [3, 0, 0],
    [2, 1, 0],
    [1, 2, 0],
    [0, 3, 0],
    [2, 0, 1],
    [1, 1, 1],
    [0, 2, 1],
    [1, 0, 2],
    [0, 1, 2],
    [0, 0, 3],
];

/// The four-point Gauss rule on −1 to 1, with weights that sum to one.
const NODES: [f32; 4] = [-0.861_136_3, -0.339_981_04, 0.339_981_04, 0.861_136_3];
const WEIGHTS: [f32; 4] = [0.173_927_42, 0.326_072_58, 0.326_072_58, 0.173_927_42];

/// Values at the 4×4×4 nodes: a vector for each layer in Z.
type Samples<S> = [V3<S>; 4];

pub struct Cell {
    /// Relative to the grid's origin, and in the world.
    pub(super) center: Vec3A,
    world_center: Vec3,
    /// Half its side.
    pub(super) half: f32,
    /// The fields that reach its domain, and those of them that are not in its cubic. Both ascend.
    touching: Vec<usize>,
    pub near: Vec<usize>,
    /// How many are in the cubic.
    pub(super) summed: usize,
    cubic: [Vec3; TERMS.len()],
    pub(super) needs_split: bool,
    children: [OnceLock<Box<Cell>>; 8],
}

impl Cell {
    pub(super) fn root(inputs: &OctreeInputs) -> Self {
        Self::exact(inputs, Vec3A::ZERO, inputs.half, (0..inputs.sources.len()).collect())
    }

    fn exact(inputs: &OctreeInputs, center: Vec3A, half: f32, touching: Vec<usize>) -> Self {
        inputs.cells.fetch_add(1, Ordering::Relaxed);
        Self {
            center,
            world_center: inputs.origin + Vec3::from(center),
            half,
            near: Vec::new(),
            needs_split: touching.len() >= LEAST_OVERLAP,
            touching,
            summed: 0,
            cubic: Default::default(),
            children: Default::default(),
        }
    }

    /// The child that holds a point.
    #[inline(always)]
    pub(super) fn child<S: Simd>(&self, simd: S, inputs: &OctreeInputs, point: Vec3A) -> &Self {
        let is_beyond = point.cmpge(self.center);
        self.children[is_beyond.bitmask() as usize].get_or_init(|| {
            let half = self.half / 2.0;
            let center = self.center + Vec3A::select(is_beyond, Vec3A::splat(half), Vec3A::splat(-half));
            let reaches = |&field: &usize| {
                let source = &inputs.sources[field];
                ((source.center - center).abs() - DOMAIN * half).max(Vec3A::ZERO).length() <= source.reach
            };
            let mut child = Self::exact(inputs, center, half, self.touching.iter().copied().filter(reaches).collect());
            if child.needs_split {
                child.fit(simd, inputs);
            }
            Box::new(child)
        })
    }

    /// Puts the smoothest fields into the cubic, until their misfits use up the tolerance.
    #[simd]
    fn fit<S: Simd>(&mut self, simd: S, inputs: &OctreeInputs) {
        let reach = DOMAIN * self.half;
        let allowed = MISFIT * inputs.tolerance / (4.0 * reach * inputs.half).sqrt();
        let mut fits = Vec::with_capacity(self.touching.len());
        for &field in &self.touching {
            let (mut cubic, mut misfit) = ([Vec3::ZERO; TERMS.len()], f32::INFINITY);
            if let Some(unseen) = self.unseen_bend(inputs, field).filter(|&unseen| unseen <= allowed) {
                misfit = project(&self.sample(simd, &inputs.sources[field]), &mut cubic) + unseen * unseen;
            }
            fits.push((misfit, field, cubic));
        }
        fits.sort_by(|a, b| a.0.total_cmp(&b.0));

        let (mut total, mut cost) = (0.0, 0);
        for (misfit, field, cubic) in fits {
            total += misfit;
            if total <= allowed * allowed {
                self.cubic.iter_mut().zip(cubic).for_each(|(sum, term)| *sum += term);
                self.summed += 1;
            } else {
                let source = &inputs.sources[field];
                self.near.push(field);
                if source.reach >= inputs.least_reach {
                    cost += if self.may_cross(source) { SURFACE_COST } else { 1 };
                }
            }
        }
        self.near.sort_unstable();
        self.needs_split = cost > MAX_CELL_COST;
    }

    /// Whether a surface of the field may pass through the domain.
    fn may_cross(&self, source: &PreparedField) -> bool {
        let (offset, reach) = ((source.center - self.center).abs(), DOMAIN * self.half);
        let (nearest, furthest) = ((offset - reach).max(Vec3A::ZERO).length(), (offset + reach).length());
        furthest > source.r_outer * source.stretch.0
            || source.hollow.is_some_and(|hollow| nearest <= hollow * source.stretch.1)
            || source.has_floor
    }

    /// The size of what the samples could miss of a field's bend, as a mean over the domain. `None` if it has no place
    /// in a cubic.
    fn unseen_bend(&self, inputs: &OctreeInputs, field: usize) -> Option<f32> {
        let (source, reach) = (&inputs.sources[field], DOMAIN * self.half);
        let is_plain =
            matches!(source.termination, Termination::Never | Termination::Horizon(_)) && source.hollow.is_none();
        if !is_plain || !source.hints.can_be_summed || source.reach < inputs.least_reach {
            return None;
        }
        let region = Aabb3::around(self.world_center, Vec3::splat(reach));
        let has_core =
            source.hints.has_singular_center && region.expand(0.2 * reach).contains(inputs.fields[field].center());
        let is_resolved = source.hints.resolution * source.stretch.0 >= reach;
        Some(if !is_resolved {
            inputs.fields[field].bound_over(&region)
        } else if has_core {
            0.1 * inputs.fields[field].bound_over(&region)
        } else if !self.may_cross(source) {
            0.0
        } else {
            0.1 * source.hints.surface_bend.unwrap_or_else(|| inputs.fields[field].bound_at_surface())
        })
    }

    #[inline(always)]
    fn sample<S: Simd>(&self, simd: S, source: &PreparedField) -> Samples<S> {
        let (reach, nothing) = (DOMAIN * self.half, V3::splat(simd, Vec3A::ZERO));
        let (x, y) = (
            F::load_array(simd, from_fn(|lane| NODES[lane % 4])),
            F::load_array(simd, from_fn(|lane| NODES[lane / 4])),
        );
        let mut samples = [nothing; 4];
        for (sample, z) in samples.iter_mut().zip(NODES) {
            let point = V3::splat(simd, self.center).add_scaled(V3 { x, y, z: splat(simd, z) }, splat(simd, reach));
            *sample = source.bend_if_inside(point);
        }
        samples
    }

    /// The summed bend at points that are relative to `eye`.
    #[simd]
    pub fn bend<S: Simd>(&self, simd: S, eye: Vec3, point: V3<S>) -> V3<S> {
        let u = (point - V3::splat(simd, self.world_center - eye)) * splat(simd, (DOMAIN * self.half).recip());
        let (x, y, z) = (legendre(u.x), legendre(u.y), legendre(u.z));
        let mut sum = V3::splat(simd, Vec3A::ZERO);
        for ([i, j, k], &coefficient) in TERMS.into_iter().zip(&self.cubic) {
            sum = sum.add_scaled(V3::splat(simd, coefficient), x[i] * y[j] * z[k]);
        }
        sum
    }

    /// How far rays at these offsets from its centre may step, with room to stretch the step onto a surface.
    #[inline(always)]
    pub(super) fn room<S: Simd>(&self, offset: V3<S>, direction: V3<S>) -> F<S> {
        let mut room = splat(offset.x.simd, f32::INFINITY);
        for (offset, along) in [(offset.x, direction.x), (offset.y, direction.y), (offset.z, direction.z)] {
            let ahead = splat(offset.simd, 1.0).copysign(along) * offset;
            room = room.min((-ahead + USABLE * DOMAIN * self.half) / along.abs().max(0.05));
        }
        room * 0.85
    }
}

/// The first four Legendre polynomials, each scaled to a mean square of one.
#[inline(always)]
fn legendre<S: Simd>(t: F<S>) -> [F<S>; 4] {
    let square = t * t;
    [
        splat(t.simd, 1.0),
        t * 3f32.sqrt(),
        square.mul_add(1.5, -0.5) * 5f32.sqrt(),
        square.mul_add(2.5, -1.5) * t * 7f32.sqrt(),
    ]
}

/// Fits a cubic, and returns the mean square of its misfit.
#[inline(always)]
fn project<S: Simd>(samples: &Samples<S>, cubic: &mut [Vec3; TERMS.len()]) -> f32 {
    static PLANE: LazyLock<[Lanes; 3]> = LazyLock::new(|| {
        let weights = from_fn(|lane| WEIGHTS[lane % 4] * WEIGHTS[lane / 4]);
        [Lanes(from_fn::<_, LANES, _>(|lane| NODES[lane % 4])), Lanes(from_fn(|lane| NODES[lane / 4])), Lanes(weights)]
    });
    let simd = samples[0].x.simd;
    let (x, y, weights) = (legendre(PLANE[0].get(simd)), legendre(PLANE[1].get(simd)), PLANE[2].get(simd));
    // First along Z, where lanes 0 to 3 of `x` hold the polynomials at the nodes.
    let mut layers = [V3::splat(simd, Vec3A::ZERO); 4];
    for (degree, layer) in layers.iter_mut().enumerate() {
        for (node, sample) in samples.iter().enumerate() {
            *layer = layer.add_scaled(*sample, splat(simd, WEIGHTS[node] * x[degree][node]));
        }
    }
    for ([i, j, k], coefficient) in TERMS.into_iter().zip(cubic) {
        let term = x[i] * y[j];
        let product = layers[k] * (term * weights);
        *coefficient = Vec3::new(product.x.reduce_sum(), product.y.reduce_sum(), product.z.reduce_sum());
        layers[k] = layers[k].add_scaled(V3::splat(simd, *coefficient), -term);
    }
    let mut squares = splat(simd, 0.0);
    for layer in layers {
        squares += layer.dot(layer);
    }
    (squares * weights).reduce_sum()
}
