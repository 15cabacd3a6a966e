//! Lines and points. Their width is given in pixels, so they become triangles only once there is a camera.

use geodesic_blob::{BlobCache, Digester};
use geodesic_geometry::{MeshBuilder, Persistence, Placement, Shape, SurfaceArrays};
use geodesic_material::{Digestible, Hashed, digest_fields};
use glam::{Vec2, Vec3, Vec4};

use crate::camera::{Camera, Projection};
use crate::hashed_material::HashedMaterial;
use crate::tables::Entity;

/// One surface of a mesh.
pub struct LineVertices {
    /// Otherwise each two vertices are a line.
    pub are_points: bool,
    pub vertices: Vec<LineVertex>,
}

#[derive(Clone, Copy)]
pub struct LineVertex {
    pub position: Vec3,
    pub normal: Vec3,
    pub uv: Vec2,
    pub color: Vec4,
}

digest_fields!(LineVertices: are_points, vertices);
digest_fields!(LineVertex: position, normal, uv, color);

/// Such a surface, wherever one node draws it.
#[derive(Clone)]
pub struct LineSet {
    pub entity: Entity,
    pub vertices: Hashed<LineVertices>,
    pub material: HashedMaterial,
    /// In pixels, for points that each show the whole texture. Otherwise they are one pixel wide, as lines are.
    pub point_size: Option<f32>,
    /// Each with its tint.
    pub places: Vec<(Placement, Vec4)>,
    pub layers: u32,
}

impl Digestible for LineSet {
    fn add_to(&self, digester: &mut Digester) {
        let Self { entity: _, vertices, material, point_size, places, layers } = self;
        vertices.add_to(digester.digest(Some(material.digest())).floats(point_size.as_slice()).slice(&[*layers]));
        for (placement, tint) in places {
            placement.add_to(digester.floats(&tint.to_array()));
        }
    }
}

/// Makes quads that face a camera, in a space whose origin is its eye.
struct Quads<'a> {
    camera: &'a Camera,
    /// The height of a pixel on the camera's window.
    pitch: f32,
    corners: Vec<LineVertex>,
}

impl LineSet {
    /// The most vertices in a set, counted once for each place.
    pub const LIMIT: usize = 1 << 21;

    /// Its mesh, whose origin is the camera's eye, and the factor on that mesh's colours. The picture has `rows` rows.
    pub(crate) fn facing(&self, camera: &Camera, rows: u32) -> Option<(Shape, Vec4)> {
        let mut quads = Quads { camera, pitch: camera.window_size.y.abs() / rows as f32, corners: Vec::new() };
        // A mesh's own colours cannot be brighter than white.
        let brightest = self.places.iter().fold(Vec4::ONE, |most, (_, tint)| most.max(*tint));
        for (placement, tint) in &self.places {
            let to_world = placement.world_from_local();
            let placed = |vertex: &LineVertex| LineVertex {
                position: to_world.transform_point3(vertex.position) - camera.eye,
                normal: to_world.transform_vector3(vertex.normal),
                color: vertex.color * *tint / brightest,
                uv: vertex.uv,
            };
            let vertices = &self.vertices.vertices;
            match self.vertices.are_points {
                true => vertices.iter().for_each(|point| quads.add_point(placed(point), self.point_size)),
                false => vertices.as_chunks().0.iter().for_each(|[a, b]| quads.add_line([placed(a), placed(b)])),
            }
        }
        Some((quads.build()?, brightest))
    }
}

impl LineVertex {
    fn lerp(self, other: Self, share: f32) -> Self {
        Self {
            position: self.position.lerp(other.position, share),
            normal: self.normal.lerp(other.normal, share),
            uv: self.uv.lerp(other.uv, share),
            color: self.color.lerp(other.color, share),
        }
    }

    fn moved(self, offset: Vec3) -> Self {
        Self { position: self.position + offset, ..self }
    }
}

impl Quads<'_> {
    /// The unit direction towards the camera from a point, and half the width of a pixel there.
    fn view_from(&self, point: Vec3) -> (Vec3, f32) {
        let (backward, distance) = (self.camera.axes.z_axis, point.length());
        let (toward, scale) = match self.camera.projection {
            Projection::Orthogonal => (backward, 1.0),
            // A lens may show what is beside or behind the camera.
            Projection::Perspective => (-point / distance, point.dot(backward).abs().max(0.3 * distance)),
            Projection::Equirectangular | Projection::Dome { .. } => (-point / distance, distance),
        };
        (toward, 0.5 * scale * self.pitch)
    }

    fn add_point(&mut self, point: LineVertex, size: Option<f32>) {
        let ((toward, half), axes) = (self.view_from(point.position), self.camera.axes);
        let is_ahead = self.camera.projection == Projection::Perspective && toward.dot(axes.z_axis) > 0.3;
        let normal = if is_ahead { axes.z_axis } else { toward };
        let right = axes.y_axis.cross(normal).normalize_or(axes.x_axis) * half * size.unwrap_or(1.0);
        self.corners.extend([Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y].map(|corner| {
            let offset = right * (2.0 * corner.x - 1.0) + normal.cross(right) * (1.0 - 2.0 * corner.y);
            LineVertex { uv: if size.is_some() { corner } else { point.uv }, ..point.moved(offset) }
        }));
    }

    /// It is narrowest where it is nearest, so it is cut in two there.
    fn add_line(&mut self, [a, b]: [LineVertex; 2]) {
        let along = b.position - a.position;
        let nearest = -a.position.dot(along) / along.length_squared();
        let is_cut = nearest > 0.0 && nearest < 1.0 && self.camera.projection != Projection::Orthogonal;
        let ends = [Some(a), is_cut.then(|| a.lerp(b, nearest)), Some(b)].into_iter().flatten();
        let sides = ends.map(|end| {
            let (toward, half) = self.view_from(end.position);
            let side = toward.cross(along).normalize_or_zero() * half;
            [end.moved(side), end.moved(-side)]
        });
        let sides: Vec<_> = sides.collect();
        self.corners.extend(sides.windows(2).flat_map(|pair| [pair[0][0], pair[1][0], pair[1][1], pair[0][1]]));
    }

    fn build(&self) -> Option<Shape> {
        fn column<T>(corners: &[LineVertex], value: fn(&LineVertex) -> T) -> Vec<T> {
            corners.iter().map(value).collect()
        }
        let quads = (0..self.corners.len() as u32).step_by(4);
        let surface = SurfaceArrays {
            positions: &column(&self.corners, |it| it.position),
            normals: &column(&self.corners, |it| it.normal),
            uvs: &column(&self.corners, |it| it.uv),
            colors: &column(&self.corners, |it| it.color),
            indices: &quads.flat_map(|first| [0, 1, 2, 0, 2, 3].map(|corner| first + corner)).collect::<Vec<_>>(),
            ..SurfaceArrays::default()
        };
        let mut builder = MeshBuilder::default();
        builder.add_surface(surface).ok()?;
        builder.finish(&BlobCache::default(), Persistence::InMemory).map(Shape::from)
    }
}
