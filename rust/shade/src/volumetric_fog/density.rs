//! How thick the fog is at sixteen points.

use fearless_simd::prelude::*;
use geodesic_material::{FogCell, FogShape, FogVolume, VolumetricFog};
use geodesic_simd::{Bits, F, Lanes, Lanes3, V3, bits, each_bit, exp2, map3, mask, pow, saturate, splat};
use glam::{Vec2, Vec3, Vec3A};

use crate::context::ShadingContext;
use crate::local_frame::LocalFrame;

/// The most light that volumes give off in a metre.
const MOST_EMISSION: f32 = 4.0;

/// Each is for a metre of path.
pub struct Air<S: Simd> {
    pub density: F<S>,
    pub scattering: V3<S>,
    pub emission: V3<S>,
}

impl<S: Simd> Air<S> {
    #[inline(always)]
    pub fn at(context: &ShadingContext<'_>, fog: &VolumetricFog, points: V3<S>, lanes: Bits) -> Self {
        let (simd, world) = (points.x.simd, context.world);
        let (mut density, mut scattering) = (splat(simd, fog.density), V3::splat(simd, Vec3A::ZERO));
        let mut emission = scattering;
        for volume in world.scene.effects.fog_volumes.iter().filter(|it| it.seen_by & world.options.cull_mask != 0) {
            if let Some((own, albedo, glow)) = contents_of(fog, volume, world.eye, points, lanes) {
                density += own;
                scattering = scattering.add_scaled(albedo, saturate(own));
                emission = emission.add_scaled(glow, saturate(own));
            }
        }
        Self {
            density: density.max(0.0),
            scattering: map3!(scattering, |it| saturate(it)) + V3::splat(simd, fog.albedo * fog.density),
            emission: map3!(emission, |it| it.min(MOST_EMISSION)) + V3::splat(simd, fog.emission * fog.density),
        }
    }
}

/// A volume's density, albedo and emission. `None` if none of `lanes` is inside it.
#[inline(always)]
fn contents_of<S: Simd>(
    fog: &VolumetricFog,
    volume: &FogVolume,
    eye: Vec3,
    points: V3<S>,
    lanes: Bits,
) -> Option<(F<S>, V3<S>, V3<S>)> {
    let (simd, local) = (points.x.simd, LocalFrame::new(&volume.placement, eye).points(points));
    let depth = depth_inside(volume, local);
    let lanes = lanes & bits(depth.simd_gt(0.0));
    if lanes == 0 {
        return None;
    }
    if let Some(shader) = &volume.shader {
        let (size, origin) = (volume.half_size * 2.0, volume.placement.world_from_local().translation);
        let uvw = local * V3::splat(simd, size.recip()) + V3::splat(simd, Vec3A::splat(0.5));
        let cell = FogCell {
            world_position: Lanes3::of(points + V3::splat(simd, eye)),
            object_position: Lanes3::of(V3::splat(simd, origin)),
            uvw: Lanes3::of(map3!(uvw, |it| saturate(it))),
            size: Lanes3::of(V3::splat(simd, size)),
            signed_distance: Lanes::of(-depth),
        };
        let (density, albedo, emission) = shader.fog(simd.level(), &cell, lanes)?;
        let (density, albedo, emission) = (density.get(simd), albedo.get(simd), emission.get(simd));
        let is_sound = mask(simd, lanes) & (density + albedo.dot(albedo) + emission.dot(emission)).is_finite();
        let zero = V3::splat(simd, Vec3A::ZERO);
        let sound = |color: V3<S>| V3::select(is_sound, map3!(color, |it| it.max(0.0)), zero);
        return Some((is_sound.select(density, zero.x), sound(albedo), sound(emission)));
    }
    let height = points.y + (eye.y - volume.placement.world_from_local().translation.y);
    let mut density = exp2(height * -volume.height_falloff).min(1.0) * volume.density;
    // Godot takes the grid's size in cells for that of a volume that fills the world.
    let half_width = match volume.shape {
        FogShape::World => fog.columns.min(fog.slices) as f32,
        _ => volume.half_size.min_element().max(1e-6),
    };
    density *= pow(saturate(depth * half_width.recip()), volume.edge_fade);
    if let Some(texture) = &volume.density_texture {
        let mut texels = Lanes::default();
        for lane in each_bit(lanes) {
            let place = local.lane(lane) / Vec3A::from(volume.half_size) * 0.5 + 0.5;
            texels.0[lane] = texture.sample(place * texture.size().as_vec3a());
        }
        density *= texels.get(simd);
    }
    Some((
        mask(simd, lanes).select(density, splat(simd, 0.0)),
        V3::splat(simd, volume.albedo),
        V3::splat(simd, volume.emission),
    ))
}

/// Roughly the distance to its surface. It is negative outside.
#[inline(always)]
fn depth_inside<S: Simd>(volume: &FogVolume, local: V3<S>) -> F<S> {
    let (simd, half) = (local.x.simd, volume.half_size.max(Vec3::splat(1e-3)));
    let (from_axis, radius) = (local.x.mul_add(local.x, local.z * local.z).sqrt(), half.x.min(half.z));
    match volume.shape {
        FogShape::Ellipsoid => {
            let scaled = local * V3::splat(simd, half.recip());
            let size = scaled.length().max(1e-6);
            (-size + 1.0) * size / (scaled * V3::splat(simd, half.recip())).length().max(1e-6 / half.max_element())
        }
        FogShape::Cone => {
            let outward = Vec2::new(2.0 * half.y, radius).normalize();
            (-local.y + half.y).mul_add(outward.y, from_axis * -outward.x).min(local.y + half.y)
        }
        FogShape::Cylinder => (-from_axis + radius).min(-local.y.abs() + half.y),
        FogShape::Box => (-local.x.abs() + half.x).min(-local.y.abs() + half.y).min(-local.z.abs() + half.z),
        FogShape::World => splat(simd, 1.0),
    }
}
