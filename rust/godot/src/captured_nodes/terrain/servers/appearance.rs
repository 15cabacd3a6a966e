use geodesic_terrain::{Heightfield, Pose};
use godot::classes::Material;
use godot::prelude::*;

/// All that decides how a terrain looks, to Godot's renderer and to the film.
#[derive(Clone, PartialEq)]
pub struct Appearance {
    pub heightfield: Heightfield,
    pub pose: Pose,
    pub material: Option<Gd<Material>>,
    /// The local heights over which the default colours are spread.
    pub color_range: (f32, f32),
    pub layers: u32,
    pub casts_shadows: bool,
}
