//! One of the textures that a terrain is painted with.

use std::hash::BuildHasher;
use std::ops::RangeInclusive;
use std::sync::Arc;

use geodesic_terrain::{CHANNELS, Rule};
use godot::classes::Texture2D;
use godot::prelude::*;
use rustc_hash::FxBuildHasher;

use super::TerrainRule;
use crate::engine::property::{check_range, set_watched};
use crate::resources::heightmap::revision;

/// A kind of ground, such as grass or rock, for [member TerrainProvider3D.texture_layers].
///
/// Its textures are projected from above and from the sides, so they do not stretch on cliffs.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct TerrainLayer {
    /// Multiplies [member albedo_texture].
    #[export(color_no_alpha)]
    #[var(set)]
    #[init(val = Color::WHITE)]
    albedo_color: Color,

    /// The colour of the ground.
    #[export]
    #[var(set)]
    albedo_texture: Option<Gd<Texture2D>>,

    /// A normal map, as for a [StandardMaterial3D].
    #[export]
    #[var(set)]
    normal_texture: Option<Gd<Texture2D>>,

    /// The strength of [member normal_texture].
    #[export(range = (-16.0, 16.0, 0.01))]
    #[var(set)]
    #[init(val = 1.0)]
    normal_scale: f32,

    /// Multiplies [member roughness_texture].
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(set)]
    #[init(val = 1.0)]
    roughness: f32,

    /// Its red channel is the roughness.
    #[export]
    #[var(set)]
    roughness_texture: Option<Gd<Texture2D>>,

    /// Its red channel is the height of the ground's details. Where two layers meet, the higher one shows, as stones
    /// stand out of sand.
    #[export]
    #[var(set)]
    height_texture: Option<Gd<Texture2D>>,

    /// How much [member height_texture] decides where layers meet.
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(set)]
    #[init(val = 0.5)]
    height_blend: f32,

    /// The width of its textures on the ground.
    #[export(range = (0.01, 100.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 4.0)]
    texture_size: f32,

    /// If `true`, its textures are shifted at random from place to place, so that they show no repeating pattern. Turn
    /// it off for a regular pattern, such as paving.
    #[export]
    #[var(set)]
    #[init(val = true)]
    hides_tiling: bool,

    /// Where it covers the layers before it, unless the ground is painted. With no rule, it shows only where it is
    /// painted. The first layer needs no rule: it shows wherever no other does.
    #[export]
    #[var(set)]
    rule: Option<Gd<TerrainRule>>,

    /// Counts the changes of its textures' pictures.
    texture_version: u64,

    base: Base<Resource>,
}

#[godot_api]
impl TerrainLayer {
    #[func]
    fn set_albedo_color(&mut self, value: Color) {
        if [value.r, value.g, value.b]
            .into_iter()
            .all(|part| check_range(self.to_gd().upcast(), "albedo_color", part, 0.0..=1e6))
        {
            self.albedo_color = value;
            self.changed();
        }
    }

    #[func]
    fn set_albedo_texture(&mut self, value: Option<Gd<Texture2D>>) {
        self.set_texture(value, |it| &mut it.albedo_texture);
    }

    #[func]
    fn set_normal_texture(&mut self, value: Option<Gd<Texture2D>>) {
        self.set_texture(value, |it| &mut it.normal_texture);
    }

    #[func]
    fn set_roughness_texture(&mut self, value: Option<Gd<Texture2D>>) {
        self.set_texture(value, |it| &mut it.roughness_texture);
    }

    #[func]
    fn set_height_texture(&mut self, value: Option<Gd<Texture2D>>) {
        self.set_texture(value, |it| &mut it.height_texture);
    }

    #[func]
    fn set_normal_scale(&mut self, value: f32) {
        self.set_in_range("normal_scale", value, -16.0..=16.0, |it| &mut it.normal_scale);
    }

    #[func]
    fn set_roughness(&mut self, value: f32) {
        self.set_in_range("roughness", value, 0.0..=1.0, |it| &mut it.roughness);
    }

    #[func]
    fn set_height_blend(&mut self, value: f32) {
        self.set_in_range("height_blend", value, 0.0..=1.0, |it| &mut it.height_blend);
    }

    #[func]
    fn set_texture_size(&mut self, value: f32) {
        self.set_in_range("texture_size", value, 1e-3..=1e6, |it| &mut it.texture_size);
    }

    #[func]
    fn set_hides_tiling(&mut self, value: bool) {
        self.hides_tiling = value;
        self.changed();
    }

    #[func]
    fn set_rule(&mut self, value: Option<Gd<TerrainRule>>) {
        self.rule = value;
        self.changed();
    }

    #[func]
    fn _texture_changed(&mut self) {
        self.texture_version += 1;
        self.changed();
    }
}

impl TerrainLayer {
    fn changed(&mut self) {
        revision::invalidate_layers();
        self.base_mut().emit_changed();
    }

    fn set_texture(&mut self, value: Option<Gd<Texture2D>>, slot: fn(&mut Self) -> &mut Option<Gd<Texture2D>>) {
        let relay = self.base().callable("_texture_changed");
        set_watched(&relay, slot(self), value);
        self.changed();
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
            self.changed();
        }
    }

    fn describe(&self) -> LayerDesc {
        let Self {
            albedo_color,
            normal_scale,
            roughness,
            height_blend,
            texture_size,
            hides_tiling,
            texture_version,
            ..
        } = *self;
        let textures = [&self.albedo_texture, &self.normal_texture, &self.roughness_texture, &self.height_texture]
            .map(Clone::clone);
        let rule = self.rule.as_ref().map(|rule| rule.bind().rule());
        LayerDesc {
            albedo_color,
            normal_scale,
            roughness,
            height_blend,
            texture_size,
            hides_tiling,
            rule,
            textures,
            texture_version,
        }
    }
}

/// A layer's properties at one time.
#[derive(Clone, PartialEq)]
pub struct LayerDesc {
    pub albedo_color: Color,
    pub normal_scale: f32,
    pub roughness: f32,
    pub height_blend: f32,
    pub texture_size: f32,
    pub hides_tiling: bool,
    pub rule: Option<Rule>,
    /// Albedo, normal, roughness and height.
    pub textures: [Option<Gd<Texture2D>>; 4],
    texture_version: u64,
}

/// A terrain's layers, as they were last read.
#[derive(Clone, Default, PartialEq)]
pub struct LayerStack {
    pub layers: Arc<[LayerDesc]>,
    pub rules: Arc<[Option<Rule>]>,
    /// The version of all layers, and the ids of these.
    read_from: (u64, Vec<Option<InstanceId>>),
}

impl LayerStack {
    /// A script may change the array without setting the property. An empty place is a white layer.
    pub fn follow(&mut self, array: &Array<Option<Gd<TerrainLayer>>>) {
        let layers = || array.iter_shared().take(CHANNELS);
        let now = (revision::layer_version(), layers().map(|layer| Some(layer?.instance_id())).collect());
        if std::mem::replace(&mut self.read_from, now) != self.read_from {
            self.layers = layers().map(|layer| layer.unwrap_or_else(TerrainLayer::new_gd).bind().describe()).collect();
            let rules = self.layers.iter().map(|layer| layer.rule).collect();
            if std::mem::replace(&mut self.rules, rules) != self.rules {
                revision::invalidate_terrains();
            }
        }
    }

    /// Equal for stacks whose textures have the same pictures.
    pub fn texture_key(&self) -> u64 {
        let key = |layer: &LayerDesc| {
            (layer.textures.each_ref().map(|it| it.as_ref().map(Gd::instance_id)), layer.texture_version)
        };
        FxBuildHasher.hash_one(Vec::from_iter(self.layers.iter().map(key)))
    }
}
