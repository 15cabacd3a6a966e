//! The summed bend of many fields that overlap, sampled on a uniform grid and interpolated trilinearly.
//!
//! Filling it takes time in proportion to the number of fields, and reading it takes the same time for any number. Its
//! spacing is found by measuring its error along some chords. It depends only on the fields and the tolerance.

use std::array::from_fn;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, i32x16};
use fearless_simd_macros::simd;
use geodesic_geometry::Aabb3;
use geodesic_optics::Field;
use geodesic_simd::{F, LANES, Lanes3, V3, splat};
use glam::{UVec3, Vec3, Vec3A};
use rayon::prelude::*;

use crate::field::PreparedField;

/// The root mean square of the error in a chord's turn may be this share of the tolerance.
const ERROR_SHARE: f32 = 0.1;

/// The nodes of the first grid that is tried, and the most that any may have: 64 MiB of them.
const FIRST_NODES: f32 = 16384.0;
const MOST_NODES: f32 = 4_194_304.0;
const MOST_TRIES: usize = 4;

/// The grid reaches this many cells past the fields, so that it is zero on its faces.
const MARGIN: f32 = 2.0;

/// A step may span this many cells.
const STEP: f32 = 2.0;

pub struct UniformGrid {
    /// In the world.
    pub bounds: Aabb3,
    spacing: f32,
    size: UVec3,
    /// With X running fastest.
    nodes: Vec<Vec3A>,
}

/// The fields to sum, each with its bounds. Both are relative to the middle of all of them.
struct Members {
    sources: Vec<(PreparedField, Aabb3)>,
    bounds: Aabb3,
    level: Level,
}

impl UniformGrid {
    /// `None` if it would need too many nodes. It must be called in the renderer's thread pool.
    pub fn new(fields: &[Field], tolerance: f32, level: Level) -> Option<Self> {
        let bounds = fields.iter().fold(Aabb3::EMPTY, |all, field| all.union(&field.world_bounds()));
        let member = |field: &Field| {
            let (Aabb3 { min, max }, middle) = (field.world_bounds(), bounds.center());
            (PreparedField::new(field, middle, tolerance), Aabb3 { min: min - middle, max: max - middle })
        };
        let members = Members { sources: fields.iter().map(member).collect(), bounds, level };

        // The chords may all miss a field's centre, where the whole of its bend can be wrong for half a cell.
        let strongest = fields.iter().map(|field| field.bound_over(&field.world_bounds())).fold(0.0, f32::max);
        let volume = (2.0 * bounds.extents()).element_product();
        let mut spacing = (volume / FIRST_NODES).cbrt().min(2.0 * tolerance / strongest);
        for _ in 0..MOST_TRIES {
            let size = (2.0 * (bounds.extents() / spacing + MARGIN)).ceil() + 1.0;
            if !(0.0..=MOST_NODES).contains(&size.element_product()) {
                break;
            }
            let grid = members.sample(spacing, size.as_uvec3());
            let excess = dispatch!(level, simd => members.error_of(simd, &grid)) / (ERROR_SHARE * tolerance);
            if excess <= 1.0 {
                return Some(grid);
            }
            // The error goes about as the square of the spacing.
            spacing *= 0.9 / excess.sqrt();
        }
        None
    }

    /// The longest step that can pass over none of its features.
    pub fn resolution(&self) -> f32 {
        STEP * self.spacing
    }

    /// At offsets from its middle.
    #[inline(never)]
    #[simd]
    pub fn bend<S: Simd>(&self, simd: S, offset: V3<S>) -> V3<S> {
        let (mut first, mut shares) = (i32x16::splat(simd, 0), [[0.0; LANES]; 3]);
        let strides = [1, self.size.x as usize, (self.size.x * self.size.y) as usize];
        for (axis, offset) in [offset.x, offset.y, offset.z].into_iter().enumerate() {
            let last = (self.size[axis] - 1) as f32;
            let place = offset.mul_add(self.spacing.recip(), last / 2.0).max_precise(0.0).min(last);
            let cell = place.floor().min(last - 1.0);
            first += cell.to_int::<i32x16<S>>() * strides[axis] as i32;
            shares[axis] = (place - cell).to_array();
        }
        let mut bends = Lanes3::default();
        for (lane, first) in first.to_array().into_iter().enumerate() {
            let nodes = &self.nodes[first as usize..][..strides[2] + strides[1] + 2];
            let along_x = |at: usize| nodes[at].lerp(nodes[at + 1], shares[0][lane]);
            let along_y = |at: usize| along_x(at).lerp(along_x(at + strides[1]), shares[1][lane]);
            bends.set_lane(lane, along_y(0).lerp(along_y(strides[2]), shares[2][lane]));
        }
        bends.get(simd)
    }
}

impl Members {
    fn sample(&self, spacing: f32, size: UVec3) -> UniformGrid {
        let (width, area) = (size.x as usize, (size.x * size.y) as usize);
        let extents = (size - 1).as_vec3() * (spacing / 2.0);
        let mut samples = vec![Vec3A::ZERO; area * size.z as usize];
        samples.par_chunks_mut(area).enumerate().for_each(|(z, layer)| {
            let corner = -extents + Vec3::Z * (z as f32 * spacing);
            dispatch!(self.level, simd => self.sample_layer(simd, corner, spacing, width, layer));
        });
        // Interpolation blurs by a twelfth of the second difference, on average. Sharpening by as much cancels that.
        let inner = |index: usize| index >= area && index + area < samples.len();
        let nodes = samples.par_iter().enumerate().map(|(index, &sample)| {
            let second_difference = |stride: &usize| samples[index - stride] + samples[index + stride] - 2.0 * sample;
            if inner(index) {
                sample - [1, width, area].iter().map(second_difference).sum::<Vec3A>() / 12.0
            } else {
                sample
            }
        });
        UniformGrid { bounds: Aabb3::around(self.bounds.center(), extents), spacing, size, nodes: nodes.collect() }
    }

    /// `corner` is the place of its first node.
    #[inline(never)]
    #[simd]
    fn sample_layer<S: Simd>(&self, simd: S, corner: Vec3, spacing: f32, width: usize, layer: &mut [Vec3A]) {
        // Sixteen lanes hold a square of 4×4 nodes.
        let size = glam::UVec2::new(width as u32, (layer.len() / width) as u32).map(|side| side.div_ceil(4));
        let mut squares = vec![Lanes3::default(); size.element_product() as usize];
        let x = F::load_array(simd, from_fn(|lane| (lane % 4) as f32 * spacing));
        let within = V3 { x, y: F::load_array(simd, from_fn(|lane| (lane / 4) as f32 * spacing)), z: splat(simd, 0.0) };
        for (source, bounds) in self.sources.iter().filter(|(_, it)| (it.min.z..=it.max.z).contains(&corner.z)) {
            let square_at = |point: Vec3| ((point - corner).truncate() / (4.0 * spacing)).as_uvec2().min(size - 1);
            let (first, last) = (square_at(bounds.min), square_at(bounds.max));
            for row in first.y..=last.y {
                for column in first.x..=last.x {
                    let place = corner + Vec3::new(column as f32, row as f32, 0.0) * (4.0 * spacing);
                    let square = &mut squares[(row * size.x + column) as usize];
                    square.set(square.get(simd) + source.bend_if_inside(within + V3::splat(simd, place)));
                }
            }
        }
        for (y, row) in layer.chunks_mut(width).enumerate() {
            for (x, node) in row.iter_mut().enumerate() {
                *node = squares[y / 4 * size.x as usize + x / 4].lane(y % 4 * 4 + x % 4);
            }
        }
    }

    /// The root mean square, over sixteen chords through the fields, of the greatest error in the turn so far.
    #[inline(never)]
    #[simd]
    fn error_of<S: Simd>(&self, simd: S, grid: &UniformGrid) -> f32 {
        let (mut middles, mut directions) = (Lanes3::default(), Lanes3::default());
        for lane in 0..LANES {
            // A spiral over half the sphere, and points a little off the centres of some fields.
            let (turn, height) = (glam::Vec2::from_angle(2.4 * lane as f32), (lane as f32 + 0.5) / LANES as f32);
            let direction = Vec3A::from((turn * (1.0 - height * height).sqrt()).extend(height));
            let center = self.sources[lane * self.sources.len() / LANES].0.center;
            middles.set_lane(lane, center + direction.any_orthonormal_vector() * (0.25 * lane as f32 * grid.spacing));
            directions.set_lane(lane, direction);
        }
        let (middle, direction, zero) = (middles.get(simd), directions.get(simd), V3::splat(simd, Vec3A::ZERO));
        let (step, mut error, mut worst) = (grid.spacing / 3.0, zero, splat(simd, 0.0));
        let count = (2.0 * self.bounds.extents().length() / step) as i32;
        for index in -count..=count {
            let point = middle.add_scaled(direction, splat(simd, index as f32 * step));
            let low = Vec3::new(point.x.reduce_min(), point.y.reduce_min(), point.z.reduce_min());
            let high = Vec3::new(point.x.reduce_max(), point.y.reduce_max(), point.z.reduce_max());
            let mut miss = grid.bend(simd, point);
            if miss.max_abs().reduce_max() == 0.0 {
                continue;
            }
            for (source, _) in self.sources.iter().filter(|(_, it)| it.overlaps(&Aabb3 { min: low, max: high })) {
                miss = miss - source.bend_if_inside(point);
            }
            error = error.add_scaled(miss.add_scaled(direction, -miss.dot(direction)), splat(simd, step));
            worst = worst.max(error.dot(error));
        }
        (worst.reduce_sum() / LANES as f32).sqrt()
    }
}
