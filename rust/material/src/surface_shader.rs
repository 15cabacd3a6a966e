//! The one interface by which shading and alpha tests ask a material for its surface.

use fearless_simd::prelude::*;
use geodesic_simd::{Bits, F, Lanes, Lanes3};
use glam::Vec3;

use crate::footprint::PixelCone;
use crate::interaction::{Normals, ShapeInstance, SurfaceInteraction};

/// Says what a surface is at each point of it. It does what the `fragment` function of a Godot shader does.
pub trait SurfaceShader {
    fn features(&self) -> SurfaceFeatures;

    /// Writes the `outputs` into the lanes of `values` that `hits` has, and leaves the other lanes as they are.
    fn evaluate<S: Simd>(
        &self,
        hits: &SurfaceInteraction<'_, S>,
        sight: &Sight<'_>,
        outputs: Outputs<'_, S>,
        values: &mut SurfaceValues,
    );

    /// The alpha alone, for rays that may pass through. It is negative where the surface is discarded.
    fn alpha<S: Simd>(&self, hits: &SurfaceInteraction<'_, S>, sight: &Sight<'_>) -> F<S>;

    /// The same, unfiltered, at one point of a triangle. `weights` are those of its corners.
    fn alpha_at(&self, instance: &ShapeInstance<'_>, triangle: u32, weights: Vec3) -> f32;
}

/// How rays came to their hits.
#[derive(Clone, Copy)]
pub struct Sight<'a> {
    /// Along the path from the camera.
    pub length: &'a Lanes,
    /// Positive on a front face.
    pub facing: &'a Lanes,
    pub cone: &'a PixelCone,
    pub is_shadow: bool,
    /// With the packet that they are in. Without it, a shader sees nothing behind its surface.
    pub screen: Option<(&'a dyn Screen, usize)>,
}

/// Stands for Godot's screen and depth textures, by following rays on.
pub trait Screen {
    /// See [`HostFunction::FollowRay`](geodesic_shader::HostFunction::FollowRay).
    fn follow_ray(&self, packet: usize, arguments: &[Lanes], lanes: Bits, results: &mut [Lanes]);

    /// Whether it has given answers that are not right yet, so that the hits will be shaded again.
    fn is_waiting(&self) -> bool;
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
    /// These two say the same of a shader's `FOG`, and of its `RADIANCE` and `IRRADIANCE`.
    pub has_own_fog: bool,
    pub has_own_indirect_light: bool,
    /// Its colour may change with the direction from which it is seen, and not only by its gloss.
    pub depends_on_view: bool,
    /// It may change with its place in the picture, or with what else that shows.
    pub depends_on_screen: bool,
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
    /// Colours, each with the share in which it takes the place of the world's own.
    pub fog: (Lanes3, Lanes),
    pub radiance: (Lanes3, Lanes),
    pub irradiance: (Lanes3, Lanes),
}
