//! GDAL's tags for what the stored numbers mean: a no-data marker, a scale, an offset and a unit.

use std::io::{Read, Seek};

use super::directory::{Directory, Tag};
use super::samples::Samples;
use crate::Error;
use crate::crs::units;
use crate::grid::{HOLE, height};

#[derive(Clone, Copy, Debug)]
pub struct Values {
    no_data: Option<f64>,
    /// A stored number that is nearer to the marker than this is the marker.
    tolerance: f64,
    /// Absent rather than 1 and 0, which would turn −0 into 0.
    scale_and_offset: Option<(f64, f64)>,
    /// Metres.
    pub unit: Option<f64>,
}

impl Values {
    pub fn read(
        directory: &mut Directory<impl Read + Seek>,
        samples: Samples,
        has_vertical_system: bool,
    ) -> Result<Self, Error> {
        // Old versions of GDAL printed the marker in the user's locale.
        let marker = directory.text(Tag::GdalNoData)?.trim().replace(',', ".");
        // What does not parse is some C library's spelling of NaN.
        let no_data = (!marker.is_empty()).then(|| marker.parse().unwrap_or(f64::NAN));
        let relative = samples.rounding().map_or(0.0, |rounding| rounding.max(printing_error(&marker)));

        let metadata = directory.text(Tag::GdalMetadata)?;
        let scaling = match (first_band_number(&metadata, "scale")?, first_band_number(&metadata, "offset")?) {
            (None, None) if has_vertical_system && samples.bands == 1 => model_scaling(directory)?,
            (scale, offset) => (scale.unwrap_or(1.0), offset.unwrap_or(0.0)),
        };
        Ok(Self {
            no_data,
            tolerance: no_data.filter(|marker| marker.is_finite()).map_or(0.0, |marker| marker.abs() * relative),
            scale_and_offset: (scaling != (1.0, 0.0)).then_some(scaling),
            unit: first_band_item(&metadata, "unittype").and_then(units::metres_in_named),
        })
    }

    #[inline]
    pub fn is_no_data(self, stored: f64) -> bool {
        self.no_data.is_some_and(|marker| stored == marker || (stored - marker).abs() < self.tolerance)
    }

    #[inline]
    pub fn height(self, stored: f64) -> f32 {
        match self.scale_and_offset {
            _ if self.is_no_data(stored) => HOLE,
            Some((scale, offset)) => height(stored * scale + offset),
            None => height(stored),
        }
    }

    /// The height in a block that a sparse file leaves out.
    pub fn unwritten(self) -> f32 {
        if self.no_data.is_some() { HOLE } else { self.height(0.0) }
    }
}

/// The relative error of a marker that seems to have been rounded for printing: C prints 6 digits by default, and
/// a float needs 9. One with fewer, such as −9999, was chosen as it stands.
fn printing_error(marker: &str) -> f64 {
    let digits: String = marker.chars().take_while(|c| !c.is_alphabetic()).filter(char::is_ascii_digit).collect();
    match digits.trim_matches('0') {
        significant if (6..9).contains(&significant.len()) => significant.parse().map_or(0.0, |units: f64| 0.5 / units),
        _ => 0.0,
    }
}

/// GeoTIFF's own scale and offset, which are those of the model's z.
fn model_scaling(directory: &mut Directory<impl Read + Seek>) -> Result<(f64, f64), Error> {
    Ok(match (&*directory.doubles(Tag::ModelPixelScale)?, &*directory.doubles(Tag::ModelTiepoint)?) {
        (&[_, _, scale, ..], &[_, _, stored, _, _, z, ..]) if scale != 0.0 => (scale, z - stored * scale),
        _ => (1.0, 0.0),
    })
}

/// The text in `<Item name="SCALE" sample="0" role="scale">0.1</Item>`.
fn first_band_item<'a>(metadata: &'a str, role: &str) -> Option<&'a str> {
    let wanted = [format!("role=\"{role}\""), "sample=\"0\"".to_owned()];
    let mut elements = metadata.split('<').filter_map(|element| element.split_once('>'));
    elements.find(|(tag, _)| wanted.iter().all(|attribute| tag.contains(attribute))).map(|(_, text)| text)
}

fn first_band_number(metadata: &str, role: &str) -> Result<Option<f64>, Error> {
    let Some(text) = first_band_item(metadata, role) else { return Ok(None) };
    match text.trim().parse::<f64>() {
        Ok(value) if value.is_finite() => Ok(Some(value)),
        _ => Err(Error::Corrupt(format!("the {role} in its metadata is not a number"))),
    }
}
