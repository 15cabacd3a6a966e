use geodesic_optics::{Disc, DiscSettings, FieldSettings};
use godot::classes::notify::Node3DNotification;
use godot::prelude::*;

use crate::captured_nodes::field_source::FieldSource3D;
use crate::engine::clock;
use crate::engine::property::set_in_range;
use crate::engine::warnings::PolledWarnings;

/// In masses.
const MAX_RADIUS: f64 = 1e6;

/// A thin disc of hot, glowing gas around a black hole's equator.
///
/// Its colour comes from its temperature. The side that moves towards the camera looks bluer and brighter.
///
/// Make it a child of a [FieldSource3D], or set [member black_hole]. Its own transform is not used, and only a
/// [FilmCamera3D] draws it.
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct AccretionDisk3D {
    /// The black hole that the disc orbits, if that is not its parent.
    #[export(node_path = ("FieldSource3D"))]
    black_hole: NodePath,

    /// The radius of the inner edge, in multiples of the black hole's mass (a Boyer–Lindquist radius). The disc never
    /// starts inside the smallest orbit in which gas can stay.
    #[export(range = (0.0, 50.0, 0.01, or_greater, suffix = "M"))]
    #[var(set)]
    inner_radius: f64,

    /// The radius of the outer edge, in the same units as [member inner_radius].
    #[export(range = (0.0, 50.0, 0.01, or_greater, suffix = "M"))]
    #[var(set)]
    #[init(val = 15.0)]
    outer_radius: f64,

    /// If `true`, the disc turns in the opposite direction to the black hole's spin.
    #[export]
    retrograde: bool,

    /// The temperature of the hottest ring, in kelvins. Low values are red, and high values are blue.
    #[export_group(name = "Light")]
    #[export(range = (1000.0, 100000.0, 1.0, exp, suffix = "K"))]
    #[var(set)]
    #[init(val = 6500.0)]
    temperature: f64,

    /// The brightness of the hottest ring, before motion and gravity change its light.
    #[export(range = (0.0, 16.0, 0.01, or_greater))]
    #[var(set)]
    #[init(val = 1.0)]
    brightness: f64,

    /// How much the temperature varies from ring to ring. It is only for appearance.
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(set)]
    banding: f64,

    /// How much the temperature varies from eddy to eddy. The eddies turn with the gas, faster near the black hole.
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(set)]
    turbulence: f64,

    /// The render layers that the disc is drawn on.
    #[export(flags_3d_render)]
    #[init(val = 1)]
    pub layers: u32,

    /// The time at the camera, in metres of light. The [member turbulence] is seen as it was when its light left.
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

    shown_warnings: PackedStringArray,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for AccretionDisk3D {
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
impl AccretionDisk3D {
    /// Returns the radius at which the disc really starts: [member inner_radius], or the smallest stable orbit if that
    /// is larger. Returns 0 if there is no black hole.
    #[func]
    fn get_inner_radius_in_use(&self) -> f64 {
        self.hole().and_then(|(_, hole)| hole.kerr()).map_or(0.0, |kerr| self.settings().inner_edge(kerr))
    }

    /// Returns the temperature at a radius, which is in the units of [member inner_radius]. Returns 0 outside the disc.
    #[func]
    fn get_temperature_at(&self, radius: f64) -> f32 {
        let is_on_it = (self.get_inner_radius_in_use()..=self.outer_radius).contains(&radius);
        self.disc().filter(|_| is_on_it).map_or(0.0, |(_, disc)| disc.temperature_at(radius as f32))
    }

    /// Returns the configuration warnings that the editor shows for this node.
    #[func]
    fn get_warnings(&self) -> PackedStringArray {
        self.warnings()
    }

    #[func]
    fn set_inner_radius(&mut self, value: f64) {
        set_in_range(self, "inner_radius", value, 0.0..=MAX_RADIUS, |disc| &mut disc.inner_radius);
    }

    #[func]
    fn set_outer_radius(&mut self, value: f64) {
        set_in_range(self, "outer_radius", value, 0.0..=MAX_RADIUS, |disc| &mut disc.outer_radius);
    }

    #[func]
    fn set_temperature(&mut self, value: f64) {
        set_in_range(self, "temperature", value, 1e3..=1e5, |disc| &mut disc.temperature);
    }

    #[func]
    fn set_brightness(&mut self, value: f64) {
        set_in_range(self, "brightness", value, 0.0..=1e9, |disc| &mut disc.brightness);
    }

    #[func]
    fn set_banding(&mut self, value: f64) {
        set_in_range(self, "banding", value, 0.0..=1.0, |disc| &mut disc.banding);
    }

    #[func]
    fn set_turbulence(&mut self, value: f64) {
        set_in_range(self, "turbulence", value, 0.0..=1.0, |disc| &mut disc.turbulence);
    }

    #[func]
    fn set_time(&mut self, value: f64) {
        set_in_range(self, "time", value, clock::TIMES, |disc| &mut disc.time);
    }

    #[func]
    fn set_time_scale(&mut self, value: f64) {
        set_in_range(self, "time_scale", value, clock::TIME_SCALES, |disc| &mut disc.time_scale);
    }
}

impl PolledWarnings for AccretionDisk3D {
    fn warnings(&self) -> PackedStringArray {
        let warning = match self.hole() {
            None => "It has no black hole, so it is not drawn. Put it under a FieldSource3D that is one and has a mass, or set black_hole.".to_owned(),
            Some(_) if self.disc().is_none() => {
                let edge = self.get_inner_radius_in_use();
                format!("outer_radius is not beyond the inner edge at {edge:.3}, so it is not drawn. Raise outer_radius.")
            }
            Some(_) => return PackedStringArray::new(),
        };
        [GString::from(&warning)].into()
    }

    fn shown_warnings(&mut self) -> &mut PackedStringArray {
        &mut self.shown_warnings
    }
}

impl AccretionDisk3D {
    /// With the node of its hole.
    pub fn disc(&self) -> Option<(Gd<FieldSource3D>, Disc)> {
        let (node, hole) = self.hole()?;
        let basis = if node.is_inside_tree() { node.get_global_basis() } else { Basis::IDENTITY };
        Some((node, Disc::new(DiscSettings { scale: basis.determinant().abs().cbrt(), ..self.settings() }, &hole)?))
    }

    fn hole(&self) -> Option<(Gd<FieldSource3D>, FieldSettings)> {
        FieldSource3D::hole_of(&self.base(), &self.black_hole)
    }

    fn settings(&self) -> DiscSettings {
        DiscSettings {
            inner: self.inner_radius as f32,
            outer: self.outer_radius as f32,
            is_retrograde: self.retrograde,
            temperature: self.temperature as f32,
            brightness: self.brightness as f32,
            banding: self.banding as f32,
            turbulence: self.turbulence as f32,
            time: self.time,
            scale: 1.0,
        }
    }
}
