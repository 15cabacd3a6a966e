//! Keeps members out of each other. Each may close half the gap to a neighbour in a step, so no two need to know what
//! the other decides.

use arrayvec::ArrayVec;
use geodesic_collision::at_height;
use glam::{DVec2, DVec3, I64Vec2, Vec3Swizzles};

use crate::planes::{MAX_PLANES, Plane};
use crate::{Character, Number, Tick};

/// How fast each of two that overlap moves off, in m/s.
const PARTING_SPEED: f64 = 2.0;
/// How many of one square's members are looked at. Only a heap holds more, and it must not take quadratic time.
const MOST_A_SQUARE: usize = 48;

/// The members as they were before the step, sorted by the hash of their square on the map.
#[derive(Default)]
pub struct Neighbours {
    /// Squares a metre.
    density: f64,
    /// Where each hash's members end.
    ends: Vec<u32>,
    sorted: Vec<(DVec3, u32)>,
}

impl Neighbours {
    pub fn sort(&mut self, members: &[Character], tick: &Tick) {
        let speed =
            |it: &Character| it.wish(&tick.settings).length_squared().max(it.velocity.xz().length_squared().into());
        let fastest = members.iter().map(speed).fold(0.0, f64::max).sqrt();
        let radius = tick.settings.get(Number::Radius);
        // Two that are not in squares side by side cannot meet, unless one goes more than two radii in the step.
        self.density = 0.5 / (radius + (fastest * tick.delta).clamp(0.25 * radius, 2.0 * radius));

        self.ends.clear();
        self.ends.resize((2 * members.len()).next_power_of_two(), 0);
        for member in members {
            let hash = self.hash(self.square(member.position));
            self.ends[hash] += 1;
        }
        let mut start = 0;
        self.ends.iter_mut().for_each(|end| start += std::mem::replace(end, start));
        self.sorted.resize(members.len(), Default::default());
        for (member, index) in members.iter().zip(0..) {
            let hash = self.hash(self.square(member.position));
            self.sorted[self.ends[hash] as usize] = (member.position, index);
            self.ends[hash] += 1;
        }
    }

    /// What its nearest neighbours demand of a member's velocity, the most pressing first.
    pub fn demands_on(&self, index: usize, member: &Character, tick: &Tick) -> ArrayVec<Plane, MAX_PLANES> {
        let (capsule, square) = (member.capsule(&tick.settings), self.square(member.position));
        let mut demands = ArrayVec::<Plane, MAX_PLANES>::new();
        let squares = (-1..=1).flat_map(|down| (-1..=1).map(move |across| square + I64Vec2::new(across, down)));
        for (position, other) in squares.flat_map(|square| self.members_of(square, index)) {
            let offset = member.position - position;
            let (square, is_level) =
                (offset.xz().length_squared(), offset.y.abs() < capsule.length + 2.0 * capsule.radius);
            if other == index || !is_level || square * self.density * self.density > 1.0 {
                continue;
            }
            let normal = offset.xz().try_normalize().unwrap_or_else(|| way_apart(index, other));
            let least = ((capsule.radius - square.sqrt() * 0.5) / tick.delta).min(PARTING_SPEED);
            let place = demands.partition_point(|known| known.least >= least);
            if place < MAX_PLANES {
                demands.truncate(MAX_PLANES - 1);
                demands.insert(place, Plane { normal: at_height(normal, 0.0), least });
            }
        }
        demands
    }

    /// In a heap, those whose numbers are nearest to `index`, so that each member sees different ones.
    fn members_of(&self, square: I64Vec2, index: usize) -> impl Iterator<Item = (DVec3, usize)> {
        let hash = self.hash(square);
        let start = hash.checked_sub(1).map_or(0, |before| self.ends[before]);
        let mut all = &self.sorted[start as usize..self.ends[hash] as usize];
        if all.len() > MOST_A_SQUARE {
            let middle = all.partition_point(|(_, other)| (*other as usize) < index);
            all = &all[middle.saturating_sub(MOST_A_SQUARE / 2).min(all.len() - MOST_A_SQUARE)..][..MOST_A_SQUARE];
        }
        all.iter().filter(move |(at, _)| self.square(*at) == square).map(|&(at, other)| (at, other as usize))
    }

    fn square(&self, position: DVec3) -> I64Vec2 {
        // Every position is less than this many squares from the origin, so that cutting off the fraction rounds down.
        const FAR: f64 = (1u64 << 32) as f64;
        (position.xz() * self.density + FAR).as_i64vec2()
    }

    /// Squares side by side along X stay side by side in memory.
    fn hash(&self, square: I64Vec2) -> usize {
        let row = (square.y as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32;
        (row.wrapping_add(square.x as u64) & (self.ends.len() as u64 - 1)) as usize
    }
}

/// For two in the very same place: opposite ways, which differ from pair to pair.
fn way_apart(index: usize, other: usize) -> DVec2 {
    let mixed = ((index.min(other) as u64) << 32 | index.max(other) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let way = DVec2::new(f64::from((mixed >> 48) as i16), f64::from((mixed >> 32) as i16)).normalize_or(DVec2::X);
    if index < other { -way } else { way }
}
