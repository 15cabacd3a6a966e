//! The material that Godot gives a sprite or a label.

use geodesic_material::{Blend, Cull, Diffuse, Material, Sampler, StandardSurface, VertexColor};
use geodesic_scene::{Billboard, ViewDependence};
use glam::Vec3;

use super::{AlphaMode, MaterialDesc};

#[derive(Clone, Copy)]
pub struct SpriteMaterial {
    pub alpha_mode: AlphaMode,
    pub scissor_threshold: f32,
    pub billboard: Billboard,
    pub sampler: Sampler,
    pub is_shaded: bool,
    pub is_double_sided: bool,
    pub is_fixed_size: bool,
    /// `no_depth_test`.
    pub is_on_top: bool,
}

impl SpriteMaterial {
    /// It has no texture yet, and takes its colour from the instance's tint.
    pub fn describe<T: Copy>(&self, rank: i32) -> MaterialDesc<T> {
        let surface = StandardSurface {
            vertex_color: VertexColor::Srgb,
            specular: 0.5,
            sampler: self.sampler,
            ..StandardSurface::matte(Vec3::ONE)
        };
        let alpha_mode = if self.is_on_top { AlphaMode::Blend } else { self.alpha_mode };
        let mut desc = MaterialDesc::new(Material {
            diffuse: Diffuse::Burley,
            cull: if self.is_double_sided { Cull::Disabled } else { Cull::Back },
            coverage: alpha_mode.coverage(Blend::Mix, true, || self.scissor_threshold, || false),
            is_on_top: self.is_on_top,
            rank,
            unshaded: !self.is_shaded,
            ..surface.into()
        });
        let Self { billboard, is_fixed_size, .. } = *self;
        desc.view_dependence = ViewDependence {
            billboard,
            keeps_scale: billboard != Billboard::Off,
            is_fixed_size,
            ..ViewDependence::default()
        };
        desc
    }
}

#[cfg(test)]
mod tests {
    use geodesic_material::Coverage;

    use super::*;

    #[test]
    fn a_billboard_keeps_its_scale_and_a_discarding_sprite_is_a_cutout() {
        let sprite = SpriteMaterial {
            alpha_mode: AlphaMode::of_alpha_cut(1),
            scissor_threshold: 0.25,
            billboard: Billboard::Full,
            sampler: Material::default().surface.sampler,
            is_shaded: false,
            is_double_sided: true,
            is_fixed_size: false,
            is_on_top: false,
        };
        let MaterialDesc::<()> { material, view_dependence, .. } = sprite.describe(3);
        assert_eq!((material.coverage, material.cull, material.rank), (Coverage::Cutout(0.25), Cull::Disabled, 3));
        assert!(material.unshaded && view_dependence.keeps_scale);
    }
}
