//! What makes an instance depend on the camera: billboards, fixed sizes, visibility ranges and sorting offsets.

use glam::{Affine3A, Mat3A, Vec3A};

use crate::camera::{Camera, Projection};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Billboard {
    #[default]
    Off,
    /// It takes the camera's axes.
    Full,
    /// It turns about the world's Y alone.
    Upright,
    /// It takes the camera's axes, and then its own rotation and scale.
    Rolled,
}

/// A material's `rank` is its `render_priority` times this, plus its place among the passes of a surface.
pub const RANKS_PER_PRIORITY: i32 = 8;

/// A `VisualInstance3D`'s sorting properties.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sorting {
    /// It is sorted as if it were this much nearer.
    pub offset: f32,
    /// Its distance is that of its origin, and not of its bounding box.
    pub uses_origin: bool,
    /// Of its node's instances, each is in front of those before it, as particles are.
    pub is_in_order: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ViewDependence {
    pub billboard: Billboard,
    pub keeps_scale: bool,
    /// It grows with its depth from the camera.
    pub is_fixed_size: bool,
    /// The distances from the camera to the middle of its node between which it is drawn. Zero is no limit.
    pub range: (f32, f32),
    pub sorting: Sorting,
}

impl ViewDependence {
    pub fn numbers(&self) -> [f32; 7] {
        let Self {
            billboard,
            keeps_scale,
            is_fixed_size,
            range,
            sorting: Sorting { offset, uses_origin, is_in_order },
        } = *self;
        [
            (billboard as u8).into(),
            keeps_scale.into(),
            is_fixed_size.into(),
            range.0,
            range.1,
            offset,
            (u8::from(uses_origin) + 2 * u8::from(is_in_order)).into(),
        ]
    }

    /// What is left of it once its instance has been turned to a camera.
    pub(crate) fn after_turning(&self) -> Self {
        Self { sorting: self.sorting, ..Self::default() }
    }

    pub(crate) fn turn(&self, transform: &Affine3A, camera: &Camera) -> Affine3A {
        let (axes, own) = (Mat3A::from(camera.axes), transform.matrix3);
        let mut basis = match self.billboard {
            Billboard::Off => own,
            Billboard::Full => axes,
            Billboard::Rolled => axes * own,
            Billboard::Upright => Mat3A::from_cols(
                Vec3A::Y.cross(axes.z_axis).normalize(),
                Vec3A::Y,
                axes.x_axis.cross(Vec3A::Y).normalize(),
            ),
        };
        if self.billboard != Billboard::Off && self.keeps_scale {
            basis *= Mat3A::from_diagonal([own.x_axis, own.y_axis, own.z_axis].map(Vec3A::length).into());
        }
        if self.is_fixed_size {
            let to_eye = Vec3A::from(camera.eye) - transform.translation;
            basis *= match camera.projection {
                Projection::Perspective => to_eye.dot(axes.z_axis).abs(),
                Projection::Orthogonal => camera.window_size.y / 2.0,
                Projection::Equirectangular | Projection::Dome { .. } => to_eye.length(),
            };
        }
        Affine3A { matrix3: basis, translation: transform.translation }
    }
}
