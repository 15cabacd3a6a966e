//! Godot's materials, as the film's.

mod cache;
mod card;
mod polled;
mod stand_in;
mod standard;
mod supplies;
mod textures;

use std::rc::Rc;

use cache::Prepared;
pub use card::Card;
pub(crate) use card::card_of;
use geodesic_material::{Blend, Coverage, Material, StandardSurface};
use geodesic_scene::{MaterialId, SnapshotBuilder, ViewDependence};
use godot::classes::{self, BaseMaterial3D, Texture2D};
use godot::prelude::*;
use rustc_hash::FxHashMap;
pub use stand_in::{KEY as STAND_IN_KEY, chosen as chosen_stand_in};
pub use supplies::Supplies;
pub use textures::{Reading, TextureUse, read_image};

use crate::bridge::property::describe_object;

/// The most materials that are drawn over one another on a surface. Each has a rank of its own.
pub const PASS_LIMIT: usize = geodesic_scene::RANKS_PER_PRIORITY as usize;

/// One material: how it looks, and what it does to its mesh.
pub struct Coat {
    pub material: Material,
    pub grow: f32,
    pub view_dependence: ViewDependence,
    /// The albedo texture, and whether it is forced to be sRGB.
    picture: Option<(InstanceId, bool)>,
}

impl Coat {
    pub fn of(material: Material) -> Self {
        Self { material, grow: 0.0, view_dependence: ViewDependence::default(), picture: None }
    }

    fn set_picture(&mut self, texture: Gd<Texture2D>, is_forced: bool, user: &Gd<Node3D>, supplies: &mut Supplies) {
        self.material.surface.albedo_texture =
            supplies.texture(&texture, Reading::Color { is_forced, has_alpha: true }, user);
        self.picture = Some((texture.instance_id_unchecked(), is_forced));
    }

    /// Its opaque material as a blended one, whose alpha is still 1 whatever its colour and texture say.
    fn as_blended(&self, coverage: Coverage, user: &Gd<Node3D>, supplies: &mut Supplies) -> Material {
        let solid = |(texture, is_forced)| {
            supplies.texture(
                &Gd::try_from_instance_id(texture).ok()?,
                Reading::Color { is_forced, has_alpha: false },
                user,
            )
        };
        let albedo_texture = self.picture.map_or_else(|| self.material.surface.albedo_texture.clone(), solid);
        Material {
            surface: StandardSurface { alpha: 1.0, albedo_texture, ..self.material.surface.clone() },
            coverage,
            ..self.material.clone()
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct CoatId(usize);

/// A material, and the stand-in that a node gives it.
pub type CoatKey = [Option<InstanceId>; 2];

/// How a node changes a material.
#[derive(Clone, Copy, PartialEq)]
pub struct Wear {
    /// How many others lie under it in the same place.
    pub depth: usize,
    pub opacity: f32,
}

impl Wear {
    const PLAIN: Self = Self { depth: 0, opacity: 1.0 };
}

struct Slot {
    prepared: Rc<Prepared>,
    plain: Option<MaterialId>,
}

/// The materials of one world's capture. It reads each once, however many nodes use it.
#[derive(Default)]
pub struct Palette {
    slots: Vec<Slot>,
    known: FxHashMap<CoatKey, CoatId>,
    /// By the node that is being read.
    used: Vec<(CoatKey, CoatId)>,
    worn: FxHashMap<(CoatId, usize, u32), MaterialId>,
    invisible: Option<MaterialId>,
}

impl Palette {
    pub fn add(&mut self, coat: Coat) -> CoatId {
        self.slots.push(Slot { prepared: Prepared::new(coat, None, None), plain: None });
        CoatId(self.slots.len() - 1)
    }

    pub fn read(
        &mut self,
        material: Option<Gd<classes::Material>>,
        user: &Gd<Node3D>,
        supplies: &mut Supplies,
    ) -> CoatId {
        let id = self.find(material.as_ref(), None, user, supplies);
        let Some((hash, guessed)) = self.slots[id.0].prepared.guess.zip(material) else { return id };
        if let Some(stand_in) = supplies.stand_in(user) {
            return self.find(Some(&guessed), Some(stand_in), user, supplies);
        }
        supplies.omissions.note(hash, || {
            let (user, material) = (describe_object(user.clone().upcast()), describe_object(guessed.clone().upcast()));
            format!(
                "{user} has a {material}, which the film cannot run, so it guesses how that looks. To choose, put a \
                 StandardMaterial3D in the metadata \"{STAND_IN_KEY}\" of the material or the node."
            )
        });
        id
    }

    pub fn begin_node(&mut self) {
        self.used.clear();
    }

    /// Whether the node has a material that takes a stand-in from it.
    pub fn has_guessed(&self) -> bool {
        self.used.iter().any(|&(_, id)| self.is_guess(id))
    }

    /// The node's materials, with a hash of each.
    pub fn take_used(&mut self) -> impl Iterator<Item = (CoatKey, u64)> {
        self.used.drain(..).map(|(key, id)| (key, self.slots[id.0].prepared.hash))
    }

    pub fn coat(&self, id: CoatId) -> &Coat {
        &self.slots[id.0].prepared.coat
    }

    pub fn is_guess(&self, id: CoatId) -> bool {
        self.slots[id.0].prepared.guess.is_some()
    }

    pub fn next_pass(&mut self, id: CoatId, user: &Gd<Node3D>, supplies: &mut Supplies) -> Option<CoatId> {
        let next = Gd::try_from_instance_id(self.slots[id.0].prepared.next_pass?).ok()?;
        Some(self.read(Some(next), user, supplies))
    }

    pub fn invisible(&mut self, builder: &mut SnapshotBuilder) -> MaterialId {
        *self.invisible.get_or_insert_with(|| builder.material_id(Material::invisible()))
    }

    pub fn material_id(
        &mut self,
        (id, wear): (CoatId, Wear),
        user: &Gd<Node3D>,
        supplies: &mut Supplies,
        builder: &mut SnapshotBuilder,
    ) -> MaterialId {
        let Slot { prepared, plain } = &mut self.slots[id.0];
        if wear == Wear::PLAIN {
            return *plain.get_or_insert_with(|| builder.hashed_material_id(&prepared.plain));
        }
        let make = || builder.material_id(worn(&prepared.coat, wear, user, supplies));
        *self.worn.entry((id, wear.depth, wear.opacity.to_bits())).or_insert_with(make)
    }

    fn find(
        &mut self,
        material: Option<&Gd<classes::Material>>,
        stand_in: Option<Gd<BaseMaterial3D>>,
        user: &Gd<Node3D>,
        supplies: &mut Supplies,
    ) -> CoatId {
        let key = [material.map(Gd::instance_id), stand_in.as_ref().map(Gd::instance_id)];
        let id = *self.known.entry(key).or_insert_with(|| {
            let prepared = match material {
                Some(material) => supplies.material(material, stand_in, user),
                None => Prepared::new(Coat::of(Material::default()), None, None),
            };
            self.slots.push(Slot { prepared, plain: None });
            CoatId(self.slots.len() - 1)
        });
        if !self.used.contains(&(key, id)) {
            self.used.push((key, id));
        }
        id
    }
}

/// `wear` is not the plain one.
fn worn(coat: &Coat, wear: Wear, user: &Gd<Node3D>, supplies: &mut Supplies) -> Material {
    // Rays see through to one surface from another in the same place only if the upper is blended.
    let mut material = match coat.material.coverage {
        Coverage::Opaque => {
            coat.as_blended(Coverage::Blended { blend: Blend::Mix, shadow_from: Some(0.0) }, user, supplies)
        }
        Coverage::Cutout(threshold) if wear.depth > 0 => {
            let coverage = Coverage::Blended { blend: Blend::Mix, shadow_from: Some(threshold) };
            Material { coverage, ..coat.material.clone() }
        }
        _ => coat.material.clone(),
    };
    material.surface.alpha *= wear.opacity;
    material.rank = material.rank * PASS_LIMIT as i32 + wear.depth as i32;
    material
}
