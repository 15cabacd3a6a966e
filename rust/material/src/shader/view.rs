//! What a shader knows of the camera and the suns.

use geodesic_shader::{Builtin, Renderer};
use glam::{Mat3, Mat4, Vec2, Vec3, Vec4};

use crate::light::Sun;

#[derive(Clone, Debug)]
pub struct ShaderView {
    pub eye: Vec3,
    /// Right, up and backward.
    pub axes: Mat3,
    /// The middle and the size of the picture: one metre ahead, unless it `is_orthogonal`.
    pub window: [Vec2; 2],
    pub is_orthogonal: bool,
    pub near: f32,
    pub far: f32,
    pub cull_mask: u32,
    /// In pixels.
    pub size: Vec2,
    pub exposure: f32,
    pub suns: Vec<Sun>,
}

impl Default for ShaderView {
    fn default() -> Self {
        Self {
            eye: Vec3::ZERO,
            axes: Mat3::IDENTITY,
            window: [Vec2::ZERO, Self::RIGHT_ANGLE],
            is_orthogonal: false,
            near: 0.05,
            far: 4000.0,
            cull_mask: u32::MAX,
            size: Vec2::splat(1024.0),
            exposure: 1.0,
            suns: Vec::new(),
        }
    }
}

impl ShaderView {
    /// The size of the window for a camera that has none of its own.
    pub const RIGHT_ANGLE: Vec2 = Vec2::splat(2.0);

    fn near(&self) -> f32 {
        self.near.max(1e-3)
    }

    /// As Godot gives it to shaders: Y runs down, and depths fall from 1 at the near plane.
    fn projection(&self, renderer: Renderer) -> Mat4 {
        let ([middle, size], near, far) = (self.window, self.near(), self.far.max(2.0 * self.near()).min(1e9));
        let (scale, span) = (Vec2::new(2.0, -2.0) / size, far - near);
        let [z_axis, w_axis] = match self.is_orthogonal {
            true => [Vec4::Z / span, Vec4::from((-middle * scale, far / span, 1.0))],
            false => [Vec4::from((middle * scale, near / span, -1.0)), Vec4::Z * (near * far / span)],
        };
        let columns = [Vec4::X * scale.x, Vec4::Y * scale.y, z_axis, w_axis];
        let [x, y, z, w] =
            columns.map(|it| if renderer == Renderer::Compatibility { it.with_z(2.0 * it.z - it.w) } else { it });
        Mat4::from_cols(x, y, z, w)
    }

    /// The words of a built-in that is the same for the whole frame.
    pub(super) fn words(&self, builtin: Builtin, renderer: Renderer, time: f32) -> Vec<u32> {
        let floats = |values: &[f32]| values.iter().map(|it| it.to_bits()).collect();
        let corner = self.window[0].abs() + self.window[1].abs() / 2.0;
        match builtin {
            Builtin::Time => floats(&[time]),
            Builtin::Exposure => floats(&[self.exposure.max(1e-20)]),
            Builtin::CameraAxes => floats(&self.axes.to_cols_array()),
            Builtin::CameraPosition => floats(&self.eye.to_array()),
            Builtin::CameraLayers => vec![self.cull_mask],
            Builtin::Projection => floats(&self.projection(renderer).to_cols_array()),
            Builtin::InverseProjection => {
                floats(&self.projection(renderer).as_dmat4().inverse().as_mat4().to_cols_array())
            }
            Builtin::IsOrthogonal => vec![u32::from(self.is_orthogonal).wrapping_neg()],
            Builtin::Near => floats(&[self.near()]),
            // A little wider, so that no straight ray is outside it.
            Builtin::WidestCosine => floats(&[(corner * 1.05).extend(1.0).length_recip()]),
            Builtin::ViewportSize => floats(&self.size.to_array()),
            Builtin::Suns => {
                let words = |sun: &Sun| {
                    let (Vec3 { x, y, z }, (color, energy)) = (sun.toward, sun.in_sky?);
                    Some([1.0, x, y, z, energy * self.exposure, color.x, color.y, color.z, sun.size])
                };
                floats(self.suns.iter().filter_map(words).collect::<Vec<_>>().as_flattened())
            }
            _ => Vec::new(),
        }
    }
}
