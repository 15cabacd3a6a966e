//! The sets of resources that kept rows were made from. Some change with no signal, so each set is
//! looked at in every capture: once, however many nodes use it.

use std::rc::Rc;

use godot::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::capture::geometry::{Ingredient, Pass};

pub type Kit = Rc<[Ingredient]>;

/// Each has a node that uses it, for warnings to name.
#[derive(Clone, Default)]
pub struct Kits(FxHashMap<Kit, InstanceId>);

impl Kits {
    pub fn share(&mut self, ingredients: &[Ingredient], user: &Gd<Node3D>) -> Kit {
        if let Some((kit, _)) = self.0.get_key_value(ingredients) {
            return kit.clone();
        }
        let kit = Kit::from(ingredients);
        self.0.insert(kit.clone(), user.instance_id_unchecked());
        kit
    }

    /// Forgets those that have changed, and returns their addresses. It may run scripts.
    pub fn take_changed(&mut self, pass: &mut Pass) -> FxHashSet<*const Ingredient> {
        self.0.retain(|kit, _| Rc::strong_count(kit) > 1);
        let has_changed = |kit: &Kit, user: &mut InstanceId| !kit.iter().all(|it| pass.is_unchanged(it, *user));
        self.0.extract_if(has_changed).map(|(kit, _)| kit.as_ptr()).collect()
    }
}
