//! Heightmaps from files. The id follows a file's bytes, and not its path.

use std::fmt::Display;
use std::io::{BufReader, Read, Seek, SeekFrom};

use geodesic_blob::{Blob, BlobCache, Digester, memory};
use geodesic_heightfile::{Decoder, GEOREFERENCE_VERSION, Header, Options, Sidecar, Size};
use glam::Vec2;

use crate::heightmap::HeightmapInfo;
use crate::{Error, Heightmap, Progress, Storage};

trait Source: Read + Seek + Send {}

impl<T: Read + Seek + Send> Source for T {}

/// A file whose header has been accepted.
pub struct HeightFile {
    name: String,
    source: Box<dyn Source>,
    length: u64,
    decoder: Decoder,
    header: Header,
}

impl HeightFile {
    /// No heightmap within the limit on samples needs more, even as text.
    const MAX_BYTES: u64 = 8 << 30;

    /// `name` gives the format, and is what errors call the file.
    pub fn open(
        name: &str,
        mut source: impl Read + Seek + Send + 'static,
        options: Options,
        sidecars: Vec<(Sidecar, Vec<u8>)>,
    ) -> Result<Self, Error> {
        let mut decoder = Decoder::new(name, options).map_err(|cause| Self::error(name, cause))?;
        sidecars.into_iter().for_each(|(sidecar, bytes)| decoder.add_sidecar(sidecar, bytes));
        let length = source.seek(SeekFrom::End(0)).and_then(|length| source.rewind().map(|()| length));
        let length = length.map_err(|cause| Self::error(name, cause))?;
        if length > Self::MAX_BYTES {
            return Err(Self::error(name, "it is longer than the limit of 8 GiB"));
        }
        let header = decoder.inspect(&mut BufReader::new(&mut source)).map_err(|cause| Self::error(name, cause))?;
        Ok(Self { name: name.into(), source: Box::new(source), length, decoder, header })
    }

    pub fn error(name: &str, cause: impl Display) -> Error {
        Error::File { name: name.into(), cause: cause.to_string() }
    }

    pub fn size(&self) -> Size {
        self.header.size
    }

    /// In metres, or ones where the file gives none.
    pub fn cell_size(&self) -> Vec2 {
        self.header.cell_size.map_or(Vec2::ONE, Vec2::from)
    }

    /// Decodes only on a miss.
    pub fn heightmap(self, cache: &BlobCache, progress: &Progress) -> Result<Blob<Heightmap>, Error> {
        let Self { name, mut source, length, decoder, .. } = self;
        // Read once, so that the bytes that are hashed are the ones decoded.
        let mut bytes = memory::try_zeroed(length as usize).map_err(|cause| Self::error(&name, cause))?;
        source.rewind().and_then(|()| source.read_exact(&mut bytes)).map_err(|cause| Self::error(&name, cause))?;
        let mut recipe = Digester::recipe("heightmap file", geodesic_heightfile::VERSION);
        let mut id = recipe.slice(&decoder.fingerprint()).slice(&bytes).id();
        if decoder.is_georeferenced() {
            let mut recipe = Digester::recipe("georeferenced heightmap file", GEOREFERENCE_VERSION);
            decoder.sidecars().for_each(|(sidecar, bytes)| _ = recipe.slice(&[sidecar as u8]).slice(bytes));
            // Release 0.1.0 used the plain id, for heights that it may have read wrongly. Its saved states hold that
            // id.
            let plain = id;
            id = recipe.digest(Some(plain.0)).id();
            cache.alias(plain, id);
        }
        progress.get_or_build(cache, id, move || {
            let grid = tracing::info_span!("decode_heights").in_scope(|| decoder.decode(&bytes));
            drop(bytes);
            let grid = grid.map_err(|cause| Self::error(&name, cause))?;
            let info = HeightmapInfo::new(grid.size, grid.cell_size.map_or(Vec2::ONE, Vec2::from), Storage::default());
            Heightmap::copy(cache, info, &grid.samples, progress).map_err(|error| match error {
                Error::OutOfMemory(cause) => Self::error(&name, cause),
                other => other,
            })
        })
    }
}
