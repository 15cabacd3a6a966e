//! The convex shapes in one region, gathered once for all the queries of a step.

use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::convex::{Primitive, Triangle};
use crate::heightfield::TooManyShapes;
use crate::separating_plane::SeparatingPlane;
use crate::shape::TransformedShape;
use crate::terrain_collider::TerrainSurface;
use crate::world::Collider;
use crate::{BodyKey, Bounds, Capsule, Exclude, Frame, TerrainCollider, Terrains, World, at_height};

/// A long cast near more shapes than this is split in two.
const MAX_SHAPES_BEFORE_SPLIT: usize = 96;
/// The most samples per side that are read from a surface that has no triangles.
const MAX_SAMPLES_PER_SIDE: usize = 16;

/// The reasons for which gathering may stop with [`TooManyShapes`].
#[derive(Clone, Copy, Default)]
pub(crate) struct MaySplit {
    pub for_shapes: bool,
    pub for_samples: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum PrimitiveRef {
    Collider(usize),
    Terrain(usize),
    DefaultGround,
    /// One of the cache's own copies.
    Turned(usize),
}

/// The buffers of one thread's queries. They grow to hold the densest region so far, and then never allocate.
pub struct QueryCache {
    /// Every shape that overlaps this region is in the cache.
    pub(crate) region: Bounds,
    triangles: Vec<Triangle>,
    /// One for each triangle, or none.
    separating_planes: Vec<SeparatingPlane>,
    pub(crate) primitives: Vec<PrimitiveRef>,
    /// The primitives in a frame other than the world's.
    turned: Vec<(Primitive, BodyKey)>,
    /// Whether the region overlaps any mesh's bounds.
    pub(crate) has_meshes: bool,
}

impl Default for QueryCache {
    fn default() -> Self {
        Self {
            region: Bounds::EMPTY,
            separating_planes: Vec::with_capacity(512),
            triangles: Vec::with_capacity(512),
            primitives: Vec::with_capacity(128),
            turned: Vec::new(),
            has_meshes: false,
        }
    }
}

impl PrimitiveRef {
    #[inline]
    fn get<'a>(self, world: &'a World, turned: &'a [(Primitive, BodyKey)]) -> Option<(&'a Primitive, BodyKey)> {
        static DEFAULT_GROUND: Primitive = Primitive::HalfSpace { normal: DVec3::Y, offset: 0.0 };
        match self {
            Self::Collider(slot) => match &world.colliders[slot] {
                Collider { transformed: Some(TransformedShape::Primitive(primitive)), body, .. } => {
                    Some((primitive, *body))
                }
                _ => None,
            },
            Self::Terrain(index) => match &world.terrains[index] {
                TerrainCollider { surface: TerrainSurface::Infinite(primitive), key, .. } => Some((primitive, *key)),
                _ => None,
            },
            Self::DefaultGround => Some((&DEFAULT_GROUND, BodyKey::NONE)),
            Self::Turned(index) => Some((&turned[index].0, turned[index].1)),
        }
    }
}

impl QueryCache {
    #[inline]
    pub(crate) fn clear(&mut self) {
        (self.region, self.has_meshes) = (Bounds::EMPTY, false);
        self.separating_planes.clear();
        self.triangles.clear();
        self.primitives.clear();
    }

    #[inline]
    pub(crate) fn primitives<'a>(&'a self, world: &'a World) -> impl Iterator<Item = (&'a Primitive, BodyKey)> {
        self.primitives.iter().filter_map(|primitive| primitive.get(world, &self.turned))
    }

    /// Takes all that has been gathered in the world into a frame.
    pub(crate) fn move_into(&mut self, frame: &Frame, world: &World) {
        self.triangles.iter_mut().for_each(|triangle| *triangle = triangle.in_frame(frame));
        self.turned.clear();
        let found = self.primitives.iter().filter_map(|primitive| primitive.get(world, &[]));
        self.turned.extend(found.map(|(primitive, body)| (primitive.in_frame(frame), body)));
        self.primitives.clear();
        self.primitives.extend((0..self.turned.len()).map(PrimitiveRef::Turned));
    }

    /// Those that a capsule may touch in a motion.
    #[inline]
    pub(crate) fn triangles<'a>(&'a self, capsule: &'a Capsule, motion: DVec3) -> impl Iterator<Item = &'a Triangle> {
        let is_separated =
            move |index: usize| self.separating_planes.get(index).is_some_and(|plane| plane.separates(capsule, motion));
        self.triangles.iter().enumerate().filter(move |(index, _)| !is_separated(*index)).map(|(_, triangle)| triangle)
    }

    /// Makes the queries near a point quicker.
    #[inline]
    pub(crate) fn build_separating_planes(&mut self, viewpoint: DVec3) {
        self.separating_planes.extend(
            self.triangles.iter().map(|triangle| SeparatingPlane::from_triangle(triangle.corners(), viewpoint)),
        );
    }

    pub(crate) fn add_collider(
        &mut self,
        slot: usize,
        collider: &Collider,
        region: &Bounds,
        split: MaySplit,
    ) -> Result<(), TooManyShapes> {
        match &collider.transformed {
            Some(TransformedShape::Primitive(_)) => self.primitives.push(PrimitiveRef::Collider(slot)),
            Some(TransformedShape::Heightfield(heightfield)) => {
                heightfield.cells(region, split.for_shapes, |cell| self.add_cell(cell, collider.body))?
            }
            Some(TransformedShape::Mesh(mesh)) => {
                self.has_meshes = true;
                mesh.triangles(region, collider.body, |triangle| {
                    self.triangles.push(triangle);
                    !self.has_too_many_shapes(split)
                });
            }
            None => {}
        }
        if self.has_too_many_shapes(split) { Err(TooManyShapes) } else { Ok(()) }
    }

    /// `sample_spacing` is how far apart a surface that has no triangles is sampled.
    #[inline]
    pub(crate) fn add_terrains(
        &mut self,
        terrains: Terrains<'_>,
        excluded: Exclude,
        region: &Bounds,
        sample_spacing: f64,
        split: MaySplit,
    ) -> Result<(), TooManyShapes> {
        let floor = excluded.body();
        let is_near = |it: &TerrainCollider| it.bounds.overlaps(region) && Some(it.key) != floor;
        for (index, terrain) in terrains.world.terrains.iter().enumerate().filter(|(_, it)| is_near(it)) {
            match &terrain.surface {
                TerrainSurface::Triangles(heightfield) => {
                    heightfield.cells(region, split.for_shapes, |cell| self.add_cell(cell, terrain.key))?;
                }
                TerrainSurface::Infinite(_) => self.primitives.push(PrimitiveRef::Terrain(index)),
                TerrainSurface::Cell(corners) => self.add_cell(*corners, terrain.key),
                TerrainSurface::Sampled => self.add_samples(terrains, terrain, region, sample_spacing, split)?,
            }
        }
        Ok(())
    }

    fn has_too_many_shapes(&self, split: MaySplit) -> bool {
        split.for_shapes && self.triangles.len() + self.primitives.len() > MAX_SHAPES_BEFORE_SPLIT
    }

    /// Along the same diagonal as `Heightfield::TRIANGLES`.
    #[inline(always)]
    fn add_cell(&mut self, [a, b, c, d]: [DVec3; 4], body: BodyKey) {
        self.triangles.extend(Triangle::new([a, b, c], true, body));
        self.triangles.extend(Triangle::new([b, d, c], true, body));
    }

    /// On a grid that is fixed in the world, so that every step sees the same surface.
    fn add_samples(
        &mut self,
        terrains: Terrains<'_>,
        terrain: &TerrainCollider,
        region: &Bounds,
        mut sample_spacing: f64,
        split: MaySplit,
    ) -> Result<(), TooManyShapes> {
        let width = (region.max.xz() - region.min.xz()).max_element();
        while width > sample_spacing * (MAX_SAMPLES_PER_SIDE - 3) as f64 {
            if split.for_samples {
                return Err(TooManyShapes);
            }
            sample_spacing *= 2.0;
        }
        let first = (region.min.xz() / sample_spacing).floor();
        let count = ((region.max.xz() / sample_spacing).floor() - first).as_usizevec2() + 2;
        let mut above = [DVec3::NAN; MAX_SAMPLES_PER_SIDE];
        for row in 0..count.y {
            let mut here = above;
            for (column, point) in here.iter_mut().enumerate().take(count.x) {
                let xz = (first + DVec2::new(column as f64, row as f64)) * sample_spacing;
                *point = at_height(xz, terrains.height(terrain, xz));
            }
            for column in (1..count.x).filter(|_| row > 0) {
                let cell = [above[column - 1], above[column], here[column - 1], here[column]];
                // The ground keeps its slope to the next sample, so that it is there right up to the edge of a hole.
                let filled = |at: DVec3| {
                    let Some(known) = cell.iter().find(|corner| !corner.y.is_nan()) else { return at };
                    // A sample may be on the very edge, where there is no slope.
                    let offset = at.xz() - known.xz();
                    let normal =
                        terrains.smooth_normal(terrain.key, known.xz() - offset * 0.01).filter(|it| it.y > 0.1);
                    at.with_y(known.y - normal.map_or(0.0, |normal| normal.xz().dot(offset) / normal.y))
                };
                self.add_cell(cell.map(|at| if at.y.is_nan() { filled(at) } else { at }), terrain.key);
            }
            above = here;
        }
        Ok(())
    }
}
