//! Distances by brute force, with no code or method in common with the collision crate.

use glam::{DAffine3, DVec3, Vec3};

use super::{MeshKind, ShapeDesc, grid_faces};

/// A capsule's axis.
pub type Segment = [DVec3; 2];
pub type Face = [DVec3; 3];

/// From a segment to a shape. Zero if it is inside one that has an inside.
pub fn distance(shape: &ShapeDesc, pose: &DAffine3, axis: Segment) -> f64 {
    let onto_sphere = |point: DVec3, radius: f64| point.clamp_length_max(radius);
    match *shape {
        ShapeDesc::Cuboid(size) => to_convex(pose, axis, |point| point.clamp(size * -0.5, size * 0.5)),
        ShapeDesc::Sphere(radius) => to_convex(pose, axis, |point| onto_sphere(point, radius)),
        ShapeDesc::Capsule { radius, height } => to_convex(pose, axis, |point| {
            let center = DVec3::Y * point.y.clamp(radius - height * 0.5, height * 0.5 - radius);
            center + onto_sphere(point - center, radius)
        }),
        ShapeDesc::Cylinder { radius, height } => to_convex(pose, axis, |point| {
            onto_sphere(point.with_y(0.0), radius).with_y(point.y.clamp(height * -0.5, height * 0.5))
        }),
        ShapeDesc::Hull(ref points) => to_hull(&points.iter().map(|&it| placed(pose, it)).collect::<Vec<_>>(), axis),
        ShapeDesc::HalfSpace { normal, offset } => {
            let (u, v) = normal.any_orthonormal_pair();
            let [a, b, c, out] = [DVec3::ZERO, u, v, normal].map(|it| pose.transform_point3(normal * offset + it));
            let across = (b - a).cross(c - a).normalize();
            let [low, high] = axis.map(|end| (end - a).dot(across) * (out - a).dot(across).signum());
            low.min(high).max(0.0)
        }
        ShapeDesc::Mesh { kind: MeshKind::Closed, .. } if encloses(&faces(shape, pose), axis[0]) => 0.0,
        ShapeDesc::Mesh { .. } | ShapeDesc::Heightfield { .. } => to_faces(&faces(shape, pose), axis),
    }
}

/// A mesh's or heightmap's faces in the world, clockwise from the front.
pub fn faces(shape: &ShapeDesc, pose: &DAffine3) -> Vec<Face> {
    let own = match shape {
        ShapeDesc::Mesh { faces, .. } => faces.clone(),
        ShapeDesc::Heightfield { columns, samples } => grid_faces(*columns, samples),
        _ => Vec::new(),
    };
    let is_mirrored = pose.matrix3.determinant() < 0.0;
    own.into_iter()
        .map(|[a, b, c]| if is_mirrored { [a, c, b] } else { [a, b, c] }.map(|it| placed(pose, it)))
        .collect()
}

/// Zero if its corners are in line, but for rounding.
fn front([a, b, c]: &Face) -> DVec3 {
    let normal = (c - a).cross(b - a);
    if normal.length() > 1e-13 { normal.normalize() } else { DVec3::ZERO }
}

pub fn to_faces<'a>(faces: impl IntoIterator<Item = &'a Face>, axis: Segment) -> f64 {
    faces.into_iter().map(|face| to_face(face, axis)).fold(f64::INFINITY, f64::min)
}

/// The least value of a convex function on 0 to 1, and where, by golden-section search.
pub fn minimize(mut function: impl FnMut(f64) -> f64) -> (f64, f64) {
    const GOLDEN_FRACTION: f64 = 0.381_966_011_250_105;
    let (mut near, mut far, mut best) = (0.0, 1.0, (function(GOLDEN_FRACTION), GOLDEN_FRACTION));
    for _ in 0..44 {
        let is_left = best.1 - near > far - best.1;
        let at = best.1 + GOLDEN_FRACTION * if is_left { near - best.1 } else { far - best.1 };
        let value = function(at);
        if value < best.0 {
            *if is_left { &mut far } else { &mut near } = best.1;
            best = (value, at);
        } else {
            *if is_left { &mut near } else { &mut far } = at;
        }
    }
    best
}

fn placed(pose: &DAffine3, point: Vec3) -> DVec3 {
    pose.transform_point3(point.as_dvec3())
}

/// `nearest` projects onto the shape in its own space. Projected gradient descent finds the nearest point in the world.
fn to_convex(pose: &DAffine3, [low, high]: Segment, nearest: impl Fn(DVec3) -> DVec3) -> f64 {
    let square = pose.matrix3.transpose() * pose.matrix3;
    let pace = 1.0 / (square.abs() * DVec3::ONE).max_element();
    let mut own = DVec3::ZERO;
    let mut to_point = |point: DVec3| {
        for _ in 0..5000 {
            let before = own;
            own = nearest(own - pose.matrix3.transpose() * (pose.transform_point3(own) - point) * pace);
            if own.distance_squared(before) < 1e-20 {
                break;
            }
        }
        pose.transform_point3(own).distance(point)
    };
    if low == high { to_point(low) } else { minimize(|fraction| to_point(low.lerp(high, fraction))).0 }
}

/// Every triple of the points lies in the hull, and some of them are its surface.
fn to_hull(points: &[DVec3], axis: Segment) -> f64 {
    let count = points.len();
    let triples = (0..count).flat_map(|a| (a..count).flat_map(move |b| (b..count).map(move |c| [a, b, c])));
    let triples: Vec<Face> = triples.map(|triple| triple.map(|index| points[index])).collect();
    let heights = |face: &Face| {
        let heights = points.iter().map(|point| front(face).dot(point - face[0]));
        heights.fold((0.0, 0.0), |(low, high): (f64, f64), height| (low.min(height), high.max(height)))
    };
    let is_between = |face: &Face| {
        let ((low, high), own) = (heights(face), front(face).dot(axis[0] - face[0]));
        (low - 1e-12..=high + 1e-12).contains(&own)
    };
    let has_volume = triples.iter().map(heights).any(|(low, high)| high - low > 1e-6);
    if has_volume && triples.iter().all(is_between) { 0.0 } else { to_faces(&triples, axis) }
}

/// By the solid angle that the faces cover.
fn encloses(faces: &[Face], point: DVec3) -> bool {
    let half_angle = |face: &Face| {
        let [a, b, c] = face.map(|corner| (corner - point).normalize());
        a.dot(b.cross(c)).atan2(1.0 + a.dot(b) + b.dot(c) + c.dot(a))
    };
    faces.iter().map(half_angle).sum::<f64>().abs() > std::f64::consts::PI
}

fn to_face(face: &Face, axis: Segment) -> f64 {
    let ([a, b, c], normal) = (*face, front(face));
    let edges = [[a, b], [b, c], [c, a]];
    let is_over = |point: DVec3| edges.iter().all(|[from, to]| (point - from).cross(to - from).dot(normal) > 0.0);
    let [low, high] = axis.map(|end| normal.dot(end - a));
    if low * high < 0.0 && is_over(axis[0].lerp(axis[1], low / (low - high))) {
        return 0.0;
    }
    let ends = axis.into_iter().filter(|&end| is_over(end)).map(|end| normal.dot(end - a).abs());
    ends.chain(edges.map(|edge| between_segments(edge, axis))).fold(f64::INFINITY, f64::min)
}

fn between_segments(one: Segment, other: Segment) -> f64 {
    let to_segment = |point: DVec3, [from, to]: Segment| {
        let fraction = (point - from).dot(to - from) / from.distance_squared(to).max(1e-300);
        point.distance(from.lerp(to, fraction.clamp(0.0, 1.0)))
    };
    let (u, v) = (one[1] - one[0], other[1] - other[0]);
    let fraction = (other[0] - one[0]).cross(v).dot(u.cross(v)) / u.cross(v).length_squared().max(1e-300);
    let from_one = [0.0, 1.0, fraction.clamp(0.0, 1.0)].map(|fraction| to_segment(one[0] + u * fraction, other));
    from_one.into_iter().chain(other.map(|end| to_segment(end, one))).fold(f64::INFINITY, f64::min)
}
