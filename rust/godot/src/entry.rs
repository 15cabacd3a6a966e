//! The library's entry point, which lets it load in a build of Godot that lacks some classes.
//!
//! The binding looks up every method of every class when it starts, and panics at the first that is missing. Its lazy
//! tables cannot be used with threads. So it is given an interface of ours, in which a lookup only notes the method's
//! name, and the first call finds it. A call of a missing method reports that, and returns the default value.

use std::ffi::{CStr, c_char, c_void};
use std::ptr::null_mut;
use std::sync::atomic::{AtomicPtr, Ordering};

use godot::prelude::*;
use godot::sys::{self, GodotFfi};

use crate::engine::classes;

type Function = unsafe extern "C" fn();
type GetFunction = unsafe extern "C" fn(*const c_char) -> Option<Function>;
type Name = sys::GDExtensionConstStringNamePtr;
type Bind = sys::GDExtensionMethodBindPtr;
type Instance = sys::GDExtensionObjectPtr;
type Library = sys::GDExtensionClassLibraryPtr;

/// Declares, for each of Godot's functions that is replaced, a function of the same name that calls Godot's own.
macro_rules! replaced {
    ($($name:ident($($argument:ident: $type:ty),*) $(-> $result:ty)?;)*) => {
        mod engine {
            use super::*;

            #[allow(non_upper_case_globals, reason = "each has the name of its function")]
            pub mod pointers {
                $(pub static $name: super::AtomicPtr<super::c_void> = super::AtomicPtr::new(super::null_mut());)*
            }

            $(#[inline(always)]
            pub unsafe fn $name($($argument: $type),*) $(-> $result)? {
                let pointer = pointers::$name.load(Ordering::Relaxed);
                // SAFETY: `get_function` stored it before it handed out its replacement, and this is its signature.
                unsafe { std::mem::transmute::<*mut c_void, unsafe extern "C" fn($($type),*) $(-> $result)?>(pointer)($($argument),*) }
            })*
        }

        /// Our function for one of Godot's, which is kept.
        fn replacement(name: &[u8], original: Function) -> Function {
            $(if name == stringify!($name).as_bytes() {
                engine::pointers::$name.store(original as *mut c_void, Ordering::Relaxed);
                // SAFETY: the binding casts it back to this signature before it calls it.
                return unsafe { std::mem::transmute::<unsafe extern "C" fn($($type),*) $(-> $result)?, Function>($name) };
            })*
            original
        }
    };
}

replaced! {
    classdb_get_method_bind(class: Name, method: Name, hash: i64) -> Bind;
    object_method_bind_ptrcall(bind: Bind, instance: Instance, arguments: *const sys::GDExtensionConstTypePtr, result: sys::GDExtensionTypePtr);
    object_method_bind_call(
        bind: Bind,
        instance: Instance,
        arguments: *const sys::GDExtensionConstVariantPtr,
        count: i64,
        result: sys::GDExtensionUninitializedVariantPtr,
        error: *mut sys::GDExtensionCallError
    );
    global_get_singleton(name: Name) -> Instance;
    classdb_register_extension_class4(library: Library, class: Name, base: Name, info: *const sys::GDExtensionClassCreationInfo4);
    classdb_unregister_extension_class(library: Library, class: Name);
}

/// Godot's own [`GetFunction`].
static GET_FUNCTION: AtomicPtr<c_void> = AtomicPtr::new(null_mut());

/// The symbol that `geodesic.gdextension` names.
#[unsafe(no_mangle)]
unsafe extern "C" fn gdext_rust_init(
    get_original: sys::GDExtensionInterfaceGetProcAddress,
    library: Library,
    initialization: *mut sys::GDExtensionInitialization,
) -> sys::GDExtensionBool {
    let Some(get_original) = get_original else { return 0 };
    GET_FUNCTION.store(get_original as *mut c_void, Ordering::Relaxed);
    // SAFETY: the arguments are Godot's, but for an interface that keeps the same contracts.
    unsafe { crate::geodesic_start_binding(Some(get_function), library, initialization) }
}

unsafe extern "C" fn get_function(name: *const c_char) -> Option<Function> {
    // SAFETY: the entry point stored a function of this type, and the binding passes a C string.
    unsafe {
        let original = std::mem::transmute::<*mut c_void, GetFunction>(GET_FUNCTION.load(Ordering::Relaxed))(name)?;
        Some(replacement(CStr::from_ptr(name).to_bytes(), original))
    }
}

/// What the binding holds in place of Godot's `MethodBind`. It is never freed, since a call may come at any time until
/// the library is unloaded.
struct Method {
    /// Null until it has been found.
    bind: AtomicPtr<c_void>,
    /// The class's and its own, with a dot between them. A `StringName` would have to be released before Godot ends.
    name: Box<str>,
    hash: i64,
}

impl Method {
    /// # Safety
    /// `bind` must come from [`classdb_get_method_bind`].
    #[inline(always)]
    unsafe fn find(bind: Bind) -> Option<Bind> {
        // SAFETY: that function leaks a `Method`.
        let method = unsafe { &*bind.cast::<Self>() };
        let found = method.bind.load(Ordering::Acquire);
        if found.is_null() { method.look_up() } else { Some(found.cast_const().cast()) }
    }

    #[cold]
    fn look_up(&self) -> Option<Bind> {
        let (class, name) = self.name.split_once('.')?;
        if classes::was_missing(&self.name) || !classes::has_named(class) {
            return None;
        }
        let (class, name) = (StringName::from(class), StringName::from(name));
        // SAFETY: both names outlive the call.
        let bind = unsafe { engine::classdb_get_method_bind(class.string_sys(), name.string_sys(), self.hash) };
        if bind.is_null() {
            classes::report_missing(&self.name, classes::UNKNOWN_FEATURE);
            return None;
        }
        self.bind.store(bind.cast_mut().cast(), Ordering::Release);
        Some(bind)
    }
}

/// # Safety
/// `name` must point to a `StringName`.
unsafe fn text(name: Name) -> String {
    // SAFETY: this makes a copy of it.
    unsafe { StringName::new_from_sys(name.cast()) }.to_string()
}

unsafe extern "C" fn classdb_get_method_bind(class: Name, method: Name, hash: i64) -> Bind {
    // SAFETY: the binding passes two names.
    let name = unsafe { [text(class), text(method)] }.join(".").into();
    Box::into_raw(Box::new(Method { bind: AtomicPtr::default(), name, hash })).cast_const().cast()
}

/// The binding fills `result` with a default value before the call.
unsafe extern "C" fn object_method_bind_ptrcall(
    bind: Bind,
    instance: Instance,
    arguments: *const sys::GDExtensionConstTypePtr,
    result: sys::GDExtensionTypePtr,
) {
    // SAFETY: the binding has only our methods, and the other arguments are passed on as they came.
    unsafe {
        if let Some(bind) = Method::find(bind) {
            engine::object_method_bind_ptrcall(bind, instance, arguments, result);
        }
    }
}

unsafe extern "C" fn object_method_bind_call(
    bind: Bind,
    instance: Instance,
    arguments: *const sys::GDExtensionConstVariantPtr,
    count: i64,
    result: sys::GDExtensionUninitializedVariantPtr,
    error: *mut sys::GDExtensionCallError,
) {
    // SAFETY: as above. `result` must be given a value in any case, and the binding always passes an `error`.
    unsafe {
        match Method::find(bind) {
            Some(bind) => engine::object_method_bind_call(bind, instance, arguments, count, result, error),
            None => {
                sys::interface_fn!(variant_new_nil)(result);
                (*error).error = sys::GDEXTENSION_CALL_ERROR_INVALID_METHOD;
            }
        }
    }
}

/// The binding panics at a null singleton, even in a destructor. So `Engine` stands in for one whose class is missing.
/// Only the methods of `Object` can reach it, because a class that has once been missing stays so.
unsafe extern "C" fn global_get_singleton(name: Name) -> Instance {
    // SAFETY: the binding passes a name, and ours outlives the call.
    unsafe {
        let text = text(name);
        if classes::has_named(&text) {
            engine::global_get_singleton(name)
        } else {
            engine::global_get_singleton(StringName::from("Engine").string_sys())
        }
    }
}

/// A class whose base is missing is left out, with an error that says why. The binding then skips its members.
unsafe extern "C" fn classdb_register_extension_class4(
    library: Library,
    class: Name,
    base: Name,
    info: *const sys::GDExtensionClassCreationInfo4,
) {
    // SAFETY: the binding passes two names, and the arguments are passed on as they came.
    unsafe {
        if classes::has_for(&text(base), &text(class)) {
            engine::classdb_register_extension_class4(library, class, base, info);
        }
    }
}

unsafe extern "C" fn classdb_unregister_extension_class(library: Library, class: Name) {
    // SAFETY: as above. The tag is only compared.
    unsafe {
        if !sys::interface_fn!(classdb_get_class_tag)(class).is_null() {
            engine::classdb_unregister_extension_class(library, class);
        }
    }
}
