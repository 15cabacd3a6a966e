//! One field, worked into the constants that stepping needs.

use std::sync::{Arc, OnceLock};

use geodesic_scene::field::{
    CurveType, Field, FieldSettings, IndexGrid, LEAST_INDEX, MetricModel, ShapeType, Turbulence,
};
use glam::{Mat3A, Vec3, Vec3A};

use super::grid::FieldSum;
use super::kerr::Spinning;
use super::neighbourhood::Neighbourhood;
use super::survey::{FAR_FROM_HOLE, NEAR_SPIN};

pub enum Law {
    /// The model lacks what it needs.
    Nothing,
    /// `amp` is positive outward, and `ramp` is `du/dr`.
    Curve {
        amp: f32,
        ramp: f32,
    },
    /// A hole that has no spin and is scaled evenly, by its mass in world metres.
    RoundHole(f32),
    /// Any other index that depends on the radius alone.
    Radial,
    Spinning(Spinning),
    Rod,
    Mirage,
    Sampled(Arc<IndexGrid>),
    Turbulence(Arc<Turbulence>),
    /// That of many fields.
    Summed(Arc<FieldSum>),
}

/// Where a field ends rays. Lengths are local.
#[derive(Clone, Copy)]
pub enum Hazard {
    None,
    Hole(Hole),
    /// The index is not positive beyond this radius, below this height, or is infinite within this radius.
    VoidBeyond(f32),
    VoidBelow(f32),
    VoidWithin(f32),
    /// With its row in the wormhole table.
    Throat(usize),
}

#[derive(Clone, Copy)]
pub struct Hole {
    pub horizon: f32,
    /// A ray that is falling inside this radius is lost.
    pub brink: f32,
    /// Inside this radius it meets nothing else, and falls in unless the hole's spin lets it turn.
    pub capture: f32,
    /// There is no geometry inside this radius.
    pub empty: f32,
}

pub struct Source {
    pub settings: FieldSettings,
    pub law: Law,
    pub hazard: Hazard,
    pub center: Vec3A,
    pub to_local: Mat3A,
    /// What takes the place of `to_local` for a field that no turn would change.
    pub shrink: Option<f32>,
    /// The least and greatest world length of a local metre.
    pub stretch: (f32, f32),
    /// The world radii of a sphere that holds it, and of one that its surface encloses.
    pub reach: f32,
    pub core: f32,
    /// The local radius of the surface inside which it is off.
    pub hollow: Option<f32>,
    /// The local radius from which its bend fades.
    pub fade_start: Option<f32>,
    /// Its centre is a kink or worse, which a bundle may not straddle.
    pub has_core: bool,
    /// The longest local step that can pass over none of its features.
    pub resolution: f32,
    /// The longest local step that may pass over the kink at the centre of a curve.
    pub core_step: f32,
    /// How far a step's error estimate may exceed the usual.
    pub leniency: f32,
    /// A ray this close to the surface counts as having crossed it.
    pub slack: f32,
    /// It covers too few pixels for a bundle. Bundles pass through it, and let go of the rays that meet it.
    pub is_small: bool,
    /// It is small, or one of many and far smaller than their spread. Steps in it look only at its neighbourhood.
    pub is_compact: bool,
    /// It is a still, round hole, and a landmark. Rays may coast where nothing else acts.
    pub may_be_orbited: bool,
    pub neighbourhood: OnceLock<Neighbourhood>,
}

impl Source {
    /// For points that are held relative to `origin`.
    pub fn new(field: &Field, origin: Vec3, tolerance: f32) -> Self {
        use MetricModel::*;
        let (settings, (least, greatest)) = (&field.settings, field.stretch);
        let center = Vec3A::from(field.center() - origin);
        let is_even = greatest < least * (1.0 + 1e-6);
        let law = law(field, is_even);
        let is_radial = matches!(law, Law::Curve { .. } | Law::RoundHole(_) | Law::Radial);
        // A length over which the bend at the surface turns a ray by a small part of the tolerance.
        let widest = if settings.model == Mouth { 1e-3 * settings.r_inner } else { 0.01 * settings.r_outer };
        let slack = (0.05 * tolerance / field.bound_at_surface()).min(widest * least);
        // A Luneburg box's bend has no bound where its faces meet the void.
        let slack = if settings.model == Luneburg && settings.shape == ShapeType::Box { 0.0 } else { slack };
        Self {
            settings: settings.clone(),
            law,
            hazard: hazard(field, center),
            center,
            to_local: field.placement.local_from_world().matrix3,
            shrink: (is_even && is_radial && settings.shape == ShapeType::Sphere).then(|| least.recip()),
            stretch: field.stretch,
            reach: settings.corner_radius() * greatest,
            core: if settings.has_floor() { 0.0 } else { settings.r_outer * least },
            core_step: (tolerance / (settings.amp.abs() * greatest)).max(0.002 * settings.r_outer),
            leniency: leniency(settings),
            hollow: settings.hollow_radius(),
            fade_start: settings.fade_start(),
            has_core: settings.bends() && matches!(settings.model, Repel | Attract | BlackHole | Eaton),
            resolution: resolution(settings, tolerance),
            slack,
            is_small: false,
            is_compact: false,
            may_be_orbited: false,
            neighbourhood: OnceLock::new(),
        }
    }

    /// For a field whose centre ends rays, the local radius inside which each step needs a survey.
    #[inline(always)]
    pub fn wary_within(&self, is_lenient: bool) -> Option<f32> {
        match (self.hazard, &self.law) {
            (Hazard::Hole(_), _) if is_lenient => Some(FAR_FROM_HOLE * self.settings.mass),
            (Hazard::Hole(_), Law::Spinning(_)) => Some(NEAR_SPIN * self.settings.mass),
            (Hazard::Hole(hole), _) => Some(hole.capture),
            (Hazard::VoidWithin(radius), _) => Some(radius),
            _ => None,
        }
    }

    /// The steps that its detail or spin may cost a ray, beyond what any field does.
    pub fn extra_steps(&self) -> f32 {
        let for_detail = 3.0 * self.reach / (self.resolution * self.stretch.0);
        match &self.law {
            Law::Sampled(_) | Law::Turbulence(_) => for_detail,
            Law::Summed(sum) => for_detail + sum.extra_steps(),
            // At the shadow's edge, rays wind round a fast hole dozens of times before they fall or leave.
            Law::Spinning(_) => 4000.0 * self.settings.spin.powi(4),
            _ => 0.0,
        }
    }
}

fn law(field: &Field, is_even: bool) -> Law {
    let settings = &field.settings;
    match (settings.model, &settings.indices, &settings.turbulence) {
        _ if !settings.bends() => Law::Nothing,
        (MetricModel::Repel | MetricModel::Attract, ..) => {
            Law::Curve { amp: settings.outward_amp(), ramp: settings.ramp() }
        }
        (MetricModel::BlackHole, ..) if settings.spin != 0.0 => Law::Spinning(Spinning::new(field)),
        (MetricModel::BlackHole, ..) if is_even => Law::RoundHole(settings.mass * field.stretch.0),
        (MetricModel::Rod, ..) => Law::Rod,
        (MetricModel::Mirage, ..) => Law::Mirage,
        (MetricModel::Sampled, Some(grid), _) => Law::Sampled(grid.clone()),
        (MetricModel::Turbulence, _, Some(waves)) => Law::Turbulence(waves.clone()),
        _ => Law::Radial,
    }
}

fn hazard(field: &Field, center: Vec3A) -> Hazard {
    let (settings, least_index) = (&field.settings, LEAST_INDEX as f32);
    if let Some((horizon, brink)) = field.horizon().zip(field.point_of_no_return()) {
        let brink = 1.02 * brink as f32;
        return Hazard::Hole(Hole { horizon: horizon as f32, brink, capture: brink, empty: 0.0 });
    }
    match settings.model {
        MetricModel::Luneburg if settings.shape == ShapeType::Box => {
            Hazard::VoidBeyond(settings.r_outer * (2.0 - least_index * least_index).sqrt())
        }
        MetricModel::Mirage if settings.bends() && settings.amp > 1.0 - least_index => {
            Hazard::VoidBelow(settings.coefficients[0] * (settings.amp / (1.0 - least_index)).ln())
        }
        // Any closer, and the rounding of a position would decide which way the ray comes out.
        MetricModel::Eaton => {
            Hazard::VoidWithin((1e-5 * settings.r_outer).max(4e-6 * center.length() / field.stretch.0))
        }
        _ => Hazard::None,
    }
}

/// The estimate is near the true error at a kink, and a hole magnifies errors. Elsewhere it is far too high.
fn leniency(settings: &FieldSettings) -> f32 {
    let is_smooth =
        settings.curve == CurveType::Linear && settings.shape == ShapeType::Sphere && settings.r_inner == 0.0;
    match settings.model {
        _ if settings.fade_start().is_some() => 1.0,
        MetricModel::Luneburg | MetricModel::FishEye | MetricModel::Rod => 6.0,
        MetricModel::Repel | MetricModel::Attract if is_smooth => 4.0,
        MetricModel::Turbulence | MetricModel::Mirage => 3.0,
        MetricModel::Eaton => 2.0,
        _ => 1.0,
    }
}

/// See [`Source::resolution`].
pub fn resolution(settings: &FieldSettings, tolerance: f32) -> f32 {
    match (settings.model, &settings.indices, &settings.turbulence) {
        _ if !settings.bends() => f32::INFINITY,
        (MetricModel::Repel | MetricModel::Attract, ..) => settings.curve_resolution(),
        (MetricModel::Luneburg | MetricModel::FishEye, ..) => 0.5 * settings.r_outer,
        (MetricModel::Rod, ..) => settings.amp.abs().recip(),
        // What a step of m cells can miss is about m³/32 of the third difference.
        (MetricModel::Sampled, Some(grid), _) => {
            let cells = (8.0 * tolerance / grid.roughness()).cbrt().max(1.0);
            (cells * grid.cell_size()).min(0.5) * settings.r_outer
        }
        (MetricModel::Turbulence, _, Some(waves)) => 0.7 * waves.shortest_wavelength,
        _ => f32::INFINITY,
    }
}
