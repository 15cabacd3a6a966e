//! Convex solids in the world. The common poses have closed forms, and the rest go by [`Posed`].

use glam::{DMat3, DVec2, DVec3, Vec3Swizzles};

use super::{Form, Gap, Piece, Posed, level_offset_from_segment, offset_from_segment};
use crate::{Capsule, at_height};

/// How far a closed form may be from the true surface, in metres. Transforms come rounded to `f32`.
const NEAR_ENOUGH: f64 = 1e-5;

#[derive(Clone, Debug)]
pub enum Solid {
    /// All that is behind a plane.
    HalfSpace {
        normal: DVec3,
        offset: f64,
    },
    /// A sphere or capsule: the points within `radius` of a segment.
    Round {
        start: DVec3,
        along: DVec3,
        radius: f64,
    },
    /// An upright box or cylinder.
    Prism {
        center: DVec3,
        half_height: f64,
        section: Section,
    },
    Posed(Posed),
}

#[derive(Clone, Copy, Debug)]
pub enum Section {
    /// `across` is a unit vector along its first side.
    Rectangle {
        across: DVec2,
        half: DVec2,
    },
    Disc {
        radius: f64,
    },
}

impl Section {
    /// The signed distance of a place from the rim, and the way out.
    #[inline]
    fn gap(&self, place: DVec2) -> (f64, DVec2) {
        match *self {
            Self::Disc { radius } => (place.length() - radius, place.normalize_or(DVec2::X)),
            Self::Rectangle { across, half } => {
                let local = DVec2::new(across.dot(place), across.perp_dot(place));
                let (beyond, sides) = (local.abs() - half, local.map(|side| if side < 0.0 { -1.0 } else { 1.0 }));
                let (distance, way) = if beyond.min_element() > 0.0 {
                    (beyond.length(), beyond / beyond.length())
                } else if beyond.x >= beyond.y {
                    (beyond.x, DVec2::X)
                } else {
                    (beyond.y, DVec2::Y)
                };
                (distance, across.rotate(way * sides))
            }
        }
    }
}

impl From<Posed> for Solid {
    fn from(posed: Posed) -> Self {
        let (center, DMat3 { x_axis: x, y_axis: y, z_axis: z }) = (posed.frame.translation, posed.frame.matrix3);
        let are_square = |a: DVec3, b: DVec3| a.dot(b).abs() <= NEAR_ENOUGH * a.length().min(b.length());
        let are_equal = |a: DVec3, b: DVec3| (a.length() - b.length()).abs() <= NEAR_ENOUGH;
        let is_upright = |[up, a, b]: [DVec3; 3]| up.xz().length() + a.y.abs() + b.y.abs() <= NEAR_ENOUGH;
        let prism = |up: DVec3, section| Self::Prism { center, half_height: up.y.abs(), section };
        let rectangle = |[up, a, b]: [DVec3; 3]| {
            let (across, half) = (a.xz().try_normalize()?, DVec2::new(a.length(), b.length()));
            is_upright([up, a, b]).then(|| prism(up, Section::Rectangle { across, half }))
        };
        let closed = match posed.form {
            _ if !(are_square(x, y) && are_square(y, z) && are_square(z, x)) => None,
            Form::Cube => [[y, x, z], [x, y, z], [z, x, y]].into_iter().find_map(rectangle),
            Form::Cylinder if is_upright([y, x, z]) && are_equal(x, z) => {
                Some(prism(y, Section::Disc { radius: x.length() }))
            }
            Form::Capsule { reach } if are_equal(x, y) && are_equal(x, z) => {
                Some(Self::Round { start: center - y * reach, along: y * (2.0 * reach), radius: x.length() })
            }
            _ => None,
        };
        closed.unwrap_or(Self::Posed(posed))
    }
}

impl Piece for Solid {
    fn gap(&self, capsule: &Capsule) -> Option<Gap> {
        match self {
            Self::HalfSpace { .. } | Self::Round { .. } => Some(self.way_out(capsule)).filter(|gap| gap.distance > 0.0),
            Self::Prism { center, half_height, section } => {
                let (distance, way) = section.gap(capsule.low.xz() - center.xz());
                let (above, below) =
                    (capsule.low.y - center.y - half_height, center.y - half_height - capsule.high().y);
                Gap::of(at_height(way * distance.max(0.0), above.max(0.0) - below.max(0.0)))
            }
            Self::Posed(posed) => posed.gap(capsule),
        }
    }

    fn way_out(&self, capsule: &Capsule) -> Gap {
        match *self {
            Self::HalfSpace { normal, offset } => {
                Gap { distance: normal.dot(capsule.end_towards(-normal)) - offset, normal }
            }
            Self::Round { start, along, radius } => {
                let offset_to = |point| offset_from_segment(along, point - start);
                let gap = Gap::to_axis(capsule, offset_to, |at| level_offset_from_segment(along.xz(), at - start.xz()));
                let aside = || Gap { distance: 0.0, normal: along.cross(DVec3::Y).normalize_or(DVec3::X) };
                let Gap { distance, normal } = gap.unwrap_or_else(aside);
                Gap { distance: distance - radius, normal }
            }
            Self::Prism { center, half_height, section } => {
                let (distance, way) = section.gap(capsule.low.xz() - center.xz());
                Gap { distance: capsule.low.y - center.y - half_height, normal: DVec3::Y }
                    .shallower(Gap { distance, normal: at_height(way, 0.0) })
                    .shallower(Gap { distance: center.y - half_height - capsule.high().y, normal: DVec3::NEG_Y })
            }
            Self::Posed(ref posed) => posed.way_out(capsule),
        }
    }
}
