//! Reads a table of stars from a CSV file.

use std::ops::RangeInclusive;

use csv::{ReaderBuilder, StringRecord, Trim};

use crate::columns::{Columns, Unit};
use crate::numbers::{number, sexagesimal};
use crate::star::{MOST_STARS, Star, direction_of, kelvin_of};

pub const MOST_BYTES: u64 = 1 << 28;
const SEPARATORS: [u8; 4] = *b",;\t|";
/// The header is looked for among so many lines.
const MOST_TITLE_LINES: usize = 1000;
/// Some catalogues list the Sun. Nothing else is brighter than this.
const SUN: f64 = -20.0;
/// For a star that has no colour.
const WHITE: f64 = 6500.0;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum CatalogError {
    #[error("it is larger than {} MB", MOST_BYTES >> 20)]
    TooLarge,
    #[error("it has more than {MOST_STARS} stars")]
    TooMany,
    #[error("it has no header with the columns ra, dec and mag: {} not found", .0.join(" and "))]
    NoHeader(Vec<&'static str>),
    #[error("it has no stars")]
    Empty,
    #[error("line {line} has \"{text}\" in the column \"{column}\", which is not {wanted}")]
    Value { line: usize, column: String, text: String, wanted: &'static str },
    #[error("line {line} has {found} cells, and the header has {wanted}. Put a decimal comma or a separator in quotes")]
    Cells { line: usize, found: usize, wanted: usize },
    #[error(
        "the column \"{0}\" could be in hours or in degrees, since no value is over 24. Name it ra_hours or ra_deg"
    )]
    AmbiguousUnit(String),
}

#[derive(Debug, PartialEq)]
pub struct CatalogFile {
    pub stars: Vec<Star>,
    /// The lines whose stars lack a position or a magnitude, and are left out.
    pub incomplete_lines: Vec<usize>,
}

pub fn read_catalog(bytes: &[u8]) -> Result<CatalogFile, CatalogError> {
    if bytes.len() as u64 > MOST_BYTES {
        return Err(CatalogError::TooLarge);
    }
    let text = encoding_rs::UTF_8.decode(bytes).0.replace("\r\n", "\n").replace('\r', "\n");
    let Header { line: header_line, end, separator, names, columns } = find_header(&text)?;
    let needed = [columns.right_ascension.1, columns.declination.1, columns.magnitude];
    let (mut file, mut greatest_unnamed) = (CatalogFile { stars: Vec::new(), incomplete_lines: Vec::new() }, 0.0f64);
    let (body, mut line, mut counted) = (&text.as_bytes()[end..], header_line + 1, 0);
    for cells in records(&text[end..], separator) {
        // A record's position is before the empty lines that lead up to it.
        let start = cells.position().map_or(counted, |it| it.byte() as usize);
        let start = start + body[start..].iter().take_while(|&&it| it == b'\n').count();
        line += body[std::mem::replace(&mut counted, start)..start].iter().filter(|&&it| it == b'\n').count();
        let row = Row { line, cells: &cells, names: &names };
        // An empty row, a row of units or dashes, a note, or the header again.
        let is_text =
            |column| !row.text(column).contains(|it: char| it.is_ascii_digit()) || row.text(column) == &names[column];
        let is_note = cells.iter().filter(|it| !it.is_empty()).count() == 1 && number(&cells[0]).is_none();
        if needed.into_iter().all(is_text) || is_note || cells[0].starts_with('#') {
            continue;
        }
        if cells.iter().skip(names.len()).any(|it| !it.is_empty()) {
            return Err(CatalogError::Cells { line, found: cells.len(), wanted: names.len() });
        }
        if needed.into_iter().any(|column| row.is_missing(column)) {
            file.incomplete_lines.push(line);
            continue;
        }
        if columns.right_ascension.0 == Unit::Unnamed {
            greatest_unnamed = greatest_unnamed.max(number(row.text(needed[0])).map_or(0.0, f64::abs));
        }
        file.stars.extend(Some(row.star(&columns)?).filter(|it| f64::from(it.magnitude) > SUN));
        if file.stars.len() > MOST_STARS {
            return Err(CatalogError::TooMany);
        }
    }
    match file.stars.len() {
        0 => Err(CatalogError::Empty),
        _ if greatest_unnamed > 0.0 && greatest_unnamed <= 24.0 => {
            Err(CatalogError::AmbiguousUnit(names[needed[0]].into()))
        }
        _ => Ok(file),
    }
}

struct Header {
    line: usize,
    /// The offset of what follows it.
    end: usize,
    separator: u8,
    names: StringRecord,
    columns: Columns,
}

fn records(text: &str, separator: u8) -> impl Iterator<Item = StringRecord> {
    let mut builder = ReaderBuilder::new();
    builder.has_headers(false).flexible(true).trim(Trim::All).delimiter(separator);
    // Text in memory, with rows of any length, gives no errors.
    builder.from_reader(text.as_bytes()).into_records().flatten()
}

/// The first line that names the needed columns, with any of the separators.
fn find_header(text: &str) -> Result<Header, CatalogError> {
    let (mut end, mut least_missing) = (0, vec!["ra", "dec", "mag"]);
    for (line, content) in (1..).zip(text.split_inclusive('\n')).take(MOST_TITLE_LINES) {
        end += content.len();
        for (separator, names) in SEPARATORS.iter().filter_map(|&it| Some((it, records(content, it).next()?))) {
            match Columns::of(&names) {
                Ok(columns) => return Ok(Header { line, end, separator, names, columns }),
                Err(missing) if missing.len() < least_missing.len() => least_missing = missing,
                Err(_) => {}
            }
        }
    }
    Err(CatalogError::NoHeader(least_missing))
}

struct Row<'a> {
    line: usize,
    cells: &'a StringRecord,
    names: &'a StringRecord,
}

impl Row<'_> {
    fn text(&self, column: usize) -> &str {
        self.cells.get(column).unwrap_or_default()
    }

    fn is_missing(&self, column: usize) -> bool {
        ["", "-", "--", "na", "n/a", "#n/a", "nan", "null", "none"]
            .iter()
            .any(|it| it.eq_ignore_ascii_case(self.text(column)))
    }

    fn within(
        &self,
        column: usize,
        value: Option<f64>,
        range: RangeInclusive<f64>,
        wanted: &'static str,
    ) -> Result<f64, CatalogError> {
        value.filter(|it| range.contains(it)).ok_or_else(|| CatalogError::Value {
            line: self.line,
            column: self.names[column].into(),
            text: self.text(column).chars().take(40).collect(),
            wanted,
        })
    }

    /// In degrees. In a column with no unit, an angle in several parts counts in `whole` degrees.
    fn angle(&self, (unit, column): (Unit, usize), whole: f64) -> Option<f64> {
        let text = self.text(column);
        let (plain, in_parts) = (number(text.trim_end_matches('°')), || sexagesimal(text));
        match unit {
            Unit::Radians => plain.map(f64::to_degrees),
            Unit::Degrees => plain.or_else(in_parts),
            Unit::Hours => plain.or_else(in_parts).map(|it| 15.0 * it),
            Unit::Unnamed => plain.or_else(|| Some(in_parts()? * if text.contains(['°', 'd']) { 1.0 } else { whole })),
        }
    }

    fn star(&self, columns: &Columns) -> Result<Star, CatalogError> {
        let (around, up) = (columns.right_ascension, columns.declination);
        let around = self.within(around.1, self.angle(around, 15.0), -360.0..=360.001, "a right ascension")?;
        let up = self.within(up.1, self.angle(up, 1.0), -90.001..=90.001, "a declination from -90° to 90°")?;
        let value = |column: usize, range, wanted| self.within(column, number(self.text(column)), range, wanted);
        let given = |column: Option<usize>| column.filter(|&it| !self.is_missing(it));
        let kelvin = match (given(columns.temperature), given(columns.color_index)) {
            (Some(column), _) => {
                value(column, 500.0..=1e6, "a temperature from 500 to 1000000 K, with no thousands mark")?
            }
            (None, Some(column)) => {
                kelvin_of(value(column, -1.0..=10.0, "a colour index B-V from -1 to 10")?.max(-0.5))
            }
            (None, None) => WHITE,
        };
        Ok(Star {
            direction: direction_of(around.to_radians(), up.to_radians()),
            magnitude: value(columns.magnitude, -30.0..=40.0, "a magnitude from -30 to 40")? as f32,
            kelvin: kelvin as f32,
        })
    }
}
