//! The pieces in one region, which a step's queries share.

use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::fence::Fence;
use crate::field::Crowded;
use crate::land::SurfaceArrays;
use crate::piece::{Solid, Triangle};
use crate::shape::Placed;
use crate::world::Part;
use crate::{Bounds, Capsule, Key, Land, LeaveOut, Terrain, World, at_height};

/// The most pieces that a long cast takes before it would rather be cut in two.
const FEW_PIECES: usize = 96;
/// The most samples a side that are read of a surface that has no triangles.
const MOST_SAMPLES: usize = 16;

/// What may make a region [`Crowded`].
#[derive(Clone, Copy, Default)]
pub(crate) struct MayCut {
    pub for_pieces: bool,
    pub for_samples: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum SolidAt {
    Part(usize),
    Terrain(usize),
    DefaultGround,
}

/// Room for one thread's queries. It grows to hold the densest region met, and then never allocates.
pub struct Nearby {
    /// Every piece that meets this is here.
    pub(crate) region: Bounds,
    triangles: Vec<Triangle>,
    /// One for each triangle, or none.
    fences: Vec<Fence>,
    pub(crate) solids: Vec<SolidAt>,
    /// Whether the region meets any mesh's bounds.
    pub(crate) has_meshes: bool,
}

impl Default for Nearby {
    fn default() -> Self {
        Self {
            region: Bounds::EMPTY,
            fences: Vec::with_capacity(512),
            triangles: Vec::with_capacity(512),
            solids: Vec::with_capacity(128),
            has_meshes: false,
        }
    }
}

impl SolidAt {
    #[inline]
    pub fn get(self, world: &World) -> Option<(&Solid, Key)> {
        static DEFAULT_GROUND: Solid = Solid::HalfSpace { normal: DVec3::Y, offset: 0.0 };
        match self {
            Self::Part(slot) => match &world.parts[slot] {
                Part { placed: Some(Placed::Solid(solid)), body, .. } => Some((solid, *body)),
                _ => None,
            },
            Self::Terrain(index) => match &world.terrains[index] {
                Terrain { surface: SurfaceArrays::Endless(solid), key, .. } => Some((solid, *key)),
                _ => None,
            },
            Self::DefaultGround => Some((&DEFAULT_GROUND, Key::NONE)),
        }
    }
}

impl Nearby {
    #[inline]
    pub(crate) fn clear(&mut self) {
        (self.region, self.has_meshes) = (Bounds::EMPTY, false);
        self.fences.clear();
        self.triangles.clear();
        self.solids.clear();
    }

    /// Those that a capsule may touch in a motion.
    #[inline]
    pub(crate) fn triangles<'a>(&'a self, capsule: &'a Capsule, motion: DVec3) -> impl Iterator<Item = &'a Triangle> {
        let is_kept_off =
            move |index: usize| self.fences.get(index).is_some_and(|fence| fence.keeps_off(capsule, motion));
        self.triangles.iter().enumerate().filter(move |(index, _)| !is_kept_off(*index)).map(|(_, triangle)| triangle)
    }

    /// Makes the queries near a point quicker.
    #[inline]
    pub(crate) fn put_up_fences(&mut self, viewpoint: DVec3) {
        self.fences.extend(self.triangles.iter().map(|triangle| Fence::of_triangle(triangle.corners(), viewpoint)));
    }

    pub(crate) fn add_part(&mut self, slot: usize, part: &Part, region: &Bounds, cut: MayCut) -> Result<(), Crowded> {
        match &part.placed {
            Some(Placed::Solid(_)) => self.solids.push(SolidAt::Part(slot)),
            Some(Placed::Field(field)) => field.cells(region, cut.for_pieces, |cell| self.add_cell(cell, part.body))?,
            Some(Placed::Mesh(mesh)) => {
                self.has_meshes = true;
                mesh.triangles(region, part.body, |triangle| {
                    self.triangles.push(triangle);
                    !self.is_crowded(cut)
                });
            }
            None => {}
        }
        if self.is_crowded(cut) { Err(Crowded) } else { Ok(()) }
    }

    /// `pitch` is how far apart a surface that has no triangles is sampled.
    #[inline]
    pub(crate) fn add_land(
        &mut self,
        land: Land<'_>,
        left_out: LeaveOut,
        region: &Bounds,
        pitch: f64,
        cut: MayCut,
    ) -> Result<(), Crowded> {
        let floor = left_out.body();
        let is_met = |it: &Terrain| it.bounds.overlaps(region) && Some(it.key) != floor;
        for (index, terrain) in land.world.terrains.iter().enumerate().filter(|(_, it)| is_met(it)) {
            match &terrain.surface {
                SurfaceArrays::Triangles(field) => {
                    field.cells(region, cut.for_pieces, |cell| self.add_cell(cell, terrain.key))?;
                }
                SurfaceArrays::Endless(_) => self.solids.push(SolidAt::Terrain(index)),
                SurfaceArrays::Cell(corners) => self.add_cell(*corners, terrain.key),
                SurfaceArrays::Sampled => self.add_samples(land, terrain, region, pitch, cut)?,
            }
        }
        Ok(())
    }

    fn is_crowded(&self, cut: MayCut) -> bool {
        cut.for_pieces && self.triangles.len() + self.solids.len() > FEW_PIECES
    }

    /// Split as `Relief` splits it.
    #[inline(always)]
    fn add_cell(&mut self, [a, b, c, d]: [DVec3; 4], body: Key) {
        self.triangles.extend(Triangle::new([a, b, c], true, body));
        self.triangles.extend(Triangle::new([b, d, c], true, body));
    }

    /// On a grid that is fixed in the world, so that every step sees the same surface.
    fn add_samples(
        &mut self,
        land: Land<'_>,
        terrain: &Terrain,
        region: &Bounds,
        mut pitch: f64,
        cut: MayCut,
    ) -> Result<(), Crowded> {
        let width = (region.max.xz() - region.min.xz()).max_element();
        while width > pitch * (MOST_SAMPLES - 3) as f64 {
            if cut.for_samples {
                return Err(Crowded);
            }
            pitch *= 2.0;
        }
        let first = (region.min.xz() / pitch).floor();
        let count = ((region.max.xz() / pitch).floor() - first).as_usizevec2() + 2;
        let mut above = [DVec3::NAN; MOST_SAMPLES];
        for row in 0..count.y {
            let mut here = above;
            for (column, point) in here.iter_mut().enumerate().take(count.x) {
                let place = (first + DVec2::new(column as f64, row as f64)) * pitch;
                *point = at_height(place, land.height(terrain, place));
            }
            for column in (1..count.x).filter(|_| row > 0) {
                let cell = [above[column - 1], above[column], here[column - 1], here[column]];
                // The ground keeps its slope to the next sample, so that it is there right up to the rim of a hole.
                let filled = |at: DVec3| {
                    let Some(known) = cell.iter().find(|corner| !corner.y.is_nan()) else { return at };
                    // A sample may be on the very rim, where there is no slope.
                    let offset = at.xz() - known.xz();
                    let normal = land.smooth_normal(terrain.key, known.xz() - offset * 0.01).filter(|it| it.y > 0.1);
                    at.with_y(known.y - normal.map_or(0.0, |normal| normal.xz().dot(offset) / normal.y))
                };
                self.add_cell(cell.map(|at| if at.y.is_nan() { filled(at) } else { at }), terrain.key);
            }
            above = here;
        }
        Ok(())
    }
}
