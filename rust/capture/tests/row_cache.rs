//! A snapshot that keeps cached rows equals one that reads every node.

use std::sync::Arc;

use geodesic_capture::{Comparison, ListedNode, NodeList, ResourceSets, Reuse, RowCache, RowSource, next_serial};
use geodesic_geometry::Placement;
use geodesic_material::{Lighting, Material};
use geodesic_scene::{Entity, InstanceDesc, NodeId, SceneSnapshot, SnapshotBuilder};
use geodesic_testkit::{Random, at, ensure, for_seeds, square};
use glam::Vec3;

/// The index of a shared material, and its grey level.
type Dependency = (usize, u8);
type Cache = RowCache<Dependency, f32>;

struct Node {
    path: String,
    serial: u64,
    viewport: usize,
    is_visible: bool,
    is_static: bool,
    material: usize,
    x: f32,
}

impl Node {
    fn random(random: &mut Random) -> Self {
        let serial = next_serial();
        Self {
            path: format!("{}/{serial}", random.below(100)),
            serial,
            viewport: random.below(2),
            is_visible: true,
            is_static: random.one_in(2),
            material: random.below(3),
            x: 0.0,
        }
    }

    fn placement(&self) -> Placement {
        Placement::new(at(self.x, 0.0, 0.0)).unwrap()
    }
}

impl ListedNode for Node {
    fn path(&self) -> &str {
        &self.path
    }

    fn serial(&self) -> u64 {
        self.serial
    }

    fn viewport(&self) -> usize {
        self.viewport
    }

    fn is_visible(&self) -> bool {
        self.is_visible
    }
}

struct Source {
    builder: SnapshotBuilder,
    greys: [u8; 3],
    reads: usize,
}

impl RowSource<Node, Dependency, f32> for Source {
    fn builder(&mut self) -> &mut SnapshotBuilder {
        &mut self.builder
    }

    fn is_unchanged(&mut self, &(material, grey): &Dependency, _: NodeId) -> bool {
        self.greys[material] == grey
    }

    fn compare(&self, node: &Node, x: &mut f32) -> Comparison {
        match std::mem::replace(x, node.x) == node.x {
            _ if !node.is_visible => Comparison::Changed,
            true => Comparison::Same,
            false => Comparison::Moved(node.placement()),
        }
    }

    fn read(&mut self, node: &Node, sets: &mut ResourceSets<Dependency>) -> Reuse<Dependency, f32> {
        if !node.is_visible {
            return if node.is_static { Reuse::Hidden } else { Reuse::Never };
        }
        self.reads += 1;
        let (grey, entity) =
            (self.greys[node.material], Entity { path: node.path.as_str().into(), node: NodeId(node.serial as i64) });
        let mesh = self.builder.mesh_id(square());
        let material = self.builder.material_id(Material::matte(Vec3::splat(f32::from(grey) / 255.0)));
        self.builder.add_instance(&entity, InstanceDesc::new(mesh, &[material], node.placement()));
        let set = sets.intern(&[(node.material, grey)], entity.node);
        if node.is_static { Reuse::Static(set) } else { Reuse::Fingerprinted(set, node.x) }
    }
}

#[derive(Default)]
struct World {
    list: NodeList<Node>,
    greys: [u8; 3],
    shows_second_viewport: bool,
}

impl World {
    /// With the number of nodes that were read.
    fn capture(&self, cache: &mut Cache, previous: Option<Arc<SceneSnapshot>>) -> (Arc<SceneSnapshot>, usize) {
        let mut source = Source { builder: SnapshotBuilder::after(previous), greys: self.greys, reads: 0 };
        cache.sync(&self.list, vec![true, self.shows_second_viewport]);
        cache.fill(&self.list, &mut source);
        (Arc::new(source.builder.finish(Lighting::default(), Vec3::ZERO)), source.reads)
    }

    fn edit(&mut self, random: &mut Random) {
        let index = random.below(self.list.entries.len().max(1));
        match (random.below(12), self.list.entries.get_mut(index)) {
            (0, _) => self.shows_second_viewport ^= true,
            (1, _) => self.greys[random.below(3)] = random.below(4) as u8,
            (2 | 3, Some(node)) => {
                node.is_visible ^= true;
                self.list.visibility_version += 1;
            }
            (4 | 5, Some(_)) => {
                self.list.entries.remove(index);
                self.list.add(Vec::new());
            }
            (6..=8, Some(node)) if !node.is_static => node.x += 1.0,
            _ => self.list.add(vec![Node::random(random)]),
        }
    }
}

#[test]
fn cached_rows_give_the_same_snapshot_after_any_edits() {
    for_seeds(40, |random| {
        let (mut world, mut cache, mut previous) = (World::default(), Cache::default(), None);
        for frame in 0..40 {
            (0..random.below(5)).for_each(|_| world.edit(random));
            let (cached, _) = world.capture(&mut cache, previous);
            ensure!(cached.hash() == world.capture(&mut Cache::default(), None).0.hash(), "frame {frame} differs");
            previous = Some(cached);
        }
        Ok(())
    });
}

#[test]
fn a_move_reads_nothing_and_an_edited_material_reads_only_its_users() {
    let (mut world, mut cache, random) = (World::default(), Cache::default(), &mut Random::new(1));
    world.list.add((0..30).map(|index| Node { viewport: 0, material: index % 3, ..Node::random(random) }).collect());
    let (first, reads) = world.capture(&mut cache, None);
    assert_eq!(reads, 30);
    world.list.entries.iter_mut().filter(|node| !node.is_static).for_each(|node| node.x = 1.0);
    let (second, reads) = world.capture(&mut cache, Some(first));
    assert_eq!(reads, 0);
    world.greys[1] = 9;
    assert_eq!(world.capture(&mut cache, Some(second)).1, 10);
}
