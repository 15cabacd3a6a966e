//! Where a texture layer or a plant goes by itself.

use std::ops::RangeInclusive;

use geodesic_terrain::{Band, Rule};
use godot::prelude::*;

use crate::engine::property::check_range;
use crate::resources::heightmap::revision;

/// The heights and slopes at which a [TerrainLayer] shows, or a [TerrainScatter3D] plants, with no painting.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct TerrainRule {
    /// The lowest ground that it covers, in the world.
    #[export(range = (-10000.0, 10000.0, 0.01, or_greater, or_less, suffix = "m"))]
    #[var(set)]
    #[init(val = -10000.0)]
    min_height: f32,

    /// The highest ground that it covers, in the world.
    #[export(range = (-10000.0, 10000.0, 0.01, or_greater, or_less, suffix = "m"))]
    #[var(set)]
    #[init(val = 10000.0)]
    max_height: f32,

    /// It fades over this many metres, half on each side of a limit of height.
    #[export(range = (0.0, 100.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 2.0)]
    height_fade: f32,

    /// The gentlest slope that it covers.
    #[export(range = (0.0, 90.0, 0.1, degrees))]
    #[var(set)]
    min_slope_deg: f32,

    /// The steepest slope that it covers.
    #[export(range = (0.0, 90.0, 0.1, degrees))]
    #[var(set)]
    #[init(val = 90.0)]
    max_slope_deg: f32,

    /// It fades over this many degrees, half on each side of a limit of slope.
    #[export(range = (0.0, 90.0, 0.1, degrees))]
    #[var(set)]
    #[init(val = 8.0)]
    slope_fade_deg: f32,

    base: Base<Resource>,
}

#[godot_api]
impl TerrainRule {
    #[func]
    fn set_min_height(&mut self, value: f32) {
        self.set_in_range("min_height", value, -1e9..=1e9, |it| &mut it.min_height);
    }

    #[func]
    fn set_max_height(&mut self, value: f32) {
        self.set_in_range("max_height", value, -1e9..=1e9, |it| &mut it.max_height);
    }

    #[func]
    fn set_height_fade(&mut self, value: f32) {
        self.set_in_range("height_fade", value, 0.0..=1e9, |it| &mut it.height_fade);
    }

    #[func]
    fn set_min_slope_deg(&mut self, value: f32) {
        self.set_in_range("min_slope_deg", value, 0.0..=90.0, |it| &mut it.min_slope_deg);
    }

    #[func]
    fn set_max_slope_deg(&mut self, value: f32) {
        self.set_in_range("max_slope_deg", value, 0.0..=90.0, |it| &mut it.max_slope_deg);
    }

    #[func]
    fn set_slope_fade_deg(&mut self, value: f32) {
        self.set_in_range("slope_fade_deg", value, 0.0..=90.0, |it| &mut it.slope_fade_deg);
    }
}

impl TerrainRule {
    pub fn rule(&self) -> Rule {
        Rule::new(
            Band { min: self.min_height, max: self.max_height, fade: self.height_fade },
            Band { min: self.min_slope_deg, max: self.max_slope_deg, fade: self.slope_fade_deg },
        )
    }

    fn set_in_range(
        &mut self,
        property: &str,
        value: f32,
        allowed: RangeInclusive<f32>,
        slot: fn(&mut Self) -> &mut f32,
    ) {
        if check_range(self.to_gd().upcast(), property, value, allowed) {
            *slot(self) = value;
            revision::invalidate_layers();
            self.base_mut().emit_changed();
        }
    }
}
