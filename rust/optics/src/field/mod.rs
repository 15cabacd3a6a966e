//! Regions that bend light. With unit direction `d` and path length `s`, a ray obeys `dd/ds = a − (a·d) d`,
//! where `a` is the sum of every field's bend.

mod bend;
mod bounds;
mod edge;

pub use edge::Edge;
use geodesic_blob::Digester;
use geodesic_geometry::{Aabb3, Placement};
use glam::{Affine3A, Vec3};

use crate::kerr::KerrLanes;
use crate::model::{BlackHole, Domain, FieldModel, FieldSettings, Model, StepHints};
use crate::shape_type::ShapeType;

/// The number of floats that each field has in the packed parameters.
pub const PARAM_COUNT: usize = 8;

/// A field placed in the world: one row of the snapshot's field table.
#[derive(Clone, Debug)]
pub struct Field {
    settings: FieldSettings,
    placement: Placement,
    model: Model,
    domain: Domain,
    /// The least and greatest world length of a local metre.
    pub stretch: (f32, f32),
    /// It has no boundary, and its `r_outer` is only where its bend has become too weak to follow.
    pub is_unbounded: bool,
}

/// The rest follows from what is compared.
impl PartialEq for Field {
    fn eq(&self, other: &Self) -> bool {
        (&self.settings, &self.placement, self.is_unbounded) == (&other.settings, &other.placement, other.is_unbounded)
    }
}

impl Field {
    pub fn new(settings: FieldSettings, placement: Placement) -> Self {
        let is_unbounded = settings.r_outer == f32::INFINITY;
        let field = Self::of(settings, placement, placement.stretch(), is_unbounded);
        if is_unbounded { field.with_far_boundary() } else { field }
    }

    fn of(settings: FieldSettings, placement: Placement, stretch: (f32, f32), is_unbounded: bool) -> Self {
        let model = Model::new(&settings, &placement, stretch);
        // A field that fades out has no surface to see.
        let domain = Domain { refracts: model.domain().refracts && settings.edge_fade == 0.0, ..model.domain() };
        Self { domain, model, settings, placement, stretch, is_unbounded }
    }

    #[inline]
    pub fn settings(&self) -> &FieldSettings {
        &self.settings
    }

    #[inline]
    pub fn placement(&self) -> &Placement {
        &self.placement
    }

    #[inline]
    pub fn model(&self) -> &Model {
        &self.model
    }

    #[inline]
    pub fn domain(&self) -> &Domain {
        &self.domain
    }

    /// `Some` for a black hole that has a mass.
    #[inline]
    pub fn black_hole(&self) -> Option<&BlackHole> {
        if let Model::BlackHole(hole) = &self.model
            && self.domain.bends
        {
            Some(hole)
        } else {
            None
        }
    }

    /// A black hole's laws for sixteen rays, whether or not it spins.
    pub fn kerr_lanes(&self) -> KerrLanes {
        KerrLanes::new(self.settings.mass, self.settings.spin, &self.placement)
    }

    pub fn step_hints(&self, tolerance: f32) -> StepHints {
        let hints = self.model.step_hints(tolerance, self.stretch);
        let hints = if self.domain.refracts { hints.with_refraction(self.settings.r_outer) } else { hints };
        if self.domain.bends { hints } else { hints.without_bend() }
    }

    /// `r_inner, r_outer, amp, a, b, c`, then two reserved.
    pub fn packed(&self) -> [f32; PARAM_COUNT] {
        let FieldSettings { r_inner, r_outer, amp, coefficients: [a, b, c], .. } = self.settings;
        [r_inner, if self.is_unbounded { f32::INFINITY } else { r_outer }, amp, a, b, c, 0.0, 0.0]
    }

    #[inline]
    pub fn center(&self) -> Vec3 {
        self.placement.world_from_local().translation.into()
    }

    pub fn world_bounds(&self) -> Aabb3 {
        let radius = self.settings.r_outer;
        let transform = self.placement.world_from_local();
        match self.settings.shape {
            ShapeType::Box => Aabb3::around(Vec3::ZERO, Vec3::splat(radius)).transformed(transform),
            ShapeType::Sphere => {
                let extents = Vec3::from_array([0, 1, 2].map(|axis| transform.matrix3.row(axis).length())) * radius;
                Aabb3::around(self.center(), extents).transformed(&Affine3A::IDENTITY)
            }
        }
    }

    pub fn hash_into(&self, digester: &mut Digester) {
        // Every setting is named, so that a new one cannot be left out. Those with no value here are in `packed`.
        let FieldSettings {
            model,
            shape,
            curve,
            r_inner: _,
            r_outer: _,
            edge_fade,
            amp: _,
            coefficients: _,
            ref custom_curve,
            flags,
            mass,
            spin,
            ref indices,
            ref turbulence,
            ref formula,
        } = self.settings;
        digester
            .slice(&[model as u32, shape as u32, curve as u32, flags])
            .floats(&self.packed())
            .floats(&[mass])
            .floats(custom_curve.as_ref().map_or(&[][..], |table| table.samples()))
            .floats(&self.placement.world_from_local().to_cols_array());
        if spin != 0.0 {
            digester.floats(&[spin]);
        }
        if edge_fade != 0.0 {
            digester.floats(&[spin, edge_fade]);
        }
        if let Some(grid) = indices {
            digester.digest(Some(grid.digest()));
        }
        if let Some(surveyed) = formula {
            digester.digest(Some(surveyed.formula.digest()));
        }
        if let Some(waves) = turbulence {
            waves.hash_into(digester);
        }
    }
}
