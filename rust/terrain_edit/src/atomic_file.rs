//! Writes a user's file so that a failure or a kill leaves the old one.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use tempfile::{Builder, NamedTempFile};

/// `write` fills a file under another name, which takes the place of `path` once it is on the disk.
pub fn write_atomically<E: From<io::Error>>(
    path: &Path,
    write: impl FnOnce(&mut File) -> Result<(), E>,
) -> Result<(), E> {
    let mut file = temporary_beside(path)?;
    write(file.as_file_mut())?;
    file.as_file().sync_all()?;
    file.persist(path).map_err(|failure| failure.error)?;
    Ok(())
}

/// Tries whether a file of so many bytes can be written in the folder of `path`.
pub fn has_room_beside(path: &Path, bytes: u64) -> io::Result<()> {
    io::copy(&mut io::repeat(1).take(bytes), temporary_beside(path)?.as_file_mut()).map(drop)
}

fn temporary_beside(path: &Path) -> io::Result<NamedTempFile> {
    // An ordinary file has the permissions that the user expects, which a temporary one has not.
    let create = |path: &Path| File::create_new(path);
    Builder::new().suffix(".part").make_in(path.parent().unwrap_or(Path::new(".")), create)
}
