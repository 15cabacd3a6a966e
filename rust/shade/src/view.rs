//! The kinds of picture.

/// What each pixel holds. The numbers are part of the script API.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum View {
    /// Linear HDR colour.
    Beauty = 0,
    /// The hit position or the exit direction, then the status.
    Position = 1,
    Normal = 2,
    Albedo = 3,
    /// The instance, or −1, then the scene id.
    Instance = 4,
    Length = 5,
    Steps = 6,
    /// Received over emitted frequency.
    Redshift = 7,
    /// That which gas adds.
    Intensity = 8,
    /// The coordinate time of flight.
    Time = 9,
}

impl View {
    /// Whether the mean of several samples means anything.
    #[inline]
    pub fn is_averaged(self) -> bool {
        matches!(self, Self::Beauty | Self::Normal | Self::Albedo | Self::Intensity)
    }

    /// Whether the snapshot needs its effects.
    pub fn shows_gas(self) -> bool {
        matches!(self, Self::Beauty | Self::Intensity)
    }
}
