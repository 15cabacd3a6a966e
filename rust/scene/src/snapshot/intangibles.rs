//! What only the beauty view shows: particles, beams, lines and points. No other ray ends on them, so they are kept out
//! of the tables until a frame is rendered.

use std::sync::Arc;

use geodesic_blob::Digest;
use geodesic_material::Digestible;

use super::SceneSnapshot;
use crate::effects::Effects;
use crate::line_set::LineSet;

pub struct Intangibles {
    /// Only its instances count.
    pub meshes: Option<SceneSnapshot>,
    pub line_sets: Vec<LineSet>,
}

impl Intangibles {
    pub(super) fn digests(&self) -> impl Iterator<Item = Digest> {
        self.line_sets.iter().map(|lines| lines.digest_as("lines")).chain(self.meshes.as_ref().map(SceneSnapshot::hash))
    }

    pub(super) fn looks_like(&self, other: &Self) -> bool {
        let lines = |it: &Self| it.line_sets.iter().map(|lines| lines.digest_as("lines")).collect::<Vec<_>>();
        let meshes_match = match (&self.meshes, &other.meshes) {
            (Some(ours), Some(theirs)) => ours.looks_like(theirs),
            (ours, theirs) => ours.is_none() && theirs.is_none(),
        };
        meshes_match && lines(self) == lines(other)
    }
}

impl SceneSnapshot {
    /// This world with effects, and with the instances and lines of `more` among its intangibles.
    #[must_use]
    pub fn with_effects(&self, effects: Effects, mut more: Self) -> Self {
        let known = [self.intangibles.clone(), more.intangibles.take()].into_iter().flatten();
        let line_sets: Vec<LineSet> = known.flat_map(|it| it.line_sets.clone()).collect();
        let meshes = (!more.instances.mesh.is_empty()).then_some(more);
        let intangibles =
            (meshes.is_some() || !line_sets.is_empty()).then(|| Arc::new(Intangibles { meshes, line_sets }));
        let mut scene = Self { effects, intangibles, ..self.clone() };
        scene.derived.hash = Default::default();
        scene
    }

    /// This world with others in the place of its children.
    #[must_use]
    pub fn with_children(mut self, children: Vec<Arc<Self>>) -> Self {
        (self.children, self.derived.hash) = (children, Default::default());
        self
    }
}
