//! The hash by which a frame file is known to be current. Files hold it, so the text that is hashed must not change.

use geodesic_blob::{Digest, Digester};
use geodesic_optics::Approach;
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
    let Camera { eye, axes, projection, window_center, window_size, near, far, cull_mask, approach, observer } = camera;
    let Approach { portal_plane, carrier } = approach;
    // Workers may have different CPUs, so the vector instructions are left out.
    let Settings {
        size,
        view,
        background,
        tolerance,
        samples,
        adaptive_samples,
        shifts_colors,
        allows_grid,
        simd: _,
        mip_bias,
        depth_of_field,
    } = settings;
    // Format 1 has no text for these five where they are off.
    let bias = if *mip_bias == 0.0 { String::new() } else { format!(", mip_bias: {mip_bias:?}") };
    let carrier = carrier.map_or(String::new(), |it| format!(", carrier: {it:?}"));
    let observer = if observer.is_standing() { String::new() } else { format!(", observer: {observer:?}") };
    let blur = depth_of_field.map_or(String::new(), |it| format!(", {it:?}"));
    let grade = format!("{grade:?}").replace(", auto_exposure: None", "");
    format!(
        "(Camera {{ eye: {eye:?}, axes: {axes:?}, projection: {projection:?}, window_center: {window_center:?}, \
         window_size: {window_size:?}, near: {near:?}, far: {far:?}, cull_mask: {cull_mask}, \
         divide: {portal_plane:?} }}, Settings {{ size: {size:?}, view: {view:?}, background: {background:?}, \
         tolerance: {tolerance:?}, samples: {samples}, adaptive_samples: {adaptive_samples}, \
         shifts_colors: {shifts_colors}, allows_grid: {allows_grid}, simd:  }}, {grade}{bias}{blur}{carrier}{observer})"
    )
}

#[cfg(test)]
mod tests {
    use geodesic_geometry::Placement;
    use geodesic_postprocess::{Adjustments, Glow, ToneMapper};
    use geodesic_scene::Projection;
    use glam::{UVec2, Vec2};

    use super::*;

    #[test]
    fn the_text_is_that_of_format_1() {
        let camera = Camera::new(&Placement::IDENTITY, Projection::Dome { rim: 1.5 }, Vec2::ONE);
        let (glow, adjustments) = (Some(Glow::default()), Some(Adjustments::default()));
        let grade = Grade {
            tone_mapper: ToneMapper::Agx { white: 2.0, contrast: 1.25 },
            glow,
            adjustments,
            ..Grade::default()
        };
        let want = "(Camera { eye: Vec3(0.0, 0.0, 0.0), axes: Mat3 { x_axis: Vec3(1.0, 0.0, 0.0), y_axis: Vec3(0.0, 1.0, \
                    0.0), z_axis: Vec3(0.0, 0.0, 1.0) }, projection: Dome { rim: 1.5 }, window_center: Vec2(0.0, 0.0), \
                    window_size: Vec2(1.0, 1.0), near: 0.0, far: inf, cull_mask: 4294967295, divide: None }, Settings { \
                    size: UVec2(4, 3), view: Beauty, background: Opaque, tolerance: 0.002, samples: 1, adaptive_samples: \
                    0, shifts_colors: false, allows_grid: true, simd:  }, Grade { exposure: 1.0, tone_mapper: Agx { \
                    white: 2.0, contrast: 1.25 }, glow: Some(Glow { levels: [0.0, 0.8, 0.4, 0.1, 0.0, 0.0, 0.0], \
                    is_normalized: false, intensity: 0.3, strength: 1.0, mix: 0.05, bloom: 0.0, blend: Screen, \
                    threshold: 1.0, ramp: 2.0, cap: 12.0, map: None, map_strength: 0.8, is_bicubic: true }), \
                    adjustments: Some(Adjustments { brightness: 1.0, contrast: 1.0, saturation: 1.0, correction: None \
                    }), shown_size: None, layout: Camera, alpha: Opaque })";
        assert_eq!(describe(&camera, &Settings::new(UVec2::new(4, 3)), &grade), want);
    }
}
