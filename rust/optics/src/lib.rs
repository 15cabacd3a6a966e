//! The physics of curved light, with no scene: field models, black holes, accretion discs and wormholes.

mod blackbody;
mod curve;
mod disc;
mod disc_pattern;
mod field;
mod formula;
mod index_grid;
mod kerr;
mod model;
mod ray_status;
mod shape_type;
mod waves;
mod wormhole;
mod wormhole_travel;

pub use blackbody::BlackBody;
pub use curve::{CurveTable, CurveType};
pub use disc::{Disc, DiscSettings};
pub use field::{Edge, Field, PARAM_COUNT};
pub use formula::{IndexFormula, SurveyedFormula};
pub use index_grid::{IndexError, IndexGrid};
pub use kerr::{Kerr, KerrLanes, LightLanes, Plunge, polar_acceleration};
pub use model::{
    BlackHole, Eaton, FLAG_HOLLOW, FLAG_INVERT_SIGN, FieldFrame, FieldModel, FieldSettings, FishEye, Formula, HoleForm,
    Luneburg, MetricModel, Mirage, Model, RadialIndex, Rod, Sampled, Singularity, StepHints, StepLimit, Turbulence,
};
pub use ray_status::RayStatus;
pub use shape_type::ShapeType;
pub use waves::PlaneWaves;
pub use wormhole::{Chart, MAX_CROSSINGS, Mouth, MouthPair};
pub use wormhole_travel::{Approach, PortalAxis};
