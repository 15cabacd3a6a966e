//! Where each plant goes.

use std::f64::consts::PI;
use std::sync::Arc;

use geodesic_blob::Blob;
use geodesic_pool::Panicked;
use geodesic_terrain::{CHANNELS, Ground, LayerCover, PaintMap, Pose, Region, Rule};
use glam::{Affine3A, DAffine2, DAffine3, DQuat, DVec2, DVec3, I64Vec2, IVec2, UVec2, Vec3Swizzles};

use crate::random::{Random, noise};

/// The channels of a [`Site::mask`]. Where neither has paint, the rules decide.
pub const MASK_ADDED: u32 = 0;
pub const MASK_REMOVED: u32 = 1;

/// A sector is about this many metres wide, within limits on its squares per side.
const SECTOR_WIDTH: f64 = 64.0;
const SECTOR_SQUARES: (f64, f64) = (8.0, 32.0);
/// The share of its square in which a plant may be, which keeps neighbours apart.
const JITTER: f64 = 0.8;
const SECTORS_PER_THREAD: usize = 64;
/// The most squares of the lattice that are looked at together.
const MAX_PLANTS: u64 = 1 << 22;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("its density gives up to {0} plants at once, beyond the limit of {MAX_PLANTS}")]
pub struct TooManyPlants(u64);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    pub seed: i64,
    /// The most plants in a square metre. It is at least [`MIN_DENSITY`](Self::MIN_DENSITY).
    pub density: f64,
    /// Without one, there are plants only where they are painted.
    pub rule: Option<Rule>,
    /// The rule applies only as far as this texture layer shows.
    pub layer: Option<usize>,
    /// How far the rule's plants gather in clumps, from 0 to 1, and the width of those in metres.
    pub clumping: f64,
    pub clump_size: f64,
    /// The least and the greatest.
    pub scale: (f64, f64),
    /// How far a plant leans with the ground, from 0 to 1.
    pub alignment: f64,
    /// How far it is below the ground, at a scale of 1.
    pub sink: f64,
}

impl Settings {
    pub const MIN_DENSITY: f64 = 1e-12;
}

/// One terrain to plant.
#[derive(Clone)]
pub struct Site {
    /// Stays the same while the terrain is edited.
    pub id: i64,
    pub ground: Arc<Ground>,
    pub cover: LayerCover,
    pub mask: Option<Blob<PaintMap>>,
}

impl PartialEq for Site {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
            && Arc::ptr_eq(&self.ground, &other.ground)
            && self.cover == other.cover
            && self.mask == other.mask
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Sector {
    row: i32,
    column: i32,
}

impl Sector {
    pub(crate) fn at(place: IVec2) -> Self {
        Self { row: place.y, column: place.x }
    }

    pub(crate) fn place(self) -> IVec2 {
        IVec2::new(self.column, self.row)
    }
}

/// A rectangle of sectors, with both corners in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SectorRange {
    pub(crate) first: IVec2,
    pub(crate) last: IVec2,
}

impl SectorRange {
    fn count(self) -> u64 {
        let size = (self.last.as_i64vec2() - self.first.as_i64vec2() + 1).as_u64vec2();
        size.x.saturating_mul(size.y)
    }

    fn sectors(self) -> impl Iterator<Item = Sector> {
        (self.first.y..=self.last.y)
            .flat_map(move |row| (self.first.x..=self.last.x).map(move |column| Sector { row, column }))
    }

    fn intersection(self, other: Self) -> Option<Self> {
        let (first, last) = (self.first.max(other.first), self.last.min(other.last));
        first.cmple(last).all().then_some(Self { first, last })
    }
}

/// All that decides the plants.
#[derive(PartialEq)]
pub struct Planter {
    settings: Settings,
    /// A unit is one square of the lattice.
    world_from_lattice: DAffine2,
    /// Per side of a sector.
    squares: i64,
    /// Each has a heightfield, and these sectors.
    sites: Vec<(Site, SectorRange)>,
}

impl Planter {
    /// The lattice moves and turns with `pose`, but is not scaled.
    pub fn new(settings: Settings, pose: &Pose, sites: impl IntoIterator<Item = Site>) -> Self {
        let (transform, spacing) = (pose.world_from_local().as_daffine3(), settings.density.sqrt().recip());
        let across = transform.matrix3.x_axis.xz().normalize_or(DVec2::X) * spacing;
        let world_from_lattice = DAffine2::from_cols(across, across.perp(), transform.translation.xz());
        let squares = (SECTOR_WIDTH / spacing).clamp(SECTOR_SQUARES.0, SECTOR_SQUARES.1) as i64;
        let mut planter = Self { settings, world_from_lattice, squares, sites: Vec::new() };
        for site in sites.into_iter().filter(|site| site.ground.heightfield().is_some()) {
            let range = planter.range_on(&site.ground, DVec2::ZERO, DVec2::ONE);
            planter.sites.push((site, range));
        }
        planter
    }

    /// In metres.
    pub fn sector_width(&self) -> f64 {
        self.world_from_lattice.matrix2.x_axis.length() * self.squares as f64
    }

    pub fn largest_scale(&self) -> f64 {
        self.settings.scale.0.max(self.settings.scale.1)
    }

    /// The most plants in a sector.
    pub fn sector_capacity(&self) -> usize {
        (self.squares * self.squares) as usize
    }

    /// From a point to the nearest part of a sector, seen from above.
    pub fn distance(&self, sector: Sector, xz: DVec2) -> f64 {
        let middle = (sector.place().as_dvec2() + 0.5) * self.squares as f64;
        let offset = xz - self.world_from_lattice.transform_point2(middle);
        let across = self.world_from_lattice.matrix2.x_axis.normalize();
        let outside = DVec2::new(offset.dot(across), offset.dot(across.perp())).abs() - self.sector_width() * 0.5;
        outside.max(DVec2::ZERO).length()
    }

    /// The sectors that have ground, in order, as far as they reach into a rectangle of the world if one is given.
    pub fn sectors_in(&self, within: Option<(DVec2, DVec2)>) -> Result<Vec<Sector>, TooManyPlants> {
        let count = self.ranges(within).fold(0u64, |count, range| count.saturating_add(range.count()));
        let plants = count.saturating_mul(self.sector_capacity() as u64);
        if plants > MAX_PLANTS {
            return Err(TooManyPlants(plants));
        }
        let mut sectors: Vec<Sector> = self.ranges(within).flat_map(SectorRange::sectors).collect();
        sectors.sort_unstable();
        sectors.dedup();
        Ok(sectors)
    }

    fn ranges(&self, within: Option<(DVec2, DVec2)>) -> impl Iterator<Item = SectorRange> {
        let limit = within.map(|(min, max)| self.range_around([min, min.with_x(max.x), max.with_x(min.x), max]));
        self.sites.iter().filter_map(move |(_, range)| limit.map_or(Some(*range), |limit| range.intersection(limit)))
    }

    /// Where its plants may differ from those of `old`. `None` if the two have different lattices.
    pub fn changes_from(&self, old: &Self) -> Option<Vec<SectorRange>> {
        if (self.world_from_lattice, self.squares) != (old.world_from_lattice, old.squares) {
            return None;
        }
        if self.settings != old.settings {
            return Some(self.ranges(None).chain(old.ranges(None)).collect());
        }
        let gone = old.sites.iter().filter(|(site, _)| self.sites.iter().all(|(new, _)| new.id != site.id));
        let mut ranges: Vec<SectorRange> = gone.map(|(_, range)| *range).collect();
        for (site, range) in &self.sites {
            match old.sites.iter().find(|(old, _)| old.id == site.id) {
                Some((old, _)) if old == site => {}
                Some((old, old_range)) => {
                    ranges.extend(self.changes_on(site, old).unwrap_or_else(|| vec![*range, *old_range]))
                }
                None => ranges.push(*range),
            }
        }
        Some(ranges)
    }

    /// [`place`](Self::place) for each, in parallel.
    pub fn place_all(&self, sectors: &[Sector]) -> Result<Vec<Vec<Affine3A>>, Panicked> {
        geodesic_pool::try_map(sectors.len(), SECTORS_PER_THREAD, |index| Ok(self.place(sectors[index])))
    }

    /// The transforms of a sector's plants, in the world.
    pub fn place(&self, sector: Sector) -> Vec<Affine3A> {
        let own = SectorRange { first: sector.place(), last: sector.place() };
        let sites: Vec<&Site> =
            self.sites.iter().filter(|(_, range)| range.intersection(own).is_some()).map(|it| &it.0).collect();
        let first = sector.place().as_i64vec2() * self.squares;
        let squares = (0..self.squares).flat_map(|row| (0..self.squares).map(move |column| I64Vec2::new(column, row)));
        squares.filter_map(|square| self.plant(first + square, &sites)).collect()
    }

    fn plant(&self, square: I64Vec2, sites: &[&Site]) -> Option<Affine3A> {
        let (settings, mut random) = (&self.settings, Random::at(self.settings.seed as u64, square));
        let on_lattice = square.as_dvec2() + 0.5 + (DVec2::new(random.fraction(), random.fraction()) - 0.5) * JITTER;
        let xz = self.world_from_lattice.transform_point2(on_lattice);
        let site = sites.iter().find(|site| site.ground.covers(xz))?;
        let height = Some(site.ground.height(xz)).filter(|height| !height.is_nan())?;
        let normal = site.ground.normal(xz);

        let mut by_rule = settings.rule.map_or(0.0, |rule| f64::from(rule.coverage(height, normal)));
        if by_rule > 0.0 && settings.clumping > 0.0 {
            let level = noise(!settings.seed as u64, on_lattice / (settings.density.sqrt() * settings.clump_size));
            by_rule *= 1.0 - settings.clumping * (3.0 - 5.0 * level).clamp(0.0, 1.0);
        }
        if let Some(layer) = settings.layer.filter(|_| by_rule > 0.0) {
            by_rule *= f64::from(site.cover.weights(&site.ground, xz)[layer]);
        }
        let mask = site.mask.as_ref().map_or([0.0; CHANNELS], |mask| mask.weights(site.ground.fraction(xz)));
        let [added, removed] = [MASK_ADDED, MASK_REMOVED].map(|channel| f64::from(mask[channel as usize]));
        if random.fraction() >= added + (1.0 - added - removed) * by_rule {
            return None;
        }

        let (half_turn, across) = (random.fraction() * PI, self.world_from_lattice.matrix2.x_axis);
        let half_turn = half_turn - 0.5 * libm::atan2(across.y, across.x);
        let turn = DQuat::from_xyzw(0.0, libm::sin(half_turn), 0.0, libm::cos(half_turn));
        let up = DVec3::Y.lerp(normal.as_dvec3(), settings.alignment).normalize_or(DVec3::Y);
        let scale = settings.scale.0 + (settings.scale.1 - settings.scale.0) * random.fraction();
        let position = DVec3::new(xz.x, f64::from(height) - settings.sink * scale, xz.y);
        let rotation = DQuat::from_rotation_arc(DVec3::Y, up) * turn;
        Some(DAffine3::from_scale_rotation_translation(DVec3::splat(scale), rotation, position).as_affine3a())
    }

    /// `None` if all of it may have changed.
    fn changes_on(&self, site: &Site, old: &Site) -> Option<Vec<SectorRange>> {
        let (new_heights, old_heights) = site.ground.heightfield().zip(old.ground.heightfield())?;
        let layout = |site: &Site| (site.ground.grid_frame(), site.ground.cells(), site.ground.interpolation());
        let reads_layers = self.settings.layer.is_some();
        if layout(site) != layout(old)
            || site.ground.pose() != old.ground.pose()
            || (reads_layers && site.cover.rules != old.cover.rules)
        {
            return None;
        }
        let range_of = |region: Region, last: UVec2| {
            let [first, end] = [region.first, region.last].map(|at| at.as_dvec2() / last.max(UVec2::ONE).as_dvec2());
            self.range_on(&site.ground, first, end)
        };
        let heights = new_heights.shading_changes_from(old_heights);
        let mut ranges: Vec<_> =
            heights.iter().map(|region| range_of(region.grown(), new_heights.map.cells())).collect();
        let layers = reads_layers.then_some((&site.cover.paint, &old.cover.paint));
        for (new, old) in layers.into_iter().chain([(&site.mask, &old.mask)]).filter(|(new, old)| new != old) {
            let map =
                new.as_ref().or(old.as_ref()).filter(|map| old.as_ref().is_none_or(|old| old.size() == map.size()))?;
            let tiles = PaintMap::changes(new.as_deref(), old.as_deref());
            ranges.extend(tiles.into_iter().map(|key| range_of(map.region_of(key.place()).grown(), map.size() - 1)));
        }
        Some(ranges)
    }

    /// The sectors on a part of a terrain, between two of its fractions.
    fn range_on(&self, ground: &Ground, first: DVec2, last: DVec2) -> SectorRange {
        let corners = [first, first.with_x(last.x), last.with_x(first.x), last];
        self.range_around(corners.map(|corner| ground.world_from_grid(corner * ground.cells().unwrap_or_default())))
    }

    fn range_around(&self, corners: [DVec2; 4]) -> SectorRange {
        let lattice_from_world = self.world_from_lattice.inverse();
        let corners = corners.map(|corner| (lattice_from_world.transform_point2(corner) / self.squares as f64).floor());
        let [first, last] = [DVec2::min, DVec2::max].map(|pick| corners.into_iter().fold(corners[0], pick).as_ivec2());
        SectorRange { first, last }
    }
}
