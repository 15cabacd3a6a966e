//! The folder that the render command fills.

use std::path::Path;

use geodesic_frame_io::{Channel, OutputFolder, encode_exr, encode_png, encode_png_with_alpha, with_comment};
use geodesic_pool::{Pool, guard};
use glam::UVec2;
use godot::classes::Image;
use godot::classes::image::Format;
use godot::prelude::*;

use crate::engine::enums::image_format;
use crate::engine::error::AnyError;

/// Part of the render command, `render.gd`. It writes frames so that each file is complete or absent, even if the
/// process is killed.
///
/// The methods that open or write return an error message, or an empty string on success.
#[derive(GodotClass)]
#[class(init, base = RefCounted)]
pub struct GeodesicFrameFolder {
    folder: Option<OutputFolder>,
}

#[godot_api]
impl GeodesicFrameFolder {
    /// Opens a folder. `path` is a path of the operating system, not `res://` or `user://`.
    #[func]
    fn open(&mut self, path: GString, make_if_missing: bool) -> GString {
        let opened = OutputFolder::open(Path::new(&path.to_string()), make_if_missing);
        error_text(opened.map(|folder| self.folder = Some(folder)).map_err(AnyError::from))
    }

    /// Whether a PNG or EXR file is there, and whole.
    #[func]
    fn has(&self, name: GString) -> bool {
        self.folder.as_ref().is_some_and(|folder| folder.has_complete(&name.to_string()))
    }

    /// The comment with which a file was written, or nothing.
    #[func]
    fn get_comment(&self, name: GString) -> GString {
        GString::from(&self.folder.as_ref().and_then(|folder| folder.comment(&name.to_string())).unwrap_or_default())
    }

    /// Deletes the temporary files of processes that have died.
    #[func]
    fn remove_temporary_files(&self) {
        self.folder.iter().for_each(OutputFolder::remove_stale_files);
    }

    /// The image must be in [constant Image.FORMAT_RGB8] or [constant Image.FORMAT_RGBA8].
    #[func]
    fn write_png(&self, name: GString, image: Option<Gd<Image>>, comment: GString) -> GString {
        error_text(self.write(&name, &comment, || {
            if image.as_ref().is_some_and(|image| image_format(image) == Some(Format::RGBA8)) {
                let (size, data) = contents(image, Format::RGBA8)?;
                return Ok(encode_png_with_alpha(size, data.as_slice().as_chunks().0)?);
            }
            let (size, data) = contents(image, Format::RGB8)?;
            Ok(encode_png(size, data.as_slice().as_chunks().0)?)
        }))
    }

    /// `layers` has a [PackedStringArray] of up to four channel names for each key, an image in
    /// [constant Image.FORMAT_RGBAF].
    #[func]
    fn write_exr(
        &self,
        name: GString,
        layers: VarDictionary,
        instance_paths: PackedStringArray,
        threads: u32,
        comment: GString,
    ) -> GString {
        let strings = |array: PackedStringArray| array.as_slice().iter().map(GString::to_string).collect::<Vec<_>>();
        error_text(self.write(&name, &comment, || {
            let mut pictures = Vec::new();
            for (image, names) in layers.iter_shared() {
                let names = names.try_to().map_err(|_| "a layer's channels must be a PackedStringArray")?;
                pictures.push((contents(image.try_to().ok(), Format::RGBAF)?, strings(names)));
            }
            let size = pictures.first().map(|((size, _), _)| *size).ok_or("there are no layers")?;
            let mut channels = Vec::new();
            for ((_, data), names) in &pictures {
                let pixels = bytemuck::cast_slice(data.as_slice());
                channels.extend(names.iter().zip(0..4).map(|(name, component)| Channel { name, pixels, component }));
            }
            let paths = strings(instance_paths);
            let pool = Pool::new(if threads == 0 { Pool::machine_threads() } else { threads as usize })?;
            Ok(guard(|| pool.install(|| encode_exr(size, &channels, &paths)))??)
        }))
    }
}

impl GeodesicFrameFolder {
    fn write(
        &self,
        name: &GString,
        comment: &GString,
        encode: impl FnOnce() -> Result<Vec<u8>, AnyError>,
    ) -> Result<(), AnyError> {
        let bytes = with_comment(encode()?, &comment.to_string()).ok_or("the file takes no comment")?;
        Ok(self.folder.as_ref().ok_or("no folder is open")?.write(&name.to_string(), &bytes)?)
    }
}

fn contents(image: Option<Gd<Image>>, format: Format) -> Result<(UVec2, PackedByteArray), AnyError> {
    let image = image
        .filter(|image| image_format(image) == Some(format) && !image.has_mipmaps() && !image.is_empty())
        .ok_or_else(|| format!("the image must be in FORMAT_{}, with no mipmaps", format.as_str()))?;
    Ok((UVec2::new(image.get_width() as u32, image.get_height() as u32), image.get_data()))
}

fn error_text(result: Result<(), AnyError>) -> GString {
    result.err().map(|error| GString::from(&error.to_string())).unwrap_or_default()
}
