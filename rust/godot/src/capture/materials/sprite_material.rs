//! Reads the material settings of a sprite or a label.

use geodesic_capture::material::SpriteMaterial;
use godot::prelude::*;

use super::loader::Coat;
use super::standard::NO_DEPTH_TEST;
use crate::capture::read_context::Supplies;

/// The [`SpriteMaterial`] of a sprite or a label, which have the same methods and no class in common.
macro_rules! card_of {
    ($node:expr, $flags:ty, $supplies:expr) => {{
        let filter = $crate::engine::enums::read_enum($node, "texture_filter", || $node.get_texture_filter());
        SpriteMaterial {
            alpha_mode: AlphaMode::of_alpha_cut($node.get_alpha_cut_mode().ord()),
            scissor_threshold: $node.get_alpha_scissor_threshold(),
            billboard: $crate::capture::materials::billboard($node.get_billboard_mode()),
            sampler: $supplies.sampler(filter, false),
            is_shaded: $node.get_draw_flag(<$flags>::SHADED),
            is_double_sided: $node.get_draw_flag(<$flags>::DOUBLE_SIDED),
            is_fixed_size: $node.get_draw_flag(<$flags>::FIXED_SIZE),
            is_on_top: $node.get_draw_flag(<$flags>::DISABLE_DEPTH_TEST),
        }
    }};
}
pub(crate) use card_of;

/// Notes what the film ignores.
pub fn describe_sprite(sprite: &SpriteMaterial, rank: i32, user: &Gd<Node3D>, supplies: &mut Supplies) -> Coat {
    if sprite.is_on_top {
        supplies.omissions.ignored(NO_DEPTH_TEST, user);
    }
    sprite.describe(rank)
}
