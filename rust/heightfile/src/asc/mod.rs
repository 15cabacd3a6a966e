//! ESRI ASCII grids: a few `key value` lines, then the heights from the north-west corner, wrapped anywhere.

mod header;
mod numbers;
mod tokens;

use std::io::Read;

use geodesic_blob::memory;

use self::header::Header;
use self::numbers::Numbers;
use self::tokens::Tokens;
use crate::georeference::Georeference;
use crate::grid::{HOLE, height};
use crate::{Error, Grid, Size};

/// Far more than any header takes.
const HEADER_BYTES: u64 = 64 * 1024;

pub fn inspect(file: impl Read) -> Result<(crate::Header, Georeference), Error> {
    let mut start = Vec::new();
    file.take(HEADER_BYTES).read_to_end(&mut start)?;
    let (text, ..) = encoding_rs::UTF_8.decode(&start);
    Ok(Header::read(&mut Tokens::new(&text), &mut Numbers::default())?.describe())
}

pub fn decode(bytes: &[u8]) -> Result<(Grid, Georeference), Error> {
    if str::from_utf8(bytes).is_err() {
        // A byte may become three in the converted copy, whose room is rounded up.
        memory::check_available(4 * bytes.len())?;
    }
    // A byte order mark is dropped, and overrides UTF-8.
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    let mut tokens = Tokens::new(&text);
    let mut numbers = Numbers::default();
    let header = Header::read(&mut tokens, &mut numbers)?;
    let body = tokens.clone();
    // Every value but the last takes a digit and a space.
    if header.size.count() > body.rest().len().div_ceil(2) {
        return Err(wrong_count(body, header.size));
    }

    let mut grid = Grid::zeroed(header.size)?;
    for sample in &mut grid.samples {
        let token = tokens.next().ok_or_else(|| wrong_count(body.clone(), header.size))?;
        *sample = if Some(token.text) == header.no_data_token {
            HOLE
        } else {
            // Writers print the marker to different lengths in the header and in the rows.
            let value = height(numbers.height(token)?);
            if value == header.no_data { HOLE } else { value }
        };
    }
    if let Some(extra) = tokens.next() {
        numbers.height(extra)?;
        return Err(wrong_count(body, header.size));
    }
    numbers.check_commas(body.rest())?;
    let (crate::Header { cell_size, .. }, georeference) = header.describe();
    Ok((Grid { cell_size, ..grid }, georeference))
}

/// Says how many values there are and, if the file keeps a row to a line, which line does not.
fn wrong_count(body: Tokens, size: Size) -> Error {
    let mut lines: Vec<(usize, usize)> = Vec::new();
    for token in body {
        match lines.last_mut() {
            Some((line, values)) if *line == token.line => *values += 1,
            _ => lines.push((token.line, 1)),
        }
    }
    let (columns, rows, needed) = (size.columns() as usize, size.rows(), size.count());
    let found: usize = lines.iter().map(|&(_, values)| values).sum();
    let mut cause = format!("it has {found} values, and {columns} columns by {rows} rows need {needed}");
    let is_row = |(_, values): &&(usize, usize)| *values == columns;
    if lines.iter().filter(is_row).count() * 2 >= lines.len()
        && let Some((line, values)) = lines.iter().find(|line| !is_row(line))
    {
        cause += &format!("; line {line} has {values}");
    }
    if found < needed { Error::Truncated(cause) } else { Error::Corrupt(format!("too many values: {cause}")) }
}
