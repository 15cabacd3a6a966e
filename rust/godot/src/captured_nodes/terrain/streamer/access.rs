//! Queries and brushes for scripts. Each loads the regions that it needs, so that no result depends on timing.

use std::collections::BTreeMap;

use geodesic_scatter::Site;
use geodesic_terrain_edit::{Dab, Tool};
use glam::{DVec2, IVec2};
use godot::prelude::*;

use super::TerrainStreamer3D;
use super::regions::{Key, RegionState};
use crate::captured_nodes::terrain::provider::{Action, TerrainProvider3D};
use crate::engine::error::AnyError;
use crate::engine::log;
use crate::engine::property::ok_or_report;
use crate::resources::painting::BrushArgument;

/// The most regions that one dab may load.
const MAX_DAB_REGIONS: usize = 64;
/// Smoothing reads beyond a dab: less than this share of its radius, or else one cell, which is taken to be less than
/// this share of a region.
const SMOOTH_MARGIN: f64 = 0.125;

#[godot_api(secondary)]
impl TerrainStreamer3D {
    /// As [method TerrainProvider3D.get_height]. It is `NAN` where there is no region.
    #[func(gd_self)]
    fn get_height(this: Gd<Self>, x: f64, z: f64) -> f64 {
        Self::provider_for(this, "get_height", x, z).map_or(f64::NAN, |it| TerrainProvider3D::get_height(it, x, z))
    }

    /// As [method TerrainProvider3D.get_normal].
    #[func(gd_self)]
    fn get_normal(this: Gd<Self>, x: f64, z: f64) -> Vector3 {
        Self::provider_for(this, "get_normal", x, z).map_or(Vector3::UP, |it| TerrainProvider3D::get_normal(it, x, z))
    }

    /// As [method TerrainProvider3D.is_walkable].
    #[func(gd_self)]
    fn is_walkable(this: Gd<Self>, x: f64, y: f64, z: f64) -> bool {
        Self::provider_for(this, "is_walkable", x, z).is_some_and(|it| TerrainProvider3D::is_walkable(it, x, y, z))
    }

    /// As [method TerrainProvider3D.get_layer_weight].
    #[func(gd_self)]
    fn get_layer_weight(this: Gd<Self>, layer: i64, x: f64, z: f64) -> f32 {
        Self::provider_for(this, "get_layer_weight", x, z)
            .map_or(0.0, |it| TerrainProvider3D::get_layer_weight(it, layer, x, z))
    }

    /// Returns the region at a point of the world, and loads it if need be. It is `null` where there is no ground. Do
    /// not keep it: it is freed when the region is unloaded.
    #[func(gd_self)]
    fn get_provider_at(this: Gd<Self>, x: f64, z: f64) -> Option<Gd<TerrainProvider3D>> {
        Self::provider_for(this, "get_provider_at", x, z)
    }

    /// Returns the provider of each loaded region, by its column and row as a [Vector2i].
    #[func]
    fn get_providers(&self) -> VarDictionary {
        let mut providers = VarDictionary::new();
        for (&key, region) in &self.regions.all {
            region.provider().inspect(|&provider| providers.set(Vector2i::from_array(key), provider));
        }
        providers
    }

    /// Whether a region that viewers or bodies wanted in the last frame is not loaded yet.
    #[func]
    fn is_loading(&self) -> bool {
        let is_missing =
            |key: &Key| self.regions.all.get(key).is_none_or(|it| matches!(it.state, RegionState::Loading(..)));
        self.regions.wanted.iter().any(is_missing)
    }

    /// Returns the bytes that count against [member memory_budget_mb].
    #[func]
    fn get_memory_usage(&self) -> i64 {
        (self.regions.count() * self.regions.bytes_each) as i64
    }

    /// Loads and draws at once the regions that the viewers need. Call it after a teleport.
    #[func(gd_self)]
    fn update_regions(this: Gd<Self>) {
        if ok_or_report(&this, "update_regions", on_main_thread()).is_some() {
            Self::finish_loading(this.clone(), None);
            let providers = Vec::from_iter(this.bind().regions.providers().cloned());
            providers.into_iter().filter(Gd::is_instance_valid).for_each(TerrainProvider3D::update_chunks);
            log::flush();
        }
    }

    /// As [method TerrainProvider3D.sculpt], across the edges of regions.
    #[func(gd_self)]
    fn sculpt(
        this: Gd<Self>,
        tool: i64,
        center: Vector3,
        radius: f64,
        strength: f64,
        #[opt(default = BrushArgument::default())] brush: BrushArgument,
    ) {
        Self::dab(this, "sculpt", Action::sculpt(tool), brush.dab([center; 2], radius, strength));
    }

    /// As [method TerrainProvider3D.sculpt_ramp].
    #[func(gd_self)]
    fn sculpt_ramp(
        this: Gd<Self>,
        from: Vector3,
        to: Vector3,
        radius: f64,
        strength: f64,
        #[opt(default = BrushArgument::default())] brush: BrushArgument,
    ) {
        Self::dab(this, "sculpt_ramp", Ok(Action::Sculpt(Tool::Flatten)), brush.dab([from, to], radius, strength));
    }

    /// As [method TerrainProvider3D.paint].
    #[func(gd_self)]
    fn paint(
        this: Gd<Self>,
        layer: i64,
        center: Vector3,
        radius: f64,
        strength: f64,
        #[opt(default = BrushArgument::default())] brush: BrushArgument,
    ) {
        Self::dab(this, "paint", Action::paint(layer), brush.dab([center; 2], radius, strength));
    }

    /// As [method TerrainProvider3D.paint_walkability].
    #[func(gd_self)]
    fn paint_walkability(
        this: Gd<Self>,
        walkable: bool,
        center: Vector3,
        radius: f64,
        #[opt(default = BrushArgument::default())] brush: BrushArgument,
    ) {
        let dab = brush.dab([center; 2], radius, 1.0);
        Self::dab(this, "paint_walkability", Ok(Action::Walkability(walkable)), dab);
    }
}

impl TerrainStreamer3D {
    /// What plants grow on.
    pub fn sites(&mut self) -> Vec<Site> {
        self.grid();
        self.regions.providers().filter_map(|provider| provider.clone().bind_mut().site()).collect()
    }

    fn provider_for(mut this: Gd<Self>, method: &str, x: f64, z: f64) -> Option<Gd<TerrainProvider3D>> {
        let place = DVec2::new(x, z);
        let is_finite = place
            .is_finite()
            .then_some(())
            .ok_or_else(|| format!("its coordinates must be finite, not {place}").into());
        let provider = on_main_thread().and(is_finite).map(|()| {
            let mut streamer = this.bind_mut();
            let key = streamer.grid()?.region_at(place)?.to_array();
            streamer.load_now(&[key]);
            streamer.regions.provider(key)
        });
        ok_or_report(&this, method, provider)?
    }

    fn dab(mut this: Gd<Self>, method: &str, action: Result<Action, AnyError>, dab: Result<Dab, AnyError>) {
        let result = on_main_thread().and(action).and_then(|action| this.bind_mut().apply(action, &dab?));
        ok_or_report(&this, method, result);
    }

    fn apply(&mut self, action: Action, dab: &Dab) -> Result<(), AnyError> {
        let grid =
            self.grid().ok_or("it has no ground; put it in the scene tree, and set descriptor or file_pattern")?;
        let (min, max) = dab.bounds();
        let reach = min.distance(max) * 0.5 + dab.radius().max(grid.width()) * SMOOTH_MARGIN;
        let keys = Vec::from_iter(grid.regions_near((min + max) * 0.5, reach).map(|(region, _)| region.to_array()));
        if keys.len() > MAX_DAB_REGIONS {
            return Err(format!("the dab is too large: it reaches more than {MAX_DAB_REGIONS} regions").into());
        }
        self.load_now(&keys);
        self.share_settings();
        let providers = Vec::from_iter(keys.iter().filter_map(|&key| Some((key, self.regions.provider(key)?))));
        // Each region reads its neighbours as they were before the dab.
        let heights = |(key, provider): &(Key, Gd<TerrainProvider3D>)| {
            Some((*key, TerrainProvider3D::wait_for_ground(provider).ok()?.heightfield()?.map.clone()))
        };
        let before: BTreeMap<Key, _> = providers.iter().filter_map(heights).collect();
        for (key, mut provider) in providers {
            let Some(cells) = before.get(&key).map(|map| map.cells().as_ivec2()) else { continue };
            let beyond = |at: IVec2| {
                // A sample on an edge of its own region is read there, or in the region straight across from it.
                let step = IVec2::select(at.cmpeq(cells), IVec2::ZERO, at.div_euclid(cells));
                let map =
                    before.get(&(IVec2::from(key) + step).to_array()).filter(|map| map.cells().as_ivec2() == cells);
                map.map_or(f32::NAN, |map| map.sample((at - step * cells).as_uvec2()))
            };
            provider.bind_mut().apply(action, dab, &beyond)?;
        }
        Ok(())
    }
}

fn on_main_thread() -> Result<(), AnyError> {
    godot::sys::is_main_thread().then_some(()).ok_or_else(|| "it can be called only on the main thread".into())
}
