use std::sync::LazyLock;

use fearless_simd::{Level, Simd};

/// A set of vector instructions that this CPU has.
#[derive(Clone, Copy, Debug)]
pub struct SimdLevel {
    pub(crate) level: Level,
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

    /// The widest, unless the environment variable `GEODESIC_SIMD` names another.
    pub fn chosen() -> Self {
        static CHOSEN: LazyLock<SimdLevel> = LazyLock::new(|| {
            let available = SimdLevel::available();
            let Ok(wanted) = std::env::var("GEODESIC_SIMD") else { return available[0] };
            available.iter().copied().find(|level| level.name == wanted).unwrap_or_else(|| {
                let names: Vec<_> = available.iter().map(|level| level.name).collect();
                tracing::warn!("GEODESIC_SIMD is \"{wanted}\", but this CPU offers only {}.", names.join(", "));
                available[0]
            })
        });
        *CHOSEN
    }

    pub fn name(self) -> &'static str {
        self.name
    }
}
