//! A hybrid film lies beside Godot's own picture, so it leaves out what the game's renderer does.

use std::sync::Arc;

use geodesic_render::RenderRequest;
use godot::classes::RenderingServer;
use godot::prelude::*;

/// Worlds beyond wormholes keep everything, as Godot draws no part of them.
pub fn leave_out_unsupported(request: &mut RenderRequest) {
    let method = RenderingServer::singleton().get_current_rendering_method();
    if method == "forward_plus" {
        return;
    }
    let (is_mobile, scene, lighting) = (method == "mobile", &request.scene, &mut request.lighting);
    (lighting.volumetric_fog, lighting.has_mirrors) = (None, false);
    lighting.ambient_occlusion.take_if(|_| is_mobile);

    let has_projectors = scene.lamps.iter().any(|lamp| lamp.projector.is_some());
    let drops_projections = !is_mobile && (has_projectors || !scene.effects.decals.is_empty());
    if drops_projections || !scene.effects.voxel_gis.is_empty() {
        let scene = Arc::make_mut(&mut request.scene);
        scene.effects.voxel_gis.clear();
        if drops_projections {
            scene.effects.decals.clear();
            scene.lamps.iter_mut().for_each(|lamp| lamp.projector = None);
        }
    }
}
