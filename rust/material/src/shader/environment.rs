//! Runs `sky()` and `fog()`.

use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;
use geodesic_blob::Digest;
use geodesic_kernel::Registers;
use geodesic_shader::{Builtin, Variable};
use geodesic_simd::{Bits, Lanes, Lanes3, splat};
use glam::Mat3A;

use super::binding::Purpose;
use super::bound::BoundShader;
use super::hit_inputs::{fill, fill_vector};
use crate::footprint::Footprints;

/// Points in a fog volume, as `fog()` is given them.
pub struct FogCell {
    pub world_position: Lanes3,
    pub object_position: Lanes3,
    pub uvw: Lanes3,
    pub size: Lanes3,
    pub signed_distance: Lanes,
}

impl BoundShader {
    /// Of all that decides the light which the sky gives.
    pub fn cubemap_digest(&self) -> Option<Digest> {
        self.kernel(Purpose::Sky(true))?.0.digest
    }

    /// What rays see of a sky. `is_cubemap` is for the light that it gives.
    pub fn sky(
        &self,
        level: Level,
        rays: &Footprints,
        sky_from_world: &Mat3A,
        lanes: Bits,
        is_cubemap: bool,
    ) -> Lanes3 {
        dispatch!(level, simd => self.run_sky(simd, rays, sky_from_world, lanes, is_cubemap)).unwrap_or_default()
    }

    #[simd]
    fn run_sky<S: Simd>(
        &self,
        simd: S,
        rays: &Footprints,
        turn: &Mat3A,
        lanes: Bits,
        is_cubemap: bool,
    ) -> Option<Lanes3> {
        let (kernel, rays, mut registers) =
            (self.kernel(Purpose::Sky(is_cubemap))?, rays.get(simd), Registers::default());
        for (variable, registers) in kernel.0.kernel.inputs(simd, &mut registers) {
            match variable {
                Variable::Builtin(Builtin::Coordinates) => fill_vector(registers, rays.heading.transformed(turn)),
                Variable::Slope(axis) => fill_vector(registers, rays.spread[usize::from(axis)].transformed(turn)),
                Variable::Builtin(Builtin::Heading) => fill_vector(registers, rays.heading),
                Variable::Builtin(Builtin::PixelScale) => fill(registers, [splat(simd, 1.0)]),
                _ => {}
            }
        }
        let radiance = |direction: &[Lanes], lanes: Bits, color: &mut [Lanes]| {
            let mut rays = Footprints::default();
            rays.heading.0.copy_from_slice(&direction[..3]);
            if !is_cubemap {
                color[..3].copy_from_slice(&self.sky(simd.level(), &rays, &Mat3A::IDENTITY, lanes, true).0);
            }
        };
        let outputs =
            self.run(kernel, (simd.level(), &mut registers, lanes), Lanes::of(rays.minification), &radiance)?;
        Some(Lanes3::of(outputs.vector(simd, 0)))
    }

    /// The density, the albedo and the emission.
    pub fn fog(&self, level: Level, cell: &FogCell, lanes: Bits) -> Option<(Lanes, Lanes3, Lanes3)> {
        let FogCell { world_position, object_position, uvw, size, signed_distance } = *cell;
        let words = [world_position.0, object_position.0, uvw.0, size.0, [signed_distance; 3]];
        let (kernel, mut registers) = (self.kernel(Purpose::Fog)?, Registers::default());
        dispatch!(level, simd => {
            for (variable, registers) in kernel.0.kernel.inputs(simd, &mut registers) {
                if variable == Variable::Builtin(Builtin::FogCell) {
                    registers.copy_from_slice(&words.as_flattened()[..registers.len()]);
                }
            }
        });
        let outputs = self.run(kernel, (level, &mut registers, lanes), Lanes::default(), &|_, _, _| {})?;
        let vector = |first: usize| Lanes3([0, 1, 2].map(|axis| *outputs.word(first + axis)));
        Some((*outputs.word(0), vector(1), vector(4)))
    }
}
