//! How an eye moves.

use glam::{DMat4, DVec3};

use crate::lorentz::boost;
use crate::near_eye::NearEye;

/// `lead` is how far a distant clock is ahead of the observer's own, in metres of light.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[expect(clippy::large_enum_variant, reason = "a camera holds one, and is copied")]
pub enum Observer {
    /// It keeps its place in the world.
    #[default]
    Standing,
    /// `boost` leads from its frame to that of the ZAMO there. Both have the world's axes.
    Moving { boost: DMat4, lead: f64 },
    /// It is falling near a horizon, or inside one.
    NearHorizon { eye: NearEye, lead: f64 },
}

impl Observer {
    /// One who moves past this one at a velocity, or past the ZAMO if this one is standing.
    #[must_use]
    pub fn passed_at(self, velocity: DVec3) -> Self {
        let own = boost(velocity);
        match self {
            Self::Standing => Self::Moving { boost: own, lead: 0.0 },
            Self::Moving { boost, lead } => Self::Moving { boost: boost * own, lead },
            Self::NearHorizon { eye, lead } => {
                Self::NearHorizon { eye: NearEye { frame: eye.frame * own, ..eye }, lead }
            }
        }
    }

    pub fn is_standing(&self) -> bool {
        matches!(self, Self::Standing)
    }

    pub fn lead(&self) -> f64 {
        match *self {
            Self::Standing => 0.0,
            Self::Moving { lead, .. } | Self::NearHorizon { lead, .. } => lead,
        }
    }
}
