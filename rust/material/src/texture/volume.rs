//! Three-dimensional textures.

use std::ops::{Add, Mul};

use geodesic_blob::Digester;
use glam::{UVec3, Vec3A};

use crate::digestible::Digestible;

#[derive(Clone)]
pub struct VolumeTexture<T> {
    size: UVec3,
    /// Along X first, then along Y.
    texels: Vec<T>,
}

impl<T: Copy + Add<Output = T> + Mul<f32, Output = T>> VolumeTexture<T> {
    /// `None` if it is empty, or the texels do not fill the size.
    pub fn new(size: UVec3, texels: Vec<T>) -> Option<Self> {
        (!texels.is_empty() && texels.len() as f64 == size.as_dvec3().element_product())
            .then_some(Self { size, texels })
    }

    /// Each side is at least 1.
    pub fn filled(size: UVec3, texel: T) -> Self {
        let size = size.max(UVec3::ONE);
        Self { size, texels: vec![texel; size.element_product() as usize] }
    }

    #[inline]
    pub fn size(&self) -> UVec3 {
        self.size
    }

    pub fn texels_mut(&mut self) -> &mut [T] {
        &mut self.texels
    }

    #[inline]
    pub fn texel(&self, place: UVec3) -> T {
        self.texels[self.index(place)]
    }

    #[inline]
    pub fn set(&mut self, place: UVec3, texel: T) {
        let index = self.index(place);
        self.texels[index] = texel;
    }

    /// Blends the eight texels round a place, which is in texels: the first one's middle is at 0.5. Edges repeat.
    #[inline]
    pub fn sample(&self, place: Vec3A) -> T {
        let place =
            Vec3A::select(place.cmpgt(Vec3A::splat(0.5)), place - 0.5, Vec3A::ZERO).min((self.size - 1).as_vec3a());
        let low = place.as_ivec3().as_uvec3();
        let (share, step) = (place - low.as_vec3a(), (low + 1).min(self.size - 1) - low);
        let [x, y, z] = [step.x, step.y * self.size.x, step.z * self.size.x * self.size.y].map(|it| it as usize);
        let mix = |a: T, b: T, share: f32| a * (1.0 - share) + b * share;
        let row = |first: usize| mix(self.texels[first], self.texels[first + x], share.x);
        let slice = |first: usize| mix(row(first), row(first + y), share.y);
        let first = self.index(low);
        mix(slice(first), slice(first + z), share.z)
    }

    #[inline]
    fn index(&self, place: UVec3) -> usize {
        (place.x + self.size.x * (place.y + self.size.y * place.z)) as usize
    }
}

impl Digestible for VolumeTexture<f32> {
    fn add_to(&self, digester: &mut Digester) {
        digester.slice(&self.size.to_array()).slice(&self.texels);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ramp_is_read_exactly_between_texels_and_its_edges_repeat() {
        let ramp = |place: Vec3A| place.dot(Vec3A::new(1.0, 10.0, 100.0));
        let texels = (0..24).map(|index| ramp(UVec3::new(index % 2, index / 2 % 3, index / 6).as_vec3a() + 0.5));
        let volume = VolumeTexture::new(UVec3::new(2, 3, 4), texels.collect()).unwrap();
        let inside = Vec3A::new(1.25, 2.0, 0.75);
        assert_eq!(volume.sample(inside), ramp(inside));
        assert_eq!(volume.sample(Vec3A::new(f32::NAN, 1e30, -4.0)), ramp(Vec3A::new(0.5, 2.5, 0.5)));
        assert!(VolumeTexture::new(UVec3::ONE, vec![0.0; 2]).is_none());
    }
}
