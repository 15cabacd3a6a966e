//! The field models. Each is one file that implements [`FieldModel`], and one line of the list below.

mod black_hole;
mod eaton;
mod fish_eye;
mod formula;
mod frame;
mod interface;
mod luneburg;
mod mirage;
mod mouth;
mod radial;
mod repel_attract;
mod rod;
mod sampled;
mod settings;
mod turbulence;

pub use black_hole::{BlackHole, HoleForm};
pub use eaton::Eaton;
use fearless_simd::prelude::*;
pub use fish_eye::FishEye;
pub use formula::Formula;
pub use frame::FieldFrame;
use geodesic_geometry::Placement;
use geodesic_simd::{Bits, F, LANES, Lanes, V3, each_bit};
use glam::DVec3;
use interface::Property;
pub use interface::{Domain, Falloff, FieldModel, FieldPoint, LocalRegion, Singularity, StepHints, StepLimit};
pub use luneburg::Luneburg;
pub use mirage::Mirage;
pub use radial::RadialIndex;
pub use rod::Rod;
pub use sampled::Sampled;
pub use settings::{FLAG_HOLLOW, FLAG_INVERT_SIGN, FieldSettings};
pub use turbulence::Turbulence;

/// Makes the two enums from one list, and passes each call to the model. No `match` here has a wildcard.
macro_rules! field_models {
    ($($name:ident = $number:literal, $label:literal, $type:ty;)*) => {
        /// Names a model. The numbers are part of the script API.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum MetricModel {
            $($name = $number,)*
        }

        impl MetricModel {
            const ALL: &[Self] = &[$(Self::$name,)*];

            /// Its name in the inspector.
            pub fn label(self) -> &'static str {
                match self {
                    $(Self::$name => $label,)*
                }
            }
        }

        /// A model with its parameters.
        #[derive(Clone, Debug)]
        pub enum Model {
            $($name($type),)*
        }

        impl FieldModel for Model {
            fn new(settings: &FieldSettings, placement: &Placement, stretch: (f32, f32)) -> Self {
                match settings.model {
                    $(MetricModel::$name => Self::$name(<$type>::new(settings, placement, stretch)),)*
                }
            }

            fn properties(&self) -> Vec<Property> {
                match self {
                    $(Self::$name(model) => model.properties(),)*
                }
            }

            fn warnings(&self) -> Vec<&'static str> {
                match self {
                    $(Self::$name(model) => model.warnings(),)*
                }
            }

            fn domain(&self) -> Domain {
                match self {
                    $(Self::$name(model) => model.domain(),)*
                }
            }

            fn is_singular_at(&self, local: DVec3) -> bool {
                match self {
                    $(Self::$name(model) => model.is_singular_at(local),)*
                }
            }

            fn index(&self, local: DVec3) -> f64 {
                match self {
                    $(Self::$name(model) => model.index(local),)*
                }
            }

            fn bend(&self, point: &FieldPoint) -> DVec3 {
                match self {
                    $(Self::$name(model) => model.bend(point),)*
                }
            }

            #[inline(always)]
            fn bend_lanes<S: Simd>(&self, frame: &FieldFrame, offset: V3<S>, direction: V3<S>) -> V3<S> {
                match self {
                    $(Self::$name(model) => model.bend_lanes(frame, offset, direction),)*
                }
            }

            fn bound(&self, region: &LocalRegion) -> f32 {
                match self {
                    $(Self::$name(model) => model.bound(region),)*
                }
            }

            fn step_hints(&self, tolerance: f32, stretch: (f32, f32)) -> StepHints {
                match self {
                    $(Self::$name(model) => model.step_hints(tolerance, stretch),)*
                }
            }
        }
    };
}

field_models! {
    Repel = 0, "Repel", repel_attract::RepelAttract;
    Attract = 1, "Attract", repel_attract::RepelAttract;
    BlackHole = 2, "Black Hole", black_hole::BlackHole;
    Luneburg = 3, "Luneburg", luneburg::Luneburg;
    FishEye = 4, "Fisheye", fish_eye::FishEye;
    Eaton = 5, "Eaton", eaton::Eaton;
    Rod = 6, "Rod", rod::Rod;
    Mirage = 7, "Mirage", mirage::Mirage;
    Sampled = 8, "Sampled", sampled::Sampled;
    Turbulence = 9, "Turbulence", turbulence::Turbulence;
    Formula = 10, "Formula", formula::Formula;
    Mouth = 255, "Mouth", mouth::EllisMouth;
}

impl MetricModel {
    /// Those that a field source can have, by their numbers. The last of the list is a wormhole's.
    pub const OF_SOURCES: &[Self] = Self::ALL.split_at(Self::ALL.len() - 1).0;
}

const _: () = {
    let mut index = 0;
    while index < MetricModel::OF_SOURCES.len() {
        assert!(MetricModel::OF_SOURCES[index] as usize == index, "number the models in order, and keep Mouth last");
        index += 1;
    }
};

impl Model {
    /// The index just inside the surface, for a model that [refracts](Domain::refracts).
    pub fn surface_index(&self, local: DVec3) -> f64 {
        match self {
            Self::Sampled(model) => model.index(local),
            Self::Formula(model) => model.index(local),
            _ => 1.0,
        }
    }

    /// The same for some lanes.
    #[inline(always)]
    pub fn surface_index_lanes<S: Simd>(&self, local: V3<S>, lanes: Bits) -> F<S> {
        let (simd, mut indices) = (local.x.simd, Lanes([1.0; LANES]));
        if let Self::Formula(model) = self {
            return model.index_lanes(simd, local).0;
        }
        each_bit(lanes).for_each(|lane| indices.0[lane] = self.surface_index(local.lane(lane).as_dvec3()) as f32);
        indices.get(simd)
    }

    /// For what does not depend on where the field is.
    pub fn unplaced(settings: &FieldSettings) -> Self {
        Self::new(settings, &Placement::IDENTITY, (1.0, 1.0))
    }
}
