//! The properties that a controller and a crowd share. The binding has no inheritance between Rust classes, so a macro
//! puts them into each.

use geodesic_character::{NumericSetting, Settings};
use godot::prelude::*;

use crate::engine::property::accepts;

/// A class that has the shared properties.
pub trait Configured: GodotClass {
    fn settings(&self) -> Settings;
    fn use_settings(&mut self, settings: Settings);
}

/// A number as it was most likely typed, so that 0.4 reads back as 0.4 though it is kept in 32 bits.
pub fn as_typed(settings: &Settings, number: NumericSetting) -> f64 {
    (settings.get(number) as f32).to_string().parse().unwrap_or_default()
}

/// The settings with one number changed, unless that is refused.
pub fn with_number(owner: Gd<Object>, mut settings: Settings, number: NumericSetting, value: f64) -> Option<Settings> {
    (accepts(owner, number.name(), value as f32, number.range()) && settings.set(number, value as f32))
        .then_some(settings)
}

/// Declares a class with the shared properties before its own fields, and their accessors in its primary `impl`.
macro_rules! class_with_settings {
    ($($class:tt)*) => {
        $crate::nodes::character::settings::expand_class! {
            numbers {
                /// Of the capsule, in metres.
                #[export(range = (0.01, 2.0, 0.001, or_greater, suffix = "m"))]
                radius, get_radius, set_radius: Radius;
                /// Of the capsule, in metres. Lower it to crouch; raised again, the capsule grows once there is room.
                #[export(range = (0.01, 4.0, 0.001, or_greater, suffix = "m"))]
                height, get_height, set_height: Height;

                /// It stands still on slopes up to this. It cannot walk up steeper ones, and slides down them.
                #[export_group(name = "Floor")]
                #[export(range = (0.0, 89.0, 0.1, degrees))]
                max_slope_angle_deg, get_max_slope_angle_deg, set_max_slope_angle_deg: MaxSlopeAngleDeg;
                /// The highest step that it walks up.
                #[export(range = (0.0, 1.0, 0.001, or_greater, suffix = "m"))]
                step_height, get_step_height, set_step_height: StepHeight;
                /// How far down it follows the floor, on stairs and over crests.
                #[export(range = (0.0, 2.0, 0.001, or_greater, suffix = "m"))]
                floor_snap_length, get_floor_snap_length, set_floor_snap_length: FloorSnapLength;

                /// Its downward acceleration in the air.
                #[export_group(name = "Air")]
                #[export(range = (0.0, 50.0, 0.01, or_greater, suffix = "m/s²"))]
                gravity, get_gravity, set_gravity: Gravity;
                /// The upward speed that a jump gives.
                #[export(range = (0.0, 20.0, 0.01, or_greater, suffix = "m/s"))]
                jump_speed, get_jump_speed, set_jump_speed: JumpSpeed;
                /// It falls no faster than this.
                #[export(range = (0.0, 100.0, 0.01, or_greater, suffix = "m/s"))]
                max_fall_speed, get_max_fall_speed, set_max_fall_speed: MaxFallSpeed;
                /// For how long after walking off an edge it can still jump.
                #[export(range = (0.0, 1.0, 0.001, or_greater, suffix = "s"))]
                coyote_time, get_coyote_time, set_coyote_time: CoyoteTime;
                /// For how long a jump that is asked for in the air waits for the floor.
                #[export(range = (0.0, 1.0, 0.001, or_greater, suffix = "s"))]
                jump_buffer_time, get_jump_buffer_time, set_jump_buffer_time: JumpBufferTime;
                /// The share of [member acceleration] that it has in the air. With none, a share below 1 is of 50 m/s².
                #[export(range = (0.0, 1.0, 0.001))]
                air_control, get_air_control, set_air_control: AirControl;

                /// Towards the velocity wanted. Zero reaches it at once.
                #[export_group(name = "Steering")]
                #[export(range = (0.0, 100.0, 0.01, or_greater, suffix = "m/s²"))]
                acceleration, get_acceleration, set_acceleration: Acceleration;
                /// Scales the velocity wanted while it sprints.
                #[export(range = (0.0, 4.0, 0.01, or_greater))]
                sprint_multiplier, get_sprint_multiplier, set_sprint_multiplier: SprintMultiplier;
                /// How fast its −Z turns to face the velocity wanted. Zero leaves the turning to you.
                #[export(range = (0.0, 40.0, 0.01, or_greater, suffix = "rad/s"))]
                turn_speed, get_turn_speed, set_turn_speed: TurnSpeed;
                /// How fast an impulse dies away on the floor.
                #[export(range = (0.0, 100.0, 0.01, or_greater, suffix = "m/s²"))]
                knockback_friction, get_knockback_friction, set_knockback_friction: KnockbackFriction;
            }
            switches {
                /// Whether a turning floor turns it too.
                #[export]
                turn_with_platform, get_turn_with_platform, set_turn_with_platform: TurnWithPlatform;

                /// Solid ground below Y = 0, if it is placed with no solid beneath it and no [TerrainProvider3D] in its world.
                #[export_group(name = "Collision")]
                #[export]
                default_ground, get_default_ground, set_default_ground: DefaultGround;
                /// Whether a terrain's holes and edges stop it while it is on that terrain, where nothing else gives a floor.
                #[export]
                stop_at_holes, get_stop_at_holes, set_stop_at_holes: StopAtHoles;
            }
            layers {
                /// When set, rays, bodies, areas and other characters meet it on these layers.
                #[export(flags_3d_physics)]
                collision_layer, get_collision_layer, set_collision_layer;
                /// The layers of the bodies that stop it, and of the areas that it reports. Terrain always applies.
                #[export(flags_3d_physics)]
                collision_mask, get_collision_mask, set_collision_mask;
            }
            $($class)*
        }
    };
}

macro_rules! expand_class {
    (
        numbers { $($(#[$($number_attribute:tt)*])* $number:ident, $get_number:ident, $set_number:ident: $which:ident;)* }
        switches { $($(#[$($switch_attribute:tt)*])* $switch:ident, $get_switch:ident, $set_switch:ident: $bit:ident;)* }
        layers { $($(#[$($layer_attribute:tt)*])* $layer:ident, $get_layer:ident, $set_layer:ident;)* }
        $(#[$($class_attribute:tt)*])*
        pub struct $class:ident { $($fields:tt)* }
        impl { $($items:tt)* }
    ) => {
        $(#[$($class_attribute)*])*
        #[derive(GodotClass)]
        #[class(init, tool, base = Node3D)]
        pub struct $class {
            $($(#[$($number_attribute)*])* #[var(get = $get_number, set = $set_number)] $number: PhantomVar<f64>,)*
            $($(#[$($switch_attribute)*])* #[var(get = $get_switch, set = $set_switch)] $switch: PhantomVar<bool>,)*
            $($(#[$($layer_attribute)*])* #[var(get = $get_layer, set = $set_layer)] $layer: PhantomVar<u32>,)*
            $($fields)*
            base: Base<Node3D>,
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
            $(
                #[func]
                fn $get_layer(&self) -> u32 {
                    self.settings().$layer
                }

                #[func]
                fn $set_layer(&mut self, value: u32) {
                    let mut settings = self.settings();
                    settings.$layer = value;
                    self.use_settings(settings);
                }
            )*
            $($items)*
        }
    };
}

pub(super) use {class_with_settings, expand_class};
