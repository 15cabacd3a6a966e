//! A user's grid of refractive indices, as a cubic spline of `ln n` that passes through them.

use geodesic_blob::{Digest, Digester};
use glam::{DVec3, DVec4, UVec3, Vec3};

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum IndexError {
    #[error("the grid is {}×{}×{}, and each side must be 1 to {}", .0.x, .0.y, .0.z, IndexGrid::MAX_SIDE)]
    Size(UVec3),
    #[error("the grid has {wanted} cells, but there are {given} indices")]
    Count { wanted: usize, given: usize },
    #[error("the index at ({}, {}, {}) is {index}, and each must be positive and finite", .cell.x, .cell.y, .cell.z)]
    Value { cell: UVec3, index: f64 },
}

/// It fills the cube from −1 to 1, with a sample at the middle of each cell.
pub struct IndexGrid {
    size: UVec3,
    /// The B-spline's control values, with [`PAD`](Self::PAD) more on every side. X runs fastest.
    controls: Vec<f32>,
    /// The first sample's `ln n`, which has been taken from them all.
    base: f64,
    refracts: bool,
    steepest: f32,
    roughness: f32,
    digest: Digest,
}

impl IndexGrid {
    pub const MAX_SIDE: u32 = 256;
    pub const PAD: u32 = 2;

    pub fn check_size(size: UVec3) -> Result<(), IndexError> {
        if size.min_element() == 0 || size.max_element() > Self::MAX_SIDE {
            Err(IndexError::Size(size))
        } else {
            Ok(())
        }
    }

    pub fn new(size: UVec3, indices: impl ExactSizeIterator<Item = f64>) -> Result<Self, IndexError> {
        Self::check_size(size)?;
        let wanted = size.element_product() as usize;
        if indices.len() != wanted {
            return Err(IndexError::Count { wanted, given: indices.len() });
        }
        let padded = size + 2 * Self::PAD;
        let strides = strides(size);
        let mut controls = vec![0.0; padded.element_product() as usize];
        let (mut first, mut refracts) = (None, false);
        for (index, number) in indices.zip(0..) {
            let cell = UVec3::new(number % size.x, number / size.x % size.y, number / (size.x * size.y));
            if !(index > 0.0 && index.is_finite()) {
                return Err(IndexError::Value { cell, index });
            }
            // Only differences matter, and they keep more digits near zero.
            let log = index.ln();
            // The cell's far corner, grown by the reach of the spline.
            let reach = ((2 * cell + 1).as_vec3() - size.as_vec3()).abs() + 3.0;
            refracts |= log.abs() > 1e-6 && (reach / size.as_vec3()).length_squared() >= 1.0;
            controls[(cell + Self::PAD).dot(strides) as usize] = (log - *first.get_or_insert(log)) as f32;
        }
        let (base, mut digester) = (first.unwrap_or(0.0), Digester::new("indices"));
        let digest = digester.slice(&size.to_array()).floats(&controls).slice(&[base]).finish();

        let (mut roughness, mut slopes) = (0.0, Vec3::ZERO);
        for axis in 0..3 {
            each_line(size, axis, &mut controls, |line| {
                let thirds = line[2..line.len() - 2].windows(4).map(|run| run[3] - run[0] - 3.0 * (run[2] - run[1]));
                roughness = thirds.fold(roughness, |most: f32, third| most.max(third.abs()));
            });
        }
        (0..3).for_each(|axis| each_line(size, axis, &mut controls, fit_spline));
        for axis in 0..3 {
            each_line(size, axis, &mut controls, |line| {
                slopes[axis] = line.windows(2).fold(slopes[axis], |most, pair| most.max((pair[1] - pair[0]).abs()));
            });
        }
        Ok(Self {
            size,
            controls,
            base,
            refracts,
            steepest: (slopes * size.as_vec3() / 2.0).length(),
            roughness,
            digest,
        })
    }

    pub fn size(&self) -> UVec3 {
        self.size
    }

    pub fn controls(&self) -> &[f32] {
        &self.controls
    }

    /// From one control to the next, along each axis.
    pub fn strides(&self) -> UVec3 {
        strides(self.size)
    }

    /// A bound on the gradient's size.
    pub fn steepest(&self) -> f32 {
        self.steepest
    }

    /// The greatest third difference of the samples' `ln n`: about the turn of the sharpest feature, in radians.
    pub fn roughness(&self) -> f32 {
        self.roughness
    }

    /// The shortest side of a cell.
    pub fn cell_size(&self) -> f32 {
        2.0 / self.size.max_element() as f32
    }

    pub fn digest(&self) -> Digest {
        self.digest
    }

    /// Whether the index is not 1 somewhere near the sphere that fits in the cube, or outside that.
    pub fn refracts(&self) -> bool {
        self.refracts
    }

    pub fn index(&self, point: DVec3) -> f64 {
        (self.base + self.spline(point).w).exp()
    }

    /// `∇ ln n`
    pub fn gradient(&self, point: DVec3) -> DVec3 {
        self.spline(point).truncate()
    }

    /// Its gradient, and then its value.
    fn spline(&self, point: DVec3) -> DVec4 {
        let half = self.size.as_dvec3() / 2.0;
        let place = ((point + 1.0) * half + 0.5).clamp(DVec3::ZERO, self.size.as_dvec3() + 0.999);
        let (first, strides) = (place.as_uvec3(), self.strides());
        let [x, y, z] = (place - first.as_dvec3()).to_array().map(basis);
        let mut sum = DVec4::ZERO;
        for (k, (wz, dz)) in (0..).zip(z) {
            for (j, (wy, dy)) in (0..).zip(y) {
                let row = &self.controls[(first + UVec3::new(0, j, k)).dot(strides) as usize..];
                for (&control, (wx, dx)) in row.iter().zip(x) {
                    sum += DVec4::new(dx * wy * wz, wx * dy * wz, wx * wy * dz, wx * wy * wz) * f64::from(control);
                }
            }
        }
        sum * half.extend(1.0)
    }
}

impl PartialEq for IndexGrid {
    fn eq(&self, other: &Self) -> bool {
        self.digest == other.digest
    }
}

impl std::fmt::Debug for IndexGrid {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "IndexGrid({})", self.size)
    }
}

fn strides(size: UVec3) -> UVec3 {
    let padded = size + 2 * IndexGrid::PAD;
    UVec3::new(1, padded.x, padded.x * padded.y)
}

/// The four cubic B-splines over a cell, each with its slope.
fn basis(t: f64) -> [(f64, f64); 4] {
    let outer = |t: f64| (t * t * t / 6.0, t * t / 2.0);
    let inner = |t: f64| (2.0 / 3.0 + t * t * (t / 2.0 - 1.0), t * (1.5 * t - 2.0));
    let mirrored = |(value, slope): (f64, f64)| (value, -slope);
    [mirrored(outer(1.0 - t)), inner(t), mirrored(inner(1.0 - t)), outer(t)]
}

/// Lets `edit` change every line of the padded grid along an axis.
fn each_line(size: UVec3, axis: usize, controls: &mut [f32], mut edit: impl FnMut(&mut [f32])) {
    let (padded, strides) = (size + 2 * IndexGrid::PAD, strides(size));
    let [inner, outer] = [[1, 2], [0, 2], [0, 1]][axis];
    let mut line = vec![0.0; padded[axis] as usize];
    for j in 0..padded[outer] {
        for i in 0..padded[inner] {
            let places = ((i * strides[inner] + j * strides[outer]) as usize..).step_by(strides[axis] as usize);
            line.iter_mut().zip(places.clone()).for_each(|(value, place)| *value = controls[place]);
            edit(&mut line);
            line.iter().zip(places).for_each(|(value, place)| controls[place] = *value);
        }
    }
}

/// Turns samples into the controls of the natural spline, which goes on straight into the padding.
fn fit_spline(line: &mut [f32]) {
    let (first, last) = (2, line.len() - 3);
    // Thomas's algorithm for c[i−1] + 4 c[i] + c[i+1] = 6 f[i]. The end controls are the end samples.
    let mut factors = [0.0; (IndexGrid::MAX_SIDE + 2 * IndexGrid::PAD) as usize];
    for i in first + 1..last {
        factors[i] = 1.0 / (4.0 - factors[i - 1]);
        line[i] = (6.0 * line[i] - line[i - 1]) * factors[i];
    }
    for i in (first + 1..last).rev() {
        line[i] -= factors[i] * line[i + 1];
    }
    let (before, after) = (line[first] - line[last.min(first + 1)], line[last] - line[first.max(last - 1)]);
    for step in 1..=2 {
        line[first - step] = line[first] + before * step as f32;
        line[last + step] = line[last] + after * step as f32;
    }
}
