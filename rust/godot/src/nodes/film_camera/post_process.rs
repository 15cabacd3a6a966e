//! `FilmCamera3D.develop`.

use geodesic_pool::{Pool, guard};
use geodesic_postprocess::{Alpha, Grade, PostProcessor, Texel};
use glam::UVec2;
use godot::classes::Image;
use godot::classes::image::Format;
use godot::prelude::*;

use crate::capture::grade::grade_of;
use crate::engine::enums::image_format;
use crate::engine::log;
use crate::nodes::film_camera::FilmCamera3D;

/// Processing fewer pixels than this takes less time than starting a thread.
const PIXELS_PER_THREAD: usize = 1 << 17;

#[godot_api(secondary)]
impl FilmCamera3D {
    /// Returns a beauty image from [method render_now] as Godot would show it, in sRGB and
    /// [constant Image.FORMAT_RGB8]. It applies the exposure, glow, tone mapping and adjustments of this camera's
    /// [Environment], or else of its world's. It works headless. In a viewport with a transparent background the result
    /// is [constant Image.FORMAT_RGBA8], and is not premultiplied by alpha.
    #[func(gd_self)]
    fn develop(this: Gd<Self>, image: Option<Gd<Image>>) -> Option<Gd<Image>> {
        log::ok_or_report("FilmCamera3D.develop", post_processed(this, image))
    }
}

fn post_processed(camera: Gd<FilmCamera3D>, image: Option<Gd<Image>>) -> Result<Gd<Image>, Box<dyn std::error::Error>> {
    if !godot::sys::is_main_thread() {
        return Err("it can be used only on the main thread".into());
    }
    let image = image
        .filter(|image| image_format(image) == Some(Format::RGBAF) && !image.has_mipmaps() && !image.is_empty())
        .ok_or("the image must be in FORMAT_RGBAF, with no mipmaps")?;
    let (size, data) = (image.get_size(), image.get_data());
    let pixels: &[Texel] = bytemuck::cast_slice(data.as_slice());
    let allowed = match camera.get("thread_count").to::<i64>() {
        0 => Pool::machine_threads(),
        count => count as usize,
    };
    let (layout, is_transparent) = (camera.bind().layout(), camera.bind().is_transparent());
    let alpha = if is_transparent { Alpha::Straight } else { Alpha::Opaque };
    let grade = Grade { layout, alpha, ..grade_of(&camera.upcast()) };

    let mut bytes = PackedByteArray::new();
    bytes.resize(4 * pixels.len());
    if bytes.len() != 4 * pixels.len() {
        return Err(format!("there is no memory for a picture of {}×{}", size.x, size.y).into());
    }
    let codes = bytemuck::cast_slice_mut(bytes.as_mut_slice());
    let pool = Pool::new(allowed.min(pixels.len() / PIXELS_PER_THREAD))?;
    let develop = || PostProcessor::default().apply(&grade, UVec2::new(size.x as u32, size.y as u32), pixels, codes);
    guard(|| pool.install(develop))?;
    let mut developed_image =
        Image::create_from_data(size.x, size.y, false, Format::RGBA8, &bytes).ok_or("Godot refused the image")?;
    if !is_transparent {
        developed_image.convert(Format::RGB8);
    }
    Ok(developed_image)
}
