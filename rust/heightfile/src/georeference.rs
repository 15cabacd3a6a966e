//! Where a file's cells lie on a map, and from that a grid in metres with north up.

use crate::crs::{Crs, Horizontal};
use crate::grid::height;
use crate::{Error, Grid, Header, Size, ellipsoid};

/// From columns and rows, counted from the first cell's outer corner, to a map's x and y.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GeoTransform {
    pub origin: [f64; 2],
    pub per_column: [f64; 2],
    pub per_row: [f64; 2],
}

impl GeoTransform {
    /// What programs write for a picture that lies on no map.
    const IDENTITY: Self = Self { origin: [0.0; 2], per_column: [1.0, 0.0], per_row: [0.0, 1.0] };

    pub fn at(&self, column: f64, row: f64) -> [f64; 2] {
        [0, 1].map(|axis| self.origin[axis] + column * self.per_column[axis] + row * self.per_row[axis])
    }

    /// For a transform whose origin was given as the first cell's centre.
    pub fn origin_at_centre(self) -> Self {
        Self { origin: self.at(-0.5, -0.5), ..self }
    }
}

/// What a file, or the files beside it, say of its place.
#[derive(Clone, Copy, Debug, Default)]
pub struct Georeference {
    pub transform: Option<GeoTransform>,
    pub crs: Crs,
}

/// The flips and the quarter turn that bring a grid nearest to having west first and north first.
#[derive(Clone, Copy, Default)]
struct Orientation {
    reverses_columns: bool,
    reverses_rows: bool,
    /// After those.
    is_transposed: bool,
}

impl Georeference {
    /// With the parts that it lacks from `other`.
    pub fn or(self, other: Self) -> Self {
        Self { transform: self.transform.or(other.transform), crs: self.crs.or(other.crs) }
    }

    /// Takes the header as it is stored. A cell size that it has is kept unless the coordinate system is known.
    pub fn apply_to_header(&self, mut header: Header) -> Header {
        if self.crs.horizontal.is_some() || header.cell_size.is_none() {
            header = Header::new(header.size, self.cell_size(header.size));
        }
        if self.orientation().is_transposed {
            header = Header { size: header.size.transposed(), cell_size: header.cell_size.map(|[x, y]| [y, x]) };
        }
        header
    }

    /// Takes the grid as it is stored.
    pub fn apply(&self, mut grid: Grid) -> Result<Grid, Error> {
        let cell_size = self.apply_to_header(grid.header()).cell_size;
        if let Some(metres) = self.crs.metres_per_height.filter(|&metres| metres != 1.0) {
            grid.samples.iter_mut().for_each(|sample| *sample = height(f64::from(*sample) * metres));
        }
        Ok(Grid { cell_size, ..self.orientation().apply(grid)? })
    }

    /// Metres between the stored columns and between the stored rows, at the centre.
    fn cell_size(&self, size: Size) -> Option<[f64; 2]> {
        let transform = self.transform?;
        let (columns, rows) = (f64::from(size.columns()), f64::from(size.rows()));
        let lengths = |system: Horizontal| {
            system.ground_lengths(transform.at(columns / 2.0, rows / 2.0), [transform.per_column, transform.per_row])
        };
        match self.crs.horizontal {
            Some(system) => lengths(system),
            None if transform.origin == [0.0; 2] => lengths(Horizontal::local(1.0)),
            None => {
                let corner = [0, 1].map(|axis| transform.origin[axis].min(transform.at(columns, rows)[axis]));
                ellipsoid::metres_from_unknown_units(lengths(Horizontal::local(1.0))?, corner, size)
            }
        }
    }

    fn orientation(&self) -> Orientation {
        let is_on_map =
            |transform: &GeoTransform| *transform != GeoTransform::IDENTITY || self.crs.horizontal.is_some();
        let Some(GeoTransform { per_column, per_row, .. }) = self.transform.filter(is_on_map) else {
            return Orientation::default();
        };
        let is_transposed = (per_column[1] * per_row[0]).abs() > (per_column[0] * per_row[1]).abs();
        if is_transposed {
            Orientation { reverses_columns: per_column[1] > 0.0, reverses_rows: per_row[0] < 0.0, is_transposed }
        } else {
            Orientation { reverses_columns: per_column[0] < 0.0, reverses_rows: per_row[1] > 0.0, is_transposed }
        }
    }
}

impl Orientation {
    fn apply(self, mut grid: Grid) -> Result<Grid, Error> {
        let (columns, rows) = (grid.size.columns() as usize, grid.size.rows() as usize);
        // Reversing the whole reverses both.
        if self.reverses_rows {
            grid.samples.reverse();
        }
        if self.reverses_columns != self.reverses_rows {
            grid.samples.chunks_mut(columns).for_each(<[f32]>::reverse);
        }
        if !self.is_transposed {
            return Ok(grid);
        }
        let mut turned = Grid::zeroed(grid.size.transposed())?;
        for (column, heights) in turned.samples.chunks_mut(rows).enumerate() {
            heights.iter_mut().zip(grid.samples[column..].iter().step_by(columns)).for_each(|(to, from)| *to = *from);
        }
        Ok(turned)
    }
}
