//! A snapshot that keeps rows of the one before is the same as one that is made afresh.

use std::ops::Range;
use std::sync::Arc;

use geodesic_blob::BlobCache;
use geodesic_geometry::{Aabb3, MeshBuilder, Persistence, Placement, Shape, SurfaceArrays};
use geodesic_material::{Lighting, Material};
use geodesic_scene::{Entity, InstanceDesc, NodeId, RowOffsets, SceneSnapshot, SnapshotBuilder};
use geodesic_testkit::SceneRandom;
use glam::{Affine3A, Vec3};

#[derive(Clone, Copy)]
struct Prop {
    number: i64,
    place: Placement,
    /// Its mesh and its colour.
    kind: usize,
}

fn add(builder: &mut SnapshotBuilder, shapes: &[Shape], prop: &Prop) {
    let mesh = builder.mesh_id(shapes[prop.kind % shapes.len()].clone());
    let materials = &[builder.material_id(Material::matte(Vec3::splat(prop.kind as f32)))];
    let entity = Entity { path: format!("{:04}", prop.number).into(), node: NodeId(prop.number) };
    builder.add_instance(&entity, InstanceDesc::new(mesh, materials, prop.place));
}

fn triangle(size: f32) -> Shape {
    let mut builder = MeshBuilder::default();
    builder
        .add_surface(SurfaceArrays { positions: &Vec3::AXES.map(|axis| axis * size), ..SurfaceArrays::default() })
        .unwrap();
    builder.finish(&BlobCache::default(), Persistence::InMemory).unwrap().into()
}

fn rows_in(scene: &SceneSnapshot, region: &Aabb3) -> Vec<usize> {
    let mut rows = Vec::new();
    scene.instance_tlas().overlapping(region, |row| rows.push(row));
    rows.sort_unstable();
    rows
}

#[test]
fn kept_moved_and_replaced_rows_make_what_a_fresh_build_does() {
    let (mut random, shapes) = (SceneRandom::new(1), [1.0, 2.0, 3.0].map(triangle));
    let prop = |number| Prop { number, place: Placement::new(random.similarity(40.0)).unwrap(), kind: 0 };
    let mut props: Vec<(Prop, Option<Range<RowOffsets>>)> = (0..400).map(prop).map(|prop| (prop, None)).collect();
    let mut held: Vec<(Arc<SceneSnapshot>, Vec<Aabb3>)> = Vec::new();
    for frame in 0..60 {
        let mut builder = SnapshotBuilder::after(held.last().map(|(scene, _)| scene.clone()));
        let (mut fresh, is_calm) = (SnapshotBuilder::default(), frame % 6 != 0);
        for (prop, span) in &mut props {
            let (start, fate) = (builder.row_offsets(), random.between(if is_calm { 0.02 } else { 0.0 }, 1.0));
            match span.take() {
                None if frame > 0 && is_calm => continue,
                Some(_) if fate < 0.01 => continue,
                Some(span) if fate > 0.1 => builder.keep(span),
                Some(span) if fate >= 0.02 => {
                    let shift = Affine3A::from_translation(random.vector(-3.0, 3.0));
                    prop.place = Placement::new(shift * *prop.place.world_from_local()).unwrap();
                    builder.keep_moved(span, &prop.place);
                }
                _ => {
                    prop.kind = random.one_of(&[0, 1, 2, 3, frame]);
                    add(&mut builder, &shapes, prop);
                }
            }
            *span = Some(start..builder.row_offsets());
            add(&mut fresh, &shapes, prop);
        }

        let [scene, fresh] = [builder, fresh].map(|builder| builder.finish(Lighting::default(), Vec3::ZERO));
        assert_eq!(scene.hash(), fresh.hash(), "frame {frame}");
        assert_eq!((scene.meshes.len(), scene.materials.len()), (fresh.meshes.len(), fresh.materials.len()));
        for _ in 0..20 {
            let region = Aabb3::around(random.vector(-45.0, 45.0), Vec3::splat(12.0));
            assert_eq!(rows_in(&scene, &region), rows_in(&fresh, &region), "frame {frame}");
        }
        held.retain(|_| random.between(0.0, 1.0) < 0.5);
        held.push((scene.into(), fresh.instances.world_bounds.to_vec()));
        assert!(held.iter().all(|(scene, bounds)| *scene.instances.world_bounds == **bounds), "frame {frame}");
    }
}
