//! Why a file cannot be read.

use std::io;

use geodesic_blob::memory::OutOfMemory;

use crate::{EXTENSIONS, SizeError};

/// Why a file cannot be read, as a clause to follow `cannot read "FILE": `.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Size(#[from] SizeError),
    #[error("its extension is not that of a height file; those are .{}", EXTENSIONS.join(", ."))]
    Extension,
    #[error("the file is empty")]
    Empty,
    #[error("the file is truncated: {0}")]
    Truncated(String),
    #[error("the file is corrupt: {0}")]
    Corrupt(String),
    #[error("the file is mislabelled: it is not {expected}, and looks like {found}")]
    Mislabelled { expected: &'static str, found: &'static str },
    #[error("its size is ambiguous: {0}")]
    AmbiguousSize(String),
    /// A raw file that is longer than the `size` option allows.
    #[error("its length does not match the `size` option: {0}")]
    WrongSize(String),
    #[error("the `encoding` option \"{encoding}\" needs an 8-bit colour PNG or TIFF, and this is {found}")]
    Encoding { encoding: &'static str, found: String },
    /// A fault in a text file. Lines count from 1.
    #[error("line {line}: {cause}")]
    Line { line: usize, cause: String },
    #[error("it uses a feature that is not supported: {0}")]
    Unsupported(String),
    #[error("{0} is beyond the limit")]
    Limit(String),
    #[error("the {name} beside it cannot be used: {cause}")]
    Sidecar { name: &'static str, cause: String },
    #[error(transparent)]
    OutOfMemory(#[from] OutOfMemory),
    #[error("{0}")]
    Io(String),
}

impl Error {
    pub(crate) fn ends_in(part: &str) -> Self {
        Self::Truncated(format!("it ends before the end of its {part}"))
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::UnexpectedEof => Self::ends_in("data"),
            _ => Self::Io(error.to_string()),
        }
    }
}
