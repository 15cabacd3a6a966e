//! The heights and holes in a data folder of the Terrain3D addon, which has a resource file for each square region.

mod resource;

use resource::{Properties, ResourceFile, Value};

use crate::grid::{HOLE, height};
use crate::{Error, Grid, Size};

/// In a sample of a region's control map.
const HOLE_BIT: u32 = 1 << 2;

/// Where a region is in the grid of regions, from a name such as `terrain3d_01-02.res`.
pub fn location(file_name: &str) -> Option<[i32; 2]> {
    let name = file_name.to_ascii_lowercase();
    let numbers = name.strip_prefix("terrain3d")?.strip_suffix(".res")?;
    let (across, down) = numbers.split_at(numbers.rfind(['_', '-'])?);
    let number = |text: &str| text.trim_start_matches('_').parse::<i16>().ok().map(i32::from);
    Some([number(across)?, number(down)?])
}

/// One region's samples.
pub fn read_region(bytes: &[u8]) -> Result<Grid, Error> {
    let file = ResourceFile::open(bytes)?;
    let region = file.main("Terrain3DRegion")?;
    let image = |name: &str| match region.get(name) {
        Some(&Value::Internal(index)) => Image::of(file.resource(index)?.1).map(Some),
        _ => Ok(None),
    };
    let heights = image("height_map")?.ok_or_else(|| Error::Corrupt("it has no height map".into()))?;
    let mut grid = Grid::zeroed(heights.size)?;
    let samples = grid.samples.iter_mut();
    match heights.format {
        "RFloat" => {
            samples.zip(heights.samples()?).for_each(|(to, &from)| *to = height(f32::from_le_bytes(from).into()))
        }
        "RHalf" => samples
            .zip(heights.samples()?)
            .for_each(|(to, &from)| *to = height(exr::prelude::f16::from_le_bytes(from).into())),
        other => return Err(Error::Unsupported(format!("a height map in the format {other}"))),
    }
    if let Some(control) = image("control_map")?.filter(|control| control.size == grid.size) {
        let is_hole = |(_, bits): &(_, &[u8; 4])| u32::from_le_bytes(**bits) & HOLE_BIT != 0;
        grid.samples.iter_mut().zip(control.samples()?).filter(is_hole).for_each(|(sample, _)| *sample = HOLE);
    }
    if let Some(&Value::Number(spacing)) = region.get("vertex_spacing") {
        grid.cell_size = Some([spacing as f32; 2]).filter(|sides| sides[0].is_normal() && spacing > 0.0);
    }
    Ok(grid)
}

/// Regions side by side, with holes where there is none.
pub struct Mosaic {
    /// The locations of its first and last regions.
    corners: [[i32; 2]; 2],
    pub grid: Grid,
    region_size: Size,
}

impl Mosaic {
    /// For regions like `first` at these locations.
    pub fn new(first: &Grid, locations: &[[i32; 2]]) -> Result<Self, Error> {
        let corners = [i32::min, i32::max]
            .map(|pick| [0, 1].map(|axis| locations.iter().map(|at| at[axis]).reduce(pick).unwrap_or_default()));
        let samples = |axis: usize, side: u32| i64::from(corners[1][axis] - corners[0][axis] + 1) * i64::from(side);
        let mut grid = Grid::zeroed(Size::new(samples(0, first.size.columns()), samples(1, first.size.rows()))?)?;
        grid.samples.fill(HOLE);
        grid.cell_size = first.cell_size;
        Ok(Self { corners, grid, region_size: first.size })
    }

    /// `location` is one of those that it was made for.
    pub fn add(&mut self, location: [i32; 2], region: &Grid) -> Result<(), Error> {
        if region.size != self.region_size {
            return Err(Error::Unsupported("regions of different sizes".into()));
        }
        let [columns, rows] = [region.size.columns(), region.size.rows()].map(|side| side as usize);
        let [across, down] = [0, 1].map(|axis| (location[axis] - self.corners[0][axis]) as usize);
        for (row, samples) in region.samples.chunks(columns).enumerate() {
            self.grid.span_mut(across * columns, down * rows + row, columns).copy_from_slice(samples);
        }
        Ok(())
    }

    /// Where Terrain3D has its middle, as X and Z in metres.
    pub fn center(&self) -> [f64; 2] {
        let (sides, spacing) = ([self.region_size.columns(), self.region_size.rows()], self.grid.cell_size);
        [0, 1].map(|axis| {
            let regions = f64::from(self.corners[0][axis] + self.corners[1][axis] + 1);
            (regions * f64::from(sides[axis]) - 1.0) * 0.5 * spacing.map_or(1.0, |it| it[axis].into())
        })
    }
}

struct Image<'a> {
    size: Size,
    format: &'a str,
    bytes: &'a [u8],
}

impl<'a> Image<'a> {
    fn of(properties: Properties<'a>) -> Result<Self, Error> {
        if let Some(Value::Dictionary(data)) = properties.get("data")
            && let [
                Some(&Value::Number(width)),
                Some(&Value::Number(height)),
                Some(&Value::Text(format)),
                Some(&Value::Bytes(bytes)),
            ] = ["width", "height", "format", "data"].map(|key| data.get(key))
        {
            let size = Size::new(width as i64, height as i64)?;
            return if bytes.len() < size.count() {
                Err(Error::ends_in("image"))
            } else {
                Ok(Self { size, format, bytes })
            };
        }
        Err(Error::Corrupt("one of its maps is not an image".into()))
    }

    fn samples<const N: usize>(&self) -> Result<&'a [[u8; N]], Error> {
        self.bytes.as_chunks().0.get(..self.size.count()).ok_or_else(|| Error::ends_in("image"))
    }
}
