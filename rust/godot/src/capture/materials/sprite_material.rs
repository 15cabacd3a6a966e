//! The material that Godot gives a sprite or a label.

use geodesic_material::{Blend, Coverage, Cull, Diffuse, Material, StandardSurface, VertexColor};
use geodesic_scene::{Billboard, ViewDependence};
use glam::Vec3;
use godot::classes::base_material_3d::{BillboardMode, TextureFilter, Transparency};
use godot::prelude::*;

use super::standard::{NO_DEPTH_TEST, PRE_PASS_SHADOW, billboard};
use super::{Coat, Supplies};
use crate::bridge::convert::finite;

pub struct Card {
    pub transparency: Transparency,
    pub scissor_threshold: f32,
    pub billboard: BillboardMode,
    pub filter: TextureFilter,
    pub is_shaded: bool,
    pub is_double_sided: bool,
    pub is_fixed_size: bool,
    pub is_on_top: bool,
}

/// The [`Card`] of a sprite or a label, which have the same methods and no class in common.
macro_rules! card_of {
    ($node:expr, $flags:ty) => {
        Card {
            transparency: Card::transparency($node.get_alpha_cut_mode().ord()),
            scissor_threshold: $node.get_alpha_scissor_threshold(),
            billboard: $node.get_billboard_mode(),
            filter: $crate::bridge::enums::read_enum($node, "texture_filter", || $node.get_texture_filter()),
            is_shaded: $node.get_draw_flag(<$flags>::SHADED),
            is_double_sided: $node.get_draw_flag(<$flags>::DOUBLE_SIDED),
            is_fixed_size: $node.get_draw_flag(<$flags>::FIXED_SIZE),
            is_on_top: $node.get_draw_flag(<$flags>::DISABLE_DEPTH_TEST),
        }
    };
}

pub(crate) use card_of;

impl Card {
    /// For `alpha_cut`, whose numbers are the same in both classes.
    pub fn transparency(alpha_cut: i32) -> Transparency {
        match alpha_cut {
            1 => Transparency::ALPHA_SCISSOR,
            2 => Transparency::ALPHA_DEPTH_PRE_PASS,
            3 => Transparency::ALPHA_HASH,
            _ => Transparency::ALPHA,
        }
    }

    /// It has no texture yet, and takes its colour from the instance's tint.
    pub fn coat(&self, rank: i32, repeats: bool, user: &Gd<Node3D>, supplies: &mut Supplies) -> Coat {
        if self.is_on_top {
            supplies.omissions.ignored(NO_DEPTH_TEST, user);
        }
        let blended = |shadow_from| Coverage::Blended { blend: Blend::Mix, shadow_from };
        let material = Material {
            diffuse: Diffuse::Burley,
            cull: if self.is_double_sided { Cull::Disabled } else { Cull::Back },
            coverage: match self.transparency {
                Transparency::DISABLED => Coverage::Opaque,
                Transparency::ALPHA_SCISSOR => Coverage::Cutout(finite(self.scissor_threshold)),
                Transparency::ALPHA_DEPTH_PRE_PASS => blended(Some(PRE_PASS_SHADOW)),
                Transparency::ALPHA_HASH => blended(Some(0.5)),
                _ => blended(None),
            },
            rank,
            unshaded: !self.is_shaded,
            ..StandardSurface {
                vertex_color: VertexColor::Srgb,
                specular: 0.5,
                sampler: supplies.sampler(self.filter, repeats),
                ..StandardSurface::matte(Vec3::ONE)
            }
            .into()
        };
        let billboard = billboard(self.billboard);
        let keeps_scale = billboard != Billboard::Off;
        let view_dependence =
            ViewDependence { billboard, keeps_scale, is_fixed_size: self.is_fixed_size, ..ViewDependence::default() };
        Coat { view_dependence, ..Coat::of(material) }
    }
}
