//! What has been read from each material, kept while all that it was read from is the same.

use std::hash::BuildHasher;
use std::rc::Rc;
use std::sync::Arc;

use geodesic_capture::material::shader_material;
use geodesic_material::{Material, ShaderBinding};
use geodesic_scene::HashedMaterial;
use geodesic_shader::ShaderType;
use godot::classes::{self, BaseMaterial3D, PlaceholderMaterial, ShaderMaterial};
use godot::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::loader::MaterialDesc;
use super::standard::{self, PolledState};
use crate::capture::read_context::ReadContext;
use crate::capture::shader_binding::{ShaderFailure, binding_of};
use crate::capture::textures::TextureUse;
use crate::engine::watch::SignalWatch;

/// Godot emits it for a new texture or shader, and for the switches that show or hide other properties.
const SIGNALS: &[&str] = &["property_list_changed"];

/// One capture in this many compares what is slow to read and only gives a warning.
const FULL_CHECK_PERIOD: u64 = 32;

/// A material, and the stand-in that a node gives it.
pub type MaterialKey = [Option<InstanceId>; 2];

/// A material, ready for a snapshot.
pub struct PreparedMaterial {
    pub desc: MaterialDesc,
    /// As a node draws it that does not change it.
    pub plain: HashedMaterial,
    pub next_pass: Option<InstanceId>,
    /// It is neither a standard material nor stood in for, so a node's stand-in takes its place.
    pub takes_stand_in: bool,
    /// Why it is drawn grey.
    pub failure: Option<ShaderFailure>,
    /// Of all the above.
    pub hash: u64,
}

impl PreparedMaterial {
    /// One that is not read from a resource.
    pub fn of(desc: MaterialDesc) -> Rc<Self> {
        Self::new(desc, None, false, None)
    }

    fn new(
        desc: MaterialDesc,
        next_pass: Option<InstanceId>,
        takes_stand_in: bool,
        failure: Option<ShaderFailure>,
    ) -> Rc<Self> {
        let plain = HashedMaterial::new(desc.plain());
        let numbers =
            (desc.grow.to_bits(), desc.view_dependence.numbers().map(f32::to_bits), desc.point_size.map(f32::to_bits));
        let hash = FxBuildHasher.hash_one((plain.digest(), numbers, next_pass, takes_stand_in, &failure));
        Rc::new(Self { desc, plain, next_pass, takes_stand_in, failure, hash })
    }
}

#[derive(Default)]
pub struct MaterialCache {
    entries: FxHashMap<MaterialKey, Entry>,
}

/// It holds no `Gd`, which would keep a resource alive.
struct Entry {
    prepared: Rc<PreparedMaterial>,
    /// The last capture in which it was found to be right.
    checked: u64,
    watch: SignalWatch,
    source: Source,
    textures: Vec<TextureUse>,
}

enum Source {
    Standard(PolledState),
    StandIn { id: InstanceId, watch: SignalWatch, polled_state: PolledState },
    Shader { binding: Result<Arc<ShaderBinding>, ShaderFailure>, priority: i32, ignored: Vec<&'static str> },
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
        context: &mut ReadContext,
    ) -> Rc<PreparedMaterial> {
        let key = [Some(material.instance_id_unchecked()), stand_in.as_ref().map(Gd::instance_id)];
        if self.unchanged(key, context).is_none() {
            // The old one must stop listening before the new one starts.
            self.entries.remove(&key);
        }
        let entry = self.entries.entry(key).or_insert_with(|| Entry::read(material, stand_in, user, context));
        match &entry.source {
            Source::Standard(polled_state) | Source::StandIn { polled_state, .. } => {
                polled_state.ignored.iter().for_each(|name| context.omissions.note_ignored(name, user));
            }
            Source::Placeholder => context.omissions.note_placeholder(user, material),
            Source::Shader { ignored, .. } => {
                ignored.iter().for_each(|name| context.omissions.note_ignored(name, user))
            }
            Source::Unknown => {}
        }
        for texture in entry.textures.iter().filter(|texture| texture.has_error) {
            Gd::try_from_instance_id(texture.id).ok().map(|it| context.texture(&it, texture.meaning, user));
        }
        entry.prepared.clone()
    }

    /// `None` if it must be read again.
    pub fn unchanged(&mut self, key: MaterialKey, context: &mut ReadContext) -> Option<&PreparedMaterial> {
        let entry = self.entries.get_mut(&key)?;
        if entry.checked != context.captures && !entry.is_unchanged(key, context)? {
            return None;
        }
        entry.checked = context.captures;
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
        context: &mut ReadContext,
    ) -> Self {
        let watch = SignalWatch::new(material.clone().upcast(), SIGNALS);
        let ((desc, source), textures) = context.with_textures(|context| read(material, stand_in, user, context));
        let failure = match &source {
            Source::Standard(_) | Source::StandIn { .. } => None,
            Source::Shader { binding, .. } => binding.as_ref().err().cloned(),
            Source::Unknown | Source::Placeholder => Some(ShaderFailure::Unfit),
        };
        let takes_stand_in = !matches!(source, Source::Standard(_) | Source::StandIn { .. });
        let prepared = PreparedMaterial::new(desc, next_pass(material), takes_stand_in, failure);
        Self { prepared, checked: context.captures, watch, source, textures }
    }

    /// `None` if something has been freed.
    fn is_unchanged(&self, [id, from_node]: MaterialKey, context: &mut ReadContext) -> Option<bool> {
        let id = id.filter(|_| !self.watch.has_fired())?;
        let is_full_check =
            (context.captures + FxBuildHasher.hash_one(id) % FULL_CHECK_PERIOD).is_multiple_of(FULL_CHECK_PERIOD);
        let is_same = if let Source::Standard(polled_state) = &self.source {
            let material = Gd::<BaseMaterial3D>::try_from_instance_id(id).ok()?;
            next_pass(&material) == self.prepared.next_pass && polled_state.is_unchanged(&material, is_full_check)
        } else {
            let material = Gd::<classes::Material>::try_from_instance_id(id).ok()?;
            let stand_in = match from_node {
                Some(id) => Some(Gd::try_from_instance_id(id).ok()?),
                None => context.stand_in(&material),
            };
            next_pass(&material) == self.prepared.next_pass
                && match (&self.source, stand_in) {
                    (Source::StandIn { id, watch, polled_state }, Some(now)) => {
                        *id == now.instance_id() && !watch.has_fired() && polled_state.is_unchanged(&now, is_full_check)
                    }
                    (Source::Shader { binding, priority, .. }, None) => {
                        let now = binding_of(&material.clone().cast(), ShaderType::Spatial, context);
                        material.get_render_priority() == *priority
                            && now.as_ref().map(Arc::as_ptr) == binding.as_ref().map(Arc::as_ptr)
                    }
                    (Source::Unknown | Source::Placeholder, None) => true,
                    _ => false,
                }
        };
        Some(is_same && self.textures.iter().all(|texture| context.textures.is_unchanged(texture)))
    }
}

fn next_pass(material: &classes::Material) -> Option<InstanceId> {
    material.get_next_pass().map(|next| next.instance_id_unchecked())
}

fn read(
    material: &Gd<classes::Material>,
    stand_in: Option<Gd<BaseMaterial3D>>,
    user: &Gd<Node3D>,
    context: &mut ReadContext,
) -> (MaterialDesc, Source) {
    if let Ok(standard) = material.clone().try_cast() {
        let (desc, polled_state) = standard::read(&standard, user, context);
        return (desc, Source::Standard(polled_state));
    }
    if let Some(stand_in) = stand_in.or_else(|| context.stand_in(material)) {
        let watch = SignalWatch::new(stand_in.clone().upcast(), SIGNALS);
        let (mut desc, polled_state) = standard::read(&stand_in, user, context);
        desc.material.is_stand_in = true;
        return (desc, Source::StandIn { id: stand_in.instance_id(), watch, polled_state });
    }
    let grey = || Material { is_stand_in: true, ..Material::default() };
    let Ok(shaded) = material.clone().try_cast::<ShaderMaterial>() else {
        let is_placeholder = material.clone().try_cast::<PlaceholderMaterial>().is_ok();
        return (MaterialDesc::new(grey()), if is_placeholder { Source::Placeholder } else { Source::Unknown });
    };
    let (binding, priority) = (binding_of(&shaded, ShaderType::Spatial, context), material.get_render_priority());
    let failed = |_| {
        // Its mesh is not where it is drawn: most often it covers the screen.
        let code = shaded.get_shader().map(|shader| shader.get_code().to_string()).unwrap_or_default();
        let places_itself = code.split(|it: char| !it.is_alphanumeric() && it != '_').any(|word| word == "POSITION");
        (if places_itself { Material::invisible() } else { grey() }, Vec::new())
    };
    let (drawn, ignored) = binding.clone().map_or_else(failed, |it| shader_material(it, priority));
    (MaterialDesc::new(drawn), Source::Shader { binding, priority, ignored })
}
