use godot::prelude::*;

/// Lets tests make workers panic. It is hidden, and is reached by `ClassDB.class_call_static`.
#[derive(GodotClass)]
#[class(no_init, internal, base = Object)]
struct GeodesicFaultInjection;

#[godot_api]
impl GeodesicFaultInjection {
    /// The next `count` pieces of shared work panic. Returns how many of those asked for before did not.
    #[func]
    fn arm(count: u32) -> u32 {
        geodesic_pool::fault_injection::arm(count)
    }
}
