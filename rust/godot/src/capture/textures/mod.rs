//! The pictures of Texture2D resources.

mod image;
mod layers;

use std::hash::BuildHasher;
use std::sync::Arc;

use geodesic_blob::Digest;
use geodesic_capture::material::TexelMeaning;
use geodesic_material::Texture;
use godot::classes::{
    AnimatedTexture, AtlasTexture, CameraTexture, CurveTexture, CurveXyzTexture, Engine, Gradient, GradientTexture1D,
    GradientTexture2D, Image, ImageTexture, NoiseTexture2D, RenderingServer, Texture2D, Texture2Drd, ViewportTexture,
};
use godot::prelude::*;
pub use image::read_image;
pub use layers::{layers_of, read_layers, slices_of};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::capture::object_cache::ObjectCache;
use crate::engine::batch_mode;
use crate::engine::display::has_display;
use crate::engine::enums::read_enum;
use crate::engine::watch::SignalWatch;

/// Textures may contain others, even in a cycle.
const NESTING_LIMIT: usize = 8;

/// What is wrong with a texture. Each text completes "it ...".
#[derive(Clone, Copy)]
pub enum TextureError {
    /// Godot has no picture to draw either.
    Empty(&'static str),
    /// A player would see a picture that cannot be had here.
    Unavailable(&'static str),
}

const UNREADABLE: &str = "has no picture that can be read";
const UPDATE_NOT_KEPT: TextureError =
    TextureError::Unavailable("was given a new picture, which Godot does not keep when it is headless");

/// It has neither while its picture is still being made.
#[derive(Clone, Default)]
pub struct TextureRead {
    pub texels: Option<Arc<Texture>>,
    pub error: Option<TextureError>,
}

impl From<TextureError> for TextureRead {
    fn from(error: TextureError) -> Self {
        Self { texels: None, error: Some(error) }
    }
}

/// A texture that something was made from, and what it then held.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct TextureUse {
    pub id: InstanceId,
    pub meaning: TexelMeaning,
    pub has_error: bool,
    digest: Option<Digest>,
}

impl TextureUse {
    pub fn new(id: InstanceId, meaning: TexelMeaning, read: &TextureRead) -> Self {
        Self { id, meaning, has_error: read.error.is_some(), digest: read.texels.as_deref().map(Texture::digest) }
    }
}

/// How a texture gets its picture, and so how a change shows.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    /// It emits `changed`.
    Stored,
    /// It emits no signal when its gradient is edited.
    Gradient,
    /// The GPU may draw it anew in any frame.
    Drawn,
    Atlas,
    Animated,
}

struct Entry {
    watch: SignalWatch,
    source: Source,
    content_hash: u64,
    reads: Vec<(TexelMeaning, TextureRead)>,
    uploads: Option<Uploads>,
}

/// Headless, an ImageTexture keeps its first picture whatever it is given.
struct Uploads {
    /// It fires for `update` and `set_image`.
    watch: SignalWatch,
    /// A hash of the picture that was read last.
    pixels: Option<u64>,
    is_lost: bool,
}

#[derive(Default)]
pub struct Textures {
    entries: ObjectCache<Option<Entry>>,
    /// This capture's results for the textures that must be polled, each of which may have many users.
    checked: FxHashMap<(InstanceId, TexelMeaning), TextureUse>,
    /// The count of drawn frames when a film last asked for a capture.
    frame: u64,
}

impl Textures {
    pub fn get(&mut self, texture: &Gd<Texture2D>, meaning: TexelMeaning) -> TextureRead {
        let mut texture = texture.clone();
        for _ in 0..NESTING_LIMIT {
            let entry = self.entries.of(&texture).get_or_insert_with(|| Entry::new(&texture));
            let inner = match entry.source {
                // In a material, Godot shows the whole atlas.
                Source::Atlas => texture.cast::<AtlasTexture>().get_atlas().ok_or("has no atlas"),
                Source::Animated => {
                    let animated = texture.cast::<AnimatedTexture>();
                    animated.get_frame_texture(animated.get_current_frame()).ok_or("has an empty frame")
                }
                Source::Gradient => return entry.get(&texture, meaning, gradient_hash(&texture)),
                Source::Drawn => return entry.get(&texture, meaning, self.frame),
                Source::Stored => return entry.get(&texture, meaning, 0),
            };
            texture = match inner {
                Ok(inner) => inner,
                Err(why) => return TextureError::Empty(why).into(),
            };
        }
        TextureError::Empty("is made of itself").into()
    }

    /// Counts a texture among [`all`](Self::all), without reading it.
    pub fn note(&mut self, texture: &Gd<Texture2D>) {
        self.entries.of(texture);
    }

    pub fn is_unchanged(&mut self, before: &TextureUse) -> bool {
        let TextureUse { id, meaning, .. } = *before;
        if let Some(Some(entry)) = self.entries.get(id)
            && entry.source == Source::Stored
            && !entry.watch.has_fired()
            && let Some((_, read)) = entry.reads.iter().find(|(known, _)| *known == meaning)
        {
            return TextureUse::new(id, meaning, read) == *before;
        }
        if let Some(now) = self.checked.get(&(id, meaning)) {
            return now == before;
        }
        let Ok(texture) = Gd::try_from_instance_id(id) else { return false };
        let now = TextureUse::new(id, meaning, &self.get(&texture, meaning));
        self.checked.insert((id, meaning), now);
        now == *before
    }

    /// Every texture that a capture has met, unless it has been freed.
    pub fn all(&self) -> Array<Gd<Texture2D>> {
        self.entries.ids().filter_map(|id| Gd::try_from_instance_id(id).ok()).collect()
    }

    /// Has viewports' textures read back from the GPU again, which is too slow to do for probes and beams.
    pub fn outdate_drawn(&mut self) {
        let engine = Engine::singleton();
        // The render command has Godot draw once in each step, which Godot does not count.
        self.frame = match batch_mode::is_rendering_files() {
            true => engine.get_process_frames() + 1,
            false => engine.get_frames_drawn() as u64,
        };
    }

    /// Must come before each capture.
    pub fn refresh(&mut self) {
        self.entries.forget_freed();
        self.checked.clear();
    }
}

impl Uploads {
    fn follow(&mut self, image: &Gd<Image>) {
        let pixels = Some(FxBuildHasher.hash_one(image.get_data().as_slice()));
        let is_same = std::mem::replace(&mut self.pixels, pixels) == pixels;
        self.is_lost = (self.watch.take() || self.is_lost) && is_same;
    }
}

impl Entry {
    fn new(texture: &Gd<Texture2D>) -> Self {
        let source = if is::<AtlasTexture>(texture) {
            Source::Atlas
        } else if is::<AnimatedTexture>(texture) {
            Source::Animated
        } else if is::<GradientTexture1D>(texture) || is::<GradientTexture2D>(texture) {
            Source::Gradient
        } else if is::<ViewportTexture>(texture) || is::<CameraTexture>(texture) || is::<Texture2Drd>(texture) {
            Source::Drawn
        } else {
            Source::Stored
        };
        let watch = |signals| SignalWatch::new(texture.clone().upcast(), signals);
        let uploads = (is::<ImageTexture>(texture) && !has_display()).then(|| Uploads {
            watch: watch(&["property_list_changed"]),
            pixels: None,
            is_lost: false,
        });
        Self { watch: watch(&["changed"]), source, content_hash: 0, reads: Vec::new(), uploads }
    }

    fn get(&mut self, texture: &Gd<Texture2D>, meaning: TexelMeaning, content_hash: u64) -> TextureRead {
        // A ViewportTexture with no viewport reports an error whenever it is asked.
        let is_unset = self.source == Source::Drawn && self.reads.iter().any(|(_, read)| read.error.is_some());
        if self.watch.take() | (std::mem::replace(&mut self.content_hash, content_hash) != content_hash && !is_unset) {
            self.reads.clear();
        }
        if let Some((_, read)) = self.reads.iter().find(|(known, _)| *known == meaning) {
            return read.clone();
        }
        let read = self.read(texture, meaning).unwrap_or_else(TextureRead::from);
        self.reads.push((meaning, read.clone()));
        read
    }

    fn read(&mut self, texture: &Gd<Texture2D>, meaning: TexelMeaning) -> Result<TextureRead, TextureError> {
        let _span = tracing::info_span!("read_texture").entered();
        let Some(image) = self.image(texture)? else { return Ok(TextureRead::default()) };
        self.uploads.iter_mut().for_each(|uploads| uploads.follow(&image));
        let error = self.uploads.as_ref().is_some_and(|uploads| uploads.is_lost).then_some(UPDATE_NOT_KEPT);
        Ok(TextureRead {
            texels: Some(Arc::new(read_image(&image, meaning).map_err(TextureError::Unavailable)?)),
            error,
        })
    }

    fn image(&self, texture: &Gd<Texture2D>) -> Result<Option<Gd<Image>>, TextureError> {
        let is_curve = is::<CurveTexture>(texture) || is::<CurveXyzTexture>(texture);
        let image = match self.source {
            Source::Drawn if !has_display() => {
                return Err(TextureError::Unavailable("is drawn by the GPU, and Godot is headless"));
            }
            // Headless, the texture itself keeps its first picture for ever, or has none.
            Source::Gradient => duplicate(texture).and_then(|copy| copy.get_image()),
            _ if is_curve => {
                duplicate(texture).and_then(|copy| RenderingServer::singleton().texture_2d_get(copy.get_rid()))
            }
            _ => texture.get_image(),
        };
        let is_made_by_godot = is_curve || self.source == Source::Gradient || is::<NoiseTexture2D>(texture);
        let is_coming = || texture.clone().try_cast::<NoiseTexture2D>().is_ok_and(|noise| noise.get_noise().is_some());
        match image.filter(|image| !image.is_empty()) {
            None if is_coming() => Ok(None),
            None if is_made_by_godot => Err(TextureError::Empty(UNREADABLE)),
            None => Err(TextureError::Unavailable(UNREADABLE)),
            image => Ok(image),
        }
    }
}

fn is<T: Inherits<Texture2D>>(texture: &Gd<Texture2D>) -> bool {
    texture.clone().try_cast::<T>().is_ok()
}

fn duplicate(texture: &Gd<Texture2D>) -> Option<Gd<Texture2D>> {
    texture.clone().upcast::<Object>().call("duplicate", &[]).try_to().ok()
}

fn gradient_hash(texture: &Gd<Texture2D>) -> u64 {
    let Ok(gradient) = texture.get("gradient").try_to::<Gd<Gradient>>() else { return 0 };
    let modes = (
        read_enum(&gradient, "interpolation_mode", || gradient.get_interpolation_mode()),
        read_enum(&gradient, "interpolation_color_space", || gradient.get_interpolation_color_space()),
    );
    let points = [gradient.get_offsets().to_variant(), gradient.get_colors().to_variant()];
    FxBuildHasher.hash_one((modes, points.map(|list| list.hash_u32())))
}
