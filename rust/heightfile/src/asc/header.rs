//! The keys before the heights.

use super::numbers::{Numbers, is_not_finite};
use super::tokens::{Token, Tokens};
use crate::georeference::{GeoTransform, Georeference};
use crate::grid::{HOLE, height};
use crate::{Error, Size, ellipsoid, signature};

#[derive(Clone, Copy)]
enum Key {
    Columns,
    Rows,
    West,
    South,
    SouthCentre,
    CellSize,
    CellWidth,
    CellHeight,
    NoData,
    /// Left over from the header of a binary grid.
    ByteOrder,
}

impl Key {
    const COUNT: usize = Self::ByteOrder as usize + 1;

    /// A corner and a centre are alike for x, since half a cell to the east makes no difference to a cell's size.
    fn parse(text: &str) -> Option<Self> {
        Some(match text.to_ascii_lowercase().as_str() {
            "ncols" => Self::Columns,
            "nrows" => Self::Rows,
            "xllcorner" | "xllcenter" | "xllcentre" => Self::West,
            "yllcorner" => Self::South,
            "yllcenter" | "yllcentre" => Self::SouthCentre,
            "cellsize" => Self::CellSize,
            "dx" | "xdim" | "xcellsize" => Self::CellWidth,
            "dy" | "ydim" | "ycellsize" => Self::CellHeight,
            "nodata_value" | "nodata" => Self::NoData,
            "byteorder" => Self::ByteOrder,
            _ => return None,
        })
    }
}

pub struct Header<'a> {
    pub size: Size,
    /// NaN where there is none.
    pub no_data: f32,
    /// The marker as it is written, which need not be a number.
    pub no_data_token: Option<&'a str>,
    cell: Option<[f64; 2]>,
    corner: [f64; 2],
    /// `corner` is the centre of the south-west cell.
    is_centre: bool,
}

impl<'a> Header<'a> {
    /// Leaves `tokens` at the first height.
    pub fn read(tokens: &mut Tokens<'a>, numbers: &mut Numbers<'a>) -> Result<Self, Error> {
        let values = read_values(tokens)?;
        let mut number = |key: Key, is_valid: fn(f64) -> bool, problem: &str| {
            let Some(token) = values[key as usize] else { return Ok(None) };
            let value = numbers.read(token)?;
            if is_valid(value) { Ok(Some(value)) } else { Err(token.error(problem)) }
        };
        let mut count = |key, name: &str| {
            let problem = format!("is not a whole number, as {name} must be");
            number(key, |value| value.fract() == 0.0, &problem)?.ok_or_else(|| match tokens.clone().next() {
                Some(_) => Error::Corrupt(format!("its header has no {name}")),
                None => Error::ends_in("header"),
            })
        };
        let size = Size::new(count(Key::Columns, "ncols")? as i64, count(Key::Rows, "nrows")? as i64)?;

        let mut side = |key| number(key, |value| value > 0.0 && value.is_finite(), "is not a positive cell size");
        let both = side(Key::CellSize)?;
        let cell = side(Key::CellWidth)?.or(both).zip(side(Key::CellHeight)?.or(both)).map(<[f64; 2]>::from);
        let mut edge = |key| number(key, f64::is_finite, "is not a finite coordinate");
        let centre = edge(Key::SouthCentre)?;
        let corner = [edge(Key::West)?.unwrap_or(0.0), edge(Key::South)?.or(centre).unwrap_or(0.0)];

        let marker = values[Key::NoData as usize];
        let no_data = marker.and_then(|token| numbers.read(token).ok()).map_or(HOLE, height);
        Ok(Self {
            size,
            no_data,
            no_data_token: marker.map(|token| token.text),
            cell,
            corner,
            is_centre: centre.is_some(),
        })
    }

    pub fn describe(&self) -> (crate::Header, Georeference) {
        (
            crate::Header::new(self.size, self.cell_size()),
            Georeference { transform: self.transform(), ..Georeference::default() },
        )
    }

    fn transform(&self) -> Option<GeoTransform> {
        let ([width, height], [west, south]) = (self.cell?, self.corner);
        let north = south + height * (f64::from(self.size.rows()) - if self.is_centre { 0.5 } else { 0.0 });
        Some(GeoTransform { origin: [west, north], per_column: [width, 0.0], per_row: [0.0, -height] })
    }

    /// Metres, if no sidecar names a coordinate system.
    fn cell_size(&self) -> Option<[f64; 2]> {
        ellipsoid::metres_from_unknown_units(self.cell?, self.corner, self.size)
    }
}

/// The value of each key that is there.
fn read_values<'a>(tokens: &mut Tokens<'a>) -> Result<[Option<Token<'a>>; Key::COUNT], Error> {
    let mut values = [None::<Token>; Key::COUNT];
    loop {
        let is_first = values.iter().all(Option::is_none);
        let mut ahead = tokens.clone();
        let Some(name) = ahead.next() else { return if is_first { Err(Error::Empty) } else { Ok(values) } };
        let value = ahead.next();
        let Some(key) = Key::parse(name.text) else {
            let is_marker = values[Key::NoData as usize].is_some_and(|marker| marker.text == name.text);
            let is_height = !name.text.starts_with(char::is_alphabetic) || is_not_finite(name.text) || is_marker;
            return if is_first && name.text.contains(|c: char| c.is_control() || c == char::REPLACEMENT_CHARACTER) {
                Err(signature::ASC.mislabelled("binary data, or UTF-16 with no byte order mark"))
            } else if is_height && !is_first {
                Ok(values)
            } else if !is_height && ahead.rest().is_empty() && value.is_none() {
                Err(Error::ends_in("header"))
            } else {
                Err(name.error("is not a header key of an ESRI ASCII grid, such as ncols, nrows or cellsize"))
            };
        };
        let value = value.ok_or_else(|| Error::ends_in("header"))?;
        if value.line != name.line {
            return Err(name.error("has no value"));
        }
        if values[key as usize].replace(value).is_some_and(|earlier| earlier.text != value.text) {
            return Err(name.error("is given twice, with different values"));
        }
        *tokens = ahead;
    }
}
