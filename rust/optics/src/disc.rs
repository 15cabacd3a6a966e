//! A thin disc of hot gas on circular orbits, in the local equator of a black hole.

use geodesic_blob::{Digest, Digester};
use geodesic_geometry::Annulus;
use glam::{DVec3, Vec3A};

use crate::blackbody::BlackBody;
use crate::disc_pattern::eddies;
use crate::kerr::Kerr;
use crate::model::FieldSettings;

const RINGS: usize = 1024;
/// The spread of the logarithm of the temperature, at the most turbulence.
const EDDY_CONTRAST: f32 = 0.22;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DiscSettings {
    /// Boyer–Lindquist radii, in masses. It starts no further in than the innermost stable orbit.
    pub inner: f32,
    pub outer: f32,
    /// It orbits against the spin.
    pub is_retrograde: bool,
    /// Of the hottest ring, in kelvin.
    pub temperature: f32,
    /// The luminance of that ring, unshifted.
    pub brightness: f32,
    /// From 0 to 1: how much the temperature varies from ring to ring.
    pub banding: f32,
    /// From 0 to 1: how much it varies from eddy to eddy.
    pub turbulence: f32,
    /// The time at the camera, in metres of light, and the world length of a local metre.
    pub time: f64,
    pub scale: f32,
}

impl Default for DiscSettings {
    fn default() -> Self {
        Self {
            inner: 0.0,
            outer: 15.0,
            is_retrograde: false,
            temperature: 6500.0,
            brightness: 1.0,
            banding: 0.0,
            turbulence: 0.0,
            time: 0.0,
            scale: 1.0,
        }
    }
}

impl DiscSettings {
    /// The `ρ` of the inner edge.
    pub fn inner_edge(&self, kerr: Kerr) -> f64 {
        self.as_right_handed(kerr).0.innermost_stable_orbit().max(self.inner.into())
    }

    /// The hole as it is in a mirror, if that makes the disc right-handed; and then −1, or else 1.
    fn as_right_handed(&self, kerr: Kerr) -> (Kerr, f64) {
        if (kerr.spin < 0.0) == self.is_retrograde { (kerr, 1.0) } else { (kerr.reversed(), -1.0) }
    }
}

pub struct Disc {
    kerr: Kerr,
    mass: f64,
    settings: DiscSettings,
    /// The local radii of its edges.
    pub radii: (f32, f32),
    /// The `ρ` of the inner edge, and the logarithm of the outer one's over that.
    span: (f32, f32),
    /// By the root of the logarithm of `ρ`, in which the steep rise from the inner edge is straight.
    temperatures: Vec<f32>,
    light: BlackBody,
}

impl Disc {
    /// `None` unless the field is a hole, and the disc has room.
    pub fn new(settings: DiscSettings, hole: &FieldSettings) -> Option<Self> {
        let (kerr, mass) = (hole.kerr()?, f64::from(hole.mass));
        let (inner, outer) = (settings.inner_edge(kerr), f64::from(settings.outer));
        if outer <= inner * (1.0 + 1e-5) {
            return None;
        }
        let (flux, log_span) = (settings.as_right_handed(kerr).0.disc_flux(), (outer / inner).ln());
        let logs = (0..=RINGS).map(|ring| log_span * (ring as f64 / RINGS as f64).powi(2));
        let smooth: Vec<f64> = logs.clone().map(|log| flux(inner * log.exp()).sqrt().sqrt()).collect();
        let scale = f64::from(settings.temperature) / smooth.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
        let bands = |log: f64| ((17.0 * log).sin() + (41.0 * log + 1.0).sin() + (73.0 * log + 2.0).sin()) / 12.0;
        let banded =
            smooth.iter().zip(logs).map(|(heat, log)| heat * scale * (1.0 + f64::from(settings.banding) * bands(log)));
        Some(Self {
            kerr,
            mass,
            settings,
            radii: ((kerr.radius(inner) * mass) as f32, (kerr.radius(outer) * mass) as f32),
            span: (inner as f32, log_span as f32),
            temperatures: banded.map(|kelvin| kelvin as f32).collect(),
            light: BlackBody::relative_to(settings.temperature),
        })
    }

    pub fn shape(&self) -> Annulus {
        Annulus { radii: self.radii, digest: self.digest() }
    }

    fn digest(&self) -> Digest {
        let DiscSettings { inner, outer, is_retrograde, temperature, brightness, banding, turbulence, time, scale } =
            self.settings;
        let mut digester = Digester::new("disc");
        digester
            .floats(&[self.kerr.spin as f32, self.mass as f32, inner, outer, temperature, brightness, banding])
            .slice(&[is_retrograde]);
        if self.has_pattern() {
            digester.floats(&[turbulence, scale]).slice(&[time]);
        }
        digester.finish()
    }

    /// Whether its light depends on the time.
    #[inline]
    pub fn has_pattern(&self) -> bool {
        self.settings.turbulence > 0.0
    }

    /// In kelvin. Past an edge it is the edge's.
    #[inline]
    pub fn temperature_at(&self, rho: f32) -> f32 {
        let place = ((rho / self.span.0).ln() / self.span.1).max(0.0).sqrt().min(1.0) * RINGS as f32;
        let ring = (place as usize).min(RINGS - 1);
        self.temperatures[ring] + (self.temperatures[ring + 1] - self.temperatures[ring]) * (place - ring as f32)
    }

    /// A ray's frequency far from the hole, over that which the gas measures at a local point. `direction` is local
    /// too, and is the way that the ray is followed.
    #[inline]
    pub fn lapse(&self, point: DVec3, direction: DVec3, is_backward: bool) -> f64 {
        let x = point / self.mass;
        // Running time backward reverses the hole and the gas together.
        let (kerr, time) = if is_backward { (self.kerr.reversed(), -1.0) } else { (self.kerr, 1.0) };
        let motion = kerr.motion(x, direction);
        let (mirrored, sense) = self.settings.as_right_handed(self.kerr);
        let orbit = mirrored.orbit(kerr.rho(x.length()));
        let measured = motion.energy - time * sense * orbit.angular_velocity * motion.angular_momentum;
        let lapse = motion.energy / (orbit.time_rate * measured);
        if lapse.is_finite() { lapse.max(0.0) } else { 0.0 }
    }

    /// The light from a local point, received at `shift` times its frequency. Shifted, a black body's light is that of
    /// one `shift` times as hot, in brightness as well as hue. It left `delay` before the disc's time.
    #[inline]
    pub fn color(&self, point: DVec3, shift: f32, delay: f64) -> Vec3A {
        let rho = self.kerr.rho(point.length() / self.mass);
        let mut kelvin = self.temperature_at(rho as f32);
        if self.has_pattern() {
            let (mirrored, sense) = self.settings.as_right_handed(self.kerr);
            let time = (self.settings.time - delay) / (self.mass * f64::from(self.settings.scale));
            let angle = sense * point.x.atan2(point.z);
            let noise = eddies(rho, angle, mirrored.orbit(rho).angular_velocity, time);
            kelvin *= (EDDY_CONTRAST * self.settings.turbulence * noise).exp();
        }
        self.light.color(shift * kelvin) * self.settings.brightness
    }
}
