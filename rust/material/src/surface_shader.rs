//! The one interface by which shading and alpha tests ask a material for its surface.

use fearless_simd::prelude::*;
use geodesic_simd::{F, Lanes, Lanes3};
use glam::Vec3;

use crate::interaction::{Normals, ShapeInstance, SurfaceInteraction};

/// Says what a surface is at each point of it. It does what the `fragment` function of a Godot shader does.
pub trait SurfaceShader {
    fn features(&self) -> SurfaceFeatures;

    /// Writes the `outputs` into the lanes of `values` that `hits` has, and leaves the other lanes as they are.
    fn evaluate<S: Simd>(&self, hits: &SurfaceInteraction<'_, S>, outputs: Outputs<'_, S>, values: &mut SurfaceValues);

    /// The alpha alone, for rays that may pass through.
    fn alpha<S: Simd>(&self, hits: &SurfaceInteraction<'_, S>) -> F<S>;

    /// The same, unfiltered, at one point of a triangle. `weights` are those of its corners.
    fn alpha_at(&self, instance: &ShapeInstance<'_>, triangle: u32, weights: Vec3) -> f32;
}

/// What a shader may give anywhere. Shading skips the work for what it does not.
#[derive(Clone, Copy)]
pub struct SurfaceFeatures {
    pub changes_normal: bool,
    /// Its roughness is nowhere less than this.
    pub least_roughness: f32,
    pub has_rim_or_backlight: bool,
    /// Each of these says that it writes those values of [`Lobes`].
    pub has_clearcoat: bool,
    pub has_anisotropy: bool,
    pub has_subsurface: bool,
    pub has_transmittance: bool,
    /// Red light goes further under its surface than green and blue do.
    pub is_skin: bool,
}

/// The values that are wanted. Each choice includes those before it.
#[derive(Clone, Copy)]
pub enum Outputs<'a, S: Simd> {
    /// The albedo and alpha.
    Color,
    Normal(&'a Normals<S>),
    All(&'a Normals<S>),
}

/// A surface at sixteen points. Colours are linear.
#[derive(Clone, Copy, Default)]
pub struct SurfaceValues {
    pub albedo: Lanes3,
    pub alpha: Lanes,
    /// The unit shading normal, on the side that the ray came from.
    pub normal: Lanes3,
    pub roughness: Lanes,
    pub metallic: Lanes,
    pub specular: Lanes,
    /// The factors on ambient light, and on that of suns and lamps.
    pub occlusion: Lanes,
    pub light_occlusion: Lanes,
    pub emission: Lanes3,
    /// These two only with [`SurfaceFeatures::has_rim_or_backlight`]. The rim's strength is in its colour.
    pub rim: Lanes3,
    pub backlight: Lanes3,
    pub lobes: Lobes,
}

/// The values that few surfaces have.
#[derive(Clone, Copy, Default)]
pub struct Lobes {
    pub clearcoat: Lanes,
    pub clearcoat_roughness: Lanes,
    /// From −1 to 1, and the unit direction along which it stretches highlights.
    pub anisotropy: Lanes,
    pub flow: Lanes3,
    pub subsurface: Lanes,
    /// The colour of light that comes through, the depth at which none does, and how much comes to the lit side.
    pub transmittance: Lanes3,
    pub transmittance_depth: Lanes,
    pub transmittance_boost: Lanes,
    /// Written by a surface that refracts.
    pub refractive_index: Lanes,
}
