//! A material as it was read, and how a node's transparency and further passes change it.

use std::sync::Arc;

use geodesic_material::{Blend, Coverage, Material, StandardSurface, Texture};
use geodesic_scene::ViewDependence;
use glam::{UVec2, UVec3};

/// The most materials that are drawn over one another on a surface. Each has a rank of its own.
pub const PASS_LIMIT: usize = geodesic_scene::RANKS_PER_PRIORITY as usize;

/// What a texture's numbers mean.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum TexelMeaning {
    /// Forward+ takes only textures with three or four 8-bit channels for sRGB, unless it `is_forced`.
    Color {
        is_forced: bool,
        has_alpha: bool,
    },
    Data,
}

impl TexelMeaning {
    pub const COLOR: Self = Self::Color { is_forced: false, has_alpha: true };
    pub const SRGB: Self = Self::Color { is_forced: true, has_alpha: true };
}

/// Gives the texels of the texture that a `T` names. `None` if it has none, or none yet.
pub trait TextureLoader<T> {
    fn load(&mut self, texture: T, meaning: TexelMeaning) -> Option<Arc<Texture>>;
}

/// One material: how it looks, and what it does to its mesh. `T` names a texture.
pub struct MaterialDesc<T> {
    pub material: Material,
    /// How far the vertices move along their normals, in metres.
    pub grow: f32,
    pub view_dependence: ViewDependence,
    /// For the billboards of particles.
    pub flipbook: Option<Flipbook>,
    /// Each particle's mesh is bent along its trail.
    pub has_trails: bool,
    /// In pixels, for `use_point_size`.
    pub point_size: Option<f32>,
    /// The albedo texture, and whether it is forced to be sRGB.
    albedo_source: Option<(T, bool)>,
}

/// The frames into which a particle's textures are cut.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Flipbook {
    /// Columns and rows. Neither is zero.
    pub grid: UVec2,
    pub loops: bool,
}

impl Flipbook {
    /// `progress` goes from 0 to 1 over all the frames.
    pub fn frame_at(&self, progress: f32) -> u32 {
        let (count, frame) =
            (self.grid.element_product(), (progress * self.grid.element_product() as f32).floor() as i64);
        (if self.loops { frame.rem_euclid(count.into()) } else { frame.clamp(0, i64::from(count) - 1) }) as u32
    }

    fn show(&self, frame: u32, surface: &mut StandardSurface) {
        let (grid, place) = (self.grid.extend(1).as_vec3(), UVec3::new(frame % self.grid.x, frame / self.grid.x, 0));
        (surface.uv_scale, surface.uv_offset) = (surface.uv_scale / grid, (surface.uv_offset + place.as_vec3()) / grid);
    }
}

/// How a node changes a material.
#[derive(Clone, Copy, PartialEq)]
pub struct PassSettings {
    /// How many other passes lie under it in the same place.
    pub depth: usize,
    pub opacity: f32,
    /// Of a flipbook.
    pub frame: u32,
}

impl PassSettings {
    /// The first pass of a node with no transparency.
    pub const PLAIN: Self = Self { depth: 0, opacity: 1.0, frame: 0 };
}

impl<T: Copy> MaterialDesc<T> {
    pub fn new(material: Material) -> Self {
        Self {
            material,
            grow: 0.0,
            view_dependence: ViewDependence::default(),
            flipbook: None,
            has_trails: false,
            point_size: None,
            albedo_source: None,
        }
    }

    pub fn set_albedo_texture(&mut self, texture: T, is_forced: bool, loader: &mut impl TextureLoader<T>) {
        self.material.surface.albedo_texture = loader.load(texture, TexelMeaning::Color { is_forced, has_alpha: true });
        self.albedo_source = Some((texture, is_forced));
    }

    /// Its opaque material as a blended one, whose alpha is still 1 whatever its colour and texture say.
    pub fn as_blended(&self, coverage: Coverage, loader: &mut impl TextureLoader<T>) -> Material {
        let without_alpha =
            |(texture, is_forced)| loader.load(texture, TexelMeaning::Color { is_forced, has_alpha: false });
        let albedo_texture =
            self.albedo_source.map_or_else(|| self.material.surface.albedo_texture.clone(), without_alpha);
        Material {
            surface: StandardSurface { alpha: 1.0, albedo_texture, ..self.material.surface.clone() },
            coverage,
            ..self.material.clone()
        }
    }

    /// As it is drawn with [`PassSettings::PLAIN`].
    pub fn plain(&self) -> Material {
        let mut material = Material { rank: self.material.rank * PASS_LIMIT as i32, ..self.material.clone() };
        self.flipbook.inspect(|flipbook| flipbook.show(0, &mut material.surface));
        material
    }

    /// As it is drawn with any other settings.
    pub fn for_pass(&self, pass: PassSettings, loader: &mut impl TextureLoader<T>) -> Material {
        // Rays see through one surface to another in the same place only if the upper one is blended.
        let blended = |shadow_from| Coverage::Blended { blend: Blend::Mix, shadow_from: Some(shadow_from) };
        let mut material = match self.material.coverage {
            Coverage::Opaque if pass.depth > 0 || pass.opacity != 1.0 => self.as_blended(blended(0.0), loader),
            Coverage::Refractive if pass.depth > 0 => Material {
                coverage: Coverage::Blended { blend: Blend::Mix, shadow_from: None },
                ..self.material.clone()
            },
            Coverage::Cutout(threshold)
                if pass.depth > 0 || (pass.opacity != 1.0 && self.material.shader_surface.is_some()) =>
            {
                Material { coverage: blended(threshold), ..self.material.clone() }
            }
            _ => self.material.clone(),
        };
        self.flipbook.inspect(|flipbook| flipbook.show(pass.frame, &mut material.surface));
        material.surface.alpha *= pass.opacity;
        material.rank = material.rank * PASS_LIMIT as i32 + pass.depth as i32;
        material
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    impl TextureLoader<u8> for Vec<TexelMeaning> {
        fn load(&mut self, _: u8, meaning: TexelMeaning) -> Option<Arc<Texture>> {
            self.push(meaning);
            None
        }
    }

    #[test]
    fn an_opaque_material_fades_by_the_nodes_opacity_and_not_by_its_own_alpha() {
        let (mut desc, mut loads) = (MaterialDesc::new(Material::default()), Vec::new());
        desc.material.surface.alpha = 0.1;
        desc.set_albedo_texture(0, true, &mut loads);
        let faded = desc.for_pass(PassSettings { opacity: 0.5, ..PassSettings::PLAIN }, &mut loads);
        assert!(faded.surface.alpha == 0.5 && matches!(faded.coverage, Coverage::Blended { .. }));
        assert!(loads == [true, false].map(|has_alpha| TexelMeaning::Color { is_forced: true, has_alpha }));
    }

    #[test]
    fn a_flipbook_runs_along_its_rows_and_loops_or_stops() {
        let flipbook = |loops| Flipbook { grid: UVec2::new(4, 2), loops };
        assert_eq!(
            [-0.1, 0.3, 1.3].map(|at| [true, false].map(|it| flipbook(it).frame_at(at))),
            [[7, 0], [2, 2], [2, 7]]
        );
        let desc = MaterialDesc::<u8> { flipbook: Some(flipbook(true)), ..MaterialDesc::new(Material::default()) };
        let Material { surface, coverage, .. } =
            desc.for_pass(PassSettings { frame: 5, ..PassSettings::PLAIN }, &mut Vec::new());
        assert_eq!([surface.uv_scale, surface.uv_offset].map(|it| it.truncate().to_array()), [[0.25, 0.5]; 2]);
        assert_eq!(coverage, Coverage::Opaque);
    }

    #[test]
    fn every_pass_ranks_above_the_one_before_and_below_the_next_priority() {
        let of_priority = |rank| MaterialDesc::<u8>::new(Material { rank, ..Material::default() });
        for priority in [-128, -1, 0, 126] {
            let pass = |depth| {
                of_priority(priority).for_pass(PassSettings { depth, ..PassSettings::PLAIN }, &mut Vec::new()).rank
            };
            let mut ranks = vec![of_priority(priority).plain().rank];
            ranks.extend((1..PASS_LIMIT).map(pass).chain([of_priority(priority + 1).plain().rank]));
            assert!(ranks.is_sorted_by(|a, b| a < b), "{ranks:?}");
        }
    }
}
