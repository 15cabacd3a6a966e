//! The order of a state's numbers, and what each is predicted to be. Any change here needs a new format version.

use glam::{DVec3, Vec2, Vec3};

use super::coder::Coder;
use crate::character::{FLOOR_OFFSET_GRID, POSITION_GRID};
use crate::{Character, NumericSetting, Settings};

/// The defaults of version 2. They stay when [`Settings::default`] changes.
const USUAL_NUMBERS: [f32; 15] = [0.4, 1.8, 45.0, 0.3, 0.5, 9.8, 5.0, 50.0, 0.0, 0.0, 0.0, 1.0, 1.6, 0.0, 12.0];

pub fn code_settings(coder: &mut impl Coder, it: &Settings) -> Settings {
    let are_usual = coder.flag(it.numbers.map(f32::to_bits) == USUAL_NUMBERS.map(f32::to_bits));
    let number = |index: usize| coder.typed(it.numbers[index], USUAL_NUMBERS[index]);
    let numbers = if are_usual { USUAL_NUMBERS } else { std::array::from_fn(number) };
    let [collision_mask, collision_layer] = [it.collision_mask, it.collision_layer]
        .map(|layers| if coder.flag(layers == 1) { 1 } else { coder.signed(6, layers.into()) as u32 });
    Settings { numbers, collision_mask, collision_layer, switches: coder.bits(4, it.switches.into()) as u32 }
}

/// `before` is the member that was coded last, or a new character.
pub fn code_character(coder: &mut impl Coder, it: &Character, before: &Character, settings: &Settings) -> Character {
    let mut new = Character {
        flags: coder.bits(12, it.flags.into()) as u16,
        floor_moving_steps: coder.integer(8, it.floor_moving_steps.into(), 0) as u16,
        floor: coder.integer(64, it.floor, before.floor),
        position: DVec3::from(
            [0, 1, 2].map(|axis| coder.on_grid(it.position[axis], before.position[axis], POSITION_GRID)),
        ),
        up: coder.direction(it.up.into(), before.up.into()).into(),
        facing: coder.direction(it.facing.into(), before.facing.into()).into(),
        wall_normal: coder.direction(it.wall_normal.into(), [0.0; 3]).into(),
        velocity: coder.floats(it.velocity.into(), [0.0; 3]).into(),
        platform_velocity: coder.floats(it.platform_velocity.into(), [0.0; 3]).into(),
        knockback: coder.floats(it.knockback.into(), [0.0; 2]).into(),
        slide_velocity: coder.floats(it.slide_velocity.into(), [0.0; 2]).into(),
        height: coder.float(it.height, settings.get(NumericSetting::Height) as f32),
        floor_offset: coder.on_grid(it.floor_offset.into(), 0.0, FLOOR_OFFSET_GRID) as f32,
        jump_buffer_timer: coder.float(it.jump_buffer_timer, 0.0),
        ..*it
    };
    let (floor_normal, coyote_timer) =
        if new.is_on_floor() { (new.up, settings.get(NumericSetting::CoyoteTime) as f32) } else { (Vec3::ZERO, 0.0) };
    // As on a floor whose transform is the identity.
    let (anchor, heading) = if new.floor == 0 { (Vec3::ZERO, Vec2::ZERO) } else { (new.position.as_vec3(), Vec2::X) };
    let sprint = if new.is_sprinting() { settings.get(NumericSetting::SprintMultiplier).max(1.0) as f32 } else { 1.0 };
    let move_velocity = if new.is_sliding() { Vec3::ZERO } else { new.velocity / sprint };
    new.floor_normal = coder.direction(it.floor_normal.into(), floor_normal.into()).into();
    new.coyote_timer = coder.float(it.coyote_timer, coyote_timer);
    new.anchor = coder.floats(it.anchor.into(), anchor.into()).into();
    new.floor_heading = coder.direction(it.floor_heading.into(), heading.into()).into();
    new.move_velocity = coder.floats(it.move_velocity.into(), move_velocity.into()).into();
    new.anchor_velocity = coder.floats(it.anchor_velocity.into(), new.platform_velocity.into()).into();
    new
}
