//! The files that GIS programs write beside a raster, for what its own format does not hold.

use crate::Error;
use crate::crs::{self, Crs, units};
use crate::georeference::{GeoTransform, Georeference};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sidecar {
    /// GDAL's `.aux.xml`, which overrides the raster's own georeference.
    Auxiliary,
    /// `.prj`: a coordinate system.
    Projection,
    /// `.tfw` and the like: a transform.
    World,
    /// GDAL's `.msk`: a TIFF in which zero marks a hole.
    Mask,
}

impl Sidecar {
    /// Those of a height file that exist, with their paths.
    pub fn find(path: &str, exists: impl Fn(&str) -> bool) -> Vec<(Self, String)> {
        let Some((stem, extension)) = path.rsplit_once('.') else { return Vec::new() };
        let world: &[&str] = match extension.to_ascii_lowercase().as_str() {
            "tif" | "tiff" => &["tfw", "tifw", "tiffw", "wld"],
            "png" => &["pgw", "pngw", "wld"],
            "asc" => &[],
            _ => return Vec::new(),
        };
        let candidates = [
            (Self::Auxiliary, path, &["aux.xml"][..]),
            (Self::Projection, stem, &["prj"]),
            (Self::World, stem, world),
            (Self::Mask, path, &["msk"]),
        ];
        let existing = |(sidecar, start, endings): (Self, &str, &[&str])| {
            let endings = endings.iter().flat_map(|ending| [ending.to_string(), ending.to_ascii_uppercase()]);
            Some((sidecar, endings.map(|ending| format!("{start}.{ending}")).find(|path| exists(path))?))
        };
        candidates.into_iter().filter_map(existing).collect()
    }

    /// No file of its kind needs more.
    pub fn max_bytes(self) -> u64 {
        if self == Self::Mask { 1 << 30 } else { 16 << 20 }
    }

    pub(crate) fn error(self, cause: impl ToString) -> Error {
        let name = match self {
            Self::Auxiliary => ".aux.xml file",
            Self::Projection => ".prj file",
            Self::World => "world file",
            Self::Mask => ".msk file",
        };
        Error::Sidecar { name, cause: cause.to_string() }
    }

    pub(crate) fn georeference(self, bytes: &[u8]) -> Result<Georeference, Error> {
        let text = || encoding_rs::UTF_8.decode(bytes).0;
        let system = |text: &str| crs::parse(text).ok_or_else(|| self.error("it holds no whole coordinate system"));
        let numbers = |words: &mut dyn Iterator<Item = &str>| {
            let number = |word: &str| word.trim().replace(',', ".").parse::<f64>().ok().filter(|it| it.is_finite());
            let numbers = words.take(6).map(number).collect::<Option<Vec<_>>>();
            numbers
                .and_then(|all| <[f64; 6]>::try_from(all).ok())
                .ok_or_else(|| self.error("its transform is not 6 numbers"))
        };
        Ok(match self {
            Self::Mask => Georeference::default(),
            Self::Projection => Georeference { transform: None, crs: system(&text())? },
            Self::World => {
                let [xx, yx, xy, yy, x, y] = numbers(&mut text().split_whitespace())?;
                let transform = GeoTransform { origin: [x, y], per_column: [xx, yx], per_row: [xy, yy] };
                Georeference { transform: Some(transform.origin_at_centre()), crs: Crs::default() }
            }
            Self::Auxiliary => {
                let xml = text();
                let transform = element(&xml, "GeoTransform").map(|list| numbers(&mut list.split(','))).transpose()?;
                let transform = transform.map(|[x, xx, xy, y, yx, yy]| GeoTransform {
                    origin: [x, y],
                    per_column: [xx, yx],
                    per_row: [xy, yy],
                });
                let srs = element(&xml, "SRS").map(|srs| system(&srs.replace("&quot;", "\""))).transpose()?;
                let metres_per_height = element(&xml, "UnitType").and_then(units::metres_in_named);
                Georeference { transform, crs: srs.unwrap_or_default().or(Crs { horizontal: None, metres_per_height }) }
            }
        })
    }
}

/// The first no-data value in an `.aux.xml` file.
pub(crate) fn no_data(auxiliary: &[u8]) -> Option<f32> {
    element(&encoding_rs::UTF_8.decode(auxiliary).0, "NoDataValue")?.trim().parse().ok()
}

/// The text in the first XML element of that name.
fn element<'a>(xml: &'a str, name: &str) -> Option<&'a str> {
    let mut elements = xml.split('<').filter_map(|element| element.split_once('>'));
    elements.find(|(tag, _)| tag.split_whitespace().next() == Some(name)).map(|(_, text)| text)
}
