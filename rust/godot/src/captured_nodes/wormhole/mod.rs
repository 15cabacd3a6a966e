//! A mouth's script API.

mod link;
mod travel;

use geodesic_optics::Chart;
use godot::classes::notify::Node3DNotification;
use godot::prelude::*;
use godot::register::info::PropertyInfo;
pub use link::Link;
pub use travel::{first_entered, has_mouths, open_links};

use super::boundary::{RADII, omit_unset_radius};
use crate::engine::convert::{daffine, transform};
use crate::engine::inspector::{hide_if, relist};
use crate::engine::property::{assign, reported};
use crate::engine::ticker::arrives;
use crate::engine::warnings::Warns;

/// By their numbers in the script API.
const CHARTS: [Chart; 2] = [Chart::Ellis, Chart::Portal];

/// One mouth of a wormhole, for light, cameras and characters. It is off while hidden.
///
/// Its partner may be in this world, or in a [SubViewport] with its own [World3D].
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct Wormhole3D {
    /// The mouth that this one leads to.
    #[export(node_path = ("Wormhole3D"))]
    other_mouth: NodePath,

    /// How light is bent round the throat, and where it leaves the other mouth.
    #[export(enum = (Ellis = 0, Portal = 1))]
    #[var(set)]
    chart: i64,

    /// The Ellis metric's b. The throat is the sphere of half this radius, and an Ellis one looks about twice as wide.
    #[export(range = (0.001, 20.0, 0.001, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 1.0)]
    throat_radius: f64,

    /// Where the Ellis chart's bend stops. It has no boundary until this is set.
    #[export(range = (0.001, 100.0, 0.001, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 10.0)]
    r_outer: f64,

    /// Whether the bend stops at [member r_outer]. Setting that turns this on.
    #[export]
    #[var(set)]
    bounded: bool,

    /// The outer share of [member r_outer] over which the bend fades to zero, so that it shows no rim.
    #[export(range = (0.0, 1.0, 0.001))]
    #[var(set)]
    edge_fade: f64,

    shown: PackedStringArray,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for Wormhole3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        self.poll_warnings(what);
        let is_in = arrives(self, what);
        if is_in || what == Node3DNotification::EXIT_TREE {
            travel::register(self.base().instance_id(), is_in);
        }
    }

    fn on_validate_property(&self, property: &mut PropertyInfo) {
        let is_portal = CHARTS[self.chart as usize] == Chart::Portal;
        hide_if(property, |name| match name {
            "bounded" => is_portal,
            "r_outer" | "edge_fade" => is_portal || !self.bounded,
            _ => false,
        });
        omit_unset_radius(property, self.bounded);
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.warnings()
    }
}

#[godot_api]
impl Wormhole3D {
    /// Bends light as the Ellis metric does, and joins the two throats smoothly.
    #[constant]
    const CHART_ELLIS: i32 = Chart::Ellis as i32;
    /// No bend: what meets the throat goes on from the far side of the other.
    #[constant]
    const CHART_PORTAL: i32 = Chart::Portal as i32;
    /// The wormholes that one ray may pass. It is exhausted at the next.
    #[constant]
    const MAX_CROSSINGS: u32 = geodesic_optics::MAX_CROSSINGS;

    /// A node went in here: by [method carry], or a camera or a character by itself.
    #[signal]
    pub fn traversed(node: Gd<Node3D>);

    /// The node that [member other_mouth] names, if that is another [Wormhole3D].
    #[func]
    fn get_partner(&self) -> Option<Gd<Wormhole3D>> {
        self.partner().ok()
    }

    /// The same place and pose, seen from the other mouth. If this one is closed it gives an error, and `pose` back.
    #[func(gd_self)]
    fn transform_through(this: Gd<Self>, pose: Transform3D) -> Transform3D {
        let link = this.bind().link();
        reported(&this, "transform_through", link)
            .map_or(pose, |link| transform(&link.mouth_pair.pose(daffine(pose)).as_affine3a()))
    }

    /// Moves a node to [method transform_through] its own, and turns a body's velocity with it. In another world it
    /// becomes the other mouth's sibling. False, with an error, if this mouth is closed or the node holds either.
    #[func(gd_self)]
    fn carry(this: Gd<Self>, node: Option<Gd<Node3D>>) -> bool {
        let link = this.bind().link();
        let node = node.filter(|node| node.is_inside_tree()).ok_or("the node is null or not in the scene tree");
        let result = link.and_then(|link| node.and_then(|node| link.carry(node)));
        reported(&this, "carry", result).is_some()
    }

    /// What is wrong with it or its partner, as the editor shows it.
    #[func]
    fn get_warnings(&self) -> PackedStringArray {
        self.warnings()
    }

    #[func]
    fn set_chart(&mut self, value: i64) {
        assign(self, "chart", value, 0..=CHARTS.len() as i64 - 1, |mouth| &mut mouth.chart);
        relist(self);
    }

    #[func]
    fn set_throat_radius(&mut self, value: f64) {
        assign(self, "throat_radius", value, RADII, |mouth| &mut mouth.throat_radius);
    }

    #[func]
    fn set_r_outer(&mut self, value: f64) {
        let was_bounded = self.bounded;
        self.bounded |= RADII.contains(&value);
        assign(self, "r_outer", value, RADII, |mouth| &mut mouth.r_outer);
        if self.bounded != was_bounded {
            relist(self);
        }
    }

    #[func]
    fn set_bounded(&mut self, value: bool) {
        assign(self, "bounded", value, false..=true, |mouth| &mut mouth.bounded);
        relist(self);
    }

    #[func]
    fn set_edge_fade(&mut self, value: f64) {
        assign(self, "edge_fade", value, 0.0..=1.0, |mouth| &mut mouth.edge_fade);
    }
}
