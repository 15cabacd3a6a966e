//! Shapes as plain descriptions, from which both the real shape and the brute-force one are made.

use geodesic_blob::BlobCache;
use geodesic_collision::Shape;
use glam::{DVec3, Vec3};

use crate::Random;

#[derive(Clone, Debug)]
pub enum ShapeDesc {
    Cuboid(DVec3),
    Sphere(f64),
    Capsule { radius: f64, height: f64 },
    Cylinder { radius: f64, height: f64 },
    Hull(Vec<Vec3>),
    HalfSpace { normal: DVec3, offset: f64 },
    Mesh { faces: Vec<[Vec3; 3]>, kind: MeshKind },
    Heightfield { columns: usize, samples: Vec<f32> },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MeshKind {
    /// One-sided, with every front outwards.
    Closed,
    OneSided,
    TwoSided,
}

impl ShapeDesc {
    /// How many kinds [`ShapeDesc::random`] makes. Only the last is infinite.
    pub const KINDS: usize = 10;

    /// A few metres across, and sometimes very thin.
    pub fn random(kind: usize, random: &mut Random) -> Self {
        let (radius, height) = (random.between(0.1, 1.5), random.between(0.05, 3.0));
        let mut size = random.vector(0.3, 4.0);
        if random.one_in(4) {
            size[random.below(3)] = 0.01;
        }
        let mut points = |count: usize| (0..count).map(|_| random.vector(-2.0, 2.0).as_vec3()).collect::<Vec<_>>();
        match kind {
            0 => Self::Cuboid(size),
            1 => Self::Sphere(radius),
            2 => Self::Capsule { radius, height: height + 2.0 * radius },
            3 => Self::Cylinder { radius, height },
            4 => Self::Hull(points(4 + (height * 3.0) as usize)),
            5 if radius < 0.8 => Self::box_mesh(size),
            5 => Self::star(random),
            6 => Self::Mesh { faces: points(9).as_chunks().0.to_vec(), kind: MeshKind::TwoSided },
            7 => Self::Mesh { faces: points(6).as_chunks().0.to_vec(), kind: MeshKind::OneSided },
            8 => {
                let mut sample = |_| if random.one_in(12) { f32::NAN } else { random.between(-0.6, 0.6) as f32 };
                Self::Heightfield { columns: 5, samples: (0..20).map(&mut sample).collect() }
            }
            _ => Self::HalfSpace { normal: random.direction(), offset: -height },
        }
    }

    pub fn box_mesh(size: DVec3) -> Self {
        let mut faces = Vec::new();
        for (axis, side) in (0..3).flat_map(|axis| [(axis, -1.0), (axis, 1.0)]) {
            let [out, u, v] = [0, 1, 2].map(|next| DVec3::AXES[(axis + next) % 3] * size * 0.5);
            let [a, b, c, d] = [-u - v, u - v, u + v, v - u].map(|corner| (out * side + corner).as_vec3());
            faces.extend([[a, b, c], [a, c, d]].map(facing_outwards));
        }
        Self::Mesh { faces, kind: MeshKind::Closed }
    }

    /// An octahedron with a spike or a dent on each face.
    fn star(random: &mut Random) -> Self {
        let mut faces = Vec::new();
        for octant in 0..8 {
            let [a, b, c] = [0, 1, 2].map(|axis| Vec3::AXES[axis] * if octant >> axis & 1 == 0 { 1.5 } else { -1.5 });
            let tip = (a + b + c) * random.between(0.2, 0.9) as f32;
            faces.extend([[a, b, tip], [b, c, tip], [c, a, tip]].map(facing_outwards));
        }
        Self::Mesh { faces, kind: MeshKind::Closed }
    }

    pub fn build(&self) -> Shape {
        let cache = BlobCache::default();
        match self {
            Self::Cuboid(size) => Shape::cuboid(*size),
            Self::Sphere(radius) => Shape::sphere(*radius),
            Self::Capsule { radius, height } => Shape::capsule(*radius, *height),
            Self::Cylinder { radius, height } => Shape::cylinder(*radius, *height),
            Self::Hull(points) => Shape::hull(points),
            Self::HalfSpace { normal, offset } => Shape::half_space(*normal, *offset),
            Self::Mesh { faces, kind } => Shape::mesh(&cache, faces.as_flattened(), *kind == MeshKind::TwoSided),
            Self::Heightfield { columns, samples } => {
                Shape::heightfield(&cache, *columns as i64, (samples.len() / columns) as i64, samples)
            }
        }
        .unwrap()
    }
}

/// Clockwise from the side that is away from the origin.
fn facing_outwards([a, b, c]: [Vec3; 3]) -> [Vec3; 3] {
    if (c - a).cross(b - a).dot(a) > 0.0 { [a, b, c] } else { [a, c, b] }
}

/// The triangles of a grid of samples a unit apart, centred on the origin and split as Godot splits them.
pub fn grid_faces(columns: usize, samples: &[f32]) -> Vec<[Vec3; 3]> {
    let rows = samples.len() / columns;
    let middle = Vec3::new(columns as f32 - 1.0, 0.0, rows as f32 - 1.0) * 0.5;
    let at = |x: usize, z: usize| Vec3::new(x as f32, samples[z * columns + x], z as f32) - middle;
    let cells = (1..rows).flat_map(|z| (1..columns).map(move |x| (x, z)));
    let faces = cells
        .flat_map(|(x, z)| [[at(x - 1, z - 1), at(x, z - 1), at(x - 1, z)], [at(x, z - 1), at(x, z), at(x - 1, z)]]);
    faces.filter(|face| face.iter().all(|corner| corner.is_finite())).collect()
}
