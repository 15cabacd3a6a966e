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
use crate::engine::inspector::{hide_if, refresh_inspector};
use crate::engine::property::{ok_or_report, set_in_range};
use crate::engine::ticker::has_entered_tree;
use crate::engine::warnings::PolledWarnings;

/// By their numbers in the script API.
const CHARTS: [Chart; 2] = [Chart::Ellis, Chart::Portal];

/// One mouth (end) of a wormhole, which light, cameras and characters can go through.
///
/// What enters its throat, a sphere at its centre, comes out of [member other_mouth]. That mouth may be in this world,
/// or in a [SubViewport] with its own [World3D]. A mouth is off while it is hidden.
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct Wormhole3D {
    /// The mouth that this one leads to.
    #[export(node_path = ("Wormhole3D"))]
    other_mouth: NodePath,

    /// The kind of wormhole. It decides how light bends around the throat, and where it leaves the other mouth.
    #[export(enum = (Ellis = 0, Portal = 1))]
    #[var(set)]
    chart: i64,

    /// The size of the wormhole (`b` in the Ellis metric). The throat is a sphere whose radius is half of this. With
    /// [constant CHART_ELLIS] it looks about twice as wide as that sphere.
    #[export(range = (0.001, 20.0, 0.001, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 1.0)]
    throat_radius: f64,

    /// The distance at which [constant CHART_ELLIS] stops bending light. There is no boundary until this is set.
    #[export(range = (0.001, 100.0, 0.001, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 10.0)]
    r_outer: f64,

    /// If `true`, light bends only within [member r_outer]. Setting [member r_outer] turns this on.
    #[export]
    #[var(set)]
    bounded: bool,

    /// The outer fraction of [member r_outer] over which the bend fades to zero, so that there is no visible edge.
    #[export(range = (0.0, 1.0, 0.001))]
    #[var(set)]
    edge_fade: f64,

    shown_warnings: PackedStringArray,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for Wormhole3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        self.poll_warnings(what);
        let is_in = has_entered_tree(self, what);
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
    /// A physical wormhole (the Ellis metric). It bends the light around it, and joins the two throats smoothly.
    #[constant]
    const CHART_ELLIS: i32 = Chart::Ellis as i32;
    /// A portal that does not bend light. What enters the throat continues from the far side of the other throat.
    #[constant]
    const CHART_PORTAL: i32 = Chart::Portal as i32;
    /// The number of wormholes that one ray may go through. At the next, it stops with
    /// [constant SceneSnapshot.STATUS_EXHAUSTED].
    #[constant]
    const MAX_CROSSINGS: u32 = geodesic_optics::MAX_CROSSINGS;

    /// Emitted when a node goes in at this mouth: through [method carry], or when a camera or a character moves into
    /// it.
    #[signal]
    pub fn traversed(node: Gd<Node3D>);

    /// Returns the node at [member other_mouth], if that is another [Wormhole3D].
    #[func]
    fn get_partner(&self) -> Option<Gd<Wormhole3D>> {
        self.partner().ok()
    }

    /// Returns the global transform that `pose` has after it goes through the wormhole. If this mouth is closed, it
    /// prints an error and returns `pose`.
    #[func(gd_self)]
    fn transform_through(this: Gd<Self>, pose: Transform3D) -> Transform3D {
        let link = this.bind().link();
        ok_or_report(&this, "transform_through", link)
            .map_or(pose, |link| transform(&link.mouth_pair.pose(daffine(pose)).as_affine3a()))
    }

    /// Moves a node through the wormhole, as [method transform_through] says, and rotates a body's velocity to match.
    /// If the other mouth is in another world, the node becomes its sibling. It prints an error and returns `false` if
    /// this mouth is closed, or if the node is or contains one of the mouths.
    #[func(gd_self)]
    fn carry(this: Gd<Self>, node: Option<Gd<Node3D>>) -> bool {
        let link = this.bind().link();
        let node = node.filter(|node| node.is_inside_tree()).ok_or("the node is null or not in the scene tree");
        let result = link.and_then(|link| node.and_then(|node| link.carry(node)));
        ok_or_report(&this, "carry", result).is_some()
    }

    /// Returns the configuration warnings that the editor shows for this node.
    #[func]
    fn get_warnings(&self) -> PackedStringArray {
        self.warnings()
    }

    #[func]
    fn set_chart(&mut self, value: i64) {
        set_in_range(self, "chart", value, 0..=CHARTS.len() as i64 - 1, |mouth| &mut mouth.chart);
        refresh_inspector(self);
    }

    #[func]
    fn set_throat_radius(&mut self, value: f64) {
        set_in_range(self, "throat_radius", value, RADII, |mouth| &mut mouth.throat_radius);
    }

    #[func]
    fn set_r_outer(&mut self, value: f64) {
        let was_bounded = self.bounded;
        self.bounded |= RADII.contains(&value);
        set_in_range(self, "r_outer", value, RADII, |mouth| &mut mouth.r_outer);
        if self.bounded != was_bounded {
            refresh_inspector(self);
        }
    }

    #[func]
    fn set_bounded(&mut self, value: bool) {
        set_in_range(self, "bounded", value, false..=true, |mouth| &mut mouth.bounded);
        refresh_inspector(self);
    }

    #[func]
    fn set_edge_fade(&mut self, value: f64) {
        set_in_range(self, "edge_fade", value, 0.0..=1.0, |mouth| &mut mouth.edge_fade);
    }
}
