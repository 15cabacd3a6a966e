//! The hash by which a frame file is known to be current. Files hold it, so the text that is hashed must not change.

use geodesic_blob::{Digest, Digester};
use geodesic_postprocess::Grade;
use geodesic_scene::Camera;

use crate::request::RenderRequest;
use crate::settings::Settings;

impl RenderRequest {
    /// Of all that decides the picture after `grade`, but the texels of that one's glow map and colour correction.
    pub fn digest(&self, grade: &Grade) -> Digest {
        Digester::new(concat!("shot ", env!("CARGO_PKG_VERSION")))
            .digest(Some(self.scene.hash()))
            .digest(Some(self.lighting.digest()))
            .slice(describe(&self.camera, &self.settings, grade).as_bytes())
            .finish()
    }
}

fn describe(camera: &Camera, settings: &Settings, grade: &Grade) -> String {
    let Camera { eye, axes, projection, window_center, window_size, near, far, cull_mask, portal_plane } = camera;
    // Workers may have different CPUs, so the vector instructions are left out.
    let Settings { size, view, background, tolerance, samples, adaptive_samples, shifts_colors, allows_grid, simd: _ } =
        settings;
    format!(
        "(Camera {{ eye: {eye:?}, axes: {axes:?}, projection: {projection:?}, window_center: {window_center:?}, \
         window_size: {window_size:?}, near: {near:?}, far: {far:?}, cull_mask: {cull_mask}, \
         divide: {portal_plane:?} }}, Settings {{ size: {size:?}, view: {view:?}, background: {background:?}, \
         tolerance: {tolerance:?}, samples: {samples}, adaptive_samples: {adaptive_samples}, \
         shifts_colors: {shifts_colors}, allows_grid: {allows_grid}, simd:  }}, {grade:?})"
    )
}
