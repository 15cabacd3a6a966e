//! The properties that a controller and a crowd share. The binding has no inheritance between Rust classes, so a macro
//! puts them into each.

use geodesic_character::{NumericSetting, Settings};
use godot::prelude::*;

use crate::engine::property::check_range;

/// A class that has the shared properties.
pub trait HasSettings: GodotClass {
    fn settings(&self) -> Settings;
    fn use_settings(&mut self, settings: Settings);
    /// A script or a scene is about to set this number.
    fn note_number(&mut self, _number: NumericSetting) {}
}

/// A number as it was most likely typed, so that 0.4 reads back as 0.4 though it is kept in 32 bits.
pub fn as_typed(settings: &Settings, number: NumericSetting) -> f64 {
    (settings.get(number) as f32).to_string().parse().unwrap_or_default()
}

/// The settings with one number changed, unless that is refused.
pub fn with_number(owner: Gd<Object>, mut settings: Settings, number: NumericSetting, value: f64) -> Option<Settings> {
    (check_range(owner, number.name(), value as f32, number.range()) && settings.set(number, value as f32))
        .then_some(settings)
}

/// Declares a class with the shared properties before its own fields, and their accessors in its primary `impl`.
///
/// `CharacterBody3D` has a `get_gravity` and a `floor_snap_length` of its own, so each class says how it declares
/// these.
macro_rules! class_with_settings {
    (
        base = $base:ident;
        gravity_getter = $get_gravity:ident;
        floor_snap_length { $($snap_attributes:tt)* }
        $($class:tt)*
    ) => {
        $crate::nodes::character::settings::expand_class! {
            $base numbers {
                /// The radius of the capsule, in metres.
                #[export(range = (0.01, 2.0, 0.001, or_greater, suffix = "m"))]
                radius, get_radius, set_radius: Radius;
                /// The height of the capsule, in metres. Lower it to crouch. When you raise it again, the capsule grows
                /// as soon as there is room.
                #[export(range = (0.01, 4.0, 0.001, or_greater, suffix = "m"))]
                height, get_height, set_height: Height;

                /// The steepest slope that the character can stand on and walk up, in degrees. It slides down steeper
                /// slopes.
                #[export_group(name = "Floor")]
                #[export(range = (0.0, 89.0, 0.1, degrees))]
                max_slope_angle_deg, get_max_slope_angle_deg, set_max_slope_angle_deg: MaxSlopeAngleDeg;
                /// The highest step that it walks up.
                #[export(range = (0.0, 1.0, 0.001, or_greater, suffix = "m"))]
                step_height, get_step_height, set_step_height: StepHeight;
                /// How far the character moves down to stay on the floor, on stairs and over the tops of hills.
                $($snap_attributes)*
                floor_snap_length, get_floor_snap_length, set_floor_snap_length: FloorSnapLength;

                /// Its downward acceleration in the air.
                #[export_group(name = "Air")]
                #[export(range = (0.0, 50.0, 0.01, or_greater, suffix = "m/s²"))]
                gravity, $get_gravity, set_gravity: Gravity;
                /// The upward speed that a jump gives.
                #[export(range = (0.0, 20.0, 0.01, or_greater, suffix = "m/s"))]
                jump_speed, get_jump_speed, set_jump_speed: JumpSpeed;
                /// It falls no faster than this.
                #[export(range = (0.0, 100.0, 0.01, or_greater, suffix = "m/s"))]
                max_fall_speed, get_max_fall_speed, set_max_fall_speed: MaxFallSpeed;
                /// For how long after walking off an edge it can still jump.
                #[export(range = (0.0, 1.0, 0.001, or_greater, suffix = "s"))]
                coyote_time, get_coyote_time, set_coyote_time: CoyoteTime;
                /// How long a jump that is requested in the air is remembered, so that it happens on landing.
                #[export(range = (0.0, 1.0, 0.001, or_greater, suffix = "s"))]
                jump_buffer_time, get_jump_buffer_time, set_jump_buffer_time: JumpBufferTime;
                /// The fraction of [member acceleration] that applies in the air. If [member acceleration] is 0, a
                /// value below 1 is a fraction of 50 m/s².
                #[export(range = (0.0, 1.0, 0.001))]
                air_control, get_air_control, set_air_control: AirControl;

                /// How fast the velocity changes towards the wanted velocity. With 0, it changes at once.
                #[export_group(name = "Steering")]
                #[export(range = (0.0, 100.0, 0.01, or_greater, suffix = "m/s²"))]
                acceleration, get_acceleration, set_acceleration: Acceleration;
                /// Multiplies the wanted velocity while the character sprints.
                #[export(range = (0.0, 4.0, 0.01, or_greater))]
                sprint_multiplier, get_sprint_multiplier, set_sprint_multiplier: SprintMultiplier;
                /// How fast the character turns its -Z axis towards the wanted velocity. With 0, it does not turn by
                /// itself.
                #[export(range = (0.0, 40.0, 0.01, or_greater, suffix = "rad/s"))]
                turn_speed, get_turn_speed, set_turn_speed: TurnSpeed;
                /// How fast an impulse slows down on the floor.
                #[export(range = (0.0, 100.0, 0.01, or_greater, suffix = "m/s²"))]
                knockback_friction, get_knockback_friction, set_knockback_friction: KnockbackFriction;
            }
            switches {
                /// If `true`, the character rotates with the platform that it stands on.
                #[export]
                turn_with_platform, get_turn_with_platform, set_turn_with_platform: TurnWithPlatform;

                /// If `true`, there is solid ground below Y = 0 for a character that is placed with nothing solid under
                /// it, in a world with no [TerrainProvider3D].
                #[export_group(name = "Collision")]
                #[export]
                default_ground, get_default_ground, set_default_ground: DefaultGround;
                /// If `true`, a terrain's holes and edges stop a character that is on that terrain, unless something
                /// else gives a floor there.
                #[export]
                stop_at_holes, get_stop_at_holes, set_stop_at_holes: StopAtHoles;
            }
            $($class)*
        }
    };
}

macro_rules! expand_class {
    (
        $base:ident
        numbers { $($(#[$($number_attribute:tt)*])* $number:ident, $get_number:ident, $set_number:ident: $which:ident;)* }
        switches { $($(#[$($switch_attribute:tt)*])* $switch:ident, $get_switch:ident, $set_switch:ident: $bit:ident;)* }
        $(#[$($class_attribute:tt)*])*
        pub struct $class:ident { $($fields:tt)* }
        impl { $($items:tt)* }
    ) => {
        $(#[$($class_attribute)*])*
        #[derive(GodotClass)]
        #[class(init, tool, base = $base)]
        pub struct $class {
            $($(#[$($number_attribute)*])* #[var(get = $get_number, set = $set_number)] $number: PhantomVar<f64>,)*
            $($(#[$($switch_attribute)*])* #[var(get = $get_switch, set = $set_switch)] $switch: PhantomVar<bool>,)*
            $($fields)*
            base: Base<$base>,
        }

        #[godot_api]
        impl $class {
            $(
                #[func]
                fn $get_number(&self) -> f64 {
                    $crate::nodes::character::settings::as_typed(&self.settings(), geodesic_character::NumericSetting::$which)
                }

                #[func]
                fn $set_number(&mut self, value: f64) {
                    let (owner, number) = (self.to_gd().upcast(), geodesic_character::NumericSetting::$which);
                    if let Some(new) = $crate::nodes::character::settings::with_number(owner, self.settings(), number, value) {
                        self.note_number(number);
                        self.use_settings(new);
                    }
                }
            )*
            $(
                #[func]
                fn $get_switch(&self) -> bool {
                    self.settings().is_enabled(geodesic_character::BoolSetting::$bit)
                }

                #[func]
                fn $set_switch(&mut self, value: bool) {
                    let mut settings = self.settings();
                    settings.set_enabled(geodesic_character::BoolSetting::$bit, value);
                    self.use_settings(settings);
                }
            )*
            $($items)*
        }
    };
}

pub(super) use {class_with_settings, expand_class};
