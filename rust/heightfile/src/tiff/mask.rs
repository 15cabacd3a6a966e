//! Mask bands: an image of the heights' size, in which zero marks a cell with no data.

use std::io::Cursor;

use super::Image;
use super::blocks::Blocks;
use super::directory::Directory;
use crate::grid::mask_holes;
use crate::{Encoding, Error, Grid, signature};

/// Makes the holes of the mask that a TIFF holds beside its heights, if it has one.
pub fn apply_internal(file: &[u8], grid: &mut Grid) -> Result<(), Error> {
    let mut directory = Directory::open(Cursor::new(file), file.len() as u64)?;
    if directory.load_mask()? { apply(&mut directory, file, grid) } else { Ok(()) }
}

/// `file` is a TIFF whose image is the mask.
pub fn apply_external(file: &[u8], grid: &mut Grid) -> Result<(), Error> {
    signature::TIFF.check(&file[..file.len().min(signature::LENGTH)])?;
    apply(&mut Directory::open(Cursor::new(file), file.len() as u64)?, file, grid)
}

fn apply(directory: &mut Directory<Cursor<&[u8]>>, file: &[u8], grid: &mut Grid) -> Result<(), Error> {
    let Image { size, samples, .. } = Image::read(directory, Encoding::Plain)?;
    if size != grid.size {
        return Err(Error::Corrupt(format!("its mask is {}×{}, unlike the heights", size.columns(), size.rows())));
    }
    let blocks = Blocks::read(directory, file, size, samples)?;
    let mut band = [Vec::new()];
    for area in blocks.areas() {
        let block = blocks.unpack(area, 1)?;
        for row in 0..area.rows {
            block.read_row(row, &mut band);
            mask_holes(grid.span_mut(area.column, area.row + row, area.columns), band[0].iter().map(|&bits| bits != 0));
        }
    }
    Ok(())
}
