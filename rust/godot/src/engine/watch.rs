//! Notices that something in the engine has changed, by its signals.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use godot::classes::Engine;
use godot::prelude::*;
use rustc_hash::FxHashMap;

/// What a signal sets.
#[derive(Clone)]
struct SignalFlags {
    fired: Arc<AtomicBool>,
    count: Arc<AtomicU64>,
}

impl SignalFlags {
    fn raise(&self) {
        self.fired.store(true, Ordering::Relaxed);
        self.count.fetch_add(1, Ordering::Release);
    }
}

/// Receives signals in the editor, where the binding warns of any closure that was ever connected. Only resources are
/// watched there, and their signal has no arguments.
#[derive(GodotClass)]
#[class(no_init, internal, tool, base = RefCounted, rename = GeodesicListener)]
struct Listener {
    flags: SignalFlags,
}

#[godot_api]
impl Listener {
    #[func]
    fn on_signal(&self) {
        self.flags.raise();
    }
}

/// Listens to an object without keeping it alive.
pub struct SignalWatch {
    object: InstanceId,
    signals: &'static [&'static str],
    listener: Callable,
    _receiver: Option<Gd<Listener>>,
    fired: Arc<AtomicBool>,
}

impl SignalWatch {
    pub fn new(object: Gd<Object>, signals: &'static [&'static str]) -> Self {
        Self::counted(object, signals, Arc::default())
    }

    /// Each signal also adds one to `count`.
    fn counted(mut object: Gd<Object>, signals: &'static [&'static str], count: Arc<AtomicU64>) -> Self {
        let fired = Arc::new(AtomicBool::new(false));
        let flags = SignalFlags { fired: fired.clone(), count };
        let receiver = Engine::singleton().is_editor_hint().then(|| Gd::from_object(Listener { flags: flags.clone() }));
        let listener = match &receiver {
            Some(receiver) => receiver.callable("on_signal"),
            // Resources may be edited on any thread.
            None => Callable::from_sync_fn("geodesic_watch", move |_| flags.raise()),
        };
        for signal in signals {
            object.connect(*signal, &listener);
        }
        Self { object: object.instance_id(), signals, listener, _receiver: receiver, fired }
    }

    /// Whether a signal has come since this was last asked.
    pub fn take(&self) -> bool {
        self.fired.swap(false, Ordering::Relaxed)
    }

    /// What [`take`](Self::take) would say.
    pub fn has_fired(&self) -> bool {
        self.fired.load(Ordering::Relaxed)
    }
}

impl Drop for SignalWatch {
    fn drop(&mut self) {
        if let Ok(mut object) = Gd::<Object>::try_from_instance_id(self.object) {
            for signal in self.signals {
                if object.is_connected(*signal, &self.listener) {
                    object.disconnect(*signal, &self.listener);
                }
            }
        }
    }
}

/// A value that a node makes from its properties, of which one may hold a resource. It is kept until that resource
/// changes, or it is cleared.
pub struct WatchedValue<T>(RefCell<Option<(Option<SignalWatch>, T)>>);

impl<T> Default for WatchedValue<T> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<T: Clone> WatchedValue<T> {
    pub fn get<R: Inherits<Object>>(&self, resource: Option<&Gd<R>>, read: impl FnOnce() -> T) -> T {
        if let Some((watch, value)) = &*self.0.borrow()
            && !watch.as_ref().is_some_and(SignalWatch::take)
        {
            return value.clone();
        }
        let watch = resource.map(|it| SignalWatch::new(it.clone().upcast(), &["changed"]));
        let value = read();
        self.0.replace(Some((watch, value.clone())));
        value
    }

    pub fn clear(&mut self) {
        self.0.take();
    }
}

/// What was read from each resource, kept until the resource changes or is freed.
pub struct ResourceCache<T> {
    entries: FxHashMap<InstanceId, (SignalWatch, T)>,
    changes: Arc<AtomicU64>,
}

impl<T> Default for ResourceCache<T> {
    fn default() -> Self {
        Self { entries: FxHashMap::default(), changes: Arc::default() }
    }
}

impl<T: Clone> ResourceCache<T> {
    pub fn has<R: Inherits<Object>>(&self, resource: &Gd<R>) -> bool {
        self.entries.contains_key(&resource.instance_id())
    }

    pub fn get<R: Inherits<Object>>(&mut self, resource: &Gd<R>, read: impl FnOnce() -> T) -> T {
        self.get_if(resource, |_| true, read)
    }

    /// What is kept for a resource, unless it has changed since. It makes no call to the engine.
    pub fn peek(&self, id: InstanceId) -> Option<&T> {
        self.entries.get(&id).filter(|(watch, _)| !watch.has_fired()).map(|(_, value)| value)
    }

    /// `is_current` catches the changes for which Godot emits no signal.
    pub fn get_if<R: Inherits<Object>>(
        &mut self,
        resource: &Gd<R>,
        is_current: impl FnOnce(&T) -> bool,
        read: impl FnOnce() -> T,
    ) -> T {
        let id = resource.instance_id();
        if let Some((watch, value)) = self.entries.get_mut(&id) {
            if watch.take() || !is_current(value) {
                *value = read();
            }
            return value.clone();
        }
        let value = read();
        self.entries.insert(
            id,
            (SignalWatch::counted(resource.clone().upcast(), &["changed"], self.changes.clone()), value.clone()),
        );
        value
    }

    /// How often any of its resources has said that it changed.
    pub fn changes(&self) -> u64 {
        self.changes.load(Ordering::Acquire)
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn forget_freed(&mut self) {
        self.entries.retain(|id, _| id.lookup_validity());
    }
}
