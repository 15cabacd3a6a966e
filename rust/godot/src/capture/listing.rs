//! The nodes that matter to a snapshot, in ordinal order of their paths.

use geodesic_scene::{Entity, NodeId};
use godot::classes::{CollisionShape3D, DirectionalLight3D, MeshInstance3D, Viewport};
use godot::prelude::*;

use crate::accretion_disk::AccretionDisk3D;
use crate::field_source::FieldSource3D;
use crate::terrain::TerrainProvider3D;
use crate::wormhole::Wormhole3D;

pub enum Kind {
    Mesh(Gd<MeshInstance3D>),
    Collider(Gd<CollisionShape3D>),
    Field(Gd<FieldSource3D>),
    Terrain(Gd<TerrainProvider3D>),
    Sun(Gd<DirectionalLight3D>),
    Mouth(Gd<Wormhole3D>),
    Disc(Gd<AccretionDisk3D>),
}

pub struct Entry {
    pub entity: Entity,
    pub node: Gd<Node3D>,
    pub kind: Kind,
    /// Into [`Listing::viewports`].
    pub viewport: usize,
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
        let mut pending = vec![(root.clone(), String::from("."), 0)];
        while let Some((node, path, mut viewport)) = pending.pop() {
            if !node.is_inside_tree() {
                continue;
            }
            if let Ok(inner) = node.clone().try_cast::<Viewport>() {
                viewport = listing.viewports.len();
                listing.viewports.push(inner);
            }
            for child in node.get_children_ex().include_internal(true).done().iter_shared() {
                let name = child.get_name();
                pending.push((
                    child,
                    if node == *root { name.to_string() } else { format!("{path}/{name}") },
                    viewport,
                ));
            }
            if let Ok(node) = node.try_cast::<Node3D>()
                && let Some(kind) = Kind::of(node.clone())
            {
                let entity = Entity { path: path.into(), node: NodeId(node.instance_id().to_i64()) };
                listing.entries.push(Entry { entity, node, kind, viewport });
            }
        }
        // UTF-8 sorts by bytes as its characters do by code point.
        listing.entries.sort_unstable_by(|a, b| a.entity.path.cmp(&b.entity.path));
        listing
    }
}

impl Kind {
    fn of(node: Gd<Node3D>) -> Option<Self> {
        let kind = node.try_cast().map(Self::Mesh);
        let kind = kind.or_else(|node| node.try_cast().map(Self::Collider));
        let kind = kind.or_else(|node| node.try_cast().map(Self::Field));
        let kind = kind.or_else(|node| node.try_cast().map(Self::Terrain));
        let kind = kind.or_else(|node| node.try_cast().map(Self::Mouth));
        let kind = kind.or_else(|node| node.try_cast().map(Self::Disc));
        kind.or_else(|node| node.try_cast().map(Self::Sun)).ok()
    }
}
