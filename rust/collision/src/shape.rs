//! Collision shapes in their own space, and in the world.

use geodesic_blob::{Blob, BlobCache};
use geodesic_geometry::{Mesh, MeshBuilder, Persistence, SurfaceArrays};
use geodesic_terrain::{Heightmap, Size};
use glam::{DAffine3, DVec2, DVec3, Vec2, Vec3};

use crate::convex::{GjkShape, Primitive, Support};
use crate::heightfield::TransformedHeightfield;
use crate::mesh::TransformedMesh;
use crate::{Bounds, at_height};

/// How far from the origin a shape may reach, in metres.
const MAX_COORDINATE: f64 = 1e12;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ShapeError {
    #[error("its size or points must be finite, and its size not negative")]
    Size,
    #[error("its transform is not finite, scales it to nothing, or takes it beyond {MAX_COORDINATE:e} m")]
    Transform,
    #[error("{0}")]
    Data(String),
}

/// Centred on the origin, with any axis along Y. A copy shares the points or triangles.
#[derive(Clone)]
pub struct Shape(Kind);

#[derive(Clone)]
enum Kind {
    Empty,
    Convex { support: Support, scale: DVec3 },
    HalfSpace { normal: DVec3, offset: f64 },
    Mesh { mesh: Blob<Mesh>, is_two_sided: bool },
    Heightfield(Blob<Heightmap>),
}

/// A shape in the world.
pub(crate) enum TransformedShape {
    Primitive(Primitive),
    Mesh(TransformedMesh),
    Heightfield(TransformedHeightfield),
}

impl Shape {
    /// What a shape with no points or faces is.
    pub const EMPTY: Self = Self(Kind::Empty);

    pub fn cuboid(size: DVec3) -> Result<Self, ShapeError> {
        Self::convex(Support::Cube, size * 0.5)
    }

    pub fn sphere(radius: f64) -> Result<Self, ShapeError> {
        Self::convex(Support::Capsule { half_height: 0.0 }, DVec3::splat(radius))
    }

    /// `height` includes the round ends.
    pub fn capsule(radius: f64, height: f64) -> Result<Self, ShapeError> {
        Self::cylinder(radius, height)?;
        let radius = radius.max(1e-9);
        Self::convex(Support::Capsule { half_height: (height * 0.5 / radius - 1.0).max(0.0) }, DVec3::splat(radius))
    }

    pub fn cylinder(radius: f64, height: f64) -> Result<Self, ShapeError> {
        Self::convex(Support::Cylinder, DVec3::new(radius, height * 0.5, radius))
    }

    /// The convex hull of some points.
    pub fn hull(points: &[Vec3]) -> Result<Self, ShapeError> {
        match points {
            [] => Ok(Self::EMPTY),
            _ if !points.iter().all(|point| point.is_finite()) => Err(ShapeError::Size),
            _ => Self::convex(Support::Hull(points.iter().map(|point| point.as_dvec3()).collect()), DVec3::ONE),
        }
    }

    /// The points for which `normal · point ≤ offset`.
    pub fn half_space(normal: DVec3, offset: f64) -> Result<Self, ShapeError> {
        let offset = offset / normal.length();
        let normal = normal.try_normalize().filter(|_| offset.is_finite()).ok_or(ShapeError::Size)?;
        Ok(Self(Kind::HalfSpace { normal, offset }))
    }

    /// Three corners a triangle, clockwise from the front.
    pub fn mesh(cache: &BlobCache, corners: &[Vec3], is_two_sided: bool) -> Result<Self, ShapeError> {
        if !corners.iter().all(|corner| corner.is_finite()) {
            return Err(ShapeError::Size);
        }
        let mut builder = MeshBuilder::default();
        builder
            .add_surface(SurfaceArrays { positions: corners, ..SurfaceArrays::default() })
            .map_err(ShapeError::data)?;
        let Some(mesh) = builder.finish(cache, Persistence::InMemory) else { return Ok(Self::EMPTY) };
        // Now, and not in the middle of a step.
        mesh.blas();
        Ok(Self(Kind::Mesh { mesh, is_two_sided }))
    }

    /// Samples by rows, a metre apart. NaN is a hole.
    pub fn heightfield(cache: &BlobCache, columns: i64, rows: i64, samples: &[f32]) -> Result<Self, ShapeError> {
        let size = Size::new(columns, rows).map_err(ShapeError::data)?;
        Ok(Self(Kind::Heightfield(Heightmap::from_samples(cache, size, Vec2::ONE, samples).map_err(ShapeError::data)?)))
    }

    fn convex(support: Support, scale: DVec3) -> Result<Self, ShapeError> {
        let is_valid = scale.is_finite() && scale.min_element() >= 0.0;
        is_valid.then_some(Self(Kind::Convex { support, scale })).ok_or(ShapeError::Size)
    }

    /// `None` if there is nothing to touch.
    pub(crate) fn place(&self, world_from_local: DAffine3) -> Result<Option<(TransformedShape, Bounds)>, ShapeError> {
        let local_from_world = world_from_local.inverse();
        if !(world_from_local.is_finite() && local_from_world.is_finite()) {
            return Err(ShapeError::Transform);
        }
        let (bounds, transformed) = match self.0.clone() {
            Kind::Empty => return Ok(None),
            Kind::Heightfield(map) if map.range().is_none() => return Ok(None),
            Kind::HalfSpace { normal, offset } => {
                let point = world_from_local.transform_point3(normal * offset);
                let normal = (local_from_world.matrix3.transpose() * normal).try_normalize();
                let primitive = normal.map(|normal| Primitive::HalfSpace { normal, offset: normal.dot(point) });
                return Ok(Some((
                    TransformedShape::Primitive(primitive.ok_or(ShapeError::Transform)?),
                    Bounds::EVERYTHING,
                )));
            }
            Kind::Convex { support, scale } => {
                let gjk_shape = GjkShape { support, frame: world_from_local * DAffine3::from_scale(scale) };
                (gjk_shape.bounds(), TransformedShape::Primitive(gjk_shape.into()))
            }
            Kind::Mesh { mesh, is_two_sided } => {
                let bounds = Bounds::from(mesh.bounds()).transformed(&world_from_local);
                (bounds, TransformedShape::Mesh(TransformedMesh::new(mesh, is_two_sided, world_from_local)))
            }
            Kind::Heightfield(map) => {
                let first = at_height(map.cells().as_dvec2() * DVec2::splat(-0.5), 0.0);
                let heightfield =
                    TransformedHeightfield::new(map, 1.0, world_from_local * DAffine3::from_translation(first));
                (heightfield.bounds(), TransformedShape::Heightfield(heightfield))
            }
        };
        let is_within = Bounds { min: DVec3::ZERO, max: DVec3::ZERO }.expand(MAX_COORDINATE).contains(&bounds);
        is_within.then_some(Some((transformed, bounds))).ok_or(ShapeError::Transform)
    }
}

impl ShapeError {
    fn data(cause: impl ToString) -> Self {
        Self::Data(cause.to_string())
    }
}
