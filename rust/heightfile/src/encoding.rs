//! Heights packed into the colours of map tiles.

use crate::Error;

/// How the colours of an image give heights.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Encoding {
    #[default]
    Plain,
    Terrarium,
    TerrainRgb,
}

impl Encoding {
    /// By their numbers in the script API.
    pub const ALL: [Self; 3] = [Self::Plain, Self::Terrarium, Self::TerrainRgb];

    /// As the `encoding` option spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Plain => "plain",
            Self::Terrarium => "terrarium",
            Self::TerrainRgb => "terrain_rgb",
        }
    }

    pub(crate) fn height(self, [red, green, blue]: [u8; 3]) -> f32 {
        let packed = f64::from(u32::from_be_bytes([0, red, green, blue]));
        match self {
            Self::Plain => f32::from(red) / 255.0,
            Self::Terrarium => (packed / 256.0 - 32768.0) as f32,
            Self::TerrainRgb => (packed / 10.0 - 10000.0) as f32,
        }
    }

    /// The error for a file that has no colours to unpack.
    pub(crate) fn cannot_apply_to(self, found: impl Into<String>) -> Error {
        Error::Encoding { encoding: self.name(), found: found.into() }
    }
}
