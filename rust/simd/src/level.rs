use std::sync::LazyLock;

use fearless_simd::{Level, Simd};

const RANKS: [(&str, u8); 5] = [("avx512", 3), ("avx2", 2), ("sse4.2", 1), ("neon", 1), ("baseline", 0)];

/// A set of vector instructions that this CPU has.
#[derive(Clone, Copy, Debug)]
pub struct SimdLevel {
    pub level: Level,
    name: &'static str,
}

impl PartialEq for SimdLevel {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl SimdLevel {
    /// Widest first.
    pub fn available() -> Vec<Self> {
        let best = Level::new();
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        let levels = [
            (best.as_avx512().map(Simd::level), "avx512"),
            (best.as_avx2().map(Simd::level), "avx2"),
            (best.as_sse4_2().map(Simd::level), "sse4.2"),
        ];
        #[cfg(target_arch = "aarch64")]
        let levels = [(best.as_neon().map(Simd::level), "neon")];
        #[cfg(not(any(target_arch = "x86", target_arch = "x86_64", target_arch = "aarch64")))]
        let levels = [(Some(best), "portable")];
        let levels = levels.into_iter().chain([(Some(Level::baseline()), "baseline")]);
        levels.filter_map(|(level, name)| Some(Self { level: level?, name })).collect()
    }

    /// The widest, up to the one that the environment variable `GEODESIC_SIMD` names.
    pub fn chosen() -> Self {
        static CHOSEN: LazyLock<SimdLevel> = LazyLock::new(|| {
            let cap = std::env::var("GEODESIC_SIMD").unwrap_or_default();
            SimdLevel::up_to(&cap).unwrap_or_else(|| {
                if !cap.is_empty() {
                    let names = RANKS.map(|(name, _)| name).join(", ");
                    tracing::warn!("GEODESIC_SIMD is ignored: it is \"{cap}\", which is none of {names}.");
                }
                SimdLevel::available()[0]
            })
        });
        *CHOSEN
    }

    /// `None` if no CPU has a level of that name.
    fn up_to(cap: &str) -> Option<Self> {
        let rank = |name: &str| RANKS.iter().find(|(known, _)| *known == name).map(|(_, rank)| *rank);
        let cap = rank(cap)?;
        Self::available().into_iter().find(|level| rank(level.name).is_some_and(|rank| rank <= cap))
    }

    pub fn name(self) -> &'static str {
        self.name
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cap_gives_that_level_or_the_widest_below_it() {
        let available = SimdLevel::available();
        for level in available.iter().filter(|level| level.name != "portable") {
            assert_eq!(SimdLevel::up_to(level.name), Some(*level));
        }
        assert_eq!([SimdLevel::up_to("avx512"), SimdLevel::up_to("avx3")], [Some(available[0]), None]);
    }
}
