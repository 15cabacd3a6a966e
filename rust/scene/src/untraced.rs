use geodesic_geometry::Aabb3;

use crate::camera::Camera;

/// Something that Godot draws and the film does not, such as a node of another extension.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Untraced {
    pub world_bounds: Aabb3,
    pub layers: u32,
}

impl Untraced {
    /// At most `most` boxes, which hold all that the camera sees of `all`. The furthest things share the last.
    pub fn nearest<'a>(all: impl IntoIterator<Item = &'a Self>, camera: &Camera, most: usize) -> Vec<Aabb3> {
        let seen = all.into_iter().filter(|it| it.layers & camera.cull_mask != 0);
        let mut boxes: Vec<_> = seen.map(|it| it.world_bounds).collect();
        boxes.sort_by(|a, b| a.distance_to(camera.eye).total_cmp(&b.distance_to(camera.eye)));
        let furthest = boxes.drain((most - 1).min(boxes.len())..).reduce(|a, b| a.union(&b));
        boxes.extend(furthest);
        boxes
    }
}

#[cfg(test)]
mod tests {
    use geodesic_geometry::Placement;
    use glam::{Affine3A, Vec2, Vec3};

    use super::*;
    use crate::camera::Projection;

    #[test]
    fn the_nearest_keep_their_own_boxes_and_hidden_layers_have_none() {
        let span = |from: f32, to: f32| Aabb3 { min: Vec3::splat(from), max: Vec3::splat(to) };
        let all = [(7.0, 1), (1.0, 1), (2.0, 2), (5.0, 3), (3.0, 1)]
            .map(|(at, layers)| Untraced { world_bounds: span(at, at + 1.0), layers });
        let camera = Camera::new(&Placement::new(Affine3A::IDENTITY).unwrap(), Projection::Perspective, Vec2::ONE);
        let camera = Camera { cull_mask: 1, ..camera };
        assert_eq!(Untraced::nearest(&all, &camera, 3), [span(1.0, 2.0), span(3.0, 4.0), span(5.0, 8.0)]);
        assert_eq!(Untraced::nearest(&all, &camera, 9).len(), 4);
        assert_eq!(Untraced::nearest(&[], &camera, 3), []);
    }
}
