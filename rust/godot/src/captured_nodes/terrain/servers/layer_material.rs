//! The material of a terrain that has texture layers.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicI64;
use std::sync::{Mutex, PoisonError};

use geodesic_blob::Blob;
use geodesic_terrain::{Band, CHANNELS, Page, PaintMap, PaintPages};
use glam::UVec2;
use godot::classes::image::Format;
use godot::classes::{Image, ImageTexture, ShaderMaterial, Texture2DArray};
use godot::prelude::*;

use super::material::shared_shader;
use crate::engine::convert::{linear, vector2};
use crate::engine::spatial_shader::spatial_shader;
use crate::resources::painting::{LayerDesc, LayerStack, pack_layers};

/// The samplers of the arrays that [`pack_layers`] makes, and that of the paint.
pub const LAYER_SAMPLERS: [&str; 2] = ["colors", "surfaces"];
pub const PAINT_SAMPLER: &str = "pages";

static SHADER: AtomicI64 = AtomicI64::new(0);
/// The arrays of layers' textures by their key, which terrains share for as long as any holds them.
static ARRAYS: Mutex<BTreeMap<u64, [InstanceId; 2]>> = Mutex::new(BTreeMap::new());

pub struct LayerMaterial {
    /// It gets its textures only when Godot is to draw with it. The film makes its own from the next two fields.
    pub material: Gd<ShaderMaterial>,
    pub stack: LayerStack,
    pub pages: PaintPages,
    /// The table of pages that the material has, and the extent of their paint.
    table: (Vec<[f32; 4]>, UVec2),
    /// The key of the layers' textures that the material has.
    texture_key: Option<u64>,
    /// The array of pages, and the page in each of its places.
    uploaded: Option<(Gd<Texture2DArray>, Vec<Page>)>,
}

impl LayerMaterial {
    pub fn new() -> Self {
        let mut material = ShaderMaterial::new_gd();
        material.set_shader(&shared_shader(&SHADER, || spatial_shader(include_str!("layers.gdshader"))));
        let (stack, pages, table, texture_key, uploaded) = Default::default();
        let mut this = Self { material, stack, pages, table, texture_key, uploaded };
        this.set_page_table();
        this
    }

    /// Sets all but the textures.
    pub fn follow(&mut self, stack: &LayerStack, paint: Option<&Blob<PaintMap>>) {
        if self.pages.follow(paint) {
            self.set_page_table();
        }
        if self.stack.layers == stack.layers {
            return;
        }
        self.stack = stack.clone();
        self.material.set_shader_parameter("layer_count", &(stack.layers.len() as i32).to_variant());
        let mut set = |name: &str, value: fn(&LayerDesc) -> [f32; 4]| {
            let mut values: PackedVector4Array = stack.layers.iter().map(|it| Vector4::from_array(value(it))).collect();
            values.resize(CHANNELS);
            self.material.set_shader_parameter(name, &values.to_variant());
        };
        fn band(band: Option<Band>) -> [f32; 4] {
            band.map_or([0.0; 4], |Band { min, max, fade }| [min, max, fade.recip(), 1.0])
        }
        set("tints", |layer| linear(layer.albedo_color).extend(layer.roughness).into());
        set("looks", |it| [it.texture_size.recip(), it.normal_scale, it.height_blend, it.hides_tiling.into()]);
        set("heights", |layer| band(layer.rule.map(|rule| rule.height)));
        set("slopes", |layer| band(layer.rule.map(|rule| rule.slope)));
    }

    /// Gives the renderer the textures that have changed.
    pub fn upload(&mut self) {
        let key = self.stack.texture_key();
        if self.texture_key.replace(key) != Some(key) {
            for (name, array) in LAYER_SAMPLERS.into_iter().zip(arrays_of(&self.stack)) {
                self.material.set_shader_parameter(name, &array.to_variant());
            }
        }
        let (pages, side) = (self.pages.pages(), self.pages.side() as i32 + 1);
        let image = |page: &Page| {
            Image::create_from_data(side, side, false, Format::RGBA8, &self.pages.texels(page).as_flattened().into())
        };
        match &mut self.uploaded {
            _ if pages.is_empty() => {}
            Some((array, uploaded)) if array.get_layers() as usize >= pages.len() && array.get_width() == side => {
                for (place, page) in
                    (0..).zip(pages).filter(|&(place, page)| uploaded.get(place as usize) != Some(page))
                {
                    image(page).inspect(|image| array.update_layer(image, place));
                }
                pages.clone_into(uploaded);
            }
            // An array cannot grow, so it gets room for more.
            _ => {
                let mut images: Vec<Gd<Image>> = pages.iter().filter_map(image).collect();
                let spare = Image::create_empty(side, side, false, Format::RGBA8);
                images.extend(spare.into_iter().cycle().take(pages.len().next_power_of_two().max(4) - pages.len()));
                let array = array_of(images);
                self.material.set_shader_parameter(PAINT_SAMPLER, &array.to_variant());
                self.uploaded = Some((array, pages.into()));
            }
        }
    }

    fn set_page_table(&mut self) {
        let table = self.pages.table();
        if table == self.table.0 && self.pages.extent() == self.table.1 {
            return;
        }
        let (side, bytes) = (PaintPages::SQUARES as i32, PackedByteArray::from(bytemuck::cast_slice::<_, u8>(&table)));
        // A new texture, since Godot does not keep an update when it is headless.
        let texture =
            ImageTexture::create_from_image(Image::create_from_data(side, side, false, Format::RGBAF, &bytes).as_ref());
        self.table = (table, self.pages.extent());
        for (name, value) in [
            ("page_table", texture.to_variant()),
            ("paint_extent", vector2(self.pages.extent().as_vec2()).to_variant()),
            ("last_square", vector2(self.pages.last_square().as_vec2()).to_variant()),
            ("square_side", (self.pages.side() as f32).to_variant()),
        ] {
            self.material.set_shader_parameter(name, &value);
        }
    }
}

fn arrays_of(stack: &LayerStack) -> [Gd<Texture2DArray>; 2] {
    let known = || ARRAYS.lock().unwrap_or_else(PoisonError::into_inner);
    known().retain(|_, ids| ids.iter().all(|id| id.lookup_validity()));
    let ids = known().get(&stack.texture_key()).copied();
    let arrays = ids.map_or_else(|| pack_layers(&stack.layers).map(array_of), |ids| ids.map(Gd::from_instance_id));
    known().insert(stack.texture_key(), arrays.each_ref().map(Gd::instance_id));
    arrays
}

fn array_of(images: Vec<Gd<Image>>) -> Gd<Texture2DArray> {
    let mut array = Texture2DArray::new_gd();
    array.create_from_images(&images.into_iter().collect::<Array<_>>());
    array
}
