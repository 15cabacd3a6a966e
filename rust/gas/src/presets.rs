//! Ready gases for a black hole of any mass.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Preset {
    /// A thick ring, whose angular momentum grows slowly outward.
    Torus,
    /// Two hollow cones along the axis, with knots that move out at 0.6 times the speed of light.
    Jet,
    /// A small ball on the circular orbit at 8 masses.
    HotSpot,
}

macro_rules! torus_density {
    () => {
        "exp(-6.0 * pow(log(RHO / (9.0 * MASS)), 2.0) - 9.0 * pow(cos(THETA), 2.0)) / MASS"
    };
}

impl Preset {
    pub const ALL: [Self; 3] = [Self::Torus, Self::Jet, Self::HotSpot];

    /// In masses.
    pub fn radius(self) -> f64 {
        match self {
            Self::Torus => 26.0,
            Self::Jet => 80.0,
            Self::HotSpot => 12.0,
        }
    }

    /// In the order of [`Quantity::ALL`](crate::Quantity::ALL).
    pub fn formulas(self) -> [&'static str; 5] {
        match self {
            Self::Torus => [
                concat!("0.05 * ", torus_density!()),
                concat!("0.03 * ", torus_density!()),
                "30000.0 * MASS / RHO",
                "MASS * pow(RHO * sin(THETA) / MASS, 1.5) / (1.0 + RHO * sin(THETA) / MASS)",
                "0.0",
            ],
            Self::Jet => [
                "(1.0 + 0.6 * sin(0.5 * (RHO - 0.6 * TIME) / MASS)) * smoothstep(2.0, 6.0, RHO / MASS) \
                 * (1.0 - smoothstep(30.0, 80.0, RHO / MASS)) * exp(-pow((sin(THETA) * sqrt(RHO / MASS) - 0.7) / 0.45, 2.0)) \
                 * 0.8 / RHO",
                "0.0",
                "20000.0",
                "0.0",
                "0.6",
            ],
            Self::HotSpot => [
                "exp(-(pow(RHO / MASS - 8.0, 2.0) + 16.0 * RHO / MASS \
                 * (1.0 - sin(THETA) * cos(PHI - TIME / (22.6 * MASS)))) / 0.8) / MASS",
                "0.0",
                "7000.0",
                "3.77 * MASS",
                "0.0",
            ],
        }
    }
}
