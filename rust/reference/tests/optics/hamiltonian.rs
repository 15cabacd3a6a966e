//! Light round a spinning hole of unit mass, by Hamilton's equations in coordinate time, differentiated numerically.
//! It has a momentum and a clock, which the tracer has not.

use glam::DVec3;

#[derive(Clone, Copy)]
pub struct Photon {
    pub spin: f64,
    pub x: DVec3,
    pub p: DVec3,
}

pub struct Journey {
    /// `None` if it fell in.
    pub end: Option<Photon>,
    pub was_in_ergosphere: bool,
}

fn gradient(function: impl Fn(DVec3) -> f64, at: DVec3) -> DVec3 {
    let step = 3e-6 * at.length();
    DVec3::AXES.map(|axis| (function(at + axis * step) - function(at - axis * step)) / (2.0 * step)).into()
}

impl Photon {
    /// The Boyer–Lindquist radius.
    pub fn rho(self) -> f64 {
        self.x.length() + 1.0 + (1.0 - self.spin * self.spin) / (4.0 * self.x.length())
    }

    fn sigma(self) -> f64 {
        self.rho().powi(2) + (self.spin * self.x.y).powi(2) / self.x.length_squared()
    }

    /// `−g_tt` where it is.
    pub fn lapse_squared(self) -> f64 {
        1.0 - 2.0 * self.rho() / self.sigma()
    }

    pub fn angular_momentum(self) -> f64 {
        self.x.cross(self.p).y
    }

    pub fn energy(self) -> f64 {
        let (a, rho, r2, l) = (self.spin, self.rho(), self.x.length_squared(), self.angular_momentum());
        let delta = rho * rho - 2.0 * rho + a * a;
        let big_a = (rho * rho + a * a).powi(2) - delta * a * a * (1.0 - self.x.y * self.x.y / r2);
        let spatial = r2 * self.p.length_squared() - a * a * (self.sigma() + 2.0 * rho) * l * l / big_a;
        (delta / big_a * spatial).sqrt() + 2.0 * a * rho * l / big_a
    }

    pub fn velocity(self) -> DVec3 {
        gradient(|p| Self { p, ..self }.energy(), self.p)
    }

    fn step(self, dt: f64) -> Self {
        let rates = |it: Self| (it.velocity(), -gradient(|x| Self { x, ..it }.energy(), it.x));
        let moved = |(dx, dp): (DVec3, DVec3), dt: f64| Self { x: self.x + dx * dt, p: self.p + dp * dt, ..self };
        let a = rates(self);
        let b = rates(moved(a, dt / 2.0));
        let c = rates(moved(b, dt / 2.0));
        let d = rates(moved(c, dt));
        moved((a.0 + 2.0 * (b.0 + c.0) + d.0, a.1 + 2.0 * (b.1 + c.1) + d.1), dt / 6.0)
    }

    /// Until it leaves the sphere of radius `outer`. `time` is 1 or −1.
    pub fn fly(mut self, outer: f64, time: f64) -> Journey {
        let (horizon, mut was_in_ergosphere) = ((1.0 - self.spin * self.spin).sqrt() / 2.0, false);
        while self.x.length() > 1.05 * horizon {
            let next = self.step(time * 0.02 * (1.5 + self.x.length()));
            if next.x.length() > outer {
                for _ in 0..4 {
                    self = self.step((outer - self.x.length()) / self.velocity().dot(self.x.normalize()));
                }
                return Journey { end: Some(self), was_in_ergosphere };
            }
            self = next;
            was_in_ergosphere |= self.lapse_squared() < 0.0;
        }
        Journey { end: None, was_in_ergosphere }
    }
}
