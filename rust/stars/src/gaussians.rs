//! How a star's flux is shared among a packet's pixels.
//!
//! A star has no size. Its flux is spread over the picture by a Gaussian that is about a pixel wide. Where a lens makes
//! a pixel's footprint on the sky smaller, the star is brighter by as much.

use std::f32::consts::TAU;

use fearless_simd::prelude::*;
use geodesic_geometry::Aabb3;
use geodesic_simd::{F, Mask, V3, exp, map3, max_where, min_where, rough_sqrt, splat};
use glam::Vec3;

use crate::lens_map::LensMap;

/// The Gaussian's deviation, in pixels. With less, a star's flux would depend on its place within a pixel.
const DEVIATION: f32 = 0.6;
/// It is cut off at so many deviations.
const REACH: f32 = 3.8;
/// A footprint is at least this share of its length wide, so that a star on a caustic has a finite brightness.
const LEAST_WIDTH: f32 = 0.002;
/// A [`LensMap`] is used where the magnification changes by this share within a packet, unless its pixels are narrower
/// than this many radians, and so too near to the rounding of directions.
const UNEVEN: f32 = 0.05;
const NARROWEST: f32 = 3e-5;

pub struct Gaussians<S: Simd> {
    lanes: Mask<S>,
    heading: V3<S>,
    /// One over the size of each footprint. The rest is in those sizes, which keeps its fourth powers in range.
    scale: F<S>,
    /// The footprint's two sides, each turned by a right angle, and the square of its area.
    normals: [V3<S>; 2],
    square_area: F<S>,
    lens_map: Option<LensMap>,
}

/// A box round the directions of all the stars that give light to some `lanes`.
#[inline(always)]
pub fn bounds<S: Simd>(heading: V3<S>, [across, down]: [V3<S>; 2], lanes: Mask<S>) -> Aabb3 {
    let squares = across * across + down * down;
    let blur = (squares.x + squares.y + squares.z) * (LEAST_WIDTH * LEAST_WIDTH);
    let reach = map3!(squares, |it| rough_sqrt(it + blur) * (1.04 * REACH * DEVIATION));
    let (low, high) = (heading - reach, heading + reach);
    Aabb3 {
        min: Vec3::new(min_where(lanes, low.x), min_where(lanes, low.y), min_where(lanes, low.z)),
        max: Vec3::new(max_where(lanes, high.x), max_where(lanes, high.y), max_where(lanes, high.z)),
    }
}

impl<S: Simd> Gaussians<S> {
    /// The two sides lead from each heading to those of the next pixels.
    #[inline(always)]
    pub fn new(heading: V3<S>, [across, down]: [V3<S>; 2], lanes: Mask<S>) -> Self {
        let size = (across.dot(across) + down.dot(down)).max(1e-16).sqrt();
        let normals = [heading.cross(across) * size.recip(), heading.cross(down) * size.recip()];
        let area = heading.dot(normals[0].cross(normals[1]));
        let solid_angles = area * size * size;
        let is_uneven =
            solid_angles.reduce_max() - solid_angles.reduce_min() > UNEVEN * solid_angles.abs().reduce_max();
        let has_map = lanes.all_true() && is_uneven && size.reduce_min() > NARROWEST;
        Self {
            lanes,
            heading,
            scale: size.recip(),
            normals,
            square_area: area.mul_add(area, LEAST_WIDTH * LEAST_WIDTH),
            lens_map: if has_map { Some(LensMap::new(heading)) } else { None },
        }
    }

    /// The radiance that a star of unit flux gives each pixel.
    #[inline(always)]
    pub fn weights(&self, star: Vec3) -> F<S> {
        let (simd, square_scale) = (self.scale.simd, self.scale * self.scale);
        let offset = (V3::splat(simd, star) - self.heading) * self.scale;
        let (u, v, whole) = (offset.dot(self.normals[0]), offset.dot(self.normals[1]), offset.dot(offset));
        let mut square_distance = u.mul_add(u, v.mul_add(v, whole * (LEAST_WIDTH * LEAST_WIDTH))) / self.square_area;
        let mut area = self.square_area.sqrt();
        if let Some(map) = &self.lens_map {
            let images = map.images(simd, star.into());
            square_distance = images.is_found.select(images.square_distance, square_distance);
            area = images.is_found.select((images.solid_angle * square_scale).max(LEAST_WIDTH), area);
        }
        let (variance, reach) = (DEVIATION * DEVIATION, REACH * DEVIATION);
        let weights = exp(square_distance.min(20.0) * (-0.5 / variance)) * square_scale / (area * (TAU * variance));
        (self.lanes & square_distance.simd_lt(reach * reach) & whole.simd_lt(reach * reach))
            .select(weights, splat(simd, 0.0))
    }
}
