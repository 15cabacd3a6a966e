//! Sculpting and painting.

use std::sync::Arc;

use geodesic_blob::Blob;
use geodesic_scatter::Site;
use geodesic_terrain::{CHANNELS, Ground, LayerCover, PaintMap, Walkability};
use geodesic_terrain_edit::{Dab, Tool, paint_layer, paint_walkability, sculpt};
use glam::{DVec2, IVec2, UVec2};
use godot::prelude::*;

use super::TerrainProvider3D;
use super::edits::NO_HEIGHTS;
use crate::engine::blob_cache::CACHE;
use crate::engine::error::AnyError;
use crate::engine::property::ok_or_report;
use crate::resources::painting::{BrushArgument, TerrainPaint};

/// What a dab does.
#[derive(Clone, Copy)]
pub enum Action {
    Sculpt(Tool),
    Paint(u32),
    /// Whether it opens the cells.
    Walkability(bool),
}

impl Action {
    pub fn sculpt(tool: i64) -> Result<Self, AnyError> {
        let known = usize::try_from(tool).ok().and_then(|tool| Tool::ALL.get(tool));
        Ok(Self::Sculpt(*known.ok_or_else(|| format!("the tool must be a SCULPT_ constant, not {tool}"))?))
    }

    pub fn paint(layer: i64) -> Result<Self, AnyError> {
        let known = usize::try_from(layer).ok().filter(|&layer| layer < CHANNELS);
        Ok(Self::Paint(
            known.ok_or_else(|| format!("the layer must be from 0 to {}, not {layer}", CHANNELS - 1))? as u32
        ))
    }
}

#[godot_api(secondary)]
impl TerrainProvider3D {
    /// Makes one round dab with a `SCULPT_` tool, in world coordinates. It fades to nothing at `radius`, or as `brush`
    /// says. The same dabs give the same heights on every machine.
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

    /// Blends the ground within `radius` of the line between two points towards that line, by a `strength` from 0 to 1.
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

    /// Blends one of [member texture_layers] over the others, by a `strength` from 0 to 1. A negative strength takes
    /// that layer's paint away, so that the rules show again.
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

    /// Opens or blocks the ground within `radius` for characters.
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

    /// Returns how much of a texture layer the ground has at a point of the world, from its paint and its rule. The
    /// weights of all layers add up to 1.
    #[func(gd_self)]
    pub fn get_layer_weight(mut this: Gd<Self>, layer: i64, x: f64, z: f64) -> f32 {
        let is_good = ok_or_report(&this, "get_layer_weight", Action::paint(layer)).is_some()
            && Self::are_finite(&this, "get_layer_weight", &[x, z]);
        let Some(ground) = is_good.then(|| Self::ground_for(&this, "get_layer_weight")).flatten() else { return 0.0 };
        this.bind_mut().cover().weights(&ground, DVec2::new(x, z))[layer as usize]
    }
}

impl TerrainProvider3D {
    /// `beyond` gives the samples past its edges, or NaN.
    pub fn apply(&mut self, action: Action, dab: &Dab, beyond: &dyn Fn(IVec2) -> f32) -> Result<(), AnyError> {
        let ground = self.ground()?;
        match action {
            Action::Sculpt(tool) => {
                ground.heightfield().ok_or(NO_HEIGHTS)?;
                if ground.vertical_scale() == 0.0 {
                    return Err("its heights are scaled by zero".into());
                }
                sculpt(&CACHE, &ground, (tool, dab), beyond)
                    .transpose()?
                    .into_iter()
                    .for_each(|edited| self.use_edit(edited));
            }
            Action::Paint(layer) => {
                let count = self.texture_layers.len();
                if count > 0 && layer as usize >= count {
                    return Err(format!("there is no layer {layer}, since texture_layers has {count}").into());
                }
                self.set_layer_paint(Self::painted(self.layer_paint.as_ref(), &ground, (layer, dab))?);
            }
            Action::Walkability(is_open) => {
                let cells = ground.cells().ok_or(NO_HEIGHTS)?.as_uvec2();
                let map = map_or_empty(
                    self.walkability_paint.as_ref(),
                    Walkability::paint_size(self.walkability.as_ref(), cells),
                );
                let map = paint_walkability(&CACHE, &ground, &map, (is_open, dab))?;
                self.set_walkability_paint(unless_empty(self.walkability_paint.as_ref(), map));
            }
        }
        Ok(())
    }

    /// Paint with one more dab in a channel.
    pub fn painted(
        old: Option<&Gd<TerrainPaint>>,
        ground: &Ground,
        dab: (u32, &Dab),
    ) -> Result<Option<Gd<TerrainPaint>>, AnyError> {
        let map = map_or_empty(old, ground.heightfield().ok_or(NO_HEIGHTS)?.map.size());
        Ok(unless_empty(old, paint_layer(&CACHE, ground, &map, dab)?))
    }

    /// What plants grow on, with the last good heights.
    pub fn site(&mut self) -> Option<Site> {
        let ground: Arc<Ground> = self.ground().ok()?;
        Some(Site { id: self.base().instance_id().to_i64(), ground, cover: self.cover(), mask: None })
    }

    pub(super) fn cover(&mut self) -> LayerCover {
        self.layer_stack.follow(&self.texture_layers);
        LayerCover { rules: self.layer_stack.rules.clone(), paint: TerrainPaint::map_of(self.layer_paint.as_ref()) }
    }

    fn dab(mut this: Gd<Self>, method: &str, action: Result<Action, AnyError>, dab: Result<Dab, AnyError>) {
        Self::wait_for_heights(&this);
        let result = action.and_then(|action| this.bind_mut().apply(action, &dab?, &|_| f32::NAN));
        ok_or_report(&this, method, result);
    }
}

fn map_or_empty(paint: Option<&Gd<TerrainPaint>>, size: UVec2) -> Blob<PaintMap> {
    TerrainPaint::map_of(paint).unwrap_or_else(|| PaintMap::empty(&CACHE, size))
}

/// A dab that painted nothing on no paint leaves none.
fn unless_empty(old: Option<&Gd<TerrainPaint>>, map: Blob<PaintMap>) -> Option<Gd<TerrainPaint>> {
    if TerrainPaint::map_of(old).is_none() && map.is_empty() {
        old.cloned()
    } else {
        TerrainPaint::after(old, Some(map))
    }
}
