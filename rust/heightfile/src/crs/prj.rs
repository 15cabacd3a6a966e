//! The text of a `.prj` file, in each form that programs write there.

use super::wkt::{self, normalized};
use super::{Crs, Horizontal, Method, Parameters, Projection, units};
use crate::ellipsoid::Ellipsoid;

/// `None` if it is no coordinate system.
pub fn parse(text: &str) -> Option<Crs> {
    let text = text.trim_matches(|character: char| character.is_whitespace() || character.is_control());
    let starts_with = |start: &str| text.get(..start.len()).is_some_and(|it| it.eq_ignore_ascii_case(start));
    // ArcGIS writes a class id in braces for an unknown system.
    if text.is_empty() || starts_with("{B286C06B") {
        Some(Crs::default())
    } else if starts_with("EPSG:") {
        let part = |code: &str| Some(Crs::from_epsg(code.trim().parse().ok()?));
        let crs = text["EPSG:".len()..].split('+').try_fold(Crs::default(), |crs, code| Some(crs.or(part(code)?)));
        crs.filter(|crs| crs.horizontal.is_some())
    } else if starts_with("+") {
        proj_string(text)
    } else if starts_with("Projection") {
        arc_info(text)
    } else {
        wkt::parse(text)
    }
}

/// Lines of a key and a value, which ArcGIS still writes beside an ASCII grid.
fn arc_info(text: &str) -> Option<Crs> {
    let value = |key: &str| {
        let mut pairs = text.split(['\r', '\n']).filter_map(|line| line.trim().split_once(char::is_whitespace));
        pairs.find(|(name, _)| name.eq_ignore_ascii_case(key)).map(|(_, value)| value.trim())
    };
    // Its foot is the US survey foot, and a number is the units in a metre.
    let metres = |unit: &str| match unit.parse::<f64>() {
        Ok(count) => Some(1.0 / count).filter(|metres| metres.is_normal() && *metres > 0.0),
        Err(_) if unit.eq_ignore_ascii_case("feet") => Some(units::US_SURVEY_FOOT),
        Err(_) => units::metres_in_named(unit),
    };
    let horizontal = if value("Projection")?.eq_ignore_ascii_case("geographic") {
        let degrees_per_unit = match normalized(value("Units").unwrap_or("DD")).as_str() {
            "dd" => 1.0,
            "dm" => 1.0 / 60.0,
            "ds" => 1.0 / 3600.0,
            "radians" => 1f64.to_degrees(),
            _ => return None,
        };
        Horizontal::Geographic { ellipsoid: Ellipsoid::WGS84, degrees_per_unit }
    } else {
        Horizontal::local(value("Units").map_or(Some(1.0), metres)?)
    };
    Some(Crs { horizontal: Some(horizontal), metres_per_height: value("Zunits").and_then(metres) })
}

/// `+proj=merc +units=m`. A named ellipsoid is one of the Earth's, whose lengths agree with WGS84's to 0.02%.
fn proj_string(text: &str) -> Option<Crs> {
    let value = |key: &str| {
        text.split_whitespace().find_map(|word| word.strip_prefix('+')?.strip_prefix(key)?.strip_prefix('='))
    };
    let number = |key: &str| value(key)?.parse::<f64>().ok();
    if let Some(code) = value("init").filter(|code| !code.starts_with('+')) {
        return parse(code).filter(|crs| crs.horizontal.is_some());
    }
    let ellipsoid = number("R").or(number("a")).map_or(Ellipsoid::WGS84, |radius| {
        Ellipsoid::new(radius, number("rf").or(number("b").map(|polar| radius / (radius - polar))).unwrap_or(0.0))
    });
    let metres_per_height = number("vto_meter").or_else(|| units::metres_in_named(value("vunits")?));
    let method = match value("proj")? {
        "longlat" | "latlong" | "lonlat" | "latlon" => {
            let horizontal = Some(Horizontal::Geographic { ellipsoid, degrees_per_unit: 1.0 });
            return Some(Crs { horizontal, metres_per_height });
        }
        "aea" => Some(Method::Albers),
        "aeqd" => Some(Method::AzimuthalEquidistant),
        "cass" => Some(Method::Cassini),
        "cea" => Some(Method::CylindricalEqualArea),
        "eqearth" => Some(Method::EqualEarth),
        "eqc" => Some(Method::Equirectangular),
        "laea" => Some(Method::LambertAzimuthal),
        "lcc" => Some(Method::LambertConic),
        "merc" => Some(Method::Mercator),
        "mill" => Some(Method::Miller),
        "moll" => Some(Method::Mollweide),
        "ortho" => Some(Method::Orthographic),
        "poly" => Some(Method::Polyconic),
        "sinu" => Some(Method::Sinusoidal),
        "stere" | "sterea" => Some(Method::Stereographic),
        "tmerc" => Some(Method::TransverseMercator),
        "webmerc" => Some(Method::WebMercator),
        _ => None,
    };
    let parameters = Parameters {
        latitude: number("lat_0"),
        standard_parallels: [number("lat_1").or(number("lat_ts")), number("lat_2")],
        scale: number("k_0").or(number("k")),
        false_origin: [number("x_0"), number("y_0")],
    };
    let metres_per_unit = number("to_meter").or_else(|| value("units").map_or(Some(1.0), units::metres_in_named))?;
    let projection = method.map(|method| Projection::new(method, parameters, ellipsoid));
    Some(Crs { horizontal: Some(Horizontal::Projected { metres_per_unit, projection }), metres_per_height })
}
