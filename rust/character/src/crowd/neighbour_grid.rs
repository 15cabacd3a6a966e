//! Keeps members out of each other. Each may close half the gap to a neighbour in a step, so no two need to know what
//! the other decides.

use arrayvec::ArrayVec;
use geodesic_collision::at_height;
use glam::{DVec2, DVec3, I64Vec2, Vec3Swizzles};

use crate::plane_solver::{MAX_PLANES, Plane};
use crate::{Character, NumericSetting, StepContext};

/// How fast each of two overlapping members moves away, in m/s.
const SEPARATION_SPEED: f64 = 2.0;
/// How many of one cell's members are tested. Only a pile-up holds more, and it must not take quadratic time.
const MAX_PER_CELL: usize = 48;

/// The members as they were before the step, sorted by the hash of their cell in a horizontal grid.
#[derive(Default)]
pub struct NeighbourGrid {
    /// Cells per metre.
    density: f64,
    /// Where each hash's members end.
    ends: Vec<u32>,
    sorted: Vec<(DVec3, u32)>,
}

impl NeighbourGrid {
    pub fn sort(&mut self, members: &[Character], context: &StepContext) {
        let speed = |it: &Character| {
            it.desired_velocity(&context.settings).length_squared().max(it.velocity.xz().length_squared().into())
        };
        let fastest = members.iter().map(speed).fold(0.0, f64::max).sqrt();
        let radius = context.settings.get(NumericSetting::Radius);
        // Two members that are not in adjacent cells cannot meet, unless one moves more than two radii in the step.
        self.density = 0.5 / (radius + (fastest * context.delta).clamp(0.25 * radius, 2.0 * radius));

        self.ends.clear();
        self.ends.resize((2 * members.len()).next_power_of_two(), 0);
        for member in members {
            let hash = self.hash(self.cell(member.position));
            self.ends[hash] += 1;
        }
        let mut start = 0;
        self.ends.iter_mut().for_each(|end| start += std::mem::replace(end, start));
        self.sorted.resize(members.len(), Default::default());
        for (member, index) in members.iter().zip(0..) {
            let hash = self.hash(self.cell(member.position));
            self.sorted[self.ends[hash] as usize] = (member.position, index);
            self.ends[hash] += 1;
        }
    }

    /// The constraints that its nearest neighbours put on a member's velocity, the strictest first.
    pub fn constraints_on(
        &self,
        index: usize,
        member: &Character,
        context: &StepContext,
    ) -> ArrayVec<Plane, MAX_PLANES> {
        let (capsule, cell) = (member.capsule(&context.settings), self.cell(member.position));
        let mut constraints = ArrayVec::<Plane, MAX_PLANES>::new();
        let cells = (-1..=1).flat_map(|down| (-1..=1).map(move |across| cell + I64Vec2::new(across, down)));
        for (position, other) in cells.flat_map(|cell| self.members_of(cell, index)) {
            let offset = member.position - position;
            let (distance_squared, overlaps_vertically) =
                (offset.xz().length_squared(), offset.y.abs() < capsule.length + 2.0 * capsule.radius);
            if other == index || !overlaps_vertically || distance_squared * self.density * self.density > 1.0 {
                continue;
            }
            let normal = offset.xz().try_normalize().unwrap_or_else(|| separation_direction(index, other));
            let min_distance = ((capsule.radius - distance_squared.sqrt() * 0.5) / context.delta).min(SEPARATION_SPEED);
            let place = constraints.partition_point(|known| known.min_distance >= min_distance);
            if place < MAX_PLANES {
                constraints.truncate(MAX_PLANES - 1);
                constraints.insert(place, Plane { normal: at_height(normal, 0.0), min_distance });
            }
        }
        constraints
    }

    /// In a pile-up, those whose indices are nearest to `index`, so that each member sees different ones.
    fn members_of(&self, cell: I64Vec2, index: usize) -> impl Iterator<Item = (DVec3, usize)> {
        let hash = self.hash(cell);
        let start = hash.checked_sub(1).map_or(0, |before| self.ends[before]);
        let mut all = &self.sorted[start as usize..self.ends[hash] as usize];
        if all.len() > MAX_PER_CELL {
            let middle = all.partition_point(|(_, other)| (*other as usize) < index);
            all = &all[middle.saturating_sub(MAX_PER_CELL / 2).min(all.len() - MAX_PER_CELL)..][..MAX_PER_CELL];
        }
        all.iter().filter(move |(at, _)| self.cell(*at) == cell).map(|&(at, other)| (at, other as usize))
    }

    fn cell(&self, position: DVec3) -> I64Vec2 {
        // Every position is less than this many cells from the origin, so that cutting off the fraction rounds down.
        const FAR: f64 = (1u64 << 32) as f64;
        (position.xz() * self.density + FAR).as_i64vec2()
    }

    /// Cells side by side along X stay side by side in memory.
    fn hash(&self, cell: I64Vec2) -> usize {
        let row = (cell.y as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32;
        (row.wrapping_add(cell.x as u64) & (self.ends.len() as u64 - 1)) as usize
    }
}

/// For two members at the same position: opposite directions, which differ from pair to pair.
fn separation_direction(index: usize, other: usize) -> DVec2 {
    let mixed = ((index.min(other) as u64) << 32 | index.max(other) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let direction = DVec2::new(f64::from((mixed >> 48) as i16), f64::from((mixed >> 32) as i16)).normalize_or(DVec2::X);
    if index < other { -direction } else { direction }
}
