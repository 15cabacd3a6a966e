use godot::classes::node::{InternalMode, ProcessMode};
use godot::classes::notify::Node3DNotification;
use godot::obj::WithBaseField;
use godot::prelude::*;

/// When in a frame a ticker runs. All come after the game's scripts, so they see what those did.
#[derive(Clone, Copy)]
pub enum TickOrder {
    Streamers = 999_997,
    Terrains = 999_998,
    Scatters = 999_999,
    /// Before probes, so that the frame's shared capture is centred on a camera.
    Films = 1_000_000,
    Probes = 1_000_001,
}

/// A hidden child that calls a function on its parent every frame.
///
/// The parent's own processing would not do: a script's `_process` replaces it, and Camera3D switches its internal
/// processing off at will.
#[derive(GodotClass)]
#[class(init, internal, tool, base = Node, rename = GeodesicTicker)]
pub struct Ticker {
    tick: Option<fn(Gd<Node>)>,
    base: Base<Node>,
}

/// Whether a node must set itself up in the tree: it has entered, or the library was reloaded while it was there. A
/// reload keeps only its stored properties and its children.
pub fn has_entered_tree(node: &(impl WithBaseField + Inherits<Node>), what: Node3DNotification) -> bool {
    what == Node3DNotification::ENTER_TREE || is_reloaded_in_tree(node, what)
}

/// The second case of [`has_entered_tree`].
pub fn is_reloaded_in_tree(node: &(impl WithBaseField + Inherits<Node>), what: Node3DNotification) -> bool {
    what == Node3DNotification::EXTENSION_RELOADED && node.to_gd().upcast::<Node>().is_inside_tree()
}

/// For a hidden node whose owner is dropped. It has gone already, unless the library is being reloaded.
pub fn free_if_valid(node: &mut Gd<impl Inherits<Node>>) {
    if node.is_instance_valid() {
        node.upcast_mut().queue_free();
    }
}

impl Ticker {
    /// Must be given every notification. Gives a node its ticker when it [`has_entered_tree`], and returns whether it
    /// has.
    pub fn attach<N>(parent: &mut N, what: Node3DNotification, order: TickOrder, tick: fn(Gd<Node>)) -> bool
    where
        N: WithBaseField + Inherits<Node>,
    {
        if !has_entered_tree(parent, what) {
            return false;
        }
        let (mut node, _released) = (parent.to_gd().upcast::<Node>(), parent.base_mut());
        let mut ticker = Self::of(&node).unwrap_or_else(|| {
            let ticker = Self::new_alloc();
            node.add_child_ex(&ticker).internal(InternalMode::BACK).done();
            ticker
        });
        ticker.bind_mut().tick = Some(tick);
        ticker.set_process_priority(order as i32);
        if !matches!(order, TickOrder::Probes) {
            // Godot's own cameras keep drawing while the game is paused.
            ticker.set_process_mode(ProcessMode::ALWAYS);
        }
        true
    }

    pub fn of(parent: &Node) -> Option<Gd<Self>> {
        let last = parent.get_child_count_ex().include_internal(true).done();
        (0..last).rev().find_map(|index| parent.get_child_ex(index).include_internal(true).done()?.try_cast().ok())
    }
}

#[godot_api]
impl INode for Ticker {
    // Unborrowed, since the tick emits signals whose handlers may do anything to the parent.
    #[func(gd_self)]
    fn process(this: Gd<Self>, _delta: f64) {
        let tick = this.bind().tick;
        if let (Some(tick), Some(parent)) = (tick, this.get_parent()) {
            tick(parent);
        }
    }
}
