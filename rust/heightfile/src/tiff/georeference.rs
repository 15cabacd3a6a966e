//! The size of a cell, from GeoTIFF's tags and keys.

use std::io::{Read, Seek};

use super::directory::{Directory, Tag};
use crate::globe::{self, Ellipsoid};
use crate::{Error, Size};

#[derive(Clone, Copy)]
enum Key {
    ModelType = 1024,
    RasterType = 1025,
    GeographicType = 2048,
    AngularUnits = 2054,
    SemiMajorAxis = 2057,
    SemiMinorAxis = 2058,
    InverseFlattening = 2059,
    ProjectedType = 3072,
    LinearUnits = 3076,
    LinearUnitSize = 3077,
}

const MODEL_GEOGRAPHIC: u64 = 2;
const RASTER_PIXEL_IS_POINT: u64 = 2;
const FOOT: f64 = 0.3048;
const US_SURVEY_FOOT: f64 = 1200.0 / 3937.0;

struct Keys {
    /// Four numbers of header, then for each key its id, the tag that holds its value, a count, and the value or its
    /// index in that tag.
    table: Vec<u64>,
    doubles: Vec<f64>,
    citations: String,
}

impl Keys {
    fn find(&self, key: Key, location: u64) -> Option<u64> {
        let mut entries = self.table.chunks_exact(4).skip(1);
        entries.find(|entry| entry[0] == key as u64 && entry[1] == location).map(|entry| entry[3])
    }

    fn code(&self, key: Key) -> Option<u64> {
        self.find(key, 0)
    }

    fn number(&self, key: Key) -> Option<f64> {
        self.doubles.get(self.find(key, Tag::GeoDoubleParams as u64)? as usize).copied()
    }

    fn is_geographic(&self) -> bool {
        match self.code(Key::ModelType) {
            Some(model @ 1..=3) => model == MODEL_GEOGRAPHIC,
            _ => self.code(Key::GeographicType).is_some() && !self.is_linear(),
        }
    }

    fn is_linear(&self) -> bool {
        self.code(Key::ModelType) == Some(1) || self.code(Key::ProjectedType).or(self.code(Key::LinearUnits)).is_some()
    }

    /// The codes here and in `metres_per_unit` are EPSG's.
    fn degrees_per_unit(&self) -> f64 {
        match self.code(Key::AngularUnits) {
            Some(9101) => 1.0_f64.to_degrees(),
            Some(9103) => 1.0 / 60.0,
            Some(9104) => 1.0 / 3600.0,
            Some(9105 | 9106) => 0.9,
            _ => 1.0,
        }
    }

    fn metres_per_unit(&self) -> f64 {
        match self.code(Key::LinearUnits) {
            Some(9002) => FOOT,
            Some(9003) => US_SURVEY_FOOT,
            Some(9005) => 0.304_797_265_4,
            Some(9036) => 1000.0,
            Some(9096) => 3.0 * FOOT,
            Some(_) => self.number(Key::LinearUnitSize).unwrap_or(1.0),
            // GeoTIFF 1.1 leaves the unit to the EPSG code. The system's name shows it, before any vertical one's.
            None => match self.citations.split(['+', '|']).next().unwrap_or_default() {
                name if name.contains("(ftUS)") => US_SURVEY_FOOT,
                name if name.contains("(ft)") => FOOT,
                _ => 1.0,
            },
        }
    }

    /// The Moon's and the planets' are spelled out in the file.
    fn ellipsoid(&self) -> Ellipsoid {
        let Some(radius) = self.number(Key::SemiMajorAxis) else { return Ellipsoid::WGS84 };
        let flattening = match (self.number(Key::InverseFlattening), self.number(Key::SemiMinorAxis)) {
            (Some(inverse), _) if inverse > 1.0 => 1.0 / inverse,
            (_, Some(polar_radius)) => 1.0 - polar_radius / radius,
            _ => 0.0,
        };
        Ellipsoid { radius, flattening }
    }
}

/// From columns and rows to the model's x and y, in its units.
struct Placement {
    origin: [f64; 2],
    per_column: [f64; 2],
    per_row: [f64; 2],
}

impl Placement {
    fn read(directory: &mut Directory<impl Read + Seek>) -> Result<Option<Self>, Error> {
        if let [width, height, ..] = *directory.doubles(Tag::ModelPixelScale)? {
            let origin = match *directory.doubles(Tag::ModelTiepoint)? {
                [column, row, _, x, y, ..] => [x - column * width, y + row * height],
                _ => [0.0, 0.0],
            };
            return Ok(Some(Self { origin, per_column: [width, 0.0], per_row: [0.0, -height] }));
        }
        Ok(match *directory.doubles(Tag::ModelTransformation)? {
            [xx, xy, _, x, yx, yy, _, y, ..] => Some(Self { origin: [x, y], per_column: [xx, yx], per_row: [xy, yy] }),
            _ => None,
        })
    }

    fn at(&self, column: f64, row: f64) -> [f64; 2] {
        [0, 1].map(|axis| self.origin[axis] + column * self.per_column[axis] + row * self.per_row[axis])
    }

    /// The lengths of a cell's sides, which may be turned, given those of a unit of x and of y.
    fn sides(&self, unit: [f64; 2]) -> [f64; 2] {
        [self.per_column, self.per_row].map(|[x, y]| libm::hypot(x * unit[0], y * unit[1]))
    }
}

/// Metres between columns and between rows.
pub fn cell_size(directory: &mut Directory<impl Read + Seek>, size: Size) -> Result<Option<[f64; 2]>, Error> {
    let Some(placement) = Placement::read(directory)? else { return Ok(None) };
    let keys = Keys {
        table: directory.integers(Tag::GeoKeyDirectory)?,
        doubles: directory.doubles(Tag::GeoDoubleParams)?,
        citations: directory.text(Tag::GeoAsciiParams)?,
    };
    let (columns, rows) = (f64::from(size.columns()), f64::from(size.rows()));
    Ok(if keys.is_geographic() {
        let inset = if keys.code(Key::RasterType) == Some(RASTER_PIXEL_IS_POINT) { 0.5 } else { 0.0 };
        let [_, latitude] = placement.at(columns / 2.0 - inset, rows / 2.0 - inset);
        let degrees = keys.degrees_per_unit();
        keys.ellipsoid().metres([degrees; 2], latitude * degrees).map(|unit| placement.sides(unit))
    } else if keys.is_linear() || placement.origin == [0.0, 0.0] {
        Some(placement.sides([keys.metres_per_unit(); 2]))
    } else {
        let [first, last] = [placement.origin, placement.at(columns, rows)];
        let corner = [0, 1].map(|axis| first[axis].min(last[axis]));
        globe::metres_from_unknown_units(placement.sides([1.0; 2]), corner, size)
    })
}
