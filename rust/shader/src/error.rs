//! Why a shader cannot be run, and where.

use std::sync::Arc;

/// A place in the code. Lines and columns count from 1, and file 0 is the shader's own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Location {
    pub file: u32,
    pub line: u32,
    pub column: u32,
}

impl Location {
    pub const START: Self = Self { file: 0, line: 1, column: 1 };

    pub fn error(self, cause: impl Into<String>) -> SourceError {
        SourceError { location: self, cause: cause.into() }
    }
}

/// An error whose file is still a number.
#[derive(Clone, Debug)]
pub struct SourceError {
    pub location: Location,
    pub cause: String,
}

impl SourceError {
    /// `includes` are the paths of the files from 1 on.
    pub fn in_files(self, includes: &[Arc<str>]) -> ShaderError {
        let Location { file, line, column } = self.location;
        let include = (file as usize).checked_sub(1).and_then(|index| includes.get(index)).cloned();
        ShaderError { include, line, column, cause: self.cause }
    }
}

pub type Result<T> = std::result::Result<T, SourceError>;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}, column {column}: {cause}")]
pub struct ShaderError {
    /// The file that it is in, unless that is the shader's own.
    pub include: Option<Arc<str>>,
    pub line: u32,
    pub column: u32,
    pub cause: String,
}
