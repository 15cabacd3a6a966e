//! What a file is, going by its first bytes.

use crate::Error;

/// Bytes enough to tell every kind.
pub const LENGTH: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FileKind {
    pub description: &'static str,
    /// The ways in which such a file can start, where they are fixed.
    magic: &'static [&'static [u8]],
}

pub const PNG: FileKind = FileKind { description: "a PNG image", magic: &[b"\x89PNG\r\n\x1a\n"] };
pub const EXR: FileKind = FileKind { description: "an EXR image", magic: &[b"\x76\x2f\x31\x01\x02"] };
pub const TIFF: FileKind =
    FileKind { description: "a TIFF image", magic: &[b"II*\0", b"MM\0*", b"II+\0\x08\0\0\0", b"MM\0+\0\x08\0\0"] };
pub const ASC: FileKind = FileKind { description: "an ESRI ASCII grid", magic: &[] };
pub const HGT: FileKind = FileKind { description: "an SRTM tile", magic: &[] };
pub const RAW: FileKind = FileKind { description: "raw samples", magic: &[] };

/// Headerless samples can start with any bytes, so each of these is too long to turn up by chance.
const RECOGNISED: [FileKind; 10] = [
    PNG,
    EXR,
    TIFF,
    FileKind { description: "a Git LFS pointer (run `git lfs pull`)", magic: &[b"version https://git-lfs"] },
    FileKind { description: "a zip archive (unpack it first)", magic: &[b"PK\x03\x04"] },
    FileKind { description: "a 7z archive (unpack it first)", magic: &[b"7z\xbc\xaf\x27\x1c"] },
    FileKind { description: "a Photoshop document", magic: &[b"8BPS\0\x01", b"8BPS\0\x02"] },
    FileKind { description: "a GIF image", magic: &[b"GIF87a", b"GIF89a"] },
    FileKind { description: "a DDS texture", magic: &[b"DDS \x7c\0\0\0"] },
    FileKind { description: "a Radiance HDR image", magic: &[b"#?RADIANCE", b"#?RGBE\n"] },
];

fn recognise(start: &[u8]) -> Option<&'static str> {
    if let Some(kind) = RECOGNISED.iter().find(|kind| kind.magic.iter().any(|magic| start.starts_with(magic))) {
        return Some(kind.description);
    }
    let text = start.strip_prefix(b"\xef\xbb\xbf").unwrap_or(start).trim_ascii_start().to_ascii_lowercase();
    let opens_with = |words: &[&str]| words.iter().any(|word| text.starts_with(word.as_bytes()));
    match start {
        // Three bytes of magic are too few, so the flags, the level and the system must be usual ones too.
        [0x1f, 0x8b, 8, 0 | 8, _, _, _, _, 0 | 2 | 4, 0 | 3 | 7 | 10 | 11 | 19 | 255, ..] => {
            Some("a gzip archive (unpack it first)")
        }
        [0xff, 0xd8, 0xff, _, _, _, tag @ ..] if tag.starts_with(b"JFIF") || tag.starts_with(b"Exif") => {
            Some("a JPEG image")
        }
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => Some("a WebP image"),
        _ if opens_with(&["ncols ", "ncols\t", "nrows ", "nrows\t"]) => Some(ASC.description),
        _ if opens_with(&["<!doctype", "<html", "<?xml"]) => Some("a web page or XML"),
        _ => None,
    }
}

impl FileKind {
    /// Refuses a file that is empty or of another kind.
    pub fn check(self, start: &[u8]) -> Result<(), Error> {
        if start.is_empty() {
            return Err(Error::Empty);
        }
        match recognise(start) {
            Some(found) if found == self.description => Ok(()),
            Some(found) => Err(self.mislabelled(found)),
            None if self.magic.is_empty() => Ok(()),
            None if self.magic.iter().any(|magic| magic.starts_with(start)) => Err(Error::ends_in("header")),
            None if start.iter().all(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace()) => {
                Err(self.mislabelled("text"))
            }
            None => Err(self.mislabelled("raw or damaged data")),
        }
    }

    pub fn mislabelled(self, found: &'static str) -> Error {
        Error::Mislabelled { expected: self.description, found }
    }
}
