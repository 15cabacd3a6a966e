//! The values that were read from a BaseMaterial3D, to be compared with it later.
//!
//! Reading is a function of those values alone. So while each is the same the result is too, and a getter that the
//! reading never reached need not be called.
//!
//! A material has some thirty. The binding looks its object up again for each call, which takes longer than the call,
//! so they are compared through the engine's C interface.

use std::cell::RefCell;
use std::sync::OnceLock;

use godot::classes::BaseMaterial3D;
use godot::classes::base_material_3d::{
    BlendMode, CullMode, DepthDrawMode, DiffuseMode, EmissionOperator, Feature, Flags, SpecularMode, TextureChannel,
    TextureFilter,
};
use godot::obj::EngineEnum;
use godot::prelude::*;
use godot::sys::{self, ClassMethodBind};

/// What a getter with no argument returns. It fits in a [`Bits`].
pub trait Returned {
    /// The hash of such a method in Godot's `extension_api.json`, which depends only on its signature.
    const HASH: i64;
}

macro_rules! returned {
    ($($type:ty = $hash:literal),* $(,)?) => { $(impl Returned for $type { const HASH: i64 = $hash; })* };
}

returned! {
    f32 = 1740695150,
    i32 = 3905245786,
    Vector3 = 3360562783,
    Color = 3444240500,
    BlendMode = 4022690962,
    CullMode = 1941499586,
    DepthDrawMode = 2578197639,
    DiffuseMode = 3973617136,
    EmissionOperator = 974205018,
    SpecularMode = 2569953298,
    TextureChannel = 568133867,
    TextureFilter = 3289213076,
}

const GET_FLAG_HASH: i64 = 1286410065;
const GET_FEATURE_HASH: i64 = 1965241794;

/// Calls one of a [`Recorder`]'s material's getters, and records the result. An enum comes with its property's name.
macro_rules! polled {
    ($recorder:expr, $method:ident) => {
        polled!(@record $recorder, $method, $recorder.signalled.$method())
    };
    ($recorder:expr, $method:ident, $property:literal) => {
        polled!(@record $recorder, $method, read_enum($recorder.signalled, $property, || $recorder.signalled.$method()))
    };
    (@record $recorder:expr, $method:ident, $value:expr) => {{
        static GETTER: $crate::capture::materials::polled::Getter = $crate::capture::materials::polled::Getter::named(stringify!($method));
        $recorder.record(&GETTER, $value)
    }};
}
pub(super) use polled;

/// A value as the engine returns it.
type Bits = [u64; 2];

/// A method of BaseMaterial3D, which is looked up once.
pub struct Getter {
    name: &'static str,
    bind: OnceLock<ClassMethodBind>,
}

impl Getter {
    pub const fn named(name: &'static str) -> Self {
        Self { name, bind: OnceLock::new() }
    }

    fn bind(&self, hash: i64) -> ClassMethodBind {
        *self.bind.get_or_init(|| {
            let [class, method] = ["BaseMaterial3D", self.name].map(StringName::from);
            // SAFETY: the engine is running, since it has a material, and both names outlive the call.
            let bind = unsafe {
                (sys::get_interface().classdb_get_method_bind)(class.string_sys(), method.string_sys(), hash)
            };
            assert!(!bind.is_null(), "Godot has no BaseMaterial3D.{} with the hash {hash}", self.name);
            ClassMethodBind(bind)
        })
    }
}

struct Call {
    bind: ClassMethodBind,
    /// A getter that takes none ignores it.
    argument: i64,
}

impl Call {
    fn result(&self, material: &Gd<BaseMaterial3D>) -> Bits {
        let (mut result, arguments) = (Bits::default(), [(&raw const self.argument).cast()]);
        // SAFETY: the handle keeps the material alive. The engine has matched the method's hash, so it is a getter of
        // that class which takes at most one enum, and returns plain data of at most 16 bytes.
        unsafe {
            let call = sys::get_interface().object_method_bind_ptrcall;
            call(self.bind.0, material.obj_sys(), arguments.as_ptr(), result.as_mut_ptr().cast());
        }
        result
    }
}

#[derive(Default)]
pub struct Values {
    calls: Vec<(Call, Bits)>,
    /// Those that are newer than Godot 4.4, and so are read by name.
    properties: Vec<(StringName, i64)>,
}

impl Values {
    pub fn are_unchanged(&self, material: &Gd<BaseMaterial3D>) -> bool {
        self.calls.iter().all(|(call, before)| call.result(material) == *before)
            && self.properties.iter().all(|(name, before)| property(material, name) == *before)
    }
}

/// Reads a material, and records each value.
pub struct Recorder<'a> {
    /// For the properties whose setters emit `property_list_changed`, which need no polling.
    pub signalled: &'a Gd<BaseMaterial3D>,
    values: RefCell<Values>,
}

impl<'a> Recorder<'a> {
    pub fn new(material: &'a Gd<BaseMaterial3D>) -> Self {
        Self { signalled: material, values: RefCell::default() }
    }

    /// `value` is what the getter has just given.
    pub fn record<T: Returned>(&self, getter: &Getter, value: T) -> T {
        self.call(Call { bind: getter.bind(T::HASH), argument: 0 });
        value
    }

    pub fn flag(&self, flag: Flags) -> bool {
        static GETTER: Getter = Getter::named("get_flag");
        self.call(Call { bind: GETTER.bind(GET_FLAG_HASH), argument: flag.ord().into() }) != Bits::default()
    }

    pub fn feature(&self, feature: Feature) -> bool {
        static GETTER: Getter = Getter::named("get_feature");
        self.call(Call { bind: GETTER.bind(GET_FEATURE_HASH), argument: feature.ord().into() }) != Bits::default()
    }

    /// 0 if this version of Godot does not have it.
    pub fn property(&self, name: &str) -> i64 {
        let name = StringName::from(name);
        let value = property(self.signalled, &name);
        self.values.borrow_mut().properties.push((name, value));
        value
    }

    /// What has been read since this was last called.
    pub fn take(&self) -> Values {
        self.values.take()
    }

    fn call(&self, call: Call) -> Bits {
        let result = call.result(self.signalled);
        self.values.borrow_mut().calls.push((call, result));
        result
    }
}

fn property(material: &BaseMaterial3D, name: &StringName) -> i64 {
    material.get(name).try_to_relaxed().unwrap_or(0)
}
