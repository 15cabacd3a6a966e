//! What every GeometryInstance3D says about how it is drawn.

use geodesic_geometry::finite;
use geodesic_scene::{Shadows, Sorting};
use godot::classes::geometry_instance_3d::{ShadowCastingSetting, VisibilityRangeFadeMode};
use godot::classes::{GeometryInstance3D, Material};
use godot::prelude::*;

use crate::capture::listing::Entry;
use crate::capture::omissions::Omissions;
use crate::engine::enums::read_enum;

/// Godot draws anything less opaque than this as transparent.
const OPAQUE_FROM: f32 = 0.999;

pub struct DrawSettings {
    pub layers: u32,
    pub shadows: Shadows,
    pub opacity: f32,
    /// The distances between which it is seen. Zero is no limit.
    pub range: (f32, f32),
    pub sorting: Sorting,
    pub overlay: Option<Gd<Material>>,
    /// For the billboards of particles, whose placements hold their own turn and scale: the frame of their flipbook.
    pub particle_frame: Option<u32>,
}

impl DrawSettings {
    pub fn plain(layers: u32, shadows: Shadows) -> Self {
        Self {
            layers,
            shadows,
            opacity: 1.0,
            range: (0.0, 0.0),
            sorting: Sorting::default(),
            overlay: None,
            particle_frame: None,
        }
    }

    pub fn of(node: &GeometryInstance3D, entry: &Entry, omissions: &mut Omissions) -> Self {
        let opacity = 1.0 - finite(node.get_transparency());
        let mut range = (finite(node.get_visibility_range_begin()), finite(node.get_visibility_range_end()));
        if range != (0.0, 0.0)
            && read_enum(node, "visibility_range_fade_mode", || node.get_visibility_range_fade_mode())
                != VisibilityRangeFadeMode::DISABLED
        {
            omissions.note_ignored("visibility_range_fade_mode", &entry.node);
        }
        if let Some(end) = entry.visibility_parent.as_ref().and_then(|parent| range_end_from_parent(node, parent)) {
            range.1 = if range.1 > 0.0 { range.1.min(end) } else { end };
        }
        Self {
            layers: node.get_layer_mask(),
            shadows: shadows(read_enum(node, "cast_shadow", || node.get_cast_shadows_setting()).ord()),
            opacity: if opacity < OPAQUE_FROM { opacity } else { 1.0 },
            range,
            sorting: sorting(node),
            overlay: node.get_material_overlay(),
            particle_frame: None,
        }
    }
}

pub fn sorting(node: &GeometryInstance3D) -> Sorting {
    let offset = finite(node.get_sorting_offset());
    Sorting { offset, uses_origin: offset != 0.0 && !node.is_sorting_use_aabb_center(), is_in_order: false }
}

/// For `cast_shadow`, whose numbers are the same in a MeshLibrary.
pub fn shadows(setting: i32) -> Shadows {
    match ShadowCastingSetting::try_from_ord(setting) {
        Some(ShadowCastingSetting::OFF) => Shadows::Off,
        Some(ShadowCastingSetting::SHADOWS_ONLY) => Shadows::Only,
        Some(ShadowCastingSetting::DOUBLE_SIDED) => Shadows::BothSides,
        _ => Shadows::On,
    }
}

/// A node shows only while its visibility parent is too near to. Its range is measured from its own middle, so it is
/// widened to leave no gap.
fn range_end_from_parent(node: &GeometryInstance3D, parent: &Gd<GeometryInstance3D>) -> Option<f32> {
    let middle = |node: &GeometryInstance3D| node.get_global_transform() * node.get_aabb().center();
    (parent.is_instance_valid() && parent.is_inside_tree() && parent.is_visible_in_tree()).then(|| {
        let begin = parent.get_visibility_range_begin();
        let end = if begin > 0.0 { begin + middle(node).distance_to(middle(parent)) } else { 0.0 };
        finite(end).max(f32::MIN_POSITIVE)
    })
}
