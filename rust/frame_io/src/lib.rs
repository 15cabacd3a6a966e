//! Frames as PNG and EXR files, in a folder that many processes fill at once.
//!
//! A file's bytes depend only on its picture and its comment: it holds no time, host or path.

mod comment;
mod exr_file;
mod folder;
mod png_file;
mod start_folder;

pub use comment::with_comment;
pub use exr_file::{Channel, encode_exr};
pub use folder::{FolderError, OutputFolder};
pub use png_file::{encode_png, encode_png_with_alpha};
pub use start_folder::LaunchInfo;

#[derive(Debug, thiserror::Error)]
pub enum EncodeError {
    #[error("the picture is empty, or its pixels do not fill its size")]
    Size,
    #[error(transparent)]
    Png(#[from] png::EncodingError),
    #[error(transparent)]
    Exr(#[from] exr::error::Error),
}

fn check_size(size: glam::UVec2, count: usize) -> Result<(), EncodeError> {
    (count > 0 && size.as_u64vec2().element_product() == count as u64).then_some(()).ok_or(EncodeError::Size)
}
