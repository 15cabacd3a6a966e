//! The gas's script API.

mod density;
mod formulas;

use std::cell::RefCell;
use std::sync::Arc;

use density::{Density, MOST_SIDE};
use formulas::CompiledFormulas;
use geodesic_gas::{GasModel, GasSettings, GasVolume, Preset, Quantity};
use geodesic_geometry::Placement;
use geodesic_optics::FieldSettings;
use glam::Vec3;
use godot::classes::Texture3D;
use godot::classes::notify::Node3DNotification;
use godot::prelude::*;

use crate::captured_nodes::field_source::FieldSource3D;
use crate::engine::clock;
use crate::engine::convert::finite_linear;
use crate::engine::property::{check_range, set_in_range};
use crate::engine::warnings::PolledWarnings;
use crate::engine::watch::WatchedValue;

/// A ball of gas that glows and absorbs light, around a black hole or in flat space.
///
/// Formulas or a 3D texture say how much. The gas can orbit and flow, which changes its colour and brightness. Meshes
/// hide it and show through it. Only a [FilmCamera3D] draws it.
///
/// Make it a child of a black hole, or set [member black_hole], and choose a [member preset].
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct GasVolume3D {
    /// The black hole that the gas is around, if that is not its parent. The gas then has the black hole's transform.
    #[export(node_path = ("FieldSource3D"))]
    black_hole: NodePath,

    /// Setting this replaces the formulas and [member radius] with those of a ready gas, so set the black hole first.
    /// It reads as [constant PRESET_CUSTOM] once a formula is changed.
    #[export(enum = (Custom = 0, Torus = 1, Jet = 2, HotSpot = 3))]
    #[var(get, set, usage_flags = [EDITOR])]
    preset: PhantomVar<i64>,

    /// The radius of the ball. Around a black hole it is the greatest `RHO`.
    #[export(range = (0.01, 100.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 5.0)]
    radius: f64,

    /// The longest step between a ray's samples of the gas. 0 finds the steps from the gas's detail. Set it if
    /// something very small is missed.
    #[export(range = (0.0, 10.0, 0.001, or_greater, suffix = "m"))]
    #[var(set)]
    step_size: f64,

    /// The light that the gas gives in each metre of its own frame, as an expression in Godot's shading language. It can
    /// read `POSITION`, `TIME`, `RHO`, `THETA`, `PHI`, `MASS` and `FREQUENCY`. A negative value or NaN counts as 0.
    #[export_group(name = "Light")]
    #[export(multiline)]
    #[var(set)]
    #[init(val = Quantity::Emission.default_formula().into())]
    emission_formula: GString,

    /// The optical depth of each metre of the gas's own frame. It can read the same as [member emission_formula].
    #[export(multiline)]
    #[var(set)]
    #[init(val = Quantity::Absorption.default_formula().into())]
    absorption_formula: GString,

    /// The temperature in kelvins, which gives the light its hue in a picture. It does not change the intensity.
    #[export(multiline)]
    #[var(set)]
    #[init(val = Quantity::Temperature.default_formula().into())]
    temperature_formula: GString,

    /// A tint on the gas's light in a picture.
    #[export(color_no_alpha)]
    #[init(val = Color::WHITE)]
    color: Color,

    /// The luminance that an intensity of 1 has in a picture.
    #[export(range = (0.0, 16.0, 0.01, or_greater))]
    #[var(set)]
    #[init(val = 1.0)]
    brightness: f64,

    /// The render layers that the gas is drawn on.
    #[export(flags_3d_render)]
    #[init(val = 1)]
    layers: u32,

    /// How the gas orbits local +Y: its angular momentum over its energy, in metres. Far from a black hole, that is
    /// its speed as a fraction of light's, times its distance from the axis. It cannot read `FREQUENCY`.
    #[export_group(name = "Motion")]
    #[export(multiline)]
    #[var(set)]
    #[init(val = Quantity::AngularMomentum.default_formula().into())]
    angular_momentum_formula: GString,

    /// How fast the gas flows away from the centre, as a fraction of the speed of light. Negative values flow inwards.
    /// There is no gas where it would be as fast as light.
    #[export(multiline)]
    #[var(set)]
    #[init(val = Quantity::RadialSpeed.default_formula().into())]
    radial_speed_formula: GString,

    /// Its red channel multiplies the emission and the absorption. It fills the cube around the ball.
    #[export_group(name = "Density")]
    #[export]
    #[var(set)]
    density_texture: Option<Gd<Texture3D>>,

    /// Used in the same way when there is no [member density_texture]. X changes fastest, and then Y.
    #[export]
    #[var(set)]
    densities: PackedFloat32Array,

    /// The number of [member densities] along each axis, up to 512.
    #[export]
    #[var(set)]
    density_grid_size: Vector3i,

    /// The time at the camera, in metres of light. In a formula, `TIME` is this less the light's time of flight.
    #[export_group(name = "Time")]
    #[export(range = (0.0, 1000.0, 0.01, or_greater, or_less, suffix = "m"))]
    #[var(set)]
    time: f64,

    /// If `true`, [member time] advances with the game.
    #[export]
    #[init(val = true)]
    playing: bool,

    /// The metres of light by which [member time] advances in a second.
    #[export(range = (0.0, 100.0, 0.01, or_greater, or_less, suffix = "m/s"))]
    #[var(set)]
    #[init(val = 1.0)]
    time_scale: f64,

    formulas: CompiledFormulas,
    cached_density: WatchedValue<Density>,
    /// That of the last capture.
    model: RefCell<Option<Arc<GasModel>>>,
    shown_warnings: PackedStringArray,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for GasVolume3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        self.poll_warnings(what);
        if let Some(seconds) = clock::elapsed(self, what).filter(|_| self.playing) {
            self.time += seconds * self.time_scale;
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.warnings()
    }
}

#[godot_api]
impl GasVolume3D {
    /// The formulas are your own.
    #[constant]
    const PRESET_CUSTOM: i32 = 0;

    /// A thick ring of orbiting gas, which is densest at 9 masses.
    #[constant]
    const PRESET_TORUS: i32 = 1;

    /// Two jets along the axis, which flow out at 0.6 times the speed of light.
    #[constant]
    const PRESET_JET: i32 = 2;

    /// A small bright ball in orbit at 8 masses. Its other images are echoes that arrive later.
    #[constant]
    const PRESET_HOT_SPOT: i32 = 3;

    /// Returns the configuration warnings that the editor shows for this node.
    #[func]
    fn get_warnings(&self) -> PackedStringArray {
        self.warnings()
    }

    #[func]
    fn get_preset(&self) -> i64 {
        let texts = Quantity::ALL.map(|quantity| self.text(quantity).to_string());
        Preset::ALL.iter().position(|preset| preset.formulas() == texts).map_or(0, |index| index as i64 + 1)
    }

    #[func]
    fn set_preset(&mut self, value: i64) {
        if !check_range(self.to_gd().upcast(), "preset", value, 0..=Preset::ALL.len() as i64) || value == 0 {
            return;
        }
        let preset = Preset::ALL[value as usize - 1];
        for (quantity, text) in Quantity::ALL.into_iter().zip(preset.formulas()) {
            self.set_formula(quantity, text.into());
        }
        self.set_radius(preset.radius() * self.hole().map_or(1.0, |(_, hole)| hole.mass.into()));
    }

    #[func]
    fn set_radius(&mut self, value: f64) {
        set_in_range(self, "radius", value, 1e-6..=1e12, |gas| &mut gas.radius);
    }

    #[func]
    fn set_step_size(&mut self, value: f64) {
        set_in_range(self, "step_size", value, 0.0..=1e12, |gas| &mut gas.step_size);
    }

    #[func]
    fn set_brightness(&mut self, value: f64) {
        set_in_range(self, "brightness", value, 0.0..=1e12, |gas| &mut gas.brightness);
    }

    #[func]
    fn set_time(&mut self, value: f64) {
        set_in_range(self, "time", value, clock::TIMES, |gas| &mut gas.time);
    }

    #[func]
    fn set_time_scale(&mut self, value: f64) {
        set_in_range(self, "time_scale", value, clock::TIME_SCALES, |gas| &mut gas.time_scale);
    }

    #[func]
    fn set_emission_formula(&mut self, value: GString) {
        self.set_formula(Quantity::Emission, value);
    }

    #[func]
    fn set_absorption_formula(&mut self, value: GString) {
        self.set_formula(Quantity::Absorption, value);
    }

    #[func]
    fn set_temperature_formula(&mut self, value: GString) {
        self.set_formula(Quantity::Temperature, value);
    }

    #[func]
    fn set_angular_momentum_formula(&mut self, value: GString) {
        self.set_formula(Quantity::AngularMomentum, value);
    }

    #[func]
    fn set_radial_speed_formula(&mut self, value: GString) {
        self.set_formula(Quantity::RadialSpeed, value);
    }

    #[func]
    fn set_density_texture(&mut self, value: Option<Gd<Texture3D>>) {
        self.density_texture = value;
        self.cached_density.clear();
    }

    #[func]
    fn set_densities(&mut self, value: PackedFloat32Array) {
        self.densities = value;
        self.cached_density.clear();
    }

    #[func]
    fn set_density_grid_size(&mut self, value: Vector3i) {
        let side =
            |length| check_range(self.to_gd().upcast(), "each side of density_grid_size", length, 0..=MOST_SIDE as i32);
        if value.to_array().into_iter().all(side) {
            self.density_grid_size = value;
            self.cached_density.clear();
        }
    }
}

impl PolledWarnings for GasVolume3D {
    fn warnings(&self) -> PackedStringArray {
        let is_swallowed = |(_, hole): (_, FieldSettings)| {
            hole.kerr().is_some_and(|kerr| self.radius <= kerr.horizons().1 * f64::from(hole.mass))
        };
        let conflicts = [
            self.check_hole().err().map(|cause| format!("It is not drawn: {cause}.")),
            self.density().err().map(|cause| format!("It is not drawn: {cause}.")),
            self.hole()
                .is_some_and(is_swallowed)
                .then(|| "radius is inside the horizon, so no gas shows. Raise it.".into()),
            (self.hole().is_none() && self.get_preset() != 0)
                .then(|| "A preset needs a black hole. Put it under one, or set black_hole.".into()),
        ];
        self.formulas.warnings().chain(conflicts.into_iter().flatten()).map(|it| GString::from(&it)).collect()
    }

    fn shown_warnings(&mut self) -> &mut PackedStringArray {
        &mut self.shown_warnings
    }
}

impl GasVolume3D {
    pub fn hole(&self) -> Option<(Gd<FieldSource3D>, FieldSettings)> {
        FieldSource3D::hole_of(&self.base(), &self.black_hole)
    }

    fn check_hole(&self) -> Result<(), &'static str> {
        match self.black_hole.is_empty() || self.hole().is_some() {
            true => Ok(()),
            false => Err("black_hole does not name a FieldSource3D that is a black hole and has a mass"),
        }
    }

    /// The placement is that of its hole, or else its own.
    pub fn volume(&self, placement: Placement) -> Result<GasVolume, String> {
        self.check_hole()?;
        let settings = GasSettings {
            formulas: self.formulas.good(),
            density: self.density()?,
            radius: self.radius as f32,
            hole: self.hole().and_then(|(_, hole)| Some((hole.kerr()?, hole.mass))),
            step_size: self.step_size as f32,
        };
        let mut known = self.model.borrow_mut();
        known.take_if(|model| model.settings != settings);
        let model = known.get_or_insert_with(|| Arc::new(GasModel::new(settings))).clone();
        let color = finite_linear(self.color).max(Vec3::ZERO) * self.brightness as f32;
        Ok(GasVolume { model, placement, time: self.time, color, seen_by: self.layers })
    }
}
