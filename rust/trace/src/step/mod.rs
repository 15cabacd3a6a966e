//! Moves sixteen rays through the fields, one accurate step at a time.
//!
//! A step never crosses the surface of a field: it ends there. So the set of fields that act on a ray is fixed during
//! a step, the integrand is smooth, and a ray outside every field goes straight to the next one in a single step.
//! Only a wave step may pass the surface of its own turbulence, whose bend has faded to zero there.
//!
//! `general_step` serves everywhere. `same_fields_step`, `orbit_steps`, `wave_step` and `field_crossing` are quicker,
//! each in one kind of place.

mod active_fields;
mod clearance;
mod field_crossing;
mod field_lookup;
mod field_search;
mod general_step;
mod nystrom;
mod orbit;
mod orbit_steps;
mod same_fields_step;
mod scope;
mod step_size;
mod surface_crossing;
mod wave_step;

pub use active_fields::ActiveFields;
use fearless_simd::prelude::*;
pub use field_crossing::cross_field;
use general_step::{GeneralStep, general_step};
use geodesic_scene::SceneSnapshot;
use geodesic_simd::Bits;
pub use orbit_steps::orbit_steps;
use same_fields_step::same_fields_step;
pub use scope::{MIDDLE, Scope, StepOutcome};
use wave_step::wave_step;

use crate::medium::Medium;
use crate::rays::Rays;

/// Moves the live rays by one step. `None` if they are a bundle's, and cannot move alike.
#[inline(always)]
pub fn advance<S: Simd>(
    simd: S,
    scene: &SceneSnapshot,
    medium: &Medium,
    active: &mut ActiveFields,
    rays: &mut Rays<S>,
    live: Bits,
    scope: Scope,
) -> Option<StepOutcome> {
    if medium.sources.is_empty() {
        return Some(StepOutcome { escaped: live, ..StepOutcome::default() });
    }
    let mut may_defer = active.last_step.as_ref().is_none_or(|last_step| !last_step.serves(live, scope));
    loop {
        if let Some(ended) = wave_step(simd, medium, active, rays, live, scope) {
            return Some(ended);
        }
        if let Some(ended) = same_fields_step(simd, medium, active, rays, live, scope) {
            return Some(ended);
        }
        match general_step(simd, scene, medium, active, rays, live, (scope, may_defer))? {
            GeneralStep::Stepped(ended) => return Some(ended),
            GeneralStep::FoundFields => may_defer = false,
        }
    }
}
