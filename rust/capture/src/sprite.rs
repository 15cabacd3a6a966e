//! The quad of a sprite. Lengths are in its texture's pixels.

use glam::{Vec2, Vec3};

use crate::Quad;

#[derive(Clone, Copy)]
pub struct PixelRect {
    pub position: Vec2,
    pub size: Vec2,
}

/// The part of a texture that is shown: a rectangle of it, or else the whole, cut into a grid of frames.
pub struct SpriteRegion {
    pub rect: Option<PixelRect>,
    pub grid: Vec2,
    pub frame: Vec2,
}

/// An AtlasTexture shows only its region, which its margin moves.
pub struct AtlasRegion {
    pub atlas_size: Vec2,
    pub rect: PixelRect,
    pub margin: Vec2,
}

pub struct Sprite {
    pub texture_size: Vec2,
    pub atlas: Option<AtlasRegion>,
    pub region: SpriteRegion,
    pub offset: Vec2,
    pub is_centered: bool,
    /// Horizontally, and vertically.
    pub is_flipped: [bool; 2],
    /// In metres.
    pub pixel_size: f32,
    /// As in [`Quad`].
    pub axes: [Vec3; 2],
}

impl Sprite {
    /// `None` if it shows nothing.
    pub fn quad(&self) -> Option<Quad> {
        let sheet = self.region.rect.unwrap_or(PixelRect { position: Vec2::ZERO, size: self.texture_size });
        let size = sheet.size / self.region.grid;
        let frame = PixelRect { position: sheet.position + self.region.frame * size, size };
        // What is shown, how far into the frame it starts, and the size of what it is cut from.
        let (source, inset, whole) = match &self.atlas {
            Some(atlas) => atlas.clip(frame)?,
            None => (frame, Vec2::ZERO, self.texture_size),
        };
        if source.size.x == 0.0 || source.size.y == 0.0 || whole.x == 0.0 || whole.y == 0.0 {
            return None;
        }
        let bottom_left = self.offset - if self.is_centered { size / 2.0 } else { Vec2::ZERO };
        let top_left = bottom_left + Vec2::new(inset.x, size.y - inset.y);
        let corners = [top_left, top_left + Vec2::new(source.size.x, -source.size.y)];
        let [mut first, mut last] = [source.position, source.position + source.size].map(|corner| corner / whole);
        for axis in (0..2).filter(|&axis| self.is_flipped[axis]) {
            std::mem::swap(&mut first[axis], &mut last[axis]);
        }
        Some(Quad {
            axes: self.axes,
            corners: corners.map(|corner| corner * self.pixel_size),
            uvs: [first, last],
            lift: 0.0,
        })
    }
}

impl AtlasRegion {
    fn clip(&self, frame: PixelRect) -> Option<(PixelRect, Vec2, Vec2)> {
        let (position, own_size) = (self.rect.position, self.rect.size.floor());
        let region_end = position + Vec2::select(own_size.cmpeq(Vec2::ZERO), self.atlas_size, own_size);
        let start = frame.position + position - self.margin;
        let (first, last) = (start.max(position), (start + frame.size).min(region_end));
        first
            .cmplt(last)
            .all()
            .then(|| (PixelRect { position: first, size: last - first }, first - start, self.atlas_size))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sprite(grid: Vec2, frame: Vec2) -> Sprite {
        Sprite {
            texture_size: Vec2::new(16.0, 8.0),
            atlas: None,
            region: SpriteRegion { rect: None, grid, frame },
            offset: Vec2::ZERO,
            is_centered: true,
            is_flipped: [false; 2],
            pixel_size: 0.5,
            axes: [Vec3::X, Vec3::Y],
        }
    }

    #[test]
    fn a_frame_is_centred_and_a_flip_changes_only_its_uvs() {
        let quad = Sprite { is_flipped: [true, false], ..sprite(Vec2::new(4.0, 2.0), Vec2::ONE) }.quad().unwrap();
        assert_eq!(quad.corners, [Vec2::new(-1.0, 1.0), Vec2::new(1.0, -1.0)]);
        assert_eq!(quad.uvs, [Vec2::new(0.5, 0.5), Vec2::new(0.25, 1.0)]);
    }

    #[test]
    fn an_atlas_margin_is_left_empty() {
        let atlas = AtlasRegion {
            atlas_size: Vec2::splat(32.0),
            rect: PixelRect { position: Vec2::splat(8.0), size: Vec2::splat(8.0) },
            margin: Vec2::new(8.0, 0.0),
        };
        let quad = Sprite { atlas: Some(atlas), ..sprite(Vec2::ONE, Vec2::ZERO) }.quad().unwrap();
        assert_eq!(quad.corners, [Vec2::new(0.0, 2.0), Vec2::new(4.0, -2.0)]);
        assert_eq!(quad.uvs, [Vec2::splat(0.25), Vec2::splat(0.5)]);
    }
}
