//! Lines with a thickness, as triangles.

use std::f32::consts::TAU;

use glam::Vec3;

const SIDES: usize = 8;

#[derive(Default)]
pub struct TubeMesh {
    pub points: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub indices: Vec<i32>,
}

impl TubeMesh {
    /// A tube through rings, each with its centre, its unit heading and its radius.
    pub fn add(&mut self, rings: impl IntoIterator<Item = (Vec3, Vec3, f32)>) {
        let (first, mut side) = (self.points.len(), Vec3::ZERO);
        for (center, heading, radius) in rings {
            // Each ring is turned as little as it can be from the last, so that the tube does not twist.
            side = side
                .reject_from_normalized(heading)
                .try_normalize()
                .unwrap_or_else(|| heading.any_orthonormal_vector());
            let ring = self.points.len();
            for corner in 0..SIDES {
                let (sin, cos) = (TAU * corner as f32 / SIDES as f32).sin_cos();
                let normal = side * cos + heading.cross(side) * sin;
                self.points.push(center + normal * radius);
                self.normals.push(normal);
                if ring > first {
                    let (a, b) = (ring + corner, ring + (corner + 1) % SIDES);
                    self.indices.extend([a - SIDES, a, b, a - SIDES, b, b - SIDES].map(|index| index as i32));
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_tubes_keep_their_radius_and_are_not_joined() {
        let mut tubes = TubeMesh::default();
        for x in [0.0, 10.0] {
            tubes.add([0.0, 1.0, 2.0].map(|y| (Vec3::new(x, y, 0.0), Vec3::Y, 0.5)));
        }
        for (point, normal) in tubes.points.iter().zip(&tubes.normals) {
            let axis = Vec3::new((point.x / 10.0).round() * 10.0, point.y, 0.0);
            assert!((*point - axis).abs_diff_eq(*normal * 0.5, 1e-5) && normal.is_normalized());
        }
        assert_eq!(tubes.indices.len(), 2 * 2 * SIDES * 6);
        for corners in tubes.indices.chunks(3) {
            assert!(
                corners.iter().all(|&it| tubes.points[it as usize].distance(tubes.points[corners[0] as usize]) < 2.0)
            );
        }
    }
}
