//! A material that is ready to go into snapshots.

use geodesic_blob::Digest;
use geodesic_material::Material;

/// A material with its digest, which takes too long to work out for every snapshot.
#[derive(Clone)]
pub struct HashedMaterial {
    pub(crate) material: Material,
    digest: Digest,
}

impl HashedMaterial {
    pub fn new(material: Material) -> Self {
        let material = material.finite();
        Self { digest: material.digest(), material }
    }

    pub fn digest(&self) -> Digest {
        self.digest
    }
}
