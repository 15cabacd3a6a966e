//! The nodes that matter to a snapshot, in ordinal order of their paths.

use geodesic_scene::{Entity, NodeId};
use godot::classes::{
    CollisionShape3D, CsgShape3D, DirectionalLight3D, GeometryInstance3D, GridMap, Label3D, Light3D, MeshInstance3D,
    MultiMeshInstance3D, OmniLight3D, Skeleton3D, SoftBody3D, SpotLight3D, SpriteBase3D, Viewport, VisualInstance3D,
};
use godot::prelude::*;

use super::geometry::draws_nothing;
use crate::accretion_disk::AccretionDisk3D;
use crate::field_probe::FieldProbe3D;
use crate::field_source::FieldSource3D;
use crate::terrain::TerrainProvider3D;
use crate::wormhole::Wormhole3D;

pub enum Kind {
    Drawn(Drawn),
    Skeleton(Gd<Skeleton3D>),
    Collider(Gd<CollisionShape3D>),
    Field(Gd<FieldSource3D>),
    Sun(Gd<DirectionalLight3D>),
    Lamp {
        light: Gd<Light3D>,
        is_spot: bool,
    },
    Mouth(Gd<Wormhole3D>),
    Disc(Gd<AccretionDisk3D>),
    /// Godot draws it, and the film cannot.
    Untraced {
        node: Gd<VisualInstance3D>,
        class: String,
    },
}

pub enum Drawn {
    Mesh(Gd<MeshInstance3D>),
    MultiMesh(Gd<MultiMeshInstance3D>),
    Grid(Gd<GridMap>),
    Solid(Gd<CsgShape3D>),
    Sprite(Gd<SpriteBase3D>),
    Label(Gd<Label3D>),
    Terrain(Gd<TerrainProvider3D>),
}

pub struct Entry {
    pub entity: Entity,
    pub node: Gd<Node3D>,
    pub kind: Kind,
    /// Into [`Listing::viewports`].
    pub viewport: usize,
    /// Its own, or the one that it inherits.
    pub visibility_parent: Option<Gd<GeometryInstance3D>>,
}

/// True until a node is added, removed, moved to another parent or renamed.
pub struct Listing {
    pub entries: Vec<Entry>,
    /// A viewport's world can change with no signal, so a listing holds the nodes of every world.
    pub viewports: Vec<Gd<Viewport>>,
}

impl Listing {
    pub fn walk(root: &Gd<Node>) -> Self {
        let _span = tracing::info_span!("walk_tree").entered();
        let mut listing = Self { entries: Vec::new(), viewports: root.get_viewport().into_iter().collect() };
        let mut pending = vec![(root.clone(), String::from("."), 0, None)];
        while let Some((node, path, mut viewport, inherited)) = pending.pop() {
            if !node.is_inside_tree() {
                continue;
            }
            let spatial = node.clone().try_cast::<Node3D>().ok();
            if spatial.is_none()
                && let Ok(inner) = node.clone().try_cast::<Viewport>()
            {
                viewport = listing.viewports.len();
                listing.viewports.push(inner);
            }
            let visibility_parent = spatial.as_ref().and_then(|node| own_visibility_parent(node).or(inherited));
            if node.get_child_count_ex().include_internal(true).done() > 0 {
                // A probe's hidden children show its readings, which are no part of the scene.
                let is_probe = node.clone().try_cast::<FieldProbe3D>().is_ok();
                for child in node.get_children_ex().include_internal(!is_probe).done().iter_shared() {
                    let name = child.get_name();
                    let path = if node == *root { name.to_string() } else { format!("{path}/{name}") };
                    pending.push((child, path, viewport, visibility_parent.clone()));
                }
            }
            if let Some(node) = spatial
                && let Some(kind) = Kind::of(node.clone())
            {
                let entity = Entity { path: path.into(), node: NodeId(node.instance_id().to_i64()) };
                let visibility_parent = visibility_parent.filter(|it| it.instance_id() != node.instance_id());
                listing.entries.push(Entry { entity, node, kind, viewport, visibility_parent });
            }
        }
        // UTF-8 sorts by bytes as its characters do by code point.
        listing.entries.sort_unstable_by(|a, b| a.entity.path.cmp(&b.entity.path));
        listing
    }
}

fn own_visibility_parent(node: &Node3D) -> Option<Gd<GeometryInstance3D>> {
    let path = Some(node.get_visibility_parent()).filter(|path| !path.is_empty())?;
    node.get_node_or_null(&path)?.try_cast().ok()
}

impl Kind {
    fn of(node: Gd<Node3D>) -> Option<Self> {
        let node = match node.try_cast() {
            Ok(visual) => return Self::of_visual(visual),
            Err(node) => node,
        };
        let kind = node.try_cast().map(Self::Collider);
        let kind = kind.or_else(|node| node.try_cast().map(Self::Field));
        let kind = kind.or_else(|node| node.try_cast().map(Drawn::Terrain).map(Self::Drawn));
        let kind = kind.or_else(|node| node.try_cast().map(Drawn::Grid).map(Self::Drawn));
        let kind = kind.or_else(|node| node.try_cast().map(Self::Skeleton));
        let kind = kind.or_else(|node| node.try_cast().map(Self::Mouth));
        kind.or_else(|node| node.try_cast().map(Self::Disc)).ok()
    }

    fn of_visual(node: Gd<VisualInstance3D>) -> Option<Self> {
        let untraced = |node: Gd<VisualInstance3D>| Self::Untraced { class: node.get_class().to_string(), node };
        // Its mesh is moved on the GPU, and the resource never hears of it.
        let node = match node.try_cast::<SoftBody3D>() {
            Ok(body) => return Some(untraced(body.upcast())),
            Err(node) => node,
        };
        let drawn = node.try_cast().map(Drawn::Mesh);
        let drawn = drawn.or_else(|node| node.try_cast().map(Drawn::MultiMesh));
        let drawn = drawn.or_else(|node| node.try_cast().map(Drawn::Solid));
        let drawn = drawn.or_else(|node| node.try_cast().map(Drawn::Sprite));
        let kind = drawn.or_else(|node| node.try_cast().map(Drawn::Label)).map(Self::Drawn);
        let lamp = |light, is_spot| Self::Lamp { light, is_spot };
        let kind = kind.or_else(|node| node.try_cast::<OmniLight3D>().map(|light| lamp(light.upcast(), false)));
        let kind = kind.or_else(|node| node.try_cast::<SpotLight3D>().map(|light| lamp(light.upcast(), true)));
        let kind = kind.or_else(|node| node.try_cast().map(Self::Sun));
        kind.map_or_else(|node| (!draws_nothing(&node)).then(|| untraced(node)), Some)
    }
}
