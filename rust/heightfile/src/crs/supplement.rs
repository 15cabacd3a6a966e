//! What `proj-core`'s copy of EPSG's registry leaves out: deprecated codes, a few methods, and angular units. The
//! systems that it lacks and that are not here are in metres.

use super::{Horizontal, Method, Parameters, Projection, units};
use crate::ellipsoid::Ellipsoid;

/// The code to look up, for a deprecated or unofficial one whose projection is far from true scale.
pub fn successor(code: u32) -> u32 {
    match code {
        3785 | 102100 | 102113 | 900913 => 3857,
        3786 | 4088 | 32663 => 4087,
        2163 => 9311,
        3349 => 3832,
        3973 => 6931,
        3974 => 6932,
        3975 => 6933,
        5890 => 3413,
        29100 => 29101,
        other => other,
    }
}

/// Of a geographic system. Those that count from Paris are in grads.
pub fn degrees_per_unit(code: u32) -> f64 {
    if matches!(code, 4807 | 4810 | 4811 | 4816 | 4819 | 4821 | 4901 | 4902) { 0.9 } else { 1.0 }
}

pub fn projected(code: u32) -> Option<Horizontal> {
    let ease_grid = |ellipsoid| {
        let parameters = Parameters { standard_parallels: [Some(30.0), None], ..Parameters::default() };
        let projection = Some(Projection::new(Method::CylindricalEqualArea, parameters, ellipsoid));
        Some(Horizontal::Projected { metres_per_unit: 1.0, projection })
    };
    let unit = match code {
        3410 => return ease_grid(Ellipsoid::new(6_371_228.0, 0.0)),
        6933 => return ease_grid(Ellipsoid::WGS84),
        3359 | 6141 => 9002,
        2155 | 2194 | 2244 | 2245 | 2889 | 2890 | 3454 | 6200 | 6517 | 6997 | 10622 => 9003,
        26747 | 26801..=26803 | 26811..=26813 | 32018 | 32029 | 32036 | 32074..=32077 => 9003,
        24571 => 9062,
        3139 => 9098,
        _ => return None,
    };
    units::metres_in(unit).map(Horizontal::local)
}
