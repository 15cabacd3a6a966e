//! A line of text at a fixed place near a file's start, where it can be read without decoding anything.
//!
//! In a PNG it is the `tEXt` chunk `Comment`, straight after `IHDR`. In an EXR it is the first attribute, `comments`.

use std::io::Read;

const PNG_MAGIC: &[u8] = b"\x89PNG";
/// The signature and `IHDR`.
const PNG_START: usize = 33;
const PNG_LABEL: &[u8] = b"tEXtComment\0";
/// The magic number and the version.
const EXR_START: usize = 8;
const EXR_LABEL: &[u8] = b"comments\0string\0";

/// The most bytes of a file that are searched.
const MAX_SEARCHED_BYTES: u64 = 512;

/// Adds it to what one of this crate's encoders gave. `None` for any other bytes.
pub fn with_comment(mut file: Vec<u8>, text: &str) -> Option<Vec<u8>> {
    if file.starts_with(PNG_MAGIC) && file.len() > PNG_START {
        let chunk = [PNG_LABEL, text.as_bytes()].concat();
        let (length, checksum) = (chunk.len() as u32 - 4, crc32fast::hash(&chunk));
        file.splice(PNG_START..PNG_START, [&length.to_be_bytes(), &chunk[..], &checksum.to_be_bytes()].concat());
        return Some(file);
    }
    let attribute = [EXR_LABEL, &(text.len() as u32).to_le_bytes(), text.as_bytes()].concat();
    // After the header comes the place of each block in the file, and the first block follows those.
    let table = exr_header_end(&file)?;
    let first = u64::from_le_bytes(*file.get(table..)?.first_chunk()?);
    for offset in file.get_mut(table..first as usize)?.as_chunks_mut().0 {
        *offset = (u64::from_le_bytes(*offset) + attribute.len() as u64).to_le_bytes();
    }
    file.splice(EXR_START..EXR_START, attribute);
    Some(file)
}

/// Each attribute has a name and a type that end in zero, a length, and its value. An empty name ends the list.
fn exr_header_end(file: &[u8]) -> Option<usize> {
    let mut rest = file.get(EXR_START..)?;
    while *rest.first()? != 0 {
        let (length, value) = rest.splitn(3, |byte| *byte == 0).nth(2)?.split_first_chunk()?;
        rest = value.get(u32::from_le_bytes(*length) as usize..)?;
    }
    Some(file.len() - rest.len() + 1)
}

pub fn read(file: impl Read) -> Option<String> {
    let mut head = Vec::new();
    file.take(MAX_SEARCHED_BYTES).read_to_end(&mut head).ok()?;
    let text = if head.starts_with(PNG_MAGIC) {
        let (length, chunk) = head.get(PNG_START..)?.split_first_chunk()?;
        chunk.get(..4 + u32::from_be_bytes(*length) as usize)?.strip_prefix(PNG_LABEL)?
    } else {
        let (length, value) = head.get(EXR_START..)?.strip_prefix(EXR_LABEL)?.split_first_chunk()?;
        value.get(..u32::from_le_bytes(*length) as usize)?
    };
    String::from_utf8(text.to_vec()).ok()
}
