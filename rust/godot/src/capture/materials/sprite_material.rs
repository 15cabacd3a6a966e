//! Reads the material settings of a sprite or a label.

/// The `SpriteMaterial` of a sprite or a label, which have the same methods and no class in common.
macro_rules! sprite_material_of {
    ($node:expr, $flags:ty, $context:expr) => {{
        let filter = $crate::engine::enums::read_enum($node, "texture_filter", || $node.get_texture_filter());
        geodesic_capture::material::SpriteMaterial {
            alpha_mode: geodesic_capture::material::AlphaMode::of_alpha_cut($node.get_alpha_cut_mode().ord()),
            scissor_threshold: $node.get_alpha_scissor_threshold(),
            billboard: $crate::capture::materials::billboard($node.get_billboard_mode()),
            sampler: $context.sampler(filter, false),
            is_shaded: $node.get_draw_flag(<$flags>::SHADED),
            is_double_sided: $node.get_draw_flag(<$flags>::DOUBLE_SIDED),
            is_fixed_size: $node.get_draw_flag(<$flags>::FIXED_SIZE),
            is_on_top: $node.get_draw_flag(<$flags>::DISABLE_DEPTH_TEST),
        }
    }};
}
pub(crate) use sprite_material_of;
