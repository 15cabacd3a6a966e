//! The materials of the snapshot that is being built.

use std::rc::Rc;
use std::sync::Arc;

use geodesic_capture::material::PassSettings;
use geodesic_material::{InstanceData, Material};
use geodesic_scene::{MaterialId, SnapshotBuilder};
use godot::classes::{self, BaseMaterial3D};
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::cache::{MaterialCache, MaterialKey, PreparedMaterial};
use super::loader::{Loader, MaterialDesc};
use crate::capture::read_context::ReadContext;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct MaterialHandle(usize);

struct Slot {
    prepared: Rc<PreparedMaterial>,
    plain: Option<MaterialId>,
}

/// The materials of one world's capture. It reads each once, however many nodes use it.
pub struct MaterialTable<'a> {
    cache: &'a mut MaterialCache,
    slots: Vec<Slot>,
    known: FxHashMap<MaterialKey, MaterialHandle>,
    /// By the node that is being read.
    used: Vec<(MaterialKey, MaterialHandle)>,
    variants: FxHashMap<(MaterialHandle, usize, u32, u32), MaterialId>,
    invisible: Option<MaterialId>,
}

impl<'a> MaterialTable<'a> {
    pub fn new(cache: &'a mut MaterialCache) -> Self {
        let (slots, known, used, variants) = Default::default();
        Self { cache, slots, known, used, variants, invisible: None }
    }

    /// Whether a material of an earlier capture still has this hash.
    pub fn is_unchanged(&mut self, key: MaterialKey, hash: u64, context: &mut ReadContext) -> bool {
        // A surface with no material is always the same grey.
        key[0].is_none() || self.cache.unchanged(key, context).is_some_and(|it| it.hash == hash)
    }

    pub fn add(&mut self, desc: MaterialDesc) -> MaterialHandle {
        self.slots.push(Slot { prepared: PreparedMaterial::of(desc), plain: None });
        MaterialHandle(self.slots.len() - 1)
    }

    pub fn read(
        &mut self,
        material: Option<Gd<classes::Material>>,
        user: &Gd<Node3D>,
        context: &mut ReadContext,
    ) -> MaterialHandle {
        let id = self.find(material.as_ref(), None, user, context);
        let prepared = &self.slots[id.0].prepared;
        if let Some(stand_in) = prepared.takes_stand_in.then(|| context.stand_in(user)).flatten() {
            return self.find(material.as_ref(), Some(stand_in), user, context);
        }
        if let Some(failure) = &prepared.failure {
            failure.note(user, "it grey or not at all", "StandardMaterial3D", context);
        }
        id
    }

    pub fn begin_node(&mut self) {
        self.used.clear();
    }

    /// Whether the node has a material that takes a stand-in from it.
    pub fn takes_stand_in(&self) -> bool {
        self.used.iter().any(|&(_, id)| self.slots[id.0].prepared.takes_stand_in)
    }

    /// The node's materials, with a hash of each.
    pub fn take_used(&mut self) -> impl Iterator<Item = (MaterialKey, u64)> {
        self.used.drain(..).map(|(key, id)| (key, self.slots[id.0].prepared.hash))
    }

    pub fn desc(&self, id: MaterialHandle) -> &MaterialDesc {
        &self.slots[id.0].prepared.desc
    }

    pub fn has_failed(&self, id: MaterialHandle) -> bool {
        self.slots[id.0].prepared.failure.is_some()
    }

    pub fn next_pass(
        &mut self,
        id: MaterialHandle,
        user: &Gd<Node3D>,
        context: &mut ReadContext,
    ) -> Option<MaterialHandle> {
        let next = Gd::try_from_instance_id(self.slots[id.0].prepared.next_pass?).ok()?;
        Some(self.read(Some(next), user, context))
    }

    pub fn invisible(&mut self, builder: &mut SnapshotBuilder) -> MaterialId {
        *self.invisible.get_or_insert_with(|| builder.material_id(Material::invisible()))
    }

    pub fn material_id(
        &mut self,
        (id, settings): (MaterialHandle, PassSettings),
        instance: Option<InstanceData>,
        user: &Gd<Node3D>,
        context: &mut ReadContext,
        builder: &mut SnapshotBuilder,
    ) -> MaterialId {
        let Slot { prepared, plain } = &mut self.slots[id.0];
        if let Some(instance) = instance {
            let mut material = prepared.desc.for_pass(settings, &mut Loader { user, context });
            material.shader_surface.iter_mut().for_each(|it| Arc::make_mut(it).instance = instance.clone());
            return builder.material_id(material);
        }
        if settings == PassSettings::PLAIN {
            return *plain.get_or_insert_with(|| builder.hashed_material_id(&prepared.plain));
        }
        let make = || builder.material_id(prepared.desc.for_pass(settings, &mut Loader { user, context }));
        *self.variants.entry((id, settings.depth, settings.opacity.to_bits(), settings.frame)).or_insert_with(make)
    }

    fn find(
        &mut self,
        material: Option<&Gd<classes::Material>>,
        stand_in: Option<Gd<BaseMaterial3D>>,
        user: &Gd<Node3D>,
        context: &mut ReadContext,
    ) -> MaterialHandle {
        let key = [material.map(Gd::instance_id), stand_in.as_ref().map(Gd::instance_id)];
        let id = *self.known.entry(key).or_insert_with(|| {
            let prepared = match material {
                Some(material) => self.cache.get(material, stand_in, user, context),
                None => PreparedMaterial::of(MaterialDesc::new(Material::default())),
            };
            self.slots.push(Slot { prepared, plain: None });
            MaterialHandle(self.slots.len() - 1)
        });
        if !self.used.contains(&(key, id)) {
            self.used.push((key, id));
        }
        id
    }
}
