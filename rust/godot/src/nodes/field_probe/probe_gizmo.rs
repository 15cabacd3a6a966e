//! A probe's arrow and label. The capture skips a probe's hidden children, so no snapshot holds them.

use geodesic_reference::TubeMesh;
use glam::{Affine3A, Quat, Vec3};
use godot::classes::base_material_3d::BillboardMode;
use godot::classes::node::InternalMode;
use godot::classes::{ArrayMesh, GeometryInstance3D, Label3D, StandardMaterial3D};
use godot::global::VerticalAlignment;
use godot::prelude::*;

use crate::engine::classes;
use crate::engine::convert::{transform, vector3};
use crate::engine::ticker::free_if_valid;
use crate::nodes::tube_mesh::{flat_material, write_tubes};

pub struct ProbeGizmo {
    arrow: Gd<GeometryInstance3D>,
    /// `None` in a build of Godot that lacks the class.
    label: Option<Gd<Label3D>>,
    material: Gd<StandardMaterial3D>,
    /// The arrow draws it, but does not keep it alive.
    _mesh: Gd<ArrayMesh>,
    /// Its place, its arrow, and whether it has text. Setting them again would keep the editor drawing.
    shown: Option<(Vec3, Option<Vec3>, bool)>,
}

impl ProbeGizmo {
    /// Its nodes belong to `probe`.
    pub fn new(probe: &mut Node3D) -> Self {
        let (mut tubes, mut mesh) = (TubeMesh::default(), ArrayMesh::new_gd());
        // A metre long, along +Y: heights and radii.
        tubes.add(
            [(0.0, 0.0), (0.0, 0.025), (0.75, 0.025), (0.75, 0.08), (1.0, 0.0)]
                .map(|(y, radius)| (Vec3::Y * y, Vec3::Y, radius)),
        );
        let material = flat_material(Color::WHITE);
        write_tubes(&tubes, &mut mesh, &Affine3A::IDENTITY, &material);
        let mut arrow = GeometryInstance3D::new_alloc();
        arrow.set_base(mesh.get_rid());

        let mut label = classes::has::<Label3D>("the labels of probes").then(Label3D::new_alloc);
        if let Some(label) = &mut label {
            label.set_billboard_mode(BillboardMode::ENABLED);
            label.set_vertical_alignment(VerticalAlignment::BOTTOM);
            label.set_offset(Vector2::new(0.0, 16.0));
        }
        for mut node in [arrow.clone().upcast::<Node3D>()].into_iter().chain(label.clone().map(Gd::upcast)) {
            node.set_as_top_level(true);
            probe.add_child_ex(&node).internal(InternalMode::BACK).done();
        }
        Self { arrow, label, material, _mesh: mesh, shown: None }
    }

    /// Each part is hidden when it is given nothing.
    pub fn show(&mut self, place: Vec3, arrow: Option<Vec3>, text: Option<&str>, color: Color) {
        if self.material.get_albedo() != color {
            self.label.iter_mut().for_each(|label| label.set_modulate(color));
            self.material.set_albedo(color);
        }
        if let (Some(label), Some(text)) = (&mut self.label, text) {
            label.set_text(text);
        }
        if self.shown.replace((place, arrow, text.is_some())) == self.shown {
            return;
        }
        let arrow = arrow.filter(|arrow| arrow.length() > 1e-4 && place.is_finite());
        self.arrow.set_visible(arrow.is_some());
        if let Some(arrow) = arrow {
            let turn = Quat::from_rotation_arc(Vec3::Y, arrow.normalize());
            let pose = Affine3A::from_scale_rotation_translation(Vec3::splat(arrow.length()), turn, place);
            self.arrow.set_transform(transform(&pose));
        }
        let Some(label) = &mut self.label else { return };
        label.set_visible(text.is_some() && place.is_finite());
        if place.is_finite() {
            label.set_position(vector3(place));
        }
    }
}

impl Drop for ProbeGizmo {
    fn drop(&mut self) {
        free_if_valid(&mut self.arrow);
        self.label.iter_mut().for_each(free_if_valid);
    }
}
