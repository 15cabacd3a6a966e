//! The kinds of node that matter to a snapshot.

use godot::classes::{
    AnimatedSprite3D, CollisionShape3D, CpuParticles3D, CsgShape3D, Decal, DirectionalLight3D, FogVolume,
    GeometryInstance3D, GpuParticles3D, GridMap, Label3D, Light3D, LightmapGi, MeshInstance3D, MultiMeshInstance3D,
    OmniLight3D, ReflectionProbe, Skeleton3D, SoftBody3D, SpotLight3D, SpriteBase3D, VisualInstance3D, VoxelGi,
};
use godot::prelude::*;

use crate::captured_nodes::accretion_disk::AccretionDisk3D;
use crate::captured_nodes::field_source::FieldSource3D;
use crate::captured_nodes::gas_volume::GasVolume3D;
use crate::captured_nodes::star_field::StarField3D;
use crate::captured_nodes::terrain::{TerrainProvider3D, TerrainScatter3D};
use crate::captured_nodes::wormhole::Wormhole3D;
use crate::engine::node_hooks::node_hooks;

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
    Effect(Effect),
    /// Godot draws it, and the film cannot.
    Untraced {
        node: Gd<VisualInstance3D>,
        class: String,
    },
}

pub enum Drawn {
    Mesh(Gd<MeshInstance3D>),
    SoftBody(Gd<SoftBody3D>),
    MultiMesh(Gd<MultiMeshInstance3D>),
    Grid(Gd<GridMap>),
    Csg(Gd<CsgShape3D>),
    Sprite(Gd<SpriteBase3D>),
    Label(Gd<Label3D>),
    Terrain(Gd<TerrainProvider3D>),
    Plants(Gd<TerrainScatter3D>),
}

/// What only a film asks for.
#[derive(Clone)]
pub enum Effect {
    CpuParticles(Gd<CpuParticles3D>),
    GpuParticles(Gd<GpuParticles3D>),
    Beam(Gd<GeometryInstance3D>),
    Decal(Gd<Decal>),
    Probe(Gd<ReflectionProbe>),
    Fog(Gd<FogVolume>),
    Lightmap(Gd<LightmapGi>),
    Voxels(Gd<VoxelGi>),
    Gas(Gd<GasVolume3D>),
    Stars(Gd<StarField3D>),
}

impl Effect {
    fn of(node: Gd<VisualInstance3D>) -> Result<Self, Gd<VisualInstance3D>> {
        if (node_hooks().is_beam)(&node.clone().upcast()) {
            return node.try_cast().map(Self::Beam);
        }
        let effect = node.try_cast().map(Self::CpuParticles);
        let effect = effect.or_else(|node| node.try_cast().map(Self::GpuParticles));
        let effect = effect.or_else(|node| node.try_cast().map(Self::Decal));
        let effect = effect.or_else(|node| node.try_cast().map(Self::Probe));
        let effect = effect.or_else(|node| node.try_cast().map(Self::Fog));
        let effect = effect.or_else(|node| node.try_cast().map(Self::Lightmap));
        effect.or_else(|node| node.try_cast().map(Self::Voxels))
    }
}

impl Kind {
    /// Whether it adds nothing but rows that a later snapshot can keep.
    pub fn can_be_static(&self) -> bool {
        match self {
            Self::Drawn(Drawn::Terrain(_) | Drawn::SoftBody(_)) => false,
            // It changes by itself.
            Self::Drawn(Drawn::Sprite(sprite)) => sprite.clone().try_cast::<AnimatedSprite3D>().is_err(),
            _ => matches!(self, Self::Drawn(_) | Self::Collider(_)),
        }
    }

    pub(super) fn of(node: Gd<Node3D>) -> Option<Self> {
        let node = match node.try_cast() {
            Ok(visual) => return Self::of_visual(visual),
            Err(node) => node,
        };
        let kind = node.try_cast().map(Self::Collider);
        let kind = kind.or_else(|node| node.try_cast().map(Self::Field));
        let kind = kind.or_else(|node| node.try_cast().map(Drawn::Terrain).map(Self::Drawn));
        let kind = kind.or_else(|node| node.try_cast().map(Drawn::Plants).map(Self::Drawn));
        let kind = kind.or_else(|node| node.try_cast().map(Drawn::Grid).map(Self::Drawn));
        let kind = kind.or_else(|node| node.try_cast().map(Self::Skeleton));
        let kind = kind.or_else(|node| node.try_cast().map(Self::Mouth));
        let kind = kind.or_else(|node| node.try_cast().map(Effect::Gas).map(Self::Effect));
        let kind = kind.or_else(|node| node.try_cast().map(Effect::Stars).map(Self::Effect));
        kind.or_else(|node| node.try_cast().map(Self::Disc)).ok()
    }

    fn of_visual(node: Gd<VisualInstance3D>) -> Option<Self> {
        let untraced = |node: Gd<VisualInstance3D>| Self::Untraced { class: node.get_class().to_string(), node };
        let drawn = node.try_cast().map(Drawn::SoftBody);
        let drawn = drawn.or_else(|node| node.try_cast().map(Drawn::Mesh));
        let drawn = drawn.or_else(|node| node.try_cast().map(Drawn::MultiMesh));
        let drawn = drawn.or_else(|node| node.try_cast().map(Drawn::Csg));
        let drawn = drawn.or_else(|node| node.try_cast().map(Drawn::Sprite));
        let kind = drawn.or_else(|node| node.try_cast().map(Drawn::Label)).map(Self::Drawn);
        let lamp = |light, is_spot| Self::Lamp { light, is_spot };
        let kind = kind.or_else(|node| node.try_cast::<OmniLight3D>().map(|light| lamp(light.upcast(), false)));
        let kind = kind.or_else(|node| node.try_cast::<SpotLight3D>().map(|light| lamp(light.upcast(), true)));
        let kind = kind.or_else(|node| node.try_cast().map(Self::Sun));
        kind.or_else(|node| Effect::of(node).map(Self::Effect))
            .map_or_else(|node| (!draws_nothing(&node)).then(|| untraced(node)), Some)
    }
}

/// Kinds of VisualInstance3D that put nothing in a game's picture.
const NON_DRAWING_CLASSES: [&str; 6] = [
    "VisibleOnScreenNotifier3D",
    "OccluderInstance3D",
    "GPUParticlesAttractor3D",
    "GPUParticlesCollision3D",
    "RootMotionView",
    "OpenXRVisibilityMask",
];

fn draws_nothing(node: &VisualInstance3D) -> bool {
    NON_DRAWING_CLASSES.iter().any(|class| node.is_class(*class))
}
