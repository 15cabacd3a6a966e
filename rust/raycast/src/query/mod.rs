//! What a cast looks for.

mod precision;

use fearless_simd::prelude::*;
use geodesic_geometry::Aabb3;
use geodesic_material::{Coverage, Cull, PixelCone};
use geodesic_scene::{SceneSnapshot, Shadows};
use geodesic_simd::{Bits, V3, mask, max_where};
use glam::Vec3A;
pub use precision::{HIT_ERROR, most_magnitude};

use crate::beam::OVERSHOOT;

/// Surfaces that are closer than this share of a chord lie in one place, as a label and its outline do.
pub const COINCIDENT: f32 = 1e-5;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CastMode {
    /// The first surface that is there at all.
    Nearest,
    /// The same, with alpha filtered over the ray's footprint.
    Filtered,
    /// The first that hides the rest, and the blended ones before it.
    Layers,
    /// Any that casts a shadow. The ray runs towards the light.
    Shadow,
}

/// Which surfaces rays meet.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum RayKind {
    /// In [`CastMode::Layers`] they pass the surfaces that are on top of all others.
    #[default]
    Primary,
    /// They meet only those.
    OnTop,
    /// They have left a mirror or glass. They may be inside glass, so they meet both of its faces.
    Secondary,
}

/// What chords can hit.
#[derive(Clone, Copy)]
pub struct CastQuery<'a> {
    pub scene: &'a SceneSnapshot,
    /// A box in the world round all that they can hit.
    pub bounds: &'a Aabb3,
    pub eye: Vec3A,
    pub cull_mask: u32,
    /// The path lengths between which geometry is there.
    pub near: f32,
    pub far: f32,
    pub mode: CastMode,
    pub ray_kind: RayKind,
    pub cone: &'a PixelCone,
    pub filter: InstanceFilter,
    /// No instance counts as having a greater [magnitude](precision).
    pub magnitude: f32,
    /// For shadow rays, if some instance may exceed it: the [`most_magnitude`] at their starts.
    pub most_magnitude: Option<f32>,
}

/// The instances that shadow rays look for.
#[derive(Clone, Copy)]
pub enum InstanceFilter {
    All,
    Only(usize),
    AllBut(usize),
}

#[derive(Clone, Copy)]
pub struct FaceTest {
    pub cull: Cull,
    /// Its alpha decides.
    pub has_alpha_test: bool,
}

impl CastQuery<'_> {
    #[inline(always)]
    pub(crate) fn includes(&self, instance: usize) -> bool {
        let instances = &self.scene.instances;
        if self.mode == CastMode::Shadow {
            let is_wanted = match self.filter {
                InstanceFilter::All => true,
                InstanceFilter::Only(wanted) => instance == wanted,
                InstanceFilter::AllBut(unwanted) => instance != unwanted,
            };
            is_wanted && instances.layers[instance] & self.cull_mask != 0 && instances.shadows[instance] != Shadows::Off
        } else {
            self.scene.is_seen(instance, self.cull_mask)
                && (self.ray_kind != RayKind::OnTop || self.scene.has_surface_on_top(instance))
        }
    }

    /// Whether these chords, and any interpolated between them, lie `gap` to one side of all geometry.
    #[inline(always)]
    pub fn is_missed_by<S: Simd>(&self, from: V3<S>, to: V3<S>, lanes: Bits, gap: f32) -> bool {
        let (simd, bounds) = (from.x.simd, self.bounds);
        let lane = lanes.trailing_zeros() as usize;
        let spread = from.relative_to(lane).max_abs().max(to.relative_to(lane).max_abs());
        let middle = Aabb3::from_segment((from.lane(lane) + self.eye).into(), (to.lane(lane) + self.eye).into());
        let margin = OVERSHOOT * max_where(mask(simd, lanes), spread) + 1e-5 * middle.max_abs().max_element();
        !middle.expand(margin + gap).overlaps(bounds)
    }

    /// From the eye to an instance's origin.
    #[inline(always)]
    pub fn distance_to(&self, instance: usize) -> f32 {
        self.scene.instances.world_from_object[instance].translation.distance(self.eye)
    }

    /// The centre and radius of a sphere that holds all geometry.
    #[inline(always)]
    pub fn extent(&self) -> Option<(Vec3A, f32)> {
        let bounds = self.bounds;
        (!bounds.is_empty()).then(|| (Vec3A::from(bounds.center()) - self.eye, bounds.extents().length() * 1.001))
    }

    /// `None` for a triangle that rays pass as if it were not there.
    #[inline(always)]
    pub(crate) fn face_test(&self, instance: usize, triangle: u32) -> Option<FaceTest> {
        let material = self.scene.material_of(instance, triangle);
        let cull = match (self.mode, material.coverage) {
            (CastMode::Shadow, _) if !material.casts_shadows() => return None,
            (CastMode::Shadow, _) if self.scene.instances.shadows[instance] == Shadows::BothSides => Cull::Disabled,
            (CastMode::Shadow, _) => material.cull.reversed(),
            (_, Coverage::Refractive) if self.ray_kind == RayKind::Secondary => Cull::Disabled,
            (CastMode::Layers, _) if material.is_on_top && self.ray_kind == RayKind::Primary => return None,
            _ if !material.is_on_top && self.ray_kind == RayKind::OnTop => return None,
            _ => material.cull,
        };
        let is_whole = matches!(material.coverage, Coverage::Opaque | Coverage::Refractive);
        Some(FaceTest { cull, has_alpha_test: !is_whole || self.scene.clip_plane(instance).is_some() })
    }
}
