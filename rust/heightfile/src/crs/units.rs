//! Units of measure, by their codes and names in EPSG's registry.

pub const FOOT: f64 = 0.3048;
pub const US_SURVEY_FOOT: f64 = 1200.0 / 3937.0;

pub fn metres_in(code: u32) -> Option<f64> {
    // Each older system has a foot of its own, with 3 to a yard, 66 to a chain and 0.66 to a link.
    const CLARKE: f64 = 0.304_797_265_4;
    const SEARS: f64 = 12.0 / 39.370_147;
    const SEARS_TRUNCATED: f64 = 0.914_398 / 3.0;
    const BENOIT_A: f64 = 0.914_399_2 / 3.0;
    const BENOIT_B: f64 = 12.0 / 39.370_113;
    const SYSTEMS: [(f64, [u32; 4]); 14] = [
        (FOOT, [9002, 9096, 9097, 9098]),
        (US_SURVEY_FOOT, [9003, 0, 9033, 9034]),
        (CLARKE, [9005, 9037, 9038, 9039]),
        (SEARS, [9041, 9040, 9042, 9043]),
        (SEARS_TRUNCATED, [9300, 9099, 9301, 9302]),
        (BENOIT_A, [9051, 9050, 9052, 9053]),
        (BENOIT_B, [9061, 9060, 9062, 9063]),
        (0.914_402_5 / 3.0, [9070, 0, 0, 0]),
        (12.0 / 39.370_142, [9080, 9084, 0, 0]),
        (0.304_798_41, [9081, 9085, 0, 0]),
        (0.304_799_6, [9082, 9086, 0, 0]),
        (0.304_799_5, [9083, 9087, 0, 0]),
        (6_378_300.0 / 20_926_201.0, [9094, 0, 0, 0]),
        (0.304_800_749_1, [9095, 0, 0, 0]),
    ];
    Some(match code {
        0 => return None,
        1025 => 0.001,
        1033 => 0.01,
        9001 => 1.0,
        9014 => 6.0 * FOOT,
        9030 => 1852.0,
        9031 => 1.000_013_596_5,
        9035 => 5280.0 * US_SURVEY_FOOT,
        9036 => 1000.0,
        9093 => 5280.0 * FOOT,
        _ => SYSTEMS.iter().find_map(|(foot, codes)| {
            Some(foot * [1.0, 3.0, 66.0, 0.66][codes.iter().position(|&known| known == code)?])
        })?,
    })
}

pub fn degrees_in(code: u32) -> Option<f64> {
    Some(match code {
        9101 => 1f64.to_degrees(),
        9102 | 9122 => 1.0,
        9103 => 1.0 / 60.0,
        9104 => 1.0 / 3600.0,
        9105 | 9106 => 0.9,
        _ => return None,
    })
}

/// As EPSG, PROJ, GDAL and Esri spell them.
pub fn metres_in_named(name: &str) -> Option<f64> {
    Some(match super::wkt::normalized(name).as_str() {
        "m" | "metre" | "metres" | "meter" | "meters" => 1.0,
        "ft" | "foot" | "feet" | "internationalfoot" | "internationalfeet" | "footintl" => FOOT,
        "usft" | "ftus" | "footus" | "ussurveyfoot" | "ussurveyfeet" => US_SURVEY_FOOT,
        "mm" | "millimetre" | "millimetres" | "millimeter" | "millimeters" => 0.001,
        "cm" | "centimetre" | "centimetres" | "centimeter" | "centimeters" => 0.01,
        "dm" | "decimetre" | "decimetres" | "decimeter" | "decimeters" => 0.1,
        "km" | "kilometre" | "kilometres" | "kilometer" | "kilometers" => 1000.0,
        "yd" | "yard" | "yards" => 3.0 * FOOT,
        "fath" | "fathom" | "fathoms" => 6.0 * FOOT,
        _ => return None,
    })
}
