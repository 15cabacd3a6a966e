use std::cell::OnceCell;
use std::sync::Arc;

use geodesic_geometry::Placement;
use geodesic_stars::{CatalogFile, MOST_BYTES, MOST_STARS, StarField, Stars, random_stars, read_catalog};
use glam::Mat3A;
use godot::prelude::*;
use godot::register::info::PropertyInfo;

use crate::engine::convert::vector3;
use crate::engine::describe::describe;
use crate::engine::error::AnyError;
use crate::engine::inspector::{hide_if, refresh_inspector};
use crate::engine::log;
use crate::engine::property::{check_range, set_in_range};
use crate::resources::heightmap::file;

/// Stars in the sky, from a seed or a catalogue file.
///
/// Each is a point, so it stays sharp at any zoom. A lens makes it brighter, and redshift changes its colour. The
/// node's rotation turns the sky. Only a [FilmCamera3D] draws it.
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct StarField3D {
    /// A CSV file with the columns `ra`, `dec` and `mag`, and perhaps `B-V` or `temperature`. If it is empty, the stars
    /// are random. Set it again to read the file again.
    #[export(file = "*.csv,*.tsv,*.txt")]
    #[var(set)]
    catalog_file: GString,

    /// The seed of the random stars.
    #[export]
    #[var(set)]
    seed: i64,

    /// The number of random stars. More only adds fainter ones. About 9000 can be seen from the Earth with no
    /// telescope.
    #[export(range = (0.0, 2000000.0, 1.0, exp))]
    #[var(set)]
    #[init(val = 20000)]
    count: i64,

    /// The factor on the light of all the stars.
    #[export(range = (0.0, 16.0, 0.01, or_greater))]
    #[var(set)]
    #[init(val = 1.0)]
    brightness: f64,

    /// The render layers that the stars are drawn on.
    #[export(flags_3d_render)]
    #[init(val = 1)]
    layers: u32,

    /// Made when first needed after a change.
    loaded: OnceCell<Result<Loaded, String>>,
    base: Base<Node3D>,
}

struct Loaded {
    stars: Arc<Stars>,
    warning: Option<String>,
}

#[godot_api]
impl INode3D for StarField3D {
    fn on_validate_property(&self, property: &mut PropertyInfo) {
        hide_if(property, |name| ["seed", "count"].contains(&name) && !self.catalog_file.is_empty());
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.get_warnings()
    }
}

#[godot_api]
impl StarField3D {
    /// Returns the stars as packed arrays: `direction`, in the node's own space, `magnitude` and `temperature`. They
    /// are empty if the catalogue cannot be read.
    #[func]
    fn get_stars(&self) -> VarDictionary {
        let stars = self.loaded().as_ref().map_or(&[][..], |it| it.stars.all());
        log::flush();
        vdict! {
            "direction" => &stars.iter().map(|it| vector3(it.direction)).collect::<PackedVector3Array>(),
            "magnitude" => &stars.iter().map(|it| it.magnitude).collect::<PackedFloat32Array>(),
            "temperature" => &stars.iter().map(|it| it.kelvin).collect::<PackedFloat32Array>(),
        }
    }

    /// Returns the configuration warnings that the editor shows for this node.
    #[func]
    fn get_warnings(&self) -> PackedStringArray {
        let warning = match self.loaded() {
            Ok(loaded) => loaded.warning.clone(),
            Err(cause) => Some(format!("It has no stars: {cause}.")),
        };
        log::flush();
        warning.iter().map(GString::from).collect()
    }

    #[func]
    fn set_catalog_file(&mut self, value: GString) {
        self.catalog_file = value;
        self.forget_stars();
        refresh_inspector(self);
    }

    #[func]
    fn set_seed(&mut self, value: i64) {
        self.seed = value;
        self.forget_stars();
    }

    #[func]
    fn set_count(&mut self, value: i64) {
        if check_range(self.to_gd().upcast(), "count", value, 0..=MOST_STARS as i64) {
            self.count = value;
            self.forget_stars();
        }
    }

    #[func]
    fn set_brightness(&mut self, value: f64) {
        set_in_range(self, "brightness", value, 0.0..=1e12, |stars| &mut stars.brightness);
    }
}

impl StarField3D {
    /// `None` if it has no stars.
    pub fn field(&self, placement: &Placement) -> Result<Option<StarField>, String> {
        let stars = self.loaded().as_ref()?.stars.clone();
        let sky_from_world = Mat3A::from(placement.unit_axes()).transpose();
        let field = StarField { stars, sky_from_world, energy: self.brightness as f32, seen_by: self.layers };
        Ok(Some(field).filter(|it| !it.stars.all().is_empty()))
    }

    fn forget_stars(&mut self) {
        self.loaded.take();
        self.base_mut().update_configuration_warnings();
    }

    fn loaded(&self) -> &Result<Loaded, String> {
        self.loaded.get_or_init(|| {
            if !self.catalog_file.is_empty() {
                return self.load_catalog();
            }
            Ok(Loaded { stars: Arc::new(Stars::new(random_stars(self.seed, self.count as usize))), warning: None })
        })
    }

    fn load_catalog(&self) -> Result<Loaded, String> {
        let path = file::resolve(&self.catalog_file).to_string();
        let read = || Ok::<_, AnyError>(read_catalog(&file::read_whole(&path, MOST_BYTES)?)?);
        let CatalogFile { stars, incomplete_lines } =
            read().map_err(|cause| format!("the catalogue \"{path}\" cannot be read: {cause}"))?;
        let warning = incomplete_lines.first().map(|first| {
            format!(
                "{} of the rows of \"{path}\" lack a position or a magnitude, and are left out. The first is line \
                 {first}.",
                incomplete_lines.len()
            )
        });
        warning.iter().for_each(|it| tracing::warn!("{}: {it}", describe(&self.to_gd().upcast())));
        Ok(Loaded { stars: Arc::new(Stars::new(stars)), warning })
    }
}
