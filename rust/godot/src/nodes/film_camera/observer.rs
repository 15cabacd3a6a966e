//! How a camera's eye moves.

use geodesic_relativity::Observer;
use godot::prelude::*;

use super::FilmCamera3D;
use crate::engine::convert::dvec3;
use crate::nodes::free_fall::FreeFall3D;

impl FilmCamera3D {
    pub(super) fn falling_body(&self) -> Option<Gd<FreeFall3D>> {
        let mut ancestors = std::iter::successors(self.base().get_parent_node_3d(), |node| node.get_parent_node_3d());
        let chosen = self.chosen_free_fall.and_then(|id| Gd::try_from_instance_id(id).ok());
        chosen.or_else(|| ancestors.find_map(|node| node.try_cast().ok()))
    }

    /// It may move the camera's falling body, and so must come before the camera's pose is read.
    pub(super) fn observer(this: &Gd<Self>) -> Observer {
        let body = this.bind().falling_body();
        let carrier = body.and_then(|mut body| body.bind_mut().observer()).unwrap_or_default();
        let film = this.bind();
        if film.uses_observer_velocity { carrier.passed_at(dvec3(film.observer_velocity)) } else { carrier }
    }
}
