//! A world, beside the description that it was built from.

use geodesic_collision::{Belt, BuiltIn, Filter, Key, Land, Mobility, Nearby, Role, World};
use glam::{DAffine3, DVec3};

use super::{Figure, Hills, turn, wave};

pub const TERRAIN: Key = Key(1);

/// Of the prop at an index.
pub fn key_of(index: usize) -> Key {
    Key(index as u64 + 2)
}

/// A body of one shape, which may swing to and fro.
#[derive(Clone, Debug)]
pub struct Prop {
    pub figure: Figure,
    pub rest: DAffine3,
    pub role: Role,
    /// How far it goes each way.
    pub travel: DVec3,
    /// How far it turns each way, as [`turn`] takes it.
    pub swing: DVec3,
    /// In seconds.
    pub period: f64,
    pub belt: Belt,
    /// A steady velocity, besides the swing.
    pub drift: DVec3,
    /// If not, it is a static body even when it moves.
    pub is_movable: bool,
}

impl Prop {
    pub fn new(figure: Figure, rest: DAffine3) -> Self {
        let still = DVec3::ZERO;
        Self {
            figure,
            rest,
            role: Role::Solid,
            travel: still,
            swing: still,
            period: 8.0,
            belt: Belt::default(),
            drift: still,
            is_movable: true,
        }
    }

    pub fn at(figure: Figure, place: DVec3) -> Self {
        Self::new(figure, DAffine3::from_translation(place))
    }

    /// A box between two corners.
    pub fn block(min: [f64; 3], max: [f64; 3]) -> Self {
        let (min, max) = (DVec3::from(min), DVec3::from(max));
        Self::at(Figure::Cuboid(max - min), min.midpoint(max))
    }

    /// Solid below Y = 0.
    pub fn ground() -> Self {
        Self::at(Figure::HalfSpace { normal: DVec3::Y, offset: 0.0 }, DVec3::ZERO)
    }

    pub fn name(&self) -> String {
        let kind = match &self.figure {
            Figure::Mesh { faces, kind } => format!("{kind:?} mesh of {} faces", faces.len()),
            other => format!("{other:?}").chars().take_while(|letter| letter.is_alphabetic()).collect(),
        };
        format!("{} {kind}", if self.moves() { "moving" } else { "still" })
    }

    pub fn moves(&self) -> bool {
        self.travel != DVec3::ZERO || self.swing != DVec3::ZERO || self.drift != DVec3::ZERO
    }

    pub fn pose(&self, time: f64) -> DAffine3 {
        let share = wave(time / self.period);
        let matrix3 = glam::DMat3::from_quat(turn(self.swing * share)) * self.rest.matrix3;
        DAffine3 { matrix3, translation: self.rest.translation + self.travel * share + self.drift * time }
    }
}

pub struct Stage {
    pub world: World,
    pub props: Vec<Prop>,
    pub hills: Option<Hills>,
    /// In seconds.
    pub time: f64,
}

impl Stage {
    pub fn new(props: Vec<Prop>, hills: Option<Hills>) -> Self {
        let mut stage = Self { world: World::default(), props, hills, time: 0.0 };
        stage.world.set_terrain(TERRAIN, stage.hills.as_ref().map(Hills::terrain));
        (0..stage.props.len()).for_each(|index| stage.add(index));
        stage
    }

    /// Puts a prop in the world, on layer 1.
    pub fn add(&mut self, index: usize) {
        let (key, prop) = (key_of(index), &self.props[index]);
        let mobility = if prop.moves() && prop.is_movable { Mobility::Movable } else { Mobility::Static };
        self.world.add_body(key, prop.role, mobility);
        self.world.set_layer(key, 1);
        self.world.place_body(key, prop.pose(self.time), prop.belt).unwrap();
        self.world.set_part(key, 0, &prop.figure.shape(), DAffine3::IDENTITY).unwrap();
    }

    pub fn set_time(&mut self, time: f64) {
        self.time = time;
        for (index, prop) in self.props.iter().enumerate().filter(|(_, prop)| prop.moves()) {
            self.world.place_body(key_of(index), prop.pose(time), prop.belt).unwrap();
        }
    }

    pub fn land(&self) -> Land<'_> {
        Land::new(&self.world, self.hills.as_ref().map(|hills| hills as _))
    }

    /// With no default ground.
    pub fn queries<'a>(&'a self, nearby: &'a mut Nearby) -> BuiltIn<'a> {
        BuiltIn::new(self.land(), Filter { mask: 1, own: Key::NONE, default_ground: false, radius: 0.4 }, nearby)
    }
}
