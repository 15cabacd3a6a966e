//! Lights the voxels of a `VoxelGI`, and traces cones through them.

use std::f32::consts::{FRAC_1_SQRT_2, FRAC_PI_2, TAU};

use geodesic_material::{BakeMode, Lamp, LightParams, Sun, VolumeTexture, Voxel, VoxelGi};
use glam::{UVec3, Vec2, Vec3, Vec3A, Vec4};
use rayon::prelude::*;

/// The most cells that are kept in the finest level. A finer bake loses its first levels.
const MOST_CELLS: u64 = 1 << 22;

pub struct VoxelLight {
    pub(crate) gi: VoxelGi,
    /// Light and opacity. Each level is half the size of the last.
    levels: Vec<VolumeTexture<Vec4>>,
    /// The voxels along the side of one cell of the first level.
    cell: u32,
}

impl VoxelLight {
    /// It must be called in a thread pool.
    pub fn new(gi: &VoxelGi, suns: &[Sun], lamps: &[Lamp]) -> Self {
        let size = gi.voxels.size.max(UVec3::ONE);
        let cell =
            (0..12).map(|level| 1 << level).find(|&cell| (size / cell).as_u64vec3().element_product() <= MOST_CELLS);
        let mut light = Self { gi: gi.clone(), levels: Vec::new(), cell: cell.unwrap_or(1 << 12) };
        let cells = &gi.voxels.cells;
        light.fill(&vec![Vec3::ZERO; cells.len()]);
        let mut colors: Vec<Vec3> =
            cells.par_iter().map(|voxel| voxel.emission + voxel.albedo * light.direct(voxel, suns, lamps)).collect();
        light.fill(&colors);
        if gi.has_two_bounces {
            colors.par_iter_mut().zip(cells).for_each(|(color, voxel)| *color += voxel.albedo * light.bounced(voxel));
            light.fill(&colors);
        }
        light
    }

    #[inline]
    pub(crate) fn size(&self) -> Vec3A {
        self.gi.voxels.size.as_vec3a()
    }

    /// From a colour for each voxel.
    fn fill(&mut self, colors: &[Vec3]) {
        let mut cells: Vec<(UVec3, Vec4)> =
            self.gi.voxels.cells.iter().zip(colors).map(|(voxel, color)| (voxel.place, color.extend(1.0))).collect();
        // In Morton's order, the cells that share a parent are together at every level.
        cells.par_sort_by_cached_key(|(place, _)| {
            (0..11u32)
                .fold(0u64, |key, bit| key | u64::from(((*place >> bit) & 1u32).dot(UVec3::new(1, 2, 4))) << (3 * bit))
        });
        self.levels.clear();
        for level in 0..=self.gi.voxels.size.max_element().max(self.cell).ilog2() {
            if 1 << level >= self.cell {
                let mut texture = VolumeTexture::filled(self.gi.voxels.size >> level, Vec4::ZERO);
                let (most, last) = (Vec3::splat(self.gi.dynamic_range).extend(1.0), texture.size() - 1);
                cells.iter().for_each(|(place, color)| texture.set(place.min(last), color.min(most)));
                self.levels.push(texture);
            }
            let parent = |children: &[(UVec3, Vec4)]| {
                let sum: Vec4 = children.iter().map(|(_, color)| color).sum();
                let shares = 8.0 + (children.len() as f32 - 8.0) * self.gi.propagation;
                (children[0].0 / 2, sum / Vec3::splat(shares.max(1.0)).extend(8.0))
            };
            cells = cells.chunk_by(|a, b| a.0 / 2 == b.0 / 2).map(parent).collect();
        }
    }

    fn direct(&self, voxel: &Voxel, suns: &[Sun], lamps: &[Lamp]) -> Vec3 {
        let (to_voxels, middle) = (self.gi.placement.local_from_world(), voxel.place.as_vec3() + 0.5);
        let arriving = |params: &LightParams, toward: Vec3, distance: f32, strength: f32| {
            let cosine = if voxel.normal == Vec3::ZERO { 1.0 } else { voxel.normal.dot(toward) };
            let is_lit = params.bake_mode != BakeMode::Disabled && strength >= 0.01 && cosine > 0.0;
            let is_lit =
                is_lit && !(params.shadow_opacity > 0.0 && self.is_blocked(middle + voxel.normal, toward, distance));
            if is_lit { params.color * (params.indirect_energy * strength * cosine) } else { Vec3::ZERO }
        };
        let of_sun =
            |sun: &Sun| arriving(&sun.params, to_voxels.transform_vector3(sun.toward).normalize(), f32::INFINITY, 1.0);
        let of_lamp = |lamp: &Lamp| {
            let (toward, distance) = (to_voxels.transform_point3(lamp.position) - middle).normalize_and_length();
            let range = to_voxels.transform_vector3(Vec3::X * lamp.range).length();
            let falloff = (distance / range * lamp.range).max(1e-4).powf(-lamp.decay);
            let in_cone = lamp.cone.map_or(1.0, |cone| {
                let outward =
                    (toward.dot(to_voxels.transform_vector3(cone.axis).normalize()) + 1.0) / (1.0 - cone.edge);
                1.0 - outward.clamp(1e-4, 1.0).powf(cone.exponent)
            });
            arriving(
                &lamp.params,
                toward,
                distance,
                (1.0 - (distance / range).powi(4)).max(0.0).powi(2) * falloff * in_cone,
            )
        };
        suns.iter().map(of_sun).chain(lamps.iter().map(of_lamp)).sum()
    }

    fn is_blocked(&self, from: Vec3, toward: Vec3, distance: f32) -> bool {
        let (finest, cell) = (&self.levels[0], self.cell as f32);
        let stride = toward.abs().max_element().recip();
        let lengths = (1..=finest.size().max_element()).map(|step| step as f32 * stride);
        let places =
            lengths.take_while(|length| (length + 1.0) * cell < distance).map(|length| from / cell + toward * length);
        let mut inside =
            places.take_while(|place| place.min_element() >= 0.0 && place.as_uvec3().cmplt(finest.size()).all());
        inside.any(|place| finest.texel(place.as_uvec3()).w > 0.0)
    }

    /// What comes to a voxel from the others.
    fn bounced(&self, voxel: &Voxel) -> Vec3 {
        let Some(normal) = Vec3A::from(voxel.normal).try_normalize() else { return Vec3::ZERO };
        let (middle, (across, up)) = (voxel.place.as_vec3a() + 0.5, normal.any_orthonormal_pair());
        let cone = |heading: Vec3A| self.cone(middle, heading, 0.577, 1.5).truncate();
        let slanted = (0..5).map(|index| Vec2::from_angle(TAU * index as f32 / 5.0) * 0.866);
        cone(normal) * 0.25 + slanted.map(|it| cone(across * it.x + up * it.y + normal * 0.5)).sum::<Vec3>() * 0.15
    }

    /// Light and opacity, blurred over a width. Both are in voxels.
    #[inline]
    fn sample(&self, place: Vec3A, width: f32) -> Vec4 {
        let at = |level: usize| {
            let texture = &self.levels[level.min(self.levels.len() - 1)];
            texture.sample(place * texture.size().as_vec3a() / self.size())
        };
        if width <= self.cell as f32 {
            return at(0);
        }
        let level = (width / self.cell as f32).log2();
        at(level as usize).lerp(at(level as usize + 1), level.fract())
    }

    /// The light in a cone whose half angle has this tangent, and the share of it that voxels fill.
    fn cone(&self, from: Vec3A, heading: Vec3A, tangent: f32, start: f32) -> Vec4 {
        let (mut sum, mut distance, half) = (Vec4::ZERO, start, self.size() / 2.0);
        while sum.w < 0.99 && distance < 2.0 * half.length() {
            let (place, radius) = (from + heading * distance, (tangent * distance).max(0.5));
            if (place - half).abs().cmpgt(half + radius).any() {
                break;
            }
            sum += self.sample(place, 2.0 * radius) * (1.0 - sum.w);
            distance += radius;
        }
        sum
    }

    /// The ambient and the reflected light of a surface, each with the share of the sky's that it replaces.
    pub(crate) fn on_surface(&self, place: Vec3A, normal: Vec3A, mirrored: Vec3A, roughness: f32) -> [Vec4; 2] {
        let across = (if normal.z.abs() < 0.999 { Vec3A::Z } else { Vec3A::Y }).cross(normal).normalize();
        let (sides, start) = ([across, -across, normal.cross(across), across.cross(normal)], self.gi.bias.max(0.0));
        let ambient: Vec4 =
            sides.iter().map(|side| self.cone(place, (normal + side) * FRAC_1_SQRT_2, 1.0, start)).sum();
        let reflected = self.cone(place, mirrored, (roughness * roughness * FRAC_PI_2 * 0.99).tan(), start);
        [ambient / 4.0, reflected]
            .map(|it| (it.truncate() * self.gi.energy).extend(if self.gi.is_interior { 1.0 } else { it.w }))
    }

    /// The light that fog gets at a point of the world.
    pub(crate) fn in_air(&self, point: Vec3A) -> Vec3A {
        let place = self.gi.placement.local_from_world().transform_point3a(point);
        if !(place.min_element() >= 0.0 && place.cmplt(self.size()).all()) {
            return Vec3A::ZERO;
        }
        let samples = self.levels.iter().map(|level| level.sample(place * level.size().as_vec3a() / self.size()));
        Vec3A::from_vec4(samples.fold(Vec4::ZERO, |sum, sample| sum + sample * (1.0 - sum.w))) * self.gi.energy
    }
}
