//! One field, with the constants that stepping needs.

mod bend;
mod boundary;
mod refraction;

use geodesic_optics::{
    Chart, Field, FieldFrame, HoleForm, KerrLanes, Model, Singularity, StepHints, StepLimit, Turbulence,
};
use glam::{Vec3, Vec3A};

/// Within this many masses of a spinning hole, steps are more careful: the turns that a ray may yet make round it
/// magnify any error.
pub const NEAR_SPIN: f32 = 6.0;
/// Beyond this many masses, a hole adds little to the error of a step through another field.
pub const FAR_FROM_HOLE: f32 = 10.0;

/// Where a field ends rays. Lengths are local.
#[derive(Clone, Copy)]
pub enum Termination {
    Never,
    Horizon(Hole),
    Singular(Singularity),
    /// With its row in the wormhole table.
    Throat(usize, Chart),
}

#[derive(Clone, Copy)]
pub struct Hole {
    pub mass: f32,
    pub horizon: f32,
    /// A ray that is falling inside this radius is absorbed.
    pub no_return: f32,
    /// Inside this radius it meets nothing else, and falls in unless the hole's spin lets it turn.
    pub capture: f32,
    /// There is no geometry inside this radius.
    pub empty: f32,
}

pub struct PreparedField {
    /// `None` if it bends nothing.
    model: Option<Model>,
    pub frame: FieldFrame,
    pub hints: StepHints,
    pub termination: Termination,
    pub center: Vec3A,
    pub r_outer: f32,
    /// The least and greatest world length of a local metre.
    pub stretch: (f32, f32),
    /// The world radii of a sphere that holds it, and of one that its surface encloses.
    pub reach: f32,
    pub core: f32,
    /// The local radius of the surface inside which it is off.
    pub hollow: Option<f32>,
    /// It is off below local `y = 0`.
    pub has_floor: bool,
    /// Light refracts at its surface.
    pub refracts: bool,
    /// The local radius from which its bend fades.
    pub fade_start: Option<f32>,
    /// A ray this close to the surface counts as having crossed it.
    pub slack: f32,
    /// It covers too few pixels for a bundle. Bundles pass through it, and the rays that meet it leave them.
    pub is_small: bool,
    /// It is small, or one of many and far smaller than their spread. Steps in it look only at its neighbourhood.
    pub is_compact: bool,
    /// It is a round hole with no spin, round which rays may take orbit steps where nothing else acts.
    pub may_be_orbited: bool,
    /// For turbulence that is weak enough for wave steps, the longest of those.
    wave_step: Option<f32>,
}

impl PreparedField {
    /// For points that are held relative to `origin`.
    pub fn new(field: &Field, origin: Vec3, tolerance: f32) -> Self {
        let (settings, domain, (least, greatest)) = (field.settings(), field.domain(), field.stretch);
        let (center, fade_start, mut hints) =
            (Vec3A::from(field.center() - origin), field.fade_start(), field.step_hints(tolerance));
        if fade_start.is_some() {
            hints.error_factor = 1.0;
        }
        let wave_step = match field.model() {
            Model::Turbulence(turbulence) if fade_start.is_none() => turbulence.longest_step(tolerance, least),
            _ => None,
        };
        Self {
            model: domain.bends.then(|| field.model().clone()),
            frame: FieldFrame::new(field.placement(), field.stretch, settings.shape, hints.is_radial),
            hints,
            termination: termination(field, hints.singularity, center),
            center,
            r_outer: settings.r_outer,
            stretch: field.stretch,
            reach: settings.corner_radius() * greatest,
            core: if domain.has_floor { 0.0 } else { settings.r_outer * least },
            hollow: domain.hollow_radius,
            has_floor: domain.has_floor,
            refracts: domain.refracts,
            fade_start,
            // A length over which the bend at the surface turns a ray by a small part of the tolerance.
            slack: (0.05 * tolerance / field.bound_at_surface()).min(hints.surface_slack * least),
            is_small: false,
            is_compact: false,
            may_be_orbited: false,
            wave_step,
        }
    }

    #[inline(always)]
    fn hole_form(&self) -> Option<&HoleForm> {
        if let Some(Model::BlackHole(hole)) = &self.model { Some(&hole.form) } else { None }
    }

    #[inline(always)]
    pub fn spinning_hole(&self) -> Option<&KerrLanes> {
        if let Some(HoleForm::Spinning(kerr)) = self.hole_form() { Some(kerr) } else { None }
    }

    /// In world metres, if it is a hole with no spin and a uniform scale.
    #[inline(always)]
    pub fn round_hole_mass(&self) -> Option<f32> {
        if let Some(&HoleForm::Round { world_mass }) = self.hole_form() { Some(world_mass) } else { None }
    }

    /// The model and its longest step, if rays may take wave steps where nothing else acts.
    #[inline(always)]
    pub fn weak_turbulence(&self) -> Option<(&Turbulence, f32)> {
        let longest = self.wave_step?;
        if let Some(Model::Turbulence(turbulence)) = &self.model { Some((turbulence, longest)) } else { None }
    }

    /// Whether it ends no rays, or only near its centre.
    pub fn ends_rays_only_at_center(&self) -> bool {
        matches!(
            self.termination,
            Termination::Never | Termination::Horizon(_) | Termination::Singular(Singularity::WithinRadius(_))
        )
    }

    /// For a field whose centre ends rays, the local radius inside which each step must look at the fields again.
    #[inline(always)]
    pub fn careful_radius(&self, ignores_far_holes: bool) -> Option<f32> {
        match self.termination {
            Termination::Horizon(hole) if ignores_far_holes => Some(FAR_FROM_HOLE * hole.mass),
            Termination::Horizon(hole) if self.spinning_hole().is_some() => Some(NEAR_SPIN * hole.mass),
            Termination::Horizon(hole) => Some(hole.capture),
            Termination::Singular(Singularity::WithinRadius(radius)) => Some(radius),
            Termination::Never | Termination::Singular(_) | Termination::Throat(..) => None,
        }
    }

    /// The steps that its detail or spin may cost a ray, beyond what any field does.
    pub fn extra_steps(&self) -> f32 {
        let has_detail = matches!(self.hints.step_limit, StepLimit::ResolutionAlongRay);
        self.hints.extra_steps
            + if has_detail { 3.0 * self.reach / (self.hints.resolution * self.stretch.0) } else { 0.0 }
    }
}

fn termination(field: &Field, singularity: Option<Singularity>, center: Vec3A) -> Termination {
    if let Some((hole, no_return)) = field.black_hole().zip(field.point_of_no_return()) {
        let (mass, horizon, no_return) = (hole.mass, hole.horizon() as f32, 1.02 * no_return as f32);
        return Termination::Horizon(Hole { mass, horizon, no_return, capture: no_return, empty: 0.0 });
    }
    match singularity {
        // Any closer, and the rounding of a position would decide which way the ray comes out.
        Some(Singularity::WithinRadius(radius)) => {
            Termination::Singular(Singularity::WithinRadius(radius.max(4e-6 * center.length() / field.stretch.0)))
        }
        Some(singularity) => Termination::Singular(singularity),
        None => Termination::Never,
    }
}
