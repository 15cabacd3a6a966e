//! How much light a surface lets through, and when it casts a shadow.

use geodesic_geometry::finite;
use geodesic_material::{Blend, Coverage};

/// The alpha from which a surface with a depth pre-pass casts a shadow.
pub(super) const PRE_PASS_SHADOW: f32 = 0.1;

/// A material's `transparency`, or a sprite's `alpha_cut`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AlphaMode {
    Disabled,
    Blend,
    Scissor,
    Hash,
    DepthPrePass,
}

impl AlphaMode {
    /// The numbers of `alpha_cut` are the same in sprites and labels.
    pub fn of_alpha_cut(alpha_cut: i32) -> Self {
        match alpha_cut {
            1 => Self::Scissor,
            2 => Self::DepthPrePass,
            3 => Self::Hash,
            _ => Self::Blend,
        }
    }

    /// `fades` says whether another feature makes an opaque material transparent. Both closures are called only when
    /// their answer matters, because each value that is read from a material is polled in every later frame.
    pub fn coverage(
        self,
        blend: Blend,
        writes_depth: bool,
        scissor_threshold: impl FnOnce() -> f32,
        fades: impl FnOnce() -> bool,
    ) -> Coverage {
        let blended =
            |shadow_from: Option<f32>| Coverage::Blended { blend, shadow_from: shadow_from.filter(|_| writes_depth) };
        match self {
            Self::Scissor if blend == Blend::Mix => Coverage::Cutout(finite(scissor_threshold())),
            // The mean of what the hash lets through.
            Self::Hash => blended(Some(0.5)),
            Self::DepthPrePass => blended(Some(PRE_PASS_SHADOW)),
            Self::Disabled => {
                if fades() {
                    blended(None)
                } else {
                    Coverage::Opaque
                }
            }
            Self::Scissor | Self::Blend => blended(None),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_values_that_matter_are_read() {
        assert_eq!(AlphaMode::Scissor.coverage(Blend::Mix, true, || 0.3, || unreachable!()), Coverage::Cutout(0.3));
        assert_eq!(AlphaMode::Disabled.coverage(Blend::Mix, true, || unreachable!(), || false), Coverage::Opaque);
        let added = AlphaMode::Scissor.coverage(Blend::Add, true, || unreachable!(), || unreachable!());
        assert_eq!(added, Coverage::Blended { blend: Blend::Add, shadow_from: None });
    }

    #[test]
    fn a_blended_surface_casts_a_shadow_only_if_it_writes_depth() {
        for mode in [AlphaMode::Hash, AlphaMode::DepthPrePass] {
            let casts = |depth| {
                matches!(
                    mode.coverage(Blend::Mix, depth, || 0.0, || false),
                    Coverage::Blended { shadow_from: Some(_), .. }
                )
            };
            assert!(casts(true) && !casts(false));
        }
    }
}
