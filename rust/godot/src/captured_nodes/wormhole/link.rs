//! Where a mouth leads, or why it is closed.

use geodesic_collision::{Doorway, Frame, Portal};
use geodesic_geometry::PlacementError;
use geodesic_optics::{Chart, Edge, Mouth, MouthPair};
use glam::{DMat3, DVec2};
use godot::prelude::*;

use super::Wormhole3D;
use crate::engine::convert::{placement, vec2};
use crate::engine::property::node_at;
use crate::engine::warnings::PolledWarnings;

/// Why nothing goes through, and what to do about it.
pub type ClosedReason = &'static str;

/// At this many throat radii, the Ellis index is within 1% of 1.
const STRONG_BEND: f64 = 5.0;

/// An open mouth and its partner, as they are now.
pub struct Link {
    pub entrance: Gd<Wormhole3D>,
    pub exit: Gd<Wormhole3D>,
    pub mouth_pair: MouthPair,
}

impl Link {
    pub fn changes_world(&self) -> bool {
        self.entrance.get_world_3d() != self.exit.get_world_3d()
    }

    /// As bodies meet it, if it is flat.
    pub fn portal(&self) -> Option<Portal> {
        let doorway = |mouth: &Mouth| {
            let DMat3 { x_axis: x, y_axis: y, z_axis: z } = mouth.world_from_unit().matrix3;
            let normal = z.normalize();
            let up = y.reject_from_normalized(normal).normalize();
            let frame = Frame { axes: DMat3::from_cols(up.cross(normal), up, normal), origin: mouth.center() };
            Doorway { frame, half_size: DVec2::new(x.length(), y.length()), is_ellipse: mouth.chart == Chart::Ellipse }
        };
        let MouthPair { from, to } = &self.mouth_pair;
        let is_exit_in_same_world = from.chart.is_flat().then(|| !self.changes_world())?;
        Some(Portal { entrance: doorway(from), exit: doorway(to), is_exit_in_same_world })
    }
}

impl Wormhole3D {
    /// It must be in the tree.
    pub fn mouth(&self) -> Result<Mouth, PlacementError> {
        let placement = placement(self.base().get_global_transform())?;
        match self.effective_chart() {
            chart if chart.is_flat() => Mouth::flat(&placement, vec2(self.size), chart),
            chart => Ok(Mouth { placement, throat: self.throat_radius as f32 / 2.0, chart }),
        }
    }

    pub fn edge(&self) -> Edge {
        Edge { radius: if self.bounded { self.r_outer as f32 } else { f32::INFINITY }, fade: self.edge_fade as f32 }
    }

    /// How far its bend is strong enough for another mouth's to spoil it.
    fn strong_radius(&self) -> f32 {
        (if self.bounded { self.r_outer } else { STRONG_BEND * self.throat_radius }) as f32
    }

    pub fn link(&self) -> Result<Link, ClosedReason> {
        let (entrance, exit) = (self.to_gd(), self.partner()?);
        if !entrance.is_inside_tree() {
            return Err("it is not in the scene tree. Add it");
        }
        if !(exit.is_inside_tree() && exit.is_visible_in_tree()) {
            return Err("other_mouth is hidden. Show it");
        }
        let from = self.mouth().map_err(|_| "its transform is flat or not finite. Reset it")?;
        let to = exit.bind().mouth().map_err(|_| "the transform of other_mouth is flat or not finite. Reset it")?;
        let link = Link { entrance, exit, mouth_pair: MouthPair { from, to } };
        if from.chart.is_flat() != to.chart.is_flat() {
            return Err("one of the two mouths is flat and the other is a sphere. Give both the same shape");
        }
        if !from.chart.is_flat() && from.overlaps(from.throat, &to, to.throat) && !link.changes_world() {
            return Err("its throat overlaps that of other_mouth. Move them apart, or lower throat_radius");
        }
        Ok(link)
    }

    pub(super) fn partner(&self) -> Result<Gd<Self>, ClosedReason> {
        if self.other_mouth.is_empty() {
            return Err("other_mouth is empty. Set it to a second Wormhole3D");
        }
        let node = node_at(&self.base(), &self.other_mouth)
            .ok_or("other_mouth names a node that is missing or freed. Set it again")?;
        let partner = node.try_cast::<Self>().map_err(|_| "other_mouth is not a Wormhole3D. Set it to one")?;
        if partner == self.to_gd() {
            Err("other_mouth is this mouth itself. Set it to a second Wormhole3D")
        } else {
            Ok(partner)
        }
    }
}

impl PolledWarnings for Wormhole3D {
    fn warnings(&self) -> PackedStringArray {
        let mut warnings = PackedStringArray::new();
        let is_ellis = self.effective_chart() == Chart::Ellis;
        if is_ellis && self.bounded && self.r_outer <= self.throat_radius / 2.0 {
            warnings.push("r_outer is inside the throat, at half of throat_radius, so nothing bends. Raise r_outer.");
        }
        match self.link() {
            Err(why) => warnings.push(&format!("It is closed, and rays that meet its throat are exhausted: {why}.")),
            Ok(Link { mouth_pair: MouthPair { from, to }, .. }) if from.chart != to.chart && !from.chart.is_flat() => {
                warnings.push("other_mouth has another chart, so the way back differs from the way there. Give both the same chart.");
            }
            Ok(link) => {
                let (MouthPair { from, to }, reach) = (link.mouth_pair, link.exit.bind().strong_radius());
                if is_ellis && from.overlaps(self.strong_radius(), &to, reach) && !link.changes_world() {
                    warnings.push("Its bend overlaps that of other_mouth. They add, as an approximation. Move them apart, or lower r_outer.");
                }
            }
        }
        warnings
    }

    fn shown_warnings(&mut self) -> &mut PackedStringArray {
        &mut self.shown_warnings
    }
}
