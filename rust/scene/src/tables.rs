//! The tables of a snapshot, and the ids of their rows.

use std::ops::Range;
use std::sync::Arc;

use geodesic_blob::Digester;
use geodesic_geometry::{Aabb3, Column};
use geodesic_optics::{Disc, Field, Mouth, MouthPair, PARAM_COUNT};
use glam::{Affine3A, Vec4};

use crate::view_dependence::ViewDependence;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MeshId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MaterialId(pub u32);

macro_rules! numbered {
    ($($id:ident),*) => {$(
        impl From<u32> for $id {
            fn from(number: u32) -> Self {
                Self(number)
            }
        }

        impl From<$id> for u32 {
            fn from(id: $id) -> Self {
                id.0
            }
        }
    )*};
}
numbered!(MeshId, MaterialId);

/// A node's Godot instance id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NodeId(pub i64);

/// A node: its path from the captured root, and its id.
#[derive(Clone, Debug)]
pub struct Entity {
    pub path: Arc<str>,
    pub node: NodeId,
}

/// Which world of a capture a snapshot is. The captured root's own is 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SceneId(pub u32);

impl SceneId {
    /// The most worlds in one capture.
    pub const LIMIT: usize = 64;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shadows {
    Off,
    On,
    /// Casts a shadow, and is not seen.
    Only,
    /// Faces that the material culls cast one too.
    BothSides,
}

/// What is drawn.
#[derive(Clone, Default)]
pub struct Instances {
    pub mesh: Column<MeshId>,
    /// Where the instance's materials, one for each surface of its mesh, start in `surface_materials`.
    pub first_material: Column<u32>,
    pub surface_materials: Column<MaterialId>,
    pub layers: Column<u32>,
    pub shadows: Column<Shadows>,
    /// The factor on its vertex colours.
    pub tint: Column<Vec4>,
    pub world_from_object: Column<Affine3A>,
    pub object_from_world: Column<Affine3A>,
    pub world_bounds: Column<Aabb3>,
    /// The row of the node in [`Geometry`].
    pub geometry: Column<u32>,
    /// The rows that are accretion discs, in order, each with its disc.
    pub discs: Vec<(usize, Arc<Disc>)>,
    /// The rows that depend on the camera. They are as their nodes stand: see
    /// [`for_camera`](crate::SceneSnapshot::for_camera).
    pub view_dependence: Column<(usize, ViewDependence)>,
    /// The rows that have been turned to a camera and have kept their size, in order, with their own transforms.
    pub turned: Vec<(usize, Affine3A)>,
    /// The radians by which that camera is rolled.
    pub roll: f32,
    /// The rows that are cut by a flat mouth, each with its plane in the world. Only the side on which the plane's
    /// function is positive is there. See [`with_halves`](crate::SceneSnapshot::with_halves).
    pub clipped: Vec<(usize, Vec4)>,
}

/// The nodes that are drawn or collided with.
#[derive(Clone, Default)]
pub struct Geometry {
    pub paths: Column<Arc<str>>,
    pub nodes: Column<NodeId>,
    pub world_bounds: Column<Aabb3>,
}

/// The field sources, and after them the wormholes' mouths, in the order of that table.
#[derive(Clone, Default)]
pub struct Fields {
    pub paths: Vec<Arc<str>>,
    /// Model, shape, curve, flags and transforms stay together: whoever reads one of a field's reads them all.
    pub rows: Vec<Field>,
    pub world_bounds: Vec<Aabb3>,
    /// The sources' packed parameters: see [`Fields::param_range`].
    pub params: Vec<f32>,
    /// The rows that are black holes.
    pub holes: Vec<usize>,
}

impl Fields {
    /// The number of rows before the mouths.
    pub fn source_count(&self) -> usize {
        self.params.len() / PARAM_COUNT
    }

    /// The offset and length of a field's share of `params`.
    pub fn param_range(field: usize) -> Range<usize> {
        field * PARAM_COUNT..(field + 1) * PARAM_COUNT
    }
}

/// A row of the wormhole table.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Wormhole {
    pub mouth: Mouth,
    /// `None` if it is closed.
    pub exit: Option<(SceneId, Mouth)>,
}

impl Wormhole {
    pub fn mouth_pair(&self) -> Option<(SceneId, MouthPair)> {
        self.exit.map(|(scene, to)| (scene, MouthPair { from: self.mouth, to }))
    }

    /// What its field does not say.
    pub(crate) fn hash_into(&self, digester: &mut Digester) {
        digester.slice(&[self.mouth.chart as u32]);
        if let Some((scene, to)) = &self.exit {
            digester.slice(&[scene.0]).floats(&[to.throat]).floats(&to.placement.world_from_local().to_cols_array());
        }
    }
}
