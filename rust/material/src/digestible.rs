//! Adds values to a digest, field by field.

use std::ops::Deref;
use std::sync::Arc;

use geodesic_blob::{Digest, Digester};
use geodesic_geometry::Placement;
use glam::{Mat3, UVec3, Vec2, Vec3, Vec4};

pub trait Digestible {
    fn add_to(&self, digester: &mut Digester);

    fn digest_as(&self, kind: &str) -> Digest {
        let mut digester = Digester::new(kind);
        self.add_to(&mut digester);
        digester.finish()
    }
}

/// Implements [`Digestible`] for a struct. It does not compile unless it names every field.
#[macro_export]
macro_rules! digest_fields {
    ($type:ident: $($field:ident),*) => {
        impl $crate::Digestible for $type {
            fn add_to(&self, digester: &mut geodesic_blob::Digester) {
                let Self { $($field),* } = self;
                $($crate::Digestible::add_to($field, digester);)*
            }
        }
    };
}

macro_rules! digest_values {
    ($method:ident, $($type:ty => |$value:ident| $numbers:expr),* $(,)?) => {$(
        impl Digestible for $type {
            fn add_to(&self, digester: &mut Digester) {
                let $value = *self;
                digester.$method(&$numbers);
            }
        }
    )*};
}

digest_values!(
    floats,
    f32 => |it| [it],
    Vec2 => |it| it.to_array(),
    Vec3 => |it| it.to_array(),
    Vec4 => |it| it.to_array(),
    Mat3 => |it| it.to_cols_array(),
    Placement => |it| it.world_from_local().to_cols_array(),
);
digest_values!(slice, bool => |it| [it], u32 => |it| [it], UVec3 => |it| it.to_array(), Digest => |it| [it]);

impl<T: Digestible> Digestible for [T] {
    fn add_to(&self, digester: &mut Digester) {
        digester.slice(&[self.len() as u64]);
        self.iter().for_each(|item| item.add_to(digester));
    }
}

impl<T: Digestible, const N: usize> Digestible for [T; N] {
    fn add_to(&self, digester: &mut Digester) {
        self.as_slice().add_to(digester);
    }
}

impl<A: Digestible, B: Digestible> Digestible for (A, B) {
    fn add_to(&self, digester: &mut Digester) {
        self.0.add_to(digester);
        self.1.add_to(digester);
    }
}

impl<T: Digestible> Digestible for Vec<T> {
    fn add_to(&self, digester: &mut Digester) {
        self.as_slice().add_to(digester);
    }
}

impl<T: Digestible> Digestible for Option<T> {
    fn add_to(&self, digester: &mut Digester) {
        self.as_slice().add_to(digester);
    }
}

impl<T: Digestible> Digestible for Arc<T> {
    fn add_to(&self, digester: &mut Digester) {
        T::add_to(self, digester);
    }
}

/// A large value that is shared, and is hashed only once. It is compared by that hash.
pub struct Hashed<T> {
    value: Arc<T>,
    digest: Digest,
}

impl<T: Digestible> Hashed<T> {
    pub fn new(value: T) -> Self {
        Self { digest: value.digest_as("value"), value: Arc::new(value) }
    }
}

impl<T> Clone for Hashed<T> {
    fn clone(&self) -> Self {
        Self { value: self.value.clone(), digest: self.digest }
    }
}

impl<T> PartialEq for Hashed<T> {
    fn eq(&self, other: &Self) -> bool {
        self.digest == other.digest
    }
}

impl<T> Deref for Hashed<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T> Digestible for Hashed<T> {
    fn add_to(&self, digester: &mut Digester) {
        self.digest.add_to(digester);
    }
}
