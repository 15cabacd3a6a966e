//! Writes a TIFF from its tags and the bytes of its blocks.

use std::collections::BTreeMap;

#[derive(Clone)]
enum Field {
    Longs(Vec<u32>),
    Doubles(Vec<f64>),
    Text(String),
}

#[derive(Clone, Default)]
pub struct Tiff {
    pub big_endian: bool,
    pub big_tiff: bool,
    /// An empty one is left out of the file.
    pub blocks: Vec<Vec<u8>>,
    fields: BTreeMap<u16, Field>,
}

pub const SUBFILE_TYPE: u16 = 254;
pub const COMPRESSION: u16 = 259;
pub const PHOTOMETRIC: u16 = 262;
pub const BANDS: u16 = 277;
pub const ROWS_PER_STRIP: u16 = 278;
pub const PLANAR: u16 = 284;
pub const PREDICTOR: u16 = 317;
pub const TILE_WIDTH: u16 = 322;
pub const TILE_LENGTH: u16 = 323;
pub const EXTRA_SAMPLES: u16 = 338;
pub const PIXEL_SCALE: u16 = 33550;
pub const TIEPOINT: u16 = 33922;
pub const TRANSFORMATION: u16 = 34264;
pub const GEO_KEYS: u16 = 34735;
pub const GEO_DOUBLES: u16 = 34736;
pub const GEO_TEXT: u16 = 34737;
pub const METADATA: u16 = 42112;
pub const NO_DATA: u16 = 42113;

pub const UNSIGNED: u32 = 1;
pub const SIGNED: u32 = 2;
pub const FLOAT: u32 = 3;

impl Tiff {
    pub fn new([columns, rows]: [u32; 2], format: u32, bits: u32, blocks: Vec<Vec<u8>>) -> Self {
        let tags = [(256, columns), (257, rows), (258, bits), (PHOTOMETRIC, 1), (339, format)];
        tags.into_iter().fold(Self { blocks, ..Self::default() }, |tiff, (tag, value)| tiff.with(tag, value))
    }

    pub fn with(self, tag: u16, value: u32) -> Self {
        self.longs(tag, &[value])
    }

    pub fn longs(mut self, tag: u16, values: &[u32]) -> Self {
        self.fields.insert(tag, Field::Longs(values.to_vec()));
        self
    }

    pub fn doubles(mut self, tag: u16, values: &[f64]) -> Self {
        self.fields.insert(tag, Field::Doubles(values.to_vec()));
        self
    }

    pub fn text(mut self, tag: u16, text: &str) -> Self {
        self.fields.insert(tag, Field::Text(format!("{text}\0")));
        self
    }

    pub fn number(&self, value: u64, width: usize) -> Vec<u8> {
        if self.big_endian { value.to_be_bytes()[8 - width..].to_vec() } else { value.to_le_bytes()[..width].to_vec() }
    }

    pub fn write(&self) -> Vec<u8> {
        self.write_before(&[])
    }

    /// With further images, in the same byte order and width of offsets.
    pub fn write_before(&self, others: &[Self]) -> Vec<u8> {
        let width = if self.big_tiff { 8 } else { 4 };
        let mut file = if self.big_endian { b"MM" } else { b"II" }.to_vec();
        let version: &[u64] = if self.big_tiff { &[43, 8, 0] } else { &[42] };
        file.extend(version.iter().flat_map(|&word| self.number(word, 2)));
        for image in [self].into_iter().chain(others) {
            let link = file.len();
            file.resize(link + width, 0);
            let directory = image.append(&mut file, width);
            file[link..][..width].copy_from_slice(&self.number(directory as u64, width));
        }
        file.resize(file.len() + width, 0);
        file
    }

    /// Returns the offset of the directory, which ends just before its link to the next.
    fn append(&self, file: &mut Vec<u8>, width: usize) -> usize {
        let (mut offsets, mut lengths) = (Vec::new(), Vec::new());
        for block in &self.blocks {
            offsets.push(if block.is_empty() { 0 } else { file.len() as u32 });
            lengths.push(block.len() as u32);
            file.extend(block);
        }
        let tags = if self.fields.contains_key(&TILE_WIDTH) { [324, 325] } else { [273, 279] };
        let fields = self.clone().longs(tags[0], &offsets).longs(tags[1], &lengths).fields;

        let mut directory = self.number(fields.len() as u64, if self.big_tiff { 8 } else { 2 });
        for (tag, field) in fields {
            let (kind, count, mut bytes): (_, _, Vec<u8>) = match field {
                Field::Longs(all) => (4, all.len(), all.iter().flat_map(|&v| self.number(v.into(), 4)).collect()),
                Field::Doubles(all) => (12, all.len(), all.iter().flat_map(|v| self.number(v.to_bits(), 8)).collect()),
                Field::Text(text) => (2, text.len(), text.into_bytes()),
            };
            if bytes.len() > width {
                let offset = self.number(file.len() as u64, width);
                file.extend(std::mem::replace(&mut bytes, offset));
            }
            bytes.resize(width, 0);
            let head = [(tag.into(), 2), (kind, 2), (count as u64, width)];
            directory.extend(head.into_iter().flat_map(|(value, width)| self.number(value, width)).chain(bytes));
        }
        file.extend(&directory);
        file.len() - directory.len()
    }
}
