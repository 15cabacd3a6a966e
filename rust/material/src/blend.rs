//! The blend modes of materials and of their detail layers.

use geodesic_blob::Digester;

use crate::Digestible;

/// How a surface's colour and alpha combine with what is behind it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blend {
    Mix,
    Add,
    Subtract,
    Multiply,
    Premultiplied,
}

impl Digestible for Blend {
    fn add_to(&self, digester: &mut Digester) {
        (*self as u32).add_to(digester);
    }
}
