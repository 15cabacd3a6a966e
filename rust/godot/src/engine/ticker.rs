use godot::classes::node::{InternalMode, ProcessMode};
use godot::classes::notify::Node3DNotification;
use godot::obj::WithBaseField;
use godot::prelude::*;

/// When in a frame a ticker runs. All come after the game's scripts, so they see what those did.
#[derive(Clone, Copy)]
pub enum Turn {
    Terrains = 999_999,
    /// Before probes, so that the frame's shared capture is centred on a film.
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

/// Whether a node must take its place in the tree: it has entered, or the library was reloaded while it was there. A
/// reload keeps only its stored properties and its children.
pub fn arrives(node: &(impl WithBaseField + Inherits<Node>), what: Node3DNotification) -> bool {
    what == Node3DNotification::ENTER_TREE || is_revived(node, what)
}

/// The second case of [`arrives`].
pub fn is_revived(node: &(impl WithBaseField + Inherits<Node>), what: Node3DNotification) -> bool {
    what == Node3DNotification::EXTENSION_RELOADED && node.to_gd().upcast::<Node>().is_inside_tree()
}

/// For a hidden node whose maker is dropped. It has gone already, unless the library is being reloaded.
pub fn discard(node: &mut Gd<impl Inherits<Node>>) {
    if node.is_instance_valid() {
        node.upcast_mut().queue_free();
    }
}

impl Ticker {
    /// Must be given every notification. Sees to it that a node that [`arrives`] has its ticker, and returns whether
    /// it did arrive.
    pub fn attach<N>(parent: &mut N, what: Node3DNotification, turn: Turn, tick: fn(Gd<Node>)) -> bool
    where
        N: WithBaseField + Inherits<Node>,
    {
        if !arrives(parent, what) {
            return false;
        }
        let (mut node, _released) = (parent.to_gd().upcast::<Node>(), parent.base_mut());
        let mut ticker = Self::of(&node).unwrap_or_else(|| {
            let ticker = Self::new_alloc();
            node.add_child_ex(&ticker).internal(InternalMode::BACK).done();
            ticker
        });
        ticker.bind_mut().tick = Some(tick);
        ticker.set_process_priority(turn as i32);
        if !matches!(turn, Turn::Probes) {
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
