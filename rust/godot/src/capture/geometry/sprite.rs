//! Sprite3D and AnimatedSprite3D.

use geodesic_capture::material::{AlphaMode, SpriteMaterial, TexelMeaning};
use geodesic_capture::{AtlasRegion, PixelRect, Quad, Sprite, SpriteRegion};
use glam::{IVec2, Vec2, Vec3};
use godot::classes::sprite_base_3d::DrawFlags;
use godot::classes::{AnimatedSprite3D, AtlasTexture, Sprite3D, SpriteBase3D, Texture2D, ViewportTexture};
use godot::prelude::*;

use super::quad::QuadMesh;
use super::{Dependency, SceneWriter};
use crate::capture::listing::Entry;
use crate::capture::materials::sprite_material_of;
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
        let mut desc = sprite_material.describe(node.get_render_priority());
        desc.material.surface.albedo_texture = read;
        self.meshes.of(node).draw(writer, (entry, node), quad, (desc, modulate(node)), placement)
    }

    pub fn forget_freed(&mut self) {
        self.meshes.forget_freed();
    }
}

fn texture_and_region(node: &Gd<SpriteBase3D>) -> Option<(Gd<Texture2D>, SpriteRegion)> {
    if let Ok(sprite) = node.clone().try_cast::<Sprite3D>() {
        let rect = sprite.is_region_enabled().then(|| rect(sprite.get_region_rect()));
        let grid = IVec2::new(sprite.get_hframes(), sprite.get_vframes()).as_vec2();
        return Some((
            sprite.get_texture()?,
            SpriteRegion { rect, grid, frame: vec2(sprite.get_frame_coords().to_vector2()) },
        ));
    }
    let sprite = node.clone().try_cast::<AnimatedSprite3D>().ok()?;
    let (frames, animation) = (sprite.get_sprite_frames()?, sprite.get_animation());
    let texture =
        frames.has_animation(&animation).then(|| frames.get_frame_texture(&animation, sprite.get_frame()))??;
    Some((texture, SpriteRegion { rect: None, grid: Vec2::ONE, frame: Vec2::ZERO }))
}

fn quad(node: &SpriteBase3D, texture: &Gd<Texture2D>, region: SpriteRegion) -> Option<Quad> {
    let texture_size = vec2(texture.get_size());
    let atlas = match texture.clone().try_cast::<AtlasTexture>() {
        Ok(texture) => Some(AtlasRegion {
            atlas_size: vec2(texture.get_atlas()?.get_size()),
            rect: rect(texture.get_region()),
            margin: vec2(texture.get_margin().position),
        }),
        Err(_) => None,
    };
    let axes = match node.get_axis() {
        Vector3Axis::X => [Vec3::NEG_Z, Vec3::Y],
        Vector3Axis::Y => [Vec3::X, Vec3::NEG_Z],
        Vector3Axis::Z => [Vec3::X, Vec3::Y],
    };
    let (offset, is_centered, pixel_size) = (vec2(node.get_offset()), node.is_centered(), node.get_pixel_size());
    let is_flipped = [node.is_flipped_h(), node.is_flipped_v()];
    Sprite { texture_size, atlas, region, offset, is_centered, is_flipped, pixel_size, axes }.quad()
}

fn rect(rect: Rect2) -> PixelRect {
    PixelRect { position: vec2(rect.position), size: vec2(rect.size) }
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
