use glam::{DVec2, UVec2};

/// A rectangle of samples, with both corners in it. X is the column and Y the row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region {
    pub first: UVec2,
    pub last: UVec2,
}

impl Region {
    /// The samples of a square of `side` cells in a grid of such squares, as far as the sample `last`.
    pub fn of_square(square: UVec2, side: u32, last: UVec2) -> Self {
        Self { first: square * side, last: ((square + 1) * side).min(last) }
    }

    /// The points of a grid that lie between two places, as far as the point `last`.
    pub fn between(min: DVec2, max: DVec2, last: UVec2) -> Option<Self> {
        let (min, max) = (min.ceil().max(DVec2::ZERO), max.floor().min(last.as_dvec2()));
        min.cmple(max).all().then(|| Self { first: min.as_uvec2(), last: max.as_uvec2() })
    }

    /// Samples across and down.
    pub fn size(&self) -> UVec2 {
        self.last - self.first + 1
    }

    pub fn contains(&self, at: UVec2) -> bool {
        self.first.cmple(at).all() && at.cmple(self.last).all()
    }

    pub fn intersection(&self, other: &Self) -> Option<Self> {
        let (first, last) = (self.first.max(other.first), self.last.min(other.last));
        first.cmple(last).all().then_some(Self { first, last })
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.intersection(other).is_some()
    }

    #[must_use]
    pub fn grown(&self) -> Self {
        Self { first: self.first.saturating_sub(UVec2::ONE), last: self.last + 1 }
    }

    /// One of [`points`](Self::points), by its number.
    pub fn point(&self, index: usize) -> UVec2 {
        self.first + UVec2::new(index as u32 % self.size().x, index as u32 / self.size().x)
    }

    /// By rows.
    pub fn points(self) -> impl Iterator<Item = UVec2> {
        (self.first.y..=self.last.y).flat_map(move |y| (self.first.x..=self.last.x).map(move |x| UVec2::new(x, y)))
    }
}
