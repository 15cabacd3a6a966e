//! Where a sphere rests on gently sloping cells of a grid, in closed form. It is several times as quick as casting it.

use glam::{DMat2, DVec2, DVec3, Vec3Swizzles};

use crate::at_height;

/// The triangles of four cells are worked out side by side, with no branch, so that they use vector instructions.
const LANES: usize = 8;
type Lanes = [f64; LANES];

/// A sphere that has been lowered onto the ground.
#[derive(Clone, Copy, Debug)]
pub struct Rest {
    /// Of the sphere's centre.
    pub height: f64,
    /// A unit vector, from the contact to the centre.
    pub normal: DVec3,
}

/// Places are in cells, from the vertical line through the sphere's centre. Heights are in metres.
pub(crate) struct RestingSphere {
    pub radius: f64,
    /// Between horizontal vectors in cells and in metres.
    pub world_from_grid: DMat2,
    pub grid_from_world: DMat2,
    pub best: Rest,
}

impl RestingSphere {
    /// Each cell has the place of its first corner, and its heights at (0, 0), (1, 0), (0, 1) and (1, 1). Returns false
    /// if one has a NaN, or is steeper than a normal with this Y.
    #[inline(always)]
    pub fn add_cells(&mut self, cells: [(DVec2, [f64; 4]); 4], min_normal_y: f64) -> bool {
        let (radius, DMat2 { x_axis: of_x, y_axis: of_z }) = (self.radius, self.grid_from_world);
        // Each triangle has its right angle at a corner, and its two short sides go `side` cells from there.
        let side = each_lane(|i| if i < 4 { 1.0 } else { -1.0 });
        let corner_x = each_lane(|i| cells[i % 4].0.x + (i / 4) as f64);
        let corner_z = each_lane(|i| cells[i % 4].0.y + (i / 4) as f64);
        let corner_y = each_lane(|i| cells[i % 4].1[if i < 4 { 0 } else { 3 }]);
        let next_x = each_lane(|i| cells[i % 4].1[if i < 4 { 1 } else { 2 }]);
        let next_z = each_lane(|i| cells[i % 4].1[if i < 4 { 2 } else { 1 }]);
        let rise_x = each_lane(|i| (next_x[i] - corner_y[i]) * side[i]);
        let rise_z = each_lane(|i| (next_z[i] - corner_y[i]) * side[i]);
        let slope_x = each_lane(|i| of_x.x * rise_x[i] + of_x.y * rise_z[i]);
        let slope_z = each_lane(|i| of_z.x * rise_x[i] + of_z.y * rise_z[i]);
        let length = each_lane(|i| (1.0 + slope_x[i] * slope_x[i] + slope_z[i] * slope_z[i]).sqrt());
        if !length.iter().fold(true, |all, length| all & (length * min_normal_y <= 1.0)) {
            return false;
        }

        // On each triangle's plane it would rest at this height, and touch it at (u, v) along the short sides.
        let height: Lanes =
            each_lane(|i| corner_y[i] - rise_x[i] * corner_x[i] - rise_z[i] * corner_z[i] + radius * length[i]);
        let scale = each_lane(|i| radius / length[i]);
        let u = each_lane(|i| ((of_x.x * slope_x[i] + of_z.x * slope_z[i]) * scale[i] - corner_x[i]) * side[i]);
        let v = each_lane(|i| ((of_x.y * slope_x[i] + of_z.y * slope_z[i]) * scale[i] - corner_z[i]) * side[i]);
        let outside = each_lane(|i| greater(greater(-u[i], -v[i]), (u[i] + v[i] - 1.0) * 0.7));
        let on_face = each_lane(|i| if outside[i] > 0.0 { f64::NEG_INFINITY } else { height[i] });
        let highest = on_face.into_iter().fold(f64::NEG_INFINITY, greater);
        if highest > self.best.height {
            let i = lanes_where(|i| on_face[i] == highest).trailing_zeros() as usize % LANES;
            self.best = Rest { height: highest, normal: DVec3::new(-slope_x[i], 1.0, -slope_z[i]) / length[i] };
        }

        // A point that is `d` from that contact is at least `d² / 2r` further from the sphere. So few edges can matter.
        let DMat2 { x_axis: across, y_axis: down } = self.world_from_grid;
        let least_squared = (across.length_squared().min(down.length_squared()) - across.dot(down).abs()).max(0.0);
        let loss = least_squared / (2.0 * radius);
        let mut on_edge =
            lanes_where(|i| (outside[i] > 0.0) & (height[i] - outside[i] * outside[i] * loss > self.best.height));
        while on_edge != 0 {
            let i = on_edge.trailing_zeros() as usize % LANES;
            let point = |x: f64, z: f64, y: f64| {
                at_height(self.world_from_grid * DVec2::new(corner_x[i] + x, corner_z[i] + z), y)
            };
            let [a, b, c] =
                [point(0.0, 0.0, corner_y[i]), point(side[i], 0.0, next_x[i]), point(0.0, side[i], next_z[i])];
            for (edge, is_beyond) in [([a, b], v[i] < 0.0), ([a, c], u[i] < 0.0), ([b, c], u[i] + v[i] > 1.0)] {
                let rest = is_beyond.then(|| rest_on_edge(edge, radius)).flatten();
                self.best = rest.filter(|rest| rest.height > self.best.height).unwrap_or(self.best);
            }
            on_edge &= on_edge - 1;
        }
        true
    }
}

/// `array::from_fn`, which is not always inlined.
#[inline(always)]
fn each_lane(value: impl Fn(usize) -> f64) -> Lanes {
    [value(0), value(1), value(2), value(3), value(4), value(5), value(6), value(7)]
}

#[inline(always)]
fn greater(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

#[inline(always)]
fn lanes_where(test: impl Fn(usize) -> bool) -> u32 {
    (0..LANES).fold(0, |lanes, lane| lanes | u32::from(test(lane)) << lane)
}

fn rest_on_edge([start, end]: [DVec3; 2], radius: f64) -> Option<Rest> {
    let along = end - start;
    let (run, length) = (along.xz().length(), along.length());
    let direction: DVec2 = along.xz() / run;
    let aside = direction.perp_dot(start.xz());
    // In the edge's vertical plane, the sphere is a circle of this radius.
    let circle = (radius * radius - aside * aside).sqrt();
    let reached = (circle * along.y / length - direction.dot(start.xz())) / run;
    let contact = start + along * reached.clamp(0.0, 1.0);
    let rise = (radius * radius - contact.xz().length_squared()).sqrt();
    (rise > 0.0).then(|| Rest { height: contact.y + rise, normal: at_height(-contact.xz(), rise) / radius })
}
