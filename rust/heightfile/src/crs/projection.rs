//! How much a map projection stretches the ground.

use std::f64::consts::{PI, SQRT_2};

use proj_core::{
    CrsDef, Datum, DatumToWgs84, GeographicCrsDef, LinearUnit, ProjectedCrsDef, ProjectionMethod, Transform,
};

use crate::ellipsoid::Ellipsoid;

/// The scale is measured over this many metres to each side of a place.
const STEP: f64 = 100.0;

/// The methods that a file may spell out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Method {
    Albers,
    AzimuthalEquidistant,
    Cassini,
    CylindricalEqualArea,
    EqualEarth,
    Equirectangular,
    LambertAzimuthal,
    LambertConic,
    Mercator,
    Miller,
    Mollweide,
    Orthographic,
    Polyconic,
    Sinusoidal,
    Stereographic,
    TransverseMercator,
    WebMercator,
}

/// In degrees and metres. The central meridian is left out, since it changes no length.
#[derive(Clone, Copy, Debug, Default)]
pub struct Parameters {
    pub latitude: Option<f64>,
    pub standard_parallels: [Option<f64>; 2],
    pub scale: Option<f64>,
    pub false_origin: [Option<f64>; 2],
}

#[derive(Clone, Copy, Debug)]
pub enum Projection {
    Registered(Ellipsoid, ProjectionMethod),
    /// The library lacks the rest, which have short closed forms.
    CylindricalEqualArea {
        ellipsoid: Ellipsoid,
        standard_parallel: f64,
        false_northing: f64,
    },
    Sinusoidal {
        ellipsoid: Ellipsoid,
        false_origin: [f64; 2],
    },
    /// A method that is defined on a sphere, whose latitudes are then used on the ellipsoid.
    Spherical {
        method: Method,
        ellipsoid: Ellipsoid,
        latitude: f64,
        false_origin: [f64; 2],
    },
}

impl Projection {
    pub fn new(method: Method, parameters: Parameters, ellipsoid: Ellipsoid) -> Self {
        use ProjectionMethod as P;
        let Parameters { latitude, standard_parallels: [first, second], scale, false_origin } = parameters;
        let false_origin @ [false_easting, false_northing] = false_origin.map(|part| part.unwrap_or(0.0));
        let (lon0, lat0, k0) = (0.0, latitude.unwrap_or(0.0), scale.unwrap_or(1.0));
        let lat1 = first.unwrap_or(lat0);
        let (lat2, lat_ts) = (second.unwrap_or(lat1), lat1);
        let method = match method {
            Method::CylindricalEqualArea => {
                return Self::CylindricalEqualArea { ellipsoid, standard_parallel: lat_ts, false_northing };
            }
            Method::Sinusoidal => return Self::Sinusoidal { ellipsoid, false_origin },
            Method::Miller | Method::Mollweide | Method::Orthographic => {
                return Self::Spherical { method, ellipsoid, latitude: lat0, false_origin };
            }
            Method::Albers => P::AlbersEqualArea { lon0, lat0, lat1, lat2, false_easting, false_northing },
            Method::AzimuthalEquidistant => P::AzimuthalEquidistant { lon0, lat0, false_easting, false_northing },
            Method::Cassini => P::CassiniSoldner { lon0, lat0, false_easting, false_northing },
            Method::EqualEarth => P::EqualEarth { lon0, false_easting, false_northing },
            Method::Equirectangular => {
                let false_northing = false_northing - ellipsoid.radius * lat0.to_radians();
                P::EquidistantCylindrical { lon0, lat_ts: first.unwrap_or(0.0), false_easting, false_northing }
            }
            Method::LambertAzimuthal => P::LambertAzimuthalEqualArea { lon0, lat0, false_easting, false_northing },
            Method::LambertConic => {
                P::LambertConformalConic { lon0, lat0, lat1, lat2, k0, false_easting, false_northing }
            }
            Method::Mercator => P::Mercator { lon0, lat_ts, k0, false_easting, false_northing },
            Method::Polyconic => P::AmericanPolyconic { lon0, lat0, false_easting, false_northing },
            Method::Stereographic if first.is_some() || lat0.abs() > 90.0 - 1e-9 => {
                P::PolarStereographic { lon0, lat_ts, k0, false_easting, false_northing }
            }
            Method::Stereographic => P::ObliqueStereographic { lon0, lat0, k0, false_easting, false_northing },
            Method::TransverseMercator => P::TransverseMercator { lon0, lat0, k0, false_easting, false_northing },
            Method::WebMercator => P::WebMercator,
        };
        Self::Registered(ellipsoid, method)
    }

    /// Metres on the ground for a metre on the map, in each of two unit directions. `None` off the projection's map.
    pub fn ground_per_map(self, place: [f64; 2], directions: [[f64; 2]; 2]) -> Option<[f64; 2]> {
        let scales = match self {
            Self::Registered(ellipsoid, method) => {
                let (method, ellipsoid) = with_workarounds(method, ellipsoid);
                let inverse = inverse_of(method, ellipsoid)?;
                measure(ellipsoid, place, directions, |at| Some(inverse.convert(<(f64, f64)>::from(at)).ok()?.into()))?
            }
            Self::Spherical { method, ellipsoid, latitude, false_origin } => {
                measure(ellipsoid, place, directions, |at| {
                    let on_unit_sphere = [0, 1].map(|axis| (at[axis] - false_origin[axis]) / ellipsoid.radius);
                    Some(spherical_inverse(method, latitude.to_radians(), on_unit_sphere)?.map(f64::to_degrees))
                })?
            }
            Self::CylindricalEqualArea { ellipsoid, standard_parallel, false_northing } => {
                let parallel = |latitude| Some(ellipsoid.metres([1f64.to_degrees(); 2], latitude)?[0]);
                let (true_parallel, e2) = (parallel(standard_parallel)?, ellipsoid.eccentricity_squared());
                // The radius of the sphere of equal area and the latitude on it, to the first order of the flattening.
                let radius_squared = ellipsoid.radius * ellipsoid.radius * (1.0 - e2 / 3.0);
                let authalic = libm::asin((place[1] - false_northing) * true_parallel / radius_squared);
                let east = parallel((authalic + e2 / 3.0 * libm::sin(2.0 * authalic)).to_degrees())? / true_parallel;
                directions.map(|[x, y]| libm::hypot(x * east, y / east))
            }
            Self::Sinusoidal { ellipsoid, false_origin } => {
                let radius = ellipsoid.radius * (1.0 - ellipsoid.flattening / 2.0);
                let [across, latitude] = [0, 1].map(|axis| (place[axis] - false_origin[axis]) / radius);
                directions.map(|[x, y]| libm::hypot(x + y * across * libm::tan(latitude), y))
            }
        };
        // The library uses the platform's sine, whose last bits differ between machines.
        let scales = scales.map(|scale| (scale * 1e6).round() / 1e6);
        scales.iter().all(|scale| scale.is_normal()).then_some(scales)
    }
}

/// `inverse` gives the longitude and latitude of a place on the map, in degrees.
fn measure(
    ellipsoid: Ellipsoid,
    place: [f64; 2],
    directions: [[f64; 2]; 2],
    inverse: impl Fn([f64; 2]) -> Option<[f64; 2]>,
) -> Option<[f64; 2]> {
    let scale = |[x, y]: [f64; 2]| {
        let end = |step: f64| inverse([place[0] + x * step, place[1] + y * step]);
        Some(ellipsoid.chord(end(-STEP)?, end(STEP)?) / (2.0 * STEP))
    };
    Some([scale(directions[0])?, scale(directions[1])?])
}

/// The longitude and latitude, in radians, of a place on the map of a unit sphere. They are NaN off that map.
fn spherical_inverse(method: Method, centre_latitude: f64, [x, y]: [f64; 2]) -> Option<[f64; 2]> {
    match method {
        Method::Miller => Some([x, 1.25 * libm::atan(libm::sinh(0.8 * y))]),
        Method::Mollweide => {
            let angle = libm::asin(y / SQRT_2);
            let latitude = libm::asin((2.0 * angle + libm::sin(2.0 * angle)) / PI);
            Some([PI * x / (2.0 * SQRT_2 * libm::cos(angle)), latitude])
        }
        Method::Orthographic => {
            let ((sin, cos), toward_eye) = (libm::sincos(centre_latitude), (1.0 - x * x - y * y).sqrt());
            Some([libm::atan2(x, toward_eye * cos - y * sin), libm::asin(toward_eye * sin + y * cos)])
        }
        _ => None,
    }
}

/// Works around two faults of `proj-core` 0.11, which the tests compare with PROJ's results.
fn with_workarounds(mut method: ProjectionMethod, mut ellipsoid: Ellipsoid) -> (ProjectionMethod, Ellipsoid) {
    match &mut method {
        // Where the scale is given at the pole, it divides by the wrong constant, and is 1% off on the Earth.
        ProjectionMethod::PolarStereographic { lat_ts, k0, .. } if lat_ts.abs() > 90.0 - 1e-9 => {
            let e = ellipsoid.eccentricity_squared().sqrt();
            let right = (libm::pow(1.0 + e, 1.0 + e) * libm::pow(1.0 - e, 1.0 - e)).sqrt();
            *k0 *= libm::pow((1.0 - e) / (1.0 + e), e / 2.0) / right;
        }
        // It divides by the eccentricity.
        ProjectionMethod::AlbersEqualArea { .. } => ellipsoid.flattening = ellipsoid.flattening.max(1e-3),
        _ => {}
    }
    (method, ellipsoid)
}

/// From metres on the map to longitude and latitude in degrees.
fn inverse_of(method: ProjectionMethod, ellipsoid: Ellipsoid) -> Option<Transform> {
    let ellipsoid = proj_core::Ellipsoid::from_a_f(ellipsoid.radius, ellipsoid.flattening).ok()?;
    let datum = Datum::new(ellipsoid, DatumToWgs84::Identity).ok()?;
    let map = ProjectedCrsDef::new(0, datum.clone(), method, LinearUnit::metre(), "");
    Transform::from_crs_defs(&CrsDef::Projected(map), &CrsDef::Geographic(GeographicCrsDef::new(0, datum, ""))).ok()
}
