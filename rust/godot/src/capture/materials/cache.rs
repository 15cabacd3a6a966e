//! What has been read from each material, kept while all that it was read from is the same.

use std::hash::BuildHasher;
use std::rc::Rc;

use geodesic_material::Material;
use geodesic_scene::HashedMaterial;
use godot::classes::{self, BaseMaterial3D, PlaceholderMaterial, ShaderMaterial};
use godot::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::loader::Coat;
use super::shader::{self, Parameters};
use super::standard::{self, Record};
use crate::capture::read_context::Supplies;
use crate::capture::textures::TextureUse;
use crate::engine::watch::Watch;

/// Godot emits it for a new texture or shader, and for the switches that show or hide other properties.
const SIGNALS: &[&str] = &["property_list_changed"];

/// One capture in this many compares what is slow to read and only gives a warning.
const SELDOM: u64 = 32;

/// A material, and the stand-in that a node gives it.
pub type CoatKey = [Option<InstanceId>; 2];

/// A material, ready for a snapshot.
pub struct Prepared {
    pub coat: Coat,
    /// As a node draws it that does not change it.
    pub plain: HashedMaterial,
    pub next_pass: Option<InstanceId>,
    /// For one that has no stand-in and needs one: a hash of its code.
    pub guess: Option<u64>,
    /// Of all the above.
    pub hash: u64,
}

impl Prepared {
    pub fn new(coat: Coat, next_pass: Option<InstanceId>, guess: Option<u64>) -> Rc<Self> {
        let plain = HashedMaterial::new(coat.plain());
        let numbers = (coat.grow.to_bits(), coat.view_dependence.numbers().map(f32::to_bits));
        let hash = FxBuildHasher.hash_one((plain.digest(), numbers, next_pass, guess));
        Rc::new(Self { coat, plain, next_pass, guess, hash })
    }
}

#[derive(Default)]
pub struct MaterialCache {
    entries: FxHashMap<CoatKey, Entry>,
}

/// It holds no `Gd`, which would keep a resource alive.
struct Entry {
    prepared: Rc<Prepared>,
    /// The last capture in which it was found to be right.
    checked: u64,
    watch: Watch,
    source: Source,
    textures: Vec<TextureUse>,
}

enum Source {
    Standard(Record),
    StandIn { id: InstanceId, watch: Watch, record: Record },
    Shader(Parameters),
    Unknown,
    Placeholder,
}

impl MaterialCache {
    /// Notes what the film leaves out of it. `stand_in` is the node's.
    pub fn get(
        &mut self,
        material: &Gd<classes::Material>,
        stand_in: Option<Gd<BaseMaterial3D>>,
        user: &Gd<Node3D>,
        supplies: &mut Supplies,
    ) -> Rc<Prepared> {
        let key = [Some(material.instance_id_unchecked()), stand_in.as_ref().map(Gd::instance_id)];
        if self.unchanged(key, supplies).is_none() {
            // The old one must stop listening before the new one starts.
            self.entries.remove(&key);
        }
        let entry = self.entries.entry(key).or_insert_with(|| Entry::read(material, stand_in, user, supplies));
        match &entry.source {
            Source::Standard(record) | Source::StandIn { record, .. } => {
                record.ignored.iter().for_each(|name| supplies.omissions.ignored(name, user));
            }
            Source::Placeholder => supplies.omissions.stripped(user, material),
            Source::Shader(_) | Source::Unknown => {}
        }
        for texture in entry.textures.iter().filter(|texture| texture.has_fault) {
            Gd::try_from_instance_id(texture.id).ok().map(|it| supplies.texture(&it, texture.reading, user));
        }
        entry.prepared.clone()
    }

    /// `None` if it must be read again.
    pub fn unchanged(&mut self, key: CoatKey, supplies: &mut Supplies) -> Option<&Prepared> {
        let entry = self.entries.get_mut(&key)?;
        if entry.checked != supplies.captures && !entry.is_unchanged(key, supplies)? {
            return None;
        }
        entry.checked = supplies.captures;
        Some(&entry.prepared)
    }

    pub fn forget_freed(&mut self) {
        // One that has lost a texture lets go of the texels, even if it is never drawn again.
        self.entries
            .retain(|key, entry| !entry.watch.has_fired() && key.iter().flatten().all(|id| id.lookup_validity()));
    }

    pub fn clear(&mut self) {
        self.entries.clear();
    }
}

impl Entry {
    fn read(
        material: &Gd<classes::Material>,
        stand_in: Option<Gd<BaseMaterial3D>>,
        user: &Gd<Node3D>,
        supplies: &mut Supplies,
    ) -> Self {
        let watch = Watch::new(material.clone().upcast(), SIGNALS);
        let ((coat, source, guess), textures) =
            supplies.with_textures(|supplies| read(material, stand_in, user, supplies));
        let prepared = Prepared::new(coat, next_pass(material), guess);
        Self { prepared, checked: supplies.captures, watch, source, textures }
    }

    /// `None` if something has been freed.
    fn is_unchanged(&self, [id, from_node]: CoatKey, supplies: &mut Supplies) -> Option<bool> {
        let id = id.filter(|_| !self.watch.has_fired())?;
        let is_thorough = (supplies.captures + FxBuildHasher.hash_one(id) % SELDOM).is_multiple_of(SELDOM);
        let is_same = if let Source::Standard(record) = &self.source {
            let material = Gd::<BaseMaterial3D>::try_from_instance_id(id).ok()?;
            next_pass(&material) == self.prepared.next_pass && record.is_unchanged(&material, is_thorough)
        } else {
            let material = Gd::<classes::Material>::try_from_instance_id(id).ok()?;
            let stand_in = match from_node {
                Some(id) => Some(Gd::try_from_instance_id(id).ok()?),
                None => supplies.stand_in(&material),
            };
            next_pass(&material) == self.prepared.next_pass
                && match (&self.source, stand_in) {
                    (Source::StandIn { id, watch, record }, Some(now)) => {
                        *id == now.instance_id() && !watch.has_fired() && record.is_unchanged(&now, is_thorough)
                    }
                    (Source::Shader(parameters), None) => parameters.are_unchanged(&material.cast(), supplies),
                    (Source::Unknown | Source::Placeholder, None) => true,
                    _ => false,
                }
        };
        Some(is_same && self.textures.iter().all(|texture| supplies.textures.is_unchanged(texture)))
    }
}

fn next_pass(material: &classes::Material) -> Option<InstanceId> {
    material.get_next_pass().map(|next| next.instance_id_unchecked())
}

/// With a hash of its code if it is a guess.
fn read(
    material: &Gd<classes::Material>,
    stand_in: Option<Gd<BaseMaterial3D>>,
    user: &Gd<Node3D>,
    supplies: &mut Supplies,
) -> (Coat, Source, Option<u64>) {
    if let Ok(standard) = material.clone().try_cast() {
        let (coat, record) = standard::read(&standard, user, supplies);
        return (coat, Source::Standard(record), None);
    }
    if let Some(stand_in) = stand_in.or_else(|| supplies.stand_in(material)) {
        let watch = Watch::new(stand_in.clone().upcast(), SIGNALS);
        let (mut coat, record) = standard::read(&stand_in, user, supplies);
        coat.material.is_stand_in = true;
        return (coat, Source::StandIn { id: stand_in.instance_id(), watch, record }, None);
    }
    let shaded = material.clone().try_cast::<ShaderMaterial>().ok();
    let Some((shader, shaded)) = shaded.and_then(|it| Some((it.get_shader()?, it))) else {
        let is_placeholder = material.clone().try_cast::<PlaceholderMaterial>().is_ok();
        let grey = Coat::new(Material { is_stand_in: true, ..Material::default() });
        return (grey, if is_placeholder { Source::Placeholder } else { Source::Unknown }, Some(0));
    };
    let (coat, parameters) = shader::guess(&shaded, &shader, user, supplies);
    let hash = parameters.code;
    (coat, Source::Shader(parameters), Some(hash))
}
