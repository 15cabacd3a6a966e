//! A mouth's script API.

mod link;
mod registry;
mod rigid_bodies;
mod travel;
mod wall_opening;

use geodesic_optics::Chart;
use godot::classes::notify::Node3DNotification;
use godot::prelude::*;
use godot::register::info::PropertyInfo;
pub use link::Link;
pub use registry::{Region, first_entered, has_flat_mouths, has_spherical_mouths, open_links};

use super::boundary::{RADII, omit_unset_radius};
use crate::engine::convert::{daffine, transform};
use crate::engine::inspector::{hide_if, refresh_inspector};
use crate::engine::property::{check_range, ok_or_report, set_in_range};
use crate::engine::ticker::has_entered_tree;
use crate::engine::warnings::PolledWarnings;

/// By their numbers in the script API.
const CHARTS: [Chart; 2] = [Chart::Ellis, Chart::Portal];

/// The same for the shapes. A sphere's chart is chosen by a property.
const SHAPES: [Option<Chart>; 3] = [None, Some(Chart::Rectangle), Some(Chart::Ellipse)];
/// The least and greatest width or height of a flat mouth, in metres.
const SIZES: std::ops::RangeInclusive<f32> = 0.01..=10_000.0;

/// One mouth (end) of a wormhole, which light, cameras and characters can go through.
///
/// What enters its throat, a sphere at its centre, comes out of [member other_mouth]. That mouth may be in this world,
/// or in a [SubViewport] with its own [World3D]. A mouth is off while it is hidden.
///
/// With a flat [member shape] it is a door instead. Set in a wall or a floor, it also lets crowds and rigid bodies
/// through.
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct Wormhole3D {
    /// The mouth that this one leads to.
    #[export(node_path = ("Wormhole3D"))]
    other_mouth: NodePath,

    /// A sphere, or a flat portal whose front faces +Z. What goes into the front of a flat mouth comes out of the front
    /// of the other.
    #[export(enum = (Sphere = 0, Rectangle = 1, Ellipse = 2))]
    #[var(set)]
    shape: i64,

    /// The width and height of a flat mouth, which is centred on the node.
    #[export]
    #[var(set)]
    #[init(val = Vector2::new(1.4, 2.2))]
    size: Vector2,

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
            self.register(is_in);
        }
    }

    fn on_validate_property(&self, property: &mut PropertyInfo) {
        let is_portal = self.effective_chart() != Chart::Ellis;
        hide_if(property, |name| match name {
            "size" => !self.effective_chart().is_flat(),
            "chart" | "throat_radius" => self.effective_chart().is_flat(),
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
    /// The throat is a sphere, which can be entered from any side.
    #[constant]
    const SHAPE_SPHERE: i32 = 0;
    /// A flat portal with straight sides.
    #[constant]
    const SHAPE_RECTANGLE: i32 = 1;
    /// A flat portal with a round outline.
    #[constant]
    const SHAPE_ELLIPSE: i32 = 2;
    /// The number of wormholes that one ray may go through. At the next, it stops with
    /// [constant SceneSnapshot.STATUS_EXHAUSTED].
    #[constant]
    const MAX_CROSSINGS: u32 = geodesic_optics::MAX_CROSSINGS;

    /// Emitted when a node goes in at this mouth: through [method carry], or when a camera, a character or a rigid
    /// body moves into it.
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
    fn set_shape(&mut self, value: i64) {
        set_in_range(self, "shape", value, 0..=SHAPES.len() as i64 - 1, |mouth| &mut mouth.shape);
        self.update_registration();
        refresh_inspector(self);
    }

    #[func]
    fn set_size(&mut self, value: Vector2) {
        if check_range(self.to_gd().upcast(), "size.x", value.x, SIZES) {
            self.size.x = if SIZES.contains(&value.y) { value.x } else { self.size.x };
            set_in_range(self, "size.y", value.y, SIZES, |mouth| &mut mouth.size.y);
            self.update_registration();
        }
    }

    #[func]
    fn set_chart(&mut self, value: i64) {
        set_in_range(self, "chart", value, 0..=CHARTS.len() as i64 - 1, |mouth| &mut mouth.chart);
        refresh_inspector(self);
    }

    #[func]
    fn set_throat_radius(&mut self, value: f64) {
        set_in_range(self, "throat_radius", value, RADII, |mouth| &mut mouth.throat_radius);
        self.update_registration();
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

impl Wormhole3D {
    fn effective_chart(&self) -> Chart {
        SHAPES[self.shape as usize].unwrap_or(CHARTS[self.chart as usize])
    }

    /// The drawn nodes of the bodies that are in its opening.
    pub fn drawn_travellers(&self) -> Vec<InstanceId> {
        let link = self.effective_chart().is_flat().then(|| self.link().ok()).flatten();
        link.map(|link| rigid_bodies::drawn_travellers(&link)).unwrap_or_default()
    }

    fn update_registration(&self) {
        if self.base().is_inside_tree() {
            self.register(true);
        }
    }

    fn register(&self, is_in_tree: bool) {
        let is_flat = self.effective_chart().is_flat();
        let radius = if is_flat { self.size.length() } else { self.throat_radius as f32 } / 2.0;
        registry::register(self.base().instance_id(), is_in_tree.then_some((radius, is_flat)));
        rigid_bodies::follow_registry();
    }
}
