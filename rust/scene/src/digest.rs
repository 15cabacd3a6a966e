use std::fmt;

use bytemuck::NoUninit;

/// The BLAKE3 hash of some content.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Digest([u8; 32]);

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&blake3::Hash::from_bytes(self.0).to_hex())
    }
}

/// Hashes values so that no two sequences of calls give the same bytes: each value is framed by its length.
pub(crate) struct Digester(blake3::Hasher);

impl Digester {
    pub fn new(kind: &str) -> Self {
        let mut digester = Self(blake3::Hasher::new());
        digester.slice(kind.as_bytes());
        digester
    }

    pub fn slice<T: NoUninit>(&mut self, values: &[T]) -> &mut Self {
        self.0.update(&(values.len() as u64).to_le_bytes()).update(bytemuck::cast_slice(values));
        self
    }

    /// Hashes −0.0 as 0.0.
    pub fn floats(&mut self, values: &[f32]) -> &mut Self {
        self.0.update(&(values.len() as u64).to_le_bytes());
        for value in values {
            self.0.update(&(value + 0.0).to_le_bytes());
        }
        self
    }

    pub fn digest(&mut self, digest: Option<Digest>) -> &mut Self {
        self.slice(digest.as_ref().map_or(&[][..], |digest| &digest.0[..]))
    }

    pub fn finish(&self) -> Digest {
        Digest(*self.0.finalize().as_bytes())
    }
}
