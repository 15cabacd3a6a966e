//! Coordinate reference systems, as far as they decide lengths on the ground. EPSG's registry and the map projections
//! come from `proj-core`.

mod prj;
mod projection;
mod supplement;
pub mod units;
mod wkt;

pub use self::prj::parse;
pub use self::projection::{Method, Parameters, Projection};
use crate::ellipsoid::Ellipsoid;

/// Survey grids such as UTM stay this close to true scale. Their cells keep the size that the file gives, so that the
/// tiles of one survey fit together.
const TRUE_SCALE: f64 = 0.0025;

/// What a file says of its coordinates. Either part may be unknown.
#[derive(Clone, Copy, Debug, Default)]
pub struct Crs {
    pub horizontal: Option<Horizontal>,
    /// Negative where the numbers are depths.
    pub metres_per_height: Option<f64>,
}

#[derive(Clone, Copy, Debug)]
pub enum Horizontal {
    Geographic {
        ellipsoid: Ellipsoid,
        degrees_per_unit: f64,
    },
    /// With no projection it is taken to be true to scale, as a site's own grid is.
    Projected {
        metres_per_unit: f64,
        projection: Option<Projection>,
    },
}

impl Crs {
    /// A geographic, projected, vertical or compound system. Both parts are unknown if the registry lacks the code.
    pub fn from_epsg(code: u32) -> Self {
        let code = supplement::successor(code);
        let found = proj_core::lookup_epsg(code);
        let horizontal = found.as_ref().map(|crs| {
            let ellipsoid = crs.datum().ellipsoid().into();
            let geographic = Horizontal::Geographic { ellipsoid, degrees_per_unit: supplement::degrees_per_unit(code) };
            crs.as_projected().map_or(geographic, |crs| {
                let projection = Some(Projection::Registered(ellipsoid, crs.method()));
                Horizontal::Projected { metres_per_unit: crs.linear_unit_to_meter(), projection }
            })
        });
        let vertical =
            found.and_then(|crs| crs.vertical_crs().cloned()).or_else(|| proj_core::lookup_vertical_epsg(code));
        // The library has no axis directions, but EPSG names every system that points down in this way.
        let signed = |crs: proj_core::VerticalCrsDef| {
            crs.linear_unit_to_meter() * if crs.name().contains("depth") { -1.0 } else { 1.0 }
        };
        Self { horizontal: horizontal.or_else(|| supplement::projected(code)), metres_per_height: vertical.map(signed) }
    }

    /// With the parts that it lacks from `other`.
    pub fn or(self, other: Self) -> Self {
        Self {
            horizontal: self.horizontal.or(other.horizontal),
            metres_per_height: self.metres_per_height.or(other.metres_per_height),
        }
    }
}

impl Horizontal {
    pub fn local(metres_per_unit: f64) -> Self {
        Self::Projected { metres_per_unit, projection: None }
    }

    /// The metres on the ground that each of two steps covers at a place. All are in the system's own units.
    pub fn ground_lengths(self, place: [f64; 2], steps: [[f64; 2]; 2]) -> Option<[f64; 2]> {
        match self {
            Self::Geographic { ellipsoid, degrees_per_unit } => {
                let [east, north] = ellipsoid.metres([degrees_per_unit; 2], place[1] * degrees_per_unit)?;
                Some(steps.map(|[x, y]| libm::hypot(x * east, y * north)))
            }
            Self::Projected { metres_per_unit, projection } => {
                let in_metres = |vector: [f64; 2]| vector.map(|part| part * metres_per_unit);
                let steps = steps.map(in_metres);
                let on_map = steps.map(|[x, y]| libm::hypot(x, y));
                let directions = [0, 1].map(|side| steps[side].map(|part| part / on_map[side]));
                let scales = projection.and_then(|projection| projection.ground_per_map(in_metres(place), directions));
                let scales = scales.filter(|scales| scales.iter().any(|scale| (scale - 1.0).abs() > TRUE_SCALE));
                Some(scales.map_or(on_map, |[x, y]| [on_map[0] * x, on_map[1] * y]))
            }
        }
    }
}
