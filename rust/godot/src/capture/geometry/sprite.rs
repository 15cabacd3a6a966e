//! Sprite3D and AnimatedSprite3D.

use geodesic_capture::Quad;
use geodesic_capture::material::{AlphaMode, SpriteMaterial, TexelMeaning};
use glam::{Vec2, Vec3};
use godot::classes::sprite_base_3d::DrawFlags;
use godot::classes::{AnimatedSprite3D, AtlasTexture, Sprite3D, SpriteBase3D, Texture2D, ViewportTexture};
use godot::prelude::*;

use super::quad::QuadMesh;
use super::{Dependency, SceneWriter};
use crate::capture::listing::Entry;
use crate::capture::materials::{describe_sprite, sprite_material_of};
use crate::capture::object_cache::ObjectCache;
use crate::capture::read_context::ReadContext;
use crate::engine::convert::vec2;
use crate::engine::error::AnyError;

#[derive(Default)]
pub struct Sprites {
    meshes: ObjectCache<QuadMesh>,
}

impl Sprites {
    pub fn read(&mut self, writer: &mut SceneWriter, entry: &Entry, node: &Gd<SpriteBase3D>) -> Result<(), AnyError> {
        let Some((texture, region)) = texture_and_region(node) else { return Ok(()) };
        let placement = writer.placement(&entry.node)?;
        let (read, used) = writer.context.with_textures(|context| context.texture(&texture, TexelMeaning::COLOR, node));
        if entry.is_static {
            used.into_iter().for_each(|texture| writer.depend_on(Dependency::Texture(texture)));
            // An atlas's region is no part of its picture.
            writer.resource_version(&texture);
        }
        // One with no viewport has no size, and reports an error if it is asked.
        let is_sizeless = read.is_none() && texture.clone().try_cast::<ViewportTexture>().is_ok();
        if is_sizeless || !node.is_instance_valid() {
            return Ok(());
        }
        let Some(quad) = quad(node, &texture, region) else { return Ok(()) };
        let repeats = quad.uvs.iter().any(|uv| uv.min_element() < 0.0 || uv.max_element() > 1.0);
        let mut sprite_material = material_of(node, writer.context);
        sprite_material.sampler.repeat = repeats;
        let mut desc = describe_sprite(&sprite_material, node.get_render_priority(), &entry.node, writer.context);
        desc.material.surface.albedo_texture = read;
        self.meshes.of(node).draw(writer, (entry, node), quad, (desc, modulate(node)), placement)
    }

    pub fn forget_freed(&mut self) {
        self.meshes.forget_freed();
    }
}

/// The part of a texture that is shown: a rectangle of it, or else the whole, cut into a grid of frames.
struct Region {
    rect: Option<Rect2>,
    grid: Vector2,
    frame: Vector2,
}

fn texture_and_region(node: &Gd<SpriteBase3D>) -> Option<(Gd<Texture2D>, Region)> {
    if let Ok(sprite) = node.clone().try_cast::<Sprite3D>() {
        let rect = sprite.is_region_enabled().then(|| sprite.get_region_rect());
        let grid = Vector2i::new(sprite.get_hframes(), sprite.get_vframes()).to_vector2();
        return Some((sprite.get_texture()?, Region { rect, grid, frame: sprite.get_frame_coords().to_vector2() }));
    }
    let sprite = node.clone().try_cast::<AnimatedSprite3D>().ok()?;
    let (frames, animation) = (sprite.get_sprite_frames()?, sprite.get_animation());
    let texture =
        frames.has_animation(&animation).then(|| frames.get_frame_texture(&animation, sprite.get_frame()))??;
    Some((texture, Region { rect: None, grid: Vector2::ONE, frame: Vector2::ZERO }))
}

fn quad(node: &SpriteBase3D, texture: &Gd<Texture2D>, region: Region) -> Option<Quad> {
    let whole = texture.get_size();
    let sheet = region.rect.unwrap_or(Rect2::new(Vector2::ZERO, whole));
    let size = sheet.size / region.grid;
    let frame = Rect2::new(sheet.position + region.frame * size, size);
    // In the texture's pixels: what is shown, how far into the frame it starts, and the size of what it is cut from.
    let (source, inset, whole) = match texture.clone().try_cast::<AtlasTexture>() {
        Ok(atlas) => clip(&atlas, frame)?,
        Err(_) => (frame, Vector2::ZERO, whole),
    };
    if source.size.x == 0.0 || source.size.y == 0.0 || whole.x == 0.0 || whole.y == 0.0 {
        return None;
    }

    let bottom_left = vec2(node.get_offset() - if node.is_centered() { size / 2.0 } else { Vector2::ZERO });
    let top_left = bottom_left + Vec2::new(inset.x, size.y - inset.y);
    let corners = [top_left, top_left + Vec2::new(source.size.x, -source.size.y)];
    let [mut first, mut last] = [source.position, source.end()].map(|corner| vec2(corner / whole));
    if node.is_flipped_h() {
        std::mem::swap(&mut first.x, &mut last.x);
    }
    if node.is_flipped_v() {
        std::mem::swap(&mut first.y, &mut last.y);
    }
    let axes = match node.get_axis() {
        Vector3Axis::X => [Vec3::NEG_Z, Vec3::Y],
        Vector3Axis::Y => [Vec3::X, Vec3::NEG_Z],
        Vector3Axis::Z => [Vec3::X, Vec3::Y],
    };
    Some(Quad { axes, corners: corners.map(|corner| corner * node.get_pixel_size()), uvs: [first, last], lift: 0.0 })
}

/// An AtlasTexture shows only its region, which its margin moves.
fn clip(texture: &AtlasTexture, frame: Rect2) -> Option<(Rect2, Vector2, Vector2)> {
    let (whole, region) = (texture.get_atlas()?.get_size(), texture.get_region());
    let side = |own: f32, whole: f32| if own.floor() == 0.0 { whole } else { own.floor() };
    let size = Vector2::new(side(region.size.x, whole.x), side(region.size.y, whole.y));
    let start = frame.position + region.position - texture.get_margin().position;
    let (first, last) = (start.coord_max(region.position), (start + frame.size).coord_min(region.position + size));
    (first.x < last.x && first.y < last.y).then(|| (Rect2::new(first, last - first), first - start, whole))
}

fn material_of(node: &SpriteBase3D, context: &ReadContext) -> SpriteMaterial {
    let sprite_material = sprite_material_of!(node, DrawFlags, context);
    if node.get_draw_flag(DrawFlags::TRANSPARENT) {
        sprite_material
    } else {
        SpriteMaterial { alpha_mode: AlphaMode::Disabled, ..sprite_material }
    }
}

/// A sprite takes on its parent's, if that is a sprite too.
fn modulate(node: &Gd<SpriteBase3D>) -> Color {
    let line = std::iter::successors(Some(node.clone()), |sprite| sprite.get_parent()?.try_cast().ok());
    line.fold(Color::WHITE, |color, sprite| color * sprite.get_modulate())
}
