use std::fmt::Display;
use std::ops::RangeInclusive;
use std::sync::Arc;

use geodesic_blob::BlobId;
use geodesic_terrain::{self as terrain, Perlin, Recipe, Storage};
use glam::{IVec2, Vec2};
use godot::classes::Noise;
use godot::prelude::*;
use godot::register::info::PropertyInfo;

use super::noise::EngineNoise;
use super::revision::Revision;
use crate::engine::convert::{vec2, vector2};
use crate::engine::describe::describe_object;
use crate::engine::inspector::{hide_if, refresh_inspector};
use crate::engine::log;
use crate::engine::property::{check_range, set_watched};
use crate::resources::blobs::RecipeError;

/// The settings from which a heightmap is generated. Equal settings give exactly the same heights on every computer,
/// and are built only once.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct HeightmapDescriptor {
    /// The number of samples on each side. A multiple of 64, plus one, fills the heightmap's tiles exactly.
    #[export(range = (2.0, 16385.0, 1.0))]
    #[var(set)]
    #[init(val = 257)]
    resolution: i64,

    /// The length of each side, in metres.
    #[export(range = (1.0, 8192.0, 0.001, or_greater, or_less, suffix = "m"))]
    #[var(set)]
    #[init(val = 256.0)]
    world_size: f64,

    /// Heights lie from 0 to this.
    #[export(range = (0.0, 1000.0, 0.001, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 32.0)]
    max_height: f64,

    /// The position of its centre in the endless noise. Heightmaps whose offsets differ by [member world_size] join
    /// with no gap.
    #[export]
    #[var(set, hint = NONE, hint_string = "suffix:m")]
    offset: Vector2,

    /// The random seed of the noise.
    #[export_group(name = "Noise")]
    #[export]
    #[var(set)]
    seed: i64,

    /// The frequency of the first layer of noise, in cycles per metre. Lower values give wider hills.
    #[export(range = (0.0, 0.2, 0.00001, or_greater, suffix = "/m"))]
    #[var(set)]
    #[init(val = 0.01)]
    frequency: f64,

    /// How many layers of Perlin noise are added.
    #[export(range = (1.0, 16.0, 1.0))]
    #[var(set)]
    #[init(val = 4)]
    octaves: i64,

    /// Multiplies the frequency from one layer of noise to the next.
    #[export(range = (1.0, 4.0, 0.001))]
    #[var(set)]
    #[init(val = 2.0)]
    lacunarity: f64,

    /// Multiplies the strength from one layer of noise to the next.
    #[export(range = (0.0, 1.0, 0.001))]
    #[var(set)]
    #[init(val = 0.5)]
    gain: f64,

    /// If set, it is sampled at (x, z) in metres, in place of the built-in Perlin noise.
    #[export]
    #[var(set)]
    noise: Option<Gd<Noise>>,

    /// The way in which [BlobCache] holds the tiles. It does not change the heights.
    #[export_group(name = "Cache")]
    #[export]
    #[var(set, hint = ENUM, hint_string = "Inline,Shared,Packed,Read Only")]
    storage: i64,

    pub revision: Revision,
    base: Base<Resource>,
}

#[godot_api]
impl IResource for HeightmapDescriptor {
    fn on_validate_property(&self, property: &mut PropertyInfo) {
        let is_perlin_setting = |name: &str| matches!(name, "seed" | "frequency" | "octaves" | "lacunarity" | "gain");
        hide_if(property, |name| self.noise.is_some() && is_perlin_setting(name));
    }
}

#[godot_api]
impl HeightmapDescriptor {
    /// Each tile is one block of memory with a fixed size. This is the fastest to query.
    #[constant]
    const STORAGE_INLINE: i32 = Storage::Inline as i32;
    /// Each tile is a shared object that owns separate arrays.
    #[constant]
    const STORAGE_SHARED: i32 = Storage::Shared as i32;
    /// Each tile is one block of memory with a header and its arrays, which can be moved as a whole.
    #[constant]
    const STORAGE_PACKED: i32 = Storage::Packed as i32;
    /// Each tile is an editable object that is used only through a read-only interface.
    #[constant]
    const STORAGE_READ_ONLY: i32 = Storage::ReadOnly as i32;

    /// Returns the id of its heightmap in [BlobCache], which is the hash of these settings. It does not build the
    /// heightmap.
    #[func(gd_self)]
    fn get_blob_id(this: Gd<Self>) -> GString {
        let recipe = this.bind().recipe();
        let recipe = log::ok_or_report(format_args!("{}: noise", describe_object(this.upcast())), recipe);
        recipe.map(|recipe| GString::from(&recipe.id().to_string())).unwrap_or_default()
    }

    #[func]
    fn set_resolution(&mut self, value: i64) {
        let allowed = i64::from(*Recipe::RESOLUTIONS.start())..=i64::from(*Recipe::RESOLUTIONS.end());
        self.set_in_range("resolution", value, allowed, |it| &mut it.resolution);
    }

    #[func]
    fn set_world_size(&mut self, value: f64) {
        self.set_in_range("world_size", value, 1e-3..=1e9, |it| &mut it.world_size);
    }

    #[func]
    fn set_max_height(&mut self, value: f64) {
        self.set_in_range("max_height", value, 0.0..=terrain::MAX_HEIGHT.into(), |it| &mut it.max_height);
    }

    #[func]
    fn set_offset(&mut self, value: Vector2) {
        if [value.x, value.y].into_iter().all(|part| check_range(self.to_gd().upcast(), "offset", part, -1e9..=1e9)) {
            self.offset = value;
            self._changed();
        }
    }

    #[func]
    fn set_seed(&mut self, value: i64) {
        self.set_in_range("seed", value, i64::MIN..=i64::MAX, |it| &mut it.seed);
    }

    #[func]
    fn set_frequency(&mut self, value: f64) {
        self.set_in_range("frequency", value, 0.0..=1e6, |it| &mut it.frequency);
    }

    #[func]
    fn set_octaves(&mut self, value: i64) {
        self.set_in_range("octaves", value, 1..=16, |it| &mut it.octaves);
    }

    #[func]
    fn set_lacunarity(&mut self, value: f64) {
        self.set_in_range("lacunarity", value, 1.0..=4.0, |it| &mut it.lacunarity);
    }

    #[func]
    fn set_gain(&mut self, value: f64) {
        self.set_in_range("gain", value, 0.0..=1.0, |it| &mut it.gain);
    }

    #[func]
    fn set_storage(&mut self, value: i64) {
        self.set_in_range("storage", value, 0..=Storage::ALL.len() as i64 - 1, |it| &mut it.storage);
    }

    #[func]
    fn _changed(&mut self) {
        self.revision.advance();
        self.base_mut().emit_changed();
    }

    #[func]
    fn set_noise(&mut self, value: Option<Gd<Noise>>) {
        set_watched(&self.base().callable("_changed"), &mut self.noise, value);
        refresh_inspector(self);
        self._changed();
    }
}

impl HeightmapDescriptor {
    pub fn recipe(&self) -> Result<Recipe, RecipeError> {
        let noise = match &self.noise {
            Some(noise) => terrain::Noise::External(Arc::new(EngineNoise::new(noise)?)),
            None => terrain::Noise::Perlin(Perlin {
                seed: self.seed,
                frequency: self.frequency as f32,
                octaves: self.octaves as u32,
                lacunarity: self.lacunarity as f32,
                gain: self.gain as f32,
            }),
        };
        Ok(Recipe {
            resolution: self.resolution as u32,
            world_size: self.world_size as f32,
            max_height: self.max_height as f32,
            offset: vec2(self.offset),
            noise,
            storage: Storage::ALL[self.storage as usize],
        })
    }

    /// Changes only with its heights and their size. `None` while its noise is no recipe.
    pub fn heights_id(&self) -> Option<BlobId> {
        self.recipe().ok().map(|recipe| recipe.heights_id())
    }

    /// The recipe as it is now, which later changes to this one or its noise leave alone.
    pub fn detached_copy(&self) -> Gd<Self> {
        let mut copy = Gd::from_init_fn(|base| Self { noise: None, revision: Revision::default(), base, ..*self });
        copy.bind_mut().set_noise(self.noise.as_ref().map(Gd::duplicate_resource));
        copy
    }

    /// Its `world_size` and its `max_height`.
    pub fn extent(&self) -> Vec2 {
        Vec2::new(self.world_size as f32, self.max_height as f32)
    }

    /// The recipe of the terrain that is so many of its own widths away.
    pub fn moved_by(&self, widths: IVec2) -> Gd<Self> {
        let mut copy = self.detached_copy();
        copy.bind_mut().offset =
            vector2((vec2(self.offset).as_dvec2() + widths.as_dvec2() * f64::from(self.extent().x)).as_vec2());
        copy
    }

    fn set_in_range<T>(&mut self, property: &str, value: T, allowed: RangeInclusive<T>, slot: fn(&mut Self) -> &mut T)
    where
        T: Copy + PartialOrd + Display,
    {
        if check_range(self.to_gd().upcast(), property, value, allowed) && std::mem::replace(slot(self), value) != value
        {
            self._changed();
        }
    }
}
