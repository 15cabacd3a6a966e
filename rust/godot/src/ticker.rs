use godot::classes::node::ProcessMode;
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

impl Ticker {
    pub fn create(turn: Turn, tick: fn(Gd<Node>)) -> Gd<Self> {
        let mut ticker = Gd::from_init_fn(|base| Self { tick: Some(tick), base });
        ticker.set_process_priority(turn as i32);
        if !matches!(turn, Turn::Probes) {
            // Godot's own cameras keep drawing while the game is paused.
            ticker.set_process_mode(ProcessMode::ALWAYS);
        }
        ticker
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
