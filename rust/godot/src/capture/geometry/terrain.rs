//! Terrain, its texture layers and its plants.

use std::sync::{Arc, Weak};

use geodesic_capture::material::{TexelMeaning, shader_material};
use geodesic_geometry::{HeightfieldBvh, Persistence, Placement, Pose};
use geodesic_material::{Layers, Material, Texels, Texture};
use geodesic_scene::Shadows;
use geodesic_shader::ShaderType;
use geodesic_terrain::Page;
use glam::Vec4;
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::{Dependency, DrawSettings, SceneWriter};
use crate::capture::listing::Entry;
use crate::capture::materials::MaterialDesc;
use crate::capture::object_cache::ObjectCache;
use crate::capture::read_context::ReadContext;
use crate::capture::shader_binding::binding_with;
use crate::capture::textures::read_image;
use crate::captured_nodes::terrain::{
    LAYER_SAMPLERS, LayerMaterial, PAINT_SAMPLER, TerrainProvider3D, TerrainScatter3D,
};
use crate::engine::error::AnyError;
use crate::resources::painting::pack_layers;

/// The film makes the textures of layers from their sources. Godot keeps no texture array when it is headless, and
/// would otherwise have to give back all the paint after each dab.
#[derive(Default)]
pub struct Terrains {
    /// By the material that Godot has.
    textures: ObjectCache<LayerTextures>,
    /// The arrays of layers by their key, for as long as any terrain has them.
    shared: FxHashMap<u64, [Weak<[Arc<Texture>]>; 2]>,
}

#[derive(Default)]
struct LayerTextures {
    arrays: Option<[Layers; 2]>,
    pages: Vec<Page>,
    paint: Layers,
}

impl Terrains {
    /// Terrain has its own rule for transforms: it ignores a tilt, and allows a Y scale of zero.
    pub fn read(
        &mut self,
        writer: &mut SceneWriter,
        entry: &Entry,
        node: &Gd<TerrainProvider3D>,
    ) -> Result<(), AnyError> {
        let terrain = node.bind();
        let Some(appearance) = terrain.appearance() else {
            return terrain.error().map_or(Ok(()), |error| Err(error.into()));
        };
        let layered = terrain.layer_material().map(|layers| self.material_of(layers, writer.context)).transpose()?;
        drop(terrain);
        let Some(bvh) = HeightfieldBvh::new(appearance.heightfield) else { return Ok(()) };
        let placement = (Placement::new(*appearance.pose.world_from_local())?, Vec4::ONE);
        match layered.or_else(|| appearance.material.is_none().then(|| Material::of_terrain(appearance.color_range))) {
            Some(own) => writer.surface_materials = vec![writer.material_table.add(MaterialDesc::new(own))],
            None => writer.set_materials(&entry.node, 1, |_| appearance.material.clone()),
        }
        let settings = plain(appearance.layers, appearance.casts_shadows);
        Ok(writer.draw(entry, &settings, (&bvh.into(), &Pose::default()), &[placement])?)
    }

    pub fn forget_freed(&mut self) {
        self.textures.forget_freed();
        self.shared.retain(|_, arrays| arrays[0].strong_count() > 0);
    }

    fn material_of(&mut self, layers: &LayerMaterial, context: &mut ReadContext) -> Result<Material, AnyError> {
        let (own, key) = (self.textures.of(&layers.material), layers.stack.texture_key());
        let known = self.shared.get(&key).and_then(|[first, second]| Some([first.upgrade()?, second.upgrade()?]));
        let arrays = own.arrays.insert(known.unwrap_or_else(|| {
            layers
                .stack
                .layers
                .iter()
                .flat_map(|layer| layer.textures.iter().flatten())
                .for_each(|it| context.textures.note(it));
            let read = |image| read_image(image, TexelMeaning::Data).ok().map(Arc::new);
            pack_layers(&layers.stack.layers).each_ref().map(|images| images.iter().filter_map(read).collect())
        }));
        self.shared.insert(key, arrays.each_ref().map(Arc::downgrade));

        let (pages, side) = (layers.pages.pages(), layers.pages.side() + 1);
        if own.pages != pages {
            let texture = |(place, page): (usize, &Page)| match own.pages.get(place) == Some(page) {
                true => Ok(own.paint[place].clone()),
                false => Texture::new(side, side, Texels::Data(layers.pages.texels(page))).map(Arc::new),
            };
            (own.paint, own.pages) = (pages.iter().enumerate().map(texture).collect::<Result<_, _>>()?, pages.into());
        }
        let given = [(LAYER_SAMPLERS[0], &arrays[0]), (LAYER_SAMPLERS[1], &arrays[1]), (PAINT_SAMPLER, &own.paint)];
        let binding = binding_with(&layers.material, ShaderType::Spatial, &given, context);
        Ok(shader_material(binding.map_err(|_| "the shader of its texture layers cannot be run")?, 0).0)
    }
}

pub fn read_plants(writer: &mut SceneWriter, entry: &Entry, node: &Gd<TerrainScatter3D>) -> Result<(), AnyError> {
    let (version, plants) = (node.bind().version(), node.bind().plants());
    let Some(plants) = plants else { return Ok(()) };
    writer.depend_on(Dependency::Plants(node.instance_id(), version));
    writer.check_capacity(plants.sectors.iter().map(|sector| sector.len()).sum())?;
    let transforms = plants.sectors.iter().flat_map(|sector| sector.iter());
    let placements: Vec<_> = transforms.filter_map(|plant| Some((Placement::new(*plant).ok()?, Vec4::ONE))).collect();
    let mesh = writer.mesh(&plants.mesh, Persistence::OnDisk, &entry.node)?;
    if mesh.surface_count() == 0 {
        return Ok(());
    }
    writer.set_materials(&entry.node, mesh.surface_count(), |surface| {
        plants.material.clone().or_else(|| plants.mesh.surface_get_material(surface))
    });
    writer.draw_mesh(entry, &plain(plants.layers, plants.casts_shadows), (&mesh, &Pose::default()), &placements)
}

fn plain(layers: u32, casts_shadows: bool) -> DrawSettings {
    DrawSettings::plain(layers, if casts_shadows { Shadows::On } else { Shadows::Off })
}
