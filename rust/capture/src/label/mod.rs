//! The text of a Label3D: where its glyphs go, and one image of them all.

mod layout;
mod painting;

pub use layout::{Alignment, JustifyRules, PlacedGlyph, ShapedGlyph, ShapedLine, place_glyphs};
pub use painting::{GlyphAtlas, GlyphRect, LabelImage, paint};
