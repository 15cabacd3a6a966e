//! The resources that terrain is sculpted and painted with, and the paint itself.

mod brush;
mod brush_argument;
mod layer;
mod layer_images;
mod paint;
mod rule;

pub use brush_argument::BrushArgument;
pub use layer::{LayerDesc, LayerStack, TerrainLayer};
pub use layer_images::pack_layers;
pub use paint::TerrainPaint;
pub use rule::TerrainRule;
