use geodesic_geometry::Placement;
use geodesic_optics::Approach;
use geodesic_relativity::Observer;
use glam::{Mat3, Vec2, Vec3};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Projection {
    /// Rays fan out from the eye through a window one metre ahead.
    Perspective,
    /// Rays are parallel, and start on a window in the camera's own XY plane.
    Orthogonal,
    /// The window's coordinates are longitude and latitude, in radians from straight ahead.
    Equirectangular,
    /// A ray is as many radians from straight ahead as its place is from the window's middle, up to `rim`.
    Dome { rim: f32 },
}

/// Which rays make a picture, and what they may see.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    pub eye: Vec3,
    /// Unit axes: right, up and backward.
    pub axes: Mat3,
    pub projection: Projection,
    pub window_center: Vec2,
    pub window_size: Vec2,
    /// Geometry is seen between these lengths along the path.
    pub near: f32,
    pub far: f32,
    pub cull_mask: u32,
    /// See [`SceneSnapshot::ray_start`](crate::SceneSnapshot::ray_start).
    pub approach: Approach,
    pub observer: Observer,
}

impl Camera {
    /// A camera that looks down the local −Z, ignores scale as Godot's do, and sees everything.
    pub fn new(placement: &Placement, projection: Projection, window_size: Vec2) -> Self {
        let transform = placement.world_from_local();
        let basis = Mat3::from(transform.matrix3);
        let right = basis.x_axis.normalize();
        let up = basis.y_axis.reject_from_normalized(right).normalize();
        let back = basis.z_axis.reject_from_normalized(right).reject_from_normalized(up).normalize();
        Self {
            eye: transform.translation.into(),
            axes: Mat3::from_cols(right, up, back),
            projection,
            window_center: Vec2::ZERO,
            window_size,
            near: 0.0,
            far: f32::INFINITY,
            cull_mask: u32::MAX,
            approach: Approach::default(),
            observer: Observer::Standing,
        }
    }

    /// The origin and unit direction for a point of the picture: (0, 0) is its top left and (1, 1) its bottom right.
    /// They are as the observer measures them. `None` outside a dome.
    pub fn ray(&self, point: Vec2) -> Option<(Vec3, Vec3)> {
        let on_window = self.window_center + Vec2::new(point.x - 0.5, 0.5 - point.y) * self.window_size;
        let local = match self.projection {
            Projection::Perspective => on_window.extend(-1.0),
            Projection::Orthogonal => return Some((self.eye + self.axes * on_window.extend(0.0), -self.axes.z_axis)),
            Projection::Equirectangular => {
                let (around, up) = (Vec2::from_angle(on_window.x), Vec2::from_angle(on_window.y));
                Vec3::new(around.y * up.x, up.y, -around.x * up.x)
            }
            Projection::Dome { rim } if on_window.length() > rim => return None,
            Projection::Dome { .. } => {
                let (sin, cos) = on_window.length().sin_cos();
                (on_window.normalize_or_zero() * sin).extend(-cos)
            }
        };
        Some((self.eye, (self.axes * local).normalize()))
    }
}
