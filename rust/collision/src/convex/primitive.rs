//! Solid convex shapes in the world. The common orientations have closed forms, and the rest use [`GjkShape`].

use glam::{DAffine3, DMat3, DVec2, DVec3, Vec3Swizzles};

use super::{Convex, GjkShape, Separation, Support, horizontal_offset_from_segment, offset_from_segment};
use crate::{Capsule, Frame, at_height};

/// How far a closed form may be from the true surface, in metres. Transforms come rounded to `f32`.
const CLOSED_FORM_TOLERANCE: f64 = 1e-5;

#[derive(Clone, Debug)]
pub enum Primitive {
    /// All that is behind a plane.
    HalfSpace {
        normal: DVec3,
        offset: f64,
    },
    /// A sphere or capsule: the points within `radius` of a segment.
    Capsule {
        start: DVec3,
        along: DVec3,
        radius: f64,
    },
    /// An upright box or cylinder.
    Prism {
        center: DVec3,
        half_height: f64,
        section: CrossSection,
    },
    Gjk(GjkShape),
}

#[derive(Clone, Copy, Debug)]
pub enum CrossSection {
    /// `across` is a unit vector along its first side.
    Rectangle {
        across: DVec2,
        half: DVec2,
    },
    Disc {
        radius: f64,
    },
}

impl CrossSection {
    /// The signed distance of a point from the outline, and the outward direction.
    #[inline]
    fn separation(&self, xz: DVec2) -> (f64, DVec2) {
        match *self {
            Self::Disc { radius } => (xz.length() - radius, xz.normalize_or(DVec2::X)),
            Self::Rectangle { across, half } => {
                let local = DVec2::new(across.dot(xz), across.perp_dot(xz));
                let (beyond, sides) = (local.abs() - half, local.map(|side| if side < 0.0 { -1.0 } else { 1.0 }));
                let (distance, direction) = if beyond.min_element() > 0.0 {
                    (beyond.length(), beyond / beyond.length())
                } else if beyond.x >= beyond.y {
                    (beyond.x, DVec2::X)
                } else {
                    (beyond.y, DVec2::Y)
                };
                (distance, across.rotate(direction * sides))
            }
        }
    }
}

impl Primitive {
    /// It may gain or lose its closed form.
    #[must_use]
    pub fn in_frame(&self, frame: &Frame) -> Self {
        let turned = |support, shape: DAffine3| GjkShape { support, frame: frame.inverse().affine() * shape }.into();
        match *self {
            Self::HalfSpace { normal, offset } => {
                Self::HalfSpace { normal: frame.vector_to_local(normal), offset: offset - normal.dot(frame.origin) }
            }
            Self::Capsule { start, along, radius } => {
                Self::Capsule { start: frame.to_local(start), along: frame.vector_to_local(along), radius }
            }
            Self::Prism { center, half_height, section } => {
                let (support, across, half) = match section {
                    CrossSection::Rectangle { across, half } => (Support::Cube, across, half),
                    CrossSection::Disc { radius } => (Support::Cylinder, DVec2::X, DVec2::splat(radius)),
                };
                let (x, z) = (at_height(across * half.x, 0.0), at_height(across.perp() * half.y, 0.0));
                turned(support, DAffine3::from_cols(x, DVec3::Y * half_height, z, center))
            }
            Self::Gjk(ref shape) => turned(shape.support.clone(), shape.frame),
        }
    }
}

impl From<GjkShape> for Primitive {
    fn from(gjk_shape: GjkShape) -> Self {
        let (center, DMat3 { x_axis: x, y_axis: y, z_axis: z }) =
            (gjk_shape.frame.translation, gjk_shape.frame.matrix3);
        let are_perpendicular =
            |a: DVec3, b: DVec3| a.dot(b).abs() <= CLOSED_FORM_TOLERANCE * a.length().min(b.length());
        let are_equal = |a: DVec3, b: DVec3| (a.length() - b.length()).abs() <= CLOSED_FORM_TOLERANCE;
        let is_upright = |[up, a, b]: [DVec3; 3]| up.xz().length() + a.y.abs() + b.y.abs() <= CLOSED_FORM_TOLERANCE;
        let prism = |up: DVec3, section| Self::Prism { center, half_height: up.y.abs(), section };
        let rectangle = |[up, a, b]: [DVec3; 3]| {
            let (across, half) = (a.xz().try_normalize()?, DVec2::new(a.length(), b.length()));
            is_upright([up, a, b]).then(|| prism(up, CrossSection::Rectangle { across, half }))
        };
        let closed = match gjk_shape.support {
            _ if !(are_perpendicular(x, y) && are_perpendicular(y, z) && are_perpendicular(z, x)) => None,
            Support::Cube => [[y, x, z], [x, y, z], [z, x, y]].into_iter().find_map(rectangle),
            Support::Cylinder if is_upright([y, x, z]) && are_equal(x, z) => {
                Some(prism(y, CrossSection::Disc { radius: x.length() }))
            }
            Support::Capsule { half_height } if are_equal(x, y) && are_equal(x, z) => Some(Self::Capsule {
                start: center - y * half_height,
                along: y * (2.0 * half_height),
                radius: x.length(),
            }),
            _ => None,
        };
        closed.unwrap_or(Self::Gjk(gjk_shape))
    }
}

impl Convex for Primitive {
    fn separation(&self, capsule: &Capsule) -> Option<Separation> {
        match self {
            Self::HalfSpace { .. } | Self::Capsule { .. } => {
                Some(self.penetration(capsule)).filter(|separation| separation.distance > 0.0)
            }
            Self::Prism { center, half_height, section } => {
                let (distance, direction) = section.separation(capsule.low.xz() - center.xz());
                let (above, below) =
                    (capsule.low.y - center.y - half_height, center.y - half_height - capsule.high().y);
                Separation::of(at_height(direction * distance.max(0.0), above.max(0.0) - below.max(0.0)))
            }
            Self::Gjk(gjk_shape) => gjk_shape.separation(capsule),
        }
    }

    fn penetration(&self, capsule: &Capsule) -> Separation {
        match *self {
            Self::HalfSpace { normal, offset } => {
                Separation { distance: normal.dot(capsule.end_towards(-normal)) - offset, normal }
            }
            Self::Capsule { start, along, radius } => {
                let offset_to = |point| offset_from_segment(along, point - start);
                let separation = Separation::to_axis(capsule, offset_to, |at| {
                    horizontal_offset_from_segment(along.xz(), at - start.xz())
                });
                let aside = || Separation { distance: 0.0, normal: along.cross(DVec3::Y).normalize_or(DVec3::X) };
                let Separation { distance, normal } = separation.unwrap_or_else(aside);
                Separation { distance: distance - radius, normal }
            }
            Self::Prism { center, half_height, section } => {
                let (distance, direction) = section.separation(capsule.low.xz() - center.xz());
                Separation { distance: capsule.low.y - center.y - half_height, normal: DVec3::Y }
                    .shallower(Separation { distance, normal: at_height(direction, 0.0) })
                    .shallower(Separation { distance: center.y - half_height - capsule.high().y, normal: DVec3::NEG_Y })
            }
            Self::Gjk(ref gjk_shape) => gjk_shape.penetration(capsule),
        }
    }
}
