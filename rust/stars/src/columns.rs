//! Finds a catalogue's columns by their names.

use csv::StringRecord;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unit {
    Radians,
    Degrees,
    Hours,
    Unnamed,
}

pub struct Columns {
    pub right_ascension: (Unit, usize),
    pub declination: (Unit, usize),
    pub magnitude: usize,
    pub temperature: Option<usize>,
    pub color_index: Option<usize>,
}

/// In each list, an earlier name is taken before a later one.
const MAGNITUDES: [&str; 10] =
    ["vmag", "mag", "magnitude", "visualmagnitude", "apparentmagnitude", "magv", "v", "photgmeanmag", "gmag", "hpmag"];
const TEMPERATURES: [&str; 7] = ["temperature", "temperaturek", "teff", "teffk", "teffgspphot", "temp", "kelvin"];
const COLOR_INDICES: [&str; 5] = ["bv", "bvmag", "ci", "colorindex", "colourindex"];

impl Columns {
    /// The error lists the columns that the header lacks.
    pub fn of(header: &StringRecord) -> Result<Self, Vec<&'static str>> {
        let plain = |name: &str| name.to_lowercase().replace('°', "deg").replace(|it: char| !it.is_alphanumeric(), "");
        let names = Vec::from_iter(header.iter().map(plain));
        let named = |known: &[&str]| known.iter().find_map(|known| names.iter().position(|name| name == known));
        let angle = |starts: &[&str]| {
            let unit = |name: &str| starts.iter().find_map(|start| unit_named(name.strip_prefix(start)?));
            names.iter().enumerate().filter_map(|(column, name)| Some((unit(name)?, column))).min()
        };
        match (angle(&["rightascension", "ra"]), angle(&["declination", "dec", "de"]), named(&MAGNITUDES)) {
            (Some(right_ascension), Some(declination), Some(magnitude)) => Ok(Self {
                right_ascension,
                declination,
                magnitude,
                temperature: named(&TEMPERATURES),
                color_index: named(&COLOR_INDICES),
            }),
            (right_ascension, declination, magnitude) => {
                let found =
                    [("ra", right_ascension.is_some()), ("dec", declination.is_some()), ("mag", magnitude.is_some())];
                Err(found.into_iter().filter(|(_, is_found)| !is_found).map(|(name, _)| name).collect())
            }
        }
    }
}

/// From what follows an angle's name.
fn unit_named(rest: &str) -> Option<Unit> {
    match ["j2000", "2000", "icrs"].iter().fold(rest.to_owned(), |rest, frame| rest.replace(frame, "")).as_str() {
        "" => Some(Unit::Unnamed),
        "deg" | "degree" | "degrees" | "dms" => Some(Unit::Degrees),
        "h" | "hr" | "hrs" | "hour" | "hours" | "hms" => Some(Unit::Hours),
        "rad" | "radian" | "radians" => Some(Unit::Radians),
        _ => None,
    }
}
