//! GeoTIFF's tags and keys.

use std::io::{Read, Seek};

use super::directory::{Directory, Tag};
use crate::Error;
use crate::crs::{self, Crs, Horizontal, Method, Parameters, Projection, units};
use crate::ellipsoid::Ellipsoid;
use crate::georeference::{GeoTransform, Georeference};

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
    ProjectionMethod = 3075,
    LinearUnits = 3076,
    LinearUnitSize = 3077,
    FirstParallel = 3078,
    SecondParallel = 3079,
    NaturalOriginLatitude = 3081,
    FalseEasting = 3082,
    FalseNorthing = 3083,
    FalseOriginLatitude = 3085,
    FalseOriginEasting = 3086,
    FalseOriginNorthing = 3087,
    CentreLatitude = 3089,
    ScaleAtNaturalOrigin = 3092,
    ScaleAtCentre = 3093,
    VerticalType = 4096,
    VerticalUnits = 4099,
}

const MODEL_PROJECTED: u32 = 1;
const MODEL_GEOGRAPHIC: u32 = 2;
const RASTER_PIXEL_IS_POINT: u32 = 2;

pub struct Keys {
    /// Four numbers of header, then for each key its id, the tag that holds its value, a count, and the value or its
    /// index in that tag.
    table: Vec<u64>,
    doubles: Vec<f64>,
    citations: String,
}

impl Keys {
    pub fn read(directory: &mut Directory<impl Read + Seek>) -> Result<Self, Error> {
        Ok(Self {
            table: directory.integers(Tag::GeoKeyDirectory)?,
            doubles: directory.doubles(Tag::GeoDoubleParams)?,
            citations: directory.text(Tag::GeoAsciiParams)?,
        })
    }

    pub fn georeference(&self, directory: &mut Directory<impl Read + Seek>) -> Result<Georeference, Error> {
        let is_point = self.code(Key::RasterType) == Some(RASTER_PIXEL_IS_POINT);
        let transform = transform(directory)?.map(|it| if is_point { it.origin_at_centre() } else { it });
        let keyed = Crs { horizontal: self.horizontal(), metres_per_height: self.metres_per_height() };
        // Esri's programs and GDAL write out in full a system that the keys cannot describe.
        let text = self.citations.split('|').find_map(|citation| crs::parse(citation.split_once("PE String = ")?.1));
        let is_registered = self.registered(Key::ProjectedType).horizontal.is_some();
        let crs = text.map_or(keyed, |text| if is_registered { keyed.or(text) } else { text.or(keyed) });
        Ok(Georeference { transform, crs })
    }

    pub fn has_vertical_system(&self) -> bool {
        self.code(Key::VerticalType).or(self.code(Key::VerticalUnits)).is_some()
    }

    fn find(&self, key: Key, location: u64) -> Option<u64> {
        let mut entries = self.table.chunks_exact(4).skip(1);
        entries.find(|entry| entry[0] == key as u64 && entry[1] == location).map(|entry| entry[3])
    }

    fn code(&self, key: Key) -> Option<u32> {
        self.find(key, 0)?.try_into().ok()
    }

    fn number(&self, key: Key) -> Option<f64> {
        self.doubles.get(self.find(key, Tag::GeoDoubleParams as u64)? as usize).copied()
    }

    fn registered(&self, key: Key) -> Crs {
        self.code(key).map(Crs::from_epsg).unwrap_or_default()
    }

    fn horizontal(&self) -> Option<Horizontal> {
        let model = self.code(Key::ModelType);
        let is_linear = self.code(Key::ProjectedType).or(self.code(Key::LinearUnits)).is_some();
        if model != Some(MODEL_GEOGRAPHIC) && (model == Some(MODEL_PROJECTED) || is_linear) {
            return Some(self.projected());
        }
        let is_geographic = model == Some(MODEL_GEOGRAPHIC) || self.code(Key::GeographicType).is_some();
        is_geographic
            .then(|| Horizontal::Geographic { ellipsoid: self.ellipsoid(), degrees_per_unit: self.degrees_per_unit() })
    }

    fn degrees_per_unit(&self) -> f64 {
        match (
            self.code(Key::AngularUnits).and_then(units::degrees_in),
            self.registered(Key::GeographicType).horizontal,
        ) {
            (Some(degrees_per_unit), _) | (None, Some(Horizontal::Geographic { degrees_per_unit, .. })) => {
                degrees_per_unit
            }
            (None, _) => 1.0,
        }
    }

    /// A unit that the file names overrides that of its EPSG code.
    fn projected(&self) -> Horizontal {
        let named = self.code(Key::LinearUnits).and_then(units::metres_in).or(self.number(Key::LinearUnitSize));
        if let Some(Horizontal::Projected { metres_per_unit, projection }) =
            self.registered(Key::ProjectedType).horizontal
        {
            return Horizontal::Projected { metres_per_unit: named.unwrap_or(metres_per_unit), projection };
        }
        // A code that is newer than the registry shows its unit in its name, before any vertical system's name.
        let name = self.citations.split(['+', '|']).next().unwrap_or_default();
        let cited = || units::metres_in_named(name.rsplit_once('(')?.1);
        let metres_per_unit = named.or_else(cited).unwrap_or(1.0);
        Horizontal::Projected { metres_per_unit, projection: self.projection(metres_per_unit) }
    }

    fn projection(&self, metres_per_unit: f64) -> Option<Projection> {
        const POLAR_STEREOGRAPHIC: u32 = 15;
        let code = self.code(Key::ProjectionMethod)?;
        let method = match code {
            1 => Method::TransverseMercator,
            7 => Method::Mercator,
            8 | 9 => Method::LambertConic,
            10 => Method::LambertAzimuthal,
            11 => Method::Albers,
            12 => Method::AzimuthalEquidistant,
            14..=16 => Method::Stereographic,
            17 => Method::Equirectangular,
            18 => Method::Cassini,
            20 => Method::Miller,
            21 => Method::Orthographic,
            22 => Method::Polyconic,
            24 => Method::Sinusoidal,
            28 => Method::CylindricalEqualArea,
            _ => return None,
        };
        // Writers differ on which of the keys for an origin they use.
        let any = |keys: &[Key]| keys.iter().find_map(|&key| self.number(key));
        let metres = |keys| any(keys).map(|length| length * metres_per_unit);
        let latitude = any(&[Key::FalseOriginLatitude, Key::NaturalOriginLatitude, Key::CentreLatitude]);
        let first = self.number(Key::FirstParallel).or(latitude.filter(|_| code == POLAR_STEREOGRAPHIC));
        let parameters = Parameters {
            latitude,
            standard_parallels: [first, self.number(Key::SecondParallel)],
            scale: any(&[Key::ScaleAtNaturalOrigin, Key::ScaleAtCentre]),
            false_origin: [
                metres(&[Key::FalseOriginEasting, Key::FalseEasting]),
                metres(&[Key::FalseOriginNorthing, Key::FalseNorthing]),
            ],
        };
        Some(Projection::new(method, parameters, self.ellipsoid()))
    }

    fn metres_per_height(&self) -> Option<f64> {
        let registered = self.registered(Key::VerticalType).or(self.registered(Key::ProjectedType)).metres_per_height;
        let named = self.code(Key::VerticalUnits).and_then(units::metres_in);
        named.map(|metres| metres.copysign(registered.unwrap_or(1.0))).or(registered)
    }

    /// The Moon's and the planets' are spelled out in the file.
    fn ellipsoid(&self) -> Ellipsoid {
        match (self.number(Key::SemiMajorAxis), self.registered(Key::GeographicType).horizontal) {
            (Some(radius), _) => {
                let from_axes = self.number(Key::SemiMinorAxis).map(|polar| radius / (radius - polar));
                let inverse_flattening = self.number(Key::InverseFlattening).filter(|&it| it > 1.0).or(from_axes);
                Ellipsoid::new(radius, inverse_flattening.unwrap_or(0.0))
            }
            (None, Some(Horizontal::Geographic { ellipsoid, .. })) => ellipsoid,
            (None, _) => Ellipsoid::WGS84,
        }
    }
}

fn transform(directory: &mut Directory<impl Read + Seek>) -> Result<Option<GeoTransform>, Error> {
    if let [width, height, ..] = *directory.doubles(Tag::ModelPixelScale)? {
        // As in GDAL: the writers that put a negative height here mean north up too.
        let height = height.abs();
        let origin = match *directory.doubles(Tag::ModelTiepoint)? {
            [column, row, _, x, y, ..] => [x - column * width, y + row * height],
            _ => [0.0, 0.0],
        };
        return Ok(Some(GeoTransform { origin, per_column: [width, 0.0], per_row: [0.0, -height] }));
    }
    Ok(match *directory.doubles(Tag::ModelTransformation)? {
        [xx, xy, _, x, yx, yy, _, y, ..] => {
            Some(GeoTransform { origin: [x, y], per_column: [xx, yx], per_row: [xy, yy] })
        }
        _ => None,
    })
}
