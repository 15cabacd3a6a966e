//! SRTM tiles: one degree square, in big-endian metres, with the outer samples on its edges.

use crate::ellipsoid::Ellipsoid;
use crate::grid::HOLE;
use crate::{Error, Grid, Header, Size, raw};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tile {
    /// To the nearer edge. Tiles that mirror each other across the equator have the same cells.
    pub degrees_from_equator: u8,
}

impl Tile {
    /// Looks in a lower-case name for a south-west corner, such as `n45e006`.
    pub fn from_name(name: &str) -> Self {
        let corner = |window: &[u8]| match *window {
            [pole @ (b'n' | b's'), tens @ b'0'..=b'9', ones @ b'0'..=b'9', b'e' | b'w', b'0'..=b'9'] => {
                let degrees = (tens - b'0') * 10 + (ones - b'0');
                degrees.checked_sub(u8::from(pole == b's')).filter(|&degrees| degrees < 90)
            }
            _ => None,
        };
        Self { degrees_from_equator: name.as_bytes().windows(5).find_map(corner).unwrap_or(0) }
    }

    pub fn inspect(self, length: u64) -> Result<Header, Error> {
        let size = size(length)?;
        let spacing = [size.columns(), size.rows()].map(|samples| 1.0 / f64::from(samples - 1));
        Ok(Header::new(size, Ellipsoid::WGS84.metres(spacing, f64::from(self.degrees_from_equator) + 0.5)))
    }

    pub fn decode(self, bytes: &[u8]) -> Result<Grid, Error> {
        let Header { size, cell_size } = self.inspect(bytes.len() as u64)?;
        let grid = raw::convert(size, bytes, |sample| match i16::from_be_bytes(sample) {
            i16::MIN => HOLE,
            metres => metres.into(),
        })?;
        Ok(Grid { cell_size, ..grid })
    }
}

/// The size of a file of `length` bytes.
fn size(length: u64) -> Result<Size, Error> {
    match raw::square_side(length, 2) {
        Some(side) => Ok(Size::new(side, side)?),
        // Beyond 50° of latitude, some one-second tiles keep every other column.
        None if length == 1801 * 3601 * 2 => Ok(Size::new(1801, 3601)?),
        None if length / 2 > Size::MAX_SAMPLES as u64 => Err(raw::too_long(length)),
        None => Err(Error::Truncated(format!(
            "{length} bytes are not a square of 16-bit samples, such as 1201×1201 or 3601×3601"
        ))),
    }
}
