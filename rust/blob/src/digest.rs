use std::fmt;

use bytemuck::{NoUninit, Pod, Zeroable};

/// The BLAKE3 hash of some content.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct Digest([u8; 32]);

impl Digest {
    /// Its first eight bytes, as a little-endian number.
    pub fn short(self) -> u64 {
        u64::from_le_bytes(std::array::from_fn(|index| self.0[index]))
    }

    pub fn of(bytes: &[u8]) -> Self {
        Self(blake3::hash(bytes).into())
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&blake3::Hash::from_bytes(self.0).to_hex())
    }
}

/// The hash of a blob's recipe or content, or of a name chosen by hand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct BlobId(pub Digest);

impl BlobId {
    /// The id that this text spells, and otherwise that of the text as a name.
    pub fn named(text: &str) -> Self {
        Self::parse(text).unwrap_or_else(|| Digester::new("name").slice(text.as_bytes()).id())
    }

    /// Reads what `Display` writes.
    pub fn parse(text: &str) -> Option<Self> {
        blake3::Hash::from_hex(text).ok().map(|hash| Self(Digest(hash.into())))
    }
}

impl fmt::Display for BlobId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Hashes values so that no two sequences of calls give the same bytes: each value is framed by its length.
pub struct Digester(blake3::Hasher);

impl Digester {
    pub fn new(kind: &str) -> Self {
        let mut digester = Self(blake3::Hasher::new());
        digester.slice(kind.as_bytes());
        digester
    }

    /// Starts a recipe. `version` is that of the code that follows it, and every input comes next.
    pub fn recipe(kind: &str, version: u32) -> Self {
        let mut digester = Self::new(kind);
        digester.slice(&[version]);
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

    pub fn id(&self) -> BlobId {
        BlobId(self.finish())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn inputs_cannot_run_together() {
        let id = |first: &[u8], second: &[u8]| Digester::recipe("kind", 1).slice(first).slice(second).id();
        assert_ne!(id(b"ab", b"c"), id(b"a", b"bc"));
    }

    #[test]
    fn an_id_is_named_by_its_own_text() {
        let id = BlobId::named("level 1");
        assert_eq!(BlobId::named(&id.to_string()), id);
        assert_ne!(BlobId::named("level 2"), id);
    }
}
