//! Builds scenes of fields, discs and wormholes.

use geodesic_reference::{Query, Trace, trace};
use geodesic_scene::field::{Edge, Field, FieldSettings};
use geodesic_scene::*;
use glam::{Affine3A, DVec3, Vec3};

#[derive(Default)]
pub struct World(SnapshotBuilder);

impl World {
    pub fn bend(mut self, settings: FieldSettings, transform: Affine3A) -> Self {
        self.0.add_field(&"Field".into(), Field::new(settings, Placement::new(transform).unwrap()));
        self
    }

    pub fn hole_with_disc(mut self, hole: FieldSettings, disc: DiscSettings, transform: Affine3A) -> Self {
        let entity = Entity { path: "Disc".into(), node: NodeId(1) };
        self.0.add_disc(&entity, Disc::new(disc, &hole).unwrap(), Placement::new(transform).unwrap(), 1);
        self.bend(hole, transform)
    }

    pub fn mouth(mut self, mouth: Mouth, r_outer: f32, exit: Option<(u32, Mouth)>) -> Self {
        let exit = exit.map(|(scene, mouth)| (SceneId(scene), mouth));
        self.0.add_wormhole(&"Mouth".into(), Wormhole { mouth, exit }, Edge::sharp(r_outer));
        self
    }

    /// Two mouths of scene 0 that lead to each other.
    pub fn pair(self, [a, b]: [Mouth; 2], r_outer: f32) -> Self {
        self.mouth(a, r_outer, Some((0, b))).mouth(b, r_outer, Some((0, a)))
    }

    pub fn finish(self) -> SceneSnapshot {
        self.0.finish(Lighting::default(), Vec3::ZERO)
    }

    pub fn with_children(self, children: impl IntoIterator<Item = Self>) -> SceneSnapshot {
        let mut root = self.finish();
        for (id, child) in (1..).zip(children) {
            let mut child = child.finish();
            child.scene_id = SceneId(id);
            root.children.push(child.into());
        }
        root
    }
}

pub fn alone(settings: FieldSettings, transform: Affine3A) -> SceneSnapshot {
    World::default().bend(settings, transform).finish()
}

pub fn at(x: f32, y: f32, z: f32) -> Affine3A {
    Affine3A::from_translation(Vec3::new(x, y, z))
}

/// A ray that is given, and whose ending is returned, in a node's own space.
pub fn trace_in(scene: &SceneSnapshot, node: Affine3A, origin: DVec3, direction: DVec3, is_backward: bool) -> Trace {
    let (to_world, to_local) = (node.as_daffine3(), node.as_daffine3().inverse());
    let query = Query::new(to_world.transform_point3(origin), to_world.transform_vector3(direction));
    let mut ray = trace(scene, &Query { is_backward, ..query });
    ray.position = to_local.transform_point3(ray.position);
    ray.direction = to_local.transform_vector3(ray.direction).normalize();
    ray.path.iter_mut().for_each(|point| *point = to_local.transform_point3(*point));
    ray
}

#[track_caller]
pub fn assert_near(got: DVec3, want: DVec3, allowed: f64) {
    assert!(got.distance(want) <= allowed, "{got} is {:.2e} from {want}", got.distance(want));
}
