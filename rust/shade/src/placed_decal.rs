//! A decal in the space of one camera.

use geodesic_geometry::Aabb3;
use geodesic_material::Decal;
use glam::{Affine3A, FloatExt, Mat3A, Vec3};

use crate::local_frame::LocalFrame;

pub struct PlacedDecal {
    pub decal: Decal,
    pub frame: LocalFrame,
    /// Its unit axes in the world.
    pub axes: Mat3A,
    /// From the eye.
    pub bounds: Aabb3,
    /// Those for which this is less are painted later.
    pub distance: f32,
}

impl PlacedDecal {
    /// `None` if it has faded out.
    pub fn new(decal: &Decal, eye: Vec3) -> Option<Self> {
        let (mut decal, distance) = (decal.clone(), decal.center().distance(eye));
        if let Some([begin, length]) = decal.distance_fade {
            let left = (1.0 - (distance - begin) / length.max(1e-6)).smoothstep(0.0, 1.0);
            decal.modulate.w *= left;
            decal.emission_energy *= left;
            if left == 0.0 {
                return None;
            }
        }
        let from_eye = Affine3A::from_translation(-eye) * *decal.placement.world_from_local();
        Some(Self {
            frame: LocalFrame::new(&decal.placement, eye),
            axes: decal.placement.unit_axes().into(),
            bounds: Aabb3::around(Vec3::ZERO, Vec3::ONE).transformed(&from_eye),
            distance: distance - decal.sorting_offset,
            decal,
        })
    }
}
