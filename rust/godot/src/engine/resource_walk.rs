//! Visits what a scene or a resource stores.

use std::collections::HashSet;

use godot::prelude::*;

use super::property::stored_properties;

/// Gives `visit` each value that is no array or dictionary, and each resource once. For a resource, `visit` returns
/// whether to go on into its properties.
pub fn walk(root: Variant, mut visit: impl FnMut(&Variant) -> bool) {
    let (mut pending, mut seen) = (vec![(root, 0)], HashSet::new());
    // An array may hold itself.
    const MAX_DEPTH: u32 = 64;
    while let Some((value, depth)) = pending.pop() {
        let mut add = |item: Variant| pending.extend((depth < MAX_DEPTH).then_some((item, depth + 1)));
        match (value.get_type(), value.try_to::<Gd<Resource>>()) {
            (VariantType::ARRAY, _) => value.to::<AnyArray>().iter_shared().for_each(add),
            (VariantType::DICTIONARY, _) => value.to::<AnyDictionary>().iter_shared().for_each(|(_, item)| add(item)),
            (_, Ok(resource)) => {
                if seen.insert(resource.instance_id()) && visit(&value) {
                    stored_properties(&resource).into_iter().for_each(|(_, item)| add(item));
                }
            }
            _ => _ = visit(&value),
        }
    }
}
