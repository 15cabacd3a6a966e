//! What a snapshot shares with the one before it, and what its hash covers.

use std::sync::Arc;

use geodesic_geometry::{Aabb3, Placement};
use geodesic_material::Lighting;
use geodesic_optics::{Field, FieldSettings};
use geodesic_scene::{Entity, Fields, NodeId, SceneSnapshot, SnapshotBuilder};
use glam::Vec3;

/// Unit boxes along X.
fn boxes(nodes: &[(&str, f32)], previous: Option<&Arc<SceneSnapshot>>) -> Arc<SceneSnapshot> {
    let mut builder = SnapshotBuilder::after(previous.cloned());
    for &(path, x) in nodes {
        builder
            .add_geometry(&Entity { path: path.into(), node: NodeId(1) }, Aabb3::around(Vec3::X * x, Vec3::splat(0.5)));
    }
    builder.finish(Lighting::default(), Vec3::ZERO).into()
}

fn rows_at(scene: &SceneSnapshot, x: f32) -> Vec<usize> {
    let mut rows = Vec::new();
    scene.geometry_tlas().overlapping(&Aabb3::around(Vec3::X * x, Vec3::ZERO), |row| rows.push(row));
    rows
}

#[test]
fn a_hierarchy_is_kept_until_something_moves() {
    let first = boxes(&[("A", 0.0), ("B", 5.0)], None);
    let still = boxes(&[("A", 0.0), ("B", 5.0)], Some(&first));
    assert!(std::ptr::eq(first.geometry_tlas(), still.geometry_tlas()));
    let moved = boxes(&[("A", 0.0), ("B", 9.0)], Some(&still));
    assert_eq!([rows_at(&still, 5.0), rows_at(&moved, 5.0), rows_at(&moved, 9.0)], [vec![1], vec![], vec![1]]);
}

#[test]
fn a_fields_range_finds_its_own_parameters() {
    let mut builder = SnapshotBuilder::default();
    for amp in [0.25, 0.5] {
        builder
            .add_field(&"Field".into(), Field::new(FieldSettings { amp, ..Default::default() }, Placement::IDENTITY));
    }
    let scene = builder.finish(Lighting::default(), Vec3::ZERO);
    assert_eq!(scene.fields.params[Fields::param_range(1)], [0.0, 5.0, 0.5, 1.0, 0.0, 0.0, 0.0, 0.0]);
}

#[test]
fn automatic_names_and_the_order_they_give_leave_the_hash_alone() {
    let hash = |nodes: &[(&str, f32)]| boxes(nodes, None).hash();
    assert_eq!(hash(&[("@Box@8", 1.0), ("@Box@9", 2.0)]), hash(&[("@Box@10", 2.0), ("@Box@9", 1.0)]));
    assert_ne!(hash(&[("A", 1.0), ("B", 2.0)]), hash(&[("A", 2.0), ("B", 1.0)]));
}
