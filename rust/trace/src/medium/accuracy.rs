//! The errors that steps and bundles may have.

/// A disc's edge is a sharp line on a dark sky, where the errors of neighbouring tiles would show as tears.
const DISC_TOLERANCE: f32 = 0.004;

/// The most steps that the fields' number and fine detail may add to a ray's budget.
const MOST_EXTRA_STEPS: f32 = 4096.0;

/// In pixels: how far interpolation may move a star. Directions are too coarse for less than the second, in radians.
const STAR_ERROR: f32 = 0.06;
const LEAST_ERROR: f32 = 3e-6;

/// How the tolerance is shared among the sources of error.
#[derive(Clone, Copy, Debug, Default)]
pub struct Accuracy {
    /// How far an interpolated ray may be from its place, as a share of its length, and from its exit direction.
    pub position_error: f32,
    pub direction_error: f32,
    /// How far a path may stray from a chord, as a share of its length. A grazing hit magnifies this.
    pub sag: f32,
    /// The largest error estimate for one step's turn, in radians.
    pub step_error: f32,
    /// The largest turn of a step that ends on a field's surface, so that it lands close to it.
    pub landing_turn: f32,
    /// The steps after which a ray is given up. It gets as many again for each wormhole that it passes.
    pub budget: f32,
}

impl Accuracy {
    /// For a picture that has stars, whose pixels are this many radians wide. Where a lens stretches a star, an error
    /// of a small part of a pixel changes its brightness.
    #[must_use]
    pub fn with_stars(self, pixel: f32) -> Self {
        Self { direction_error: self.direction_error.min((STAR_ERROR * pixel).max(LEAST_ERROR)), ..self }
    }

    pub fn new(tolerance: f32, has_discs: bool, extra_steps: f32) -> Self {
        let strict = if has_discs { tolerance.min(DISC_TOLERANCE) } else { tolerance };
        Self {
            position_error: 0.1 * strict,
            direction_error: 0.3 * strict,
            sag: 0.06 * tolerance,
            step_error: 0.1 * strict,
            landing_turn: (6.0 * tolerance).sqrt(),
            // The sag makes the number of steps grow as one over the root of the tolerance.
            budget: (256.0 + 32.0 / strict.sqrt() + extra_steps.min(MOST_EXTRA_STEPS)).floor(),
        }
    }
}
