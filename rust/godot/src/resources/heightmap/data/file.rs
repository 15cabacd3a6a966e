//! Opens height files through the engine, which knows `res://`, `uid://` and packs.

use std::io::{self, Read, Seek, SeekFrom};

use geodesic_blob::memory;
use geodesic_terrain::{Encoding, Error, HeightFile, Options, Sidecar, Size};
use godot::classes::file_access::ModeFlags;
use godot::classes::{FileAccess, ResourceUid};
use godot::prelude::*;
use godot::tools::GFile;

use super::options_argument::OptionsArgument;

/// A file, and what it cannot say of itself.
pub struct Request {
    pub path: GString,
    /// Into [`Encoding::ALL`].
    pub encoding: usize,
    /// Zero to take it from the length.
    pub raw_size: Vector2i,
    pub big_endian: bool,
}

impl Request {
    pub fn from_options(path: GString, options: &OptionsArgument) -> Result<Self, Error> {
        let mut request = Self { path, encoding: 0, raw_size: Vector2i::ZERO, big_endian: false };
        for (key, value) in options.0.iter_shared() {
            let refuse = |wanted: &str| {
                HeightFile::error(&request.path.to_string(), format!("the option {key} must be {wanted}, not {value}"))
            };
            match key.to_string().as_str() {
                "encoding" => {
                    let known = Encoding::ALL.iter().position(|encoding| encoding.name() == value.to_string());
                    request.encoding = known.ok_or_else(|| refuse("\"plain\", \"terrarium\" or \"terrain_rgb\""))?;
                }
                "size" => {
                    let whole =
                        value.try_to::<Vector2>().ok().filter(|size| size.floor() == *size).map(Vector2::to_vector2i);
                    request.raw_size = value.try_to().ok().or(whole).ok_or_else(|| refuse("a Vector2i"))?;
                }
                "big_endian" => request.big_endian = value.try_to().map_err(|_| refuse("true or false"))?,
                _ => {
                    let cause = format!("{key} is not an option; there are encoding, size and big_endian");
                    return Err(HeightFile::error(&request.path.to_string(), cause));
                }
            }
        }
        Ok(request)
    }

    /// Reads only the header.
    pub fn open(&self) -> Result<HeightFile, Error> {
        let path = resolve(&self.path);
        let name = path.to_string();
        let size = Some(self.raw_size).filter(|size| *size != Vector2i::ZERO);
        let size = size.map(|size| Size::new(size.x.into(), size.y.into())).transpose();
        let size = size.map_err(|cause| HeightFile::error(&name, cause))?;
        if !FileAccess::file_exists(&path) {
            let is_import = FileAccess::file_exists(&format!("{name}.import"));
            let hint = "; only its imported texture is there, so set its import to \"Keep File\"";
            return Err(HeightFile::error(
                &name,
                format!("the file does not exist{}", if is_import { hint } else { "" }),
            ));
        }
        let file = GFile::open(&path, ModeFlags::READ).map_err(|cause| HeightFile::error(&name, cause))?;
        let options = Options { encoding: Encoding::ALL[self.encoding], size, big_endian: self.big_endian };
        let read = |(sidecar, path): (Sidecar, String)| {
            Ok((sidecar, read_whole(&path, sidecar.max_bytes()).map_err(|cause| HeightFile::error(&path, cause))?))
        };
        let sidecars = sidecars(&name).into_iter().map(read).collect::<Result<_, Error>>()?;
        HeightFile::open(&name, EngineFile(file), options, sidecars)
    }
}

/// A height file's path, and those of the files beside it that are read with it.
pub fn with_sidecars(path: &str) -> impl Iterator<Item = String> + use<> {
    std::iter::once(path.to_owned()).chain(sidecars(path).into_iter().map(|(_, path)| path))
}

fn sidecars(path: &str) -> Vec<(Sidecar, String)> {
    Sidecar::find(path, |path| FileAccess::file_exists(path))
}

pub fn read_whole(path: &str, limit: u64) -> Result<Vec<u8>, Box<dyn std::error::Error>> {
    let file = GFile::open(path, ModeFlags::READ)?;
    if file.length() > limit {
        return Err(format!("it is longer than the limit of {} MiB", limit >> 20).into());
    }
    let mut bytes = memory::try_zeroed(file.length() as usize)?;
    EngineFile(file).read_exact(&mut bytes)?;
    Ok(bytes)
}

/// The inspector stores a `uid://` for a file that has one.
pub fn resolve(path: &GString) -> GString {
    let uids = ResourceUid::singleton();
    let id = path.begins_with("uid://").then(|| uids.text_to_id(path)).filter(|&id| uids.has_id(id));
    id.map_or_else(|| path.clone(), |id| uids.get_id_path(id))
}

struct EngineFile(GFile);

// SAFETY: this is the only reference to its FileAccess, which any one thread at a time may use.
unsafe impl Send for EngineFile {}

impl Read for EngineFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // The engine reads into a copy, which this keeps small.
        let left = self.0.length().saturating_sub(self.0.position());
        let length = left.min(1 << 20).min(buffer.len() as u64) as usize;
        self.0.read(&mut buffer[..length])
    }
}

impl Seek for EngineFile {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::Current(step) => self.0.position().checked_add_signed(step),
            SeekFrom::End(step) => self.0.length().checked_add_signed(step),
        };
        // A damaged file may point far past its end, where there is as little to read as at the end.
        let position = position.ok_or(io::ErrorKind::InvalidInput)?;
        self.0.seek(SeekFrom::Start(position.min(self.0.length()))).map(|_| position)
    }
}
