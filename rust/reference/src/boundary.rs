//! Where a straight line crosses the surfaces at which a field starts or stops.

use geodesic_optics::{Field, ShapeType};
use glam::DVec3;

/// The first such distance that is greater than `beyond`, or infinity.
pub fn next_crossing(field: &Field, origin: DVec3, direction: DVec3, beyond: f64) -> f64 {
    let (origin, along) = (field.local_point(origin), field.to_local(direction));
    let radii = [Some(field.settings().r_outer), field.domain().hollow_radius].into_iter().flatten();
    let crossings = radii.filter_map(|radius| span(field.settings().shape, radius.into(), origin, along)).flatten();
    let floor = field.domain().has_floor.then(|| -origin.y / along.y);
    let floor = floor.filter(|&distance| {
        field.settings().shape.radius(origin + along * distance) <= field.settings().r_outer.into()
    });
    crossings.chain(floor).filter(|&distance| distance > beyond).fold(f64::INFINITY, f64::min)
}

fn span(shape: ShapeType, radius: f64, origin: DVec3, along: DVec3) -> Option<[f64; 2]> {
    let [enter, leave] = match shape {
        ShapeType::Sphere => {
            let closest = -origin.dot(along) / along.length_squared();
            let half =
                ((radius * radius - (origin + along * closest).length_squared()) / along.length_squared()).sqrt();
            [closest - half, closest + half]
        }
        ShapeType::Box => {
            let inverse = along.recip().clamp(DVec3::splat(-1e200), DVec3::splat(1e200));
            let (a, b) = ((-radius - origin) * inverse, (radius - origin) * inverse);
            [a.min(b).max_element(), a.max(b).min_element()]
        }
    };
    (enter <= leave).then_some([enter, leave])
}
