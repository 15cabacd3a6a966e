//! Particles: where they are drawn, how they come back from the GPU, and a simulation for where there is no GPU.

mod emission;
mod process;
pub mod readback;
mod simulation;
mod trails;

pub use emission::{EmissionPoint, EmissionShape};
use geodesic_geometry::{Placement, finite};
use glam::{Affine3A, Mat3A, Vec3A, Vec4};
pub use process::{Curve, Parameter, ParticleProcess};
pub use simulation::{Alignment, EmitterClock, EmitterFrame, EmitterSettings, Simulation};
pub use trails::{TrailSurface, trail_mesh};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Particle {
    /// In the world. It is flat or not finite for one that is not alive.
    pub transform: Affine3A,
    pub color: Vec4,
    /// Its `INSTANCE_CUSTOM`: the radians by which its billboard is turned clockwise, its age, its progress through its
    /// flipbook, and its lifetime. Both times are shares of the emitter's lifetime.
    pub custom: Vec4,
}

impl Particle {
    pub const DEAD: Self = Self { transform: Affine3A::ZERO, color: Vec4::ZERO, custom: Vec4::ZERO };

    /// From the MultiMesh buffer of a `CPUParticles3D`.
    pub fn all_in(buffer: &[f32], world_from_node: &Affine3A) -> Vec<Self> {
        let particle = |numbers: &[f32; 20]| Self {
            transform: *world_from_node * from_rows(numbers),
            color: Vec4::from_slice(&numbers[12..]),
            custom: Vec4::from_slice(&numbers[16..]),
        };
        buffer.as_chunks().0.iter().map(particle).collect()
    }

    /// Its placement and tint. `billboard` is for a particle billboard, and says whether that keeps its scale. The
    /// placement's axes are then given along the camera's.
    pub fn place(&self, billboard: Option<bool>) -> Option<(Placement, Vec4)> {
        let Mat3A { x_axis, y_axis, z_axis } = self.transform.matrix3;
        let scale = Vec3A::from([x_axis, y_axis, z_axis].map(Vec3A::length));
        let rolled = |keeps_scale: bool| {
            // A flat mesh needs no depth, and a placement does.
            let scale = if keeps_scale { scale.with_z(scale.z.max(1e-3 * scale.x)) } else { Vec3A::ONE };
            Mat3A::from_rotation_z(-self.custom.x) * Mat3A::from_diagonal(scale.into())
        };
        let transform = Affine3A { matrix3: billboard.map_or(self.transform.matrix3, rolled), ..self.transform };
        Some((Placement::new(transform).ok().filter(|_| scale != Vec3A::ZERO)?, self.color.map(finite)))
    }
}

/// From three rows of four numbers.
fn from_rows(numbers: &[f32]) -> Affine3A {
    Affine3A::from_cols_array(&std::array::from_fn(|index| numbers[index % 3 * 4 + index / 3]))
}
