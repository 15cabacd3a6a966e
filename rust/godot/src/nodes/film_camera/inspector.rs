//! Which of a camera's properties have an effect.

use geodesic_postprocess::Layout;
use geodesic_shade::View;

use super::{FilmCamera3D, VIEWS};

impl FilmCamera3D {
    pub(super) fn reads(&self, property: &str) -> bool {
        let (view, layout) = (VIEWS[self.view as usize], self.layout());
        match property {
            "dome_fov_deg" => layout == Layout::Dome,
            "projection" | "fov" | "size" | "keep_aspect" | "frustum_offset" => layout == Layout::Camera,
            "samples" | "adaptive_samples" => view.is_averaged(),
            "redshift_colors" => view == View::Beauty,
            "hybrid" => self.live && view == View::Beauty && layout == Layout::Camera,
            "progressive_samples" => self.live && view.is_averaged(),
            "min_resolution_scale" => self.live && self.frame_budget_ms > 0.0,
            "finish_in_frame" | "frame_budget_ms" | "uses_wormholes" => self.live,
            _ => true,
        }
    }
}
