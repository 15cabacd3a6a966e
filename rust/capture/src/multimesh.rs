//! The instances in a MultiMesh's buffer.

use geodesic_geometry::{Placement, PlacementError};
use geodesic_material::{Copies, Hashed};
use glam::{Affine3A, Mat4, Vec4};

#[derive(Default)]
pub struct InstancePlacements {
    /// Of each instance that is drawn, with its colour.
    pub placements: Vec<(Placement, Vec4)>,
    /// `None` if they have no custom data, and all are drawn.
    pub copies: Option<Hashed<Copies>>,
    /// Some were left out for a bad transform.
    pub has_errors: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct InstanceLayout {
    pub visible_count: usize,
    /// Rows of four floats in a transform, and in a whole instance.
    pub rows: usize,
    pub stride: usize,
    pub has_colors: bool,
}

impl InstanceLayout {
    /// `origin` is the placement of the node.
    pub fn placements(&self, origin: &Placement, buffer: &[f32]) -> InstancePlacements {
        let (mut placements, mut has_errors) = (Vec::with_capacity(self.visible_count), false);
        let (mut copies, custom_row) = (Copies::default(), self.rows + usize::from(self.has_colors));
        for (id, instance) in (0..).zip(buffer.as_chunks::<4>().0.chunks(self.stride).take(self.visible_count)) {
            let mut rows = Mat4::IDENTITY.to_cols_array_2d();
            rows[..self.rows].copy_from_slice(&instance[..self.rows]);
            let own = Affine3A::from_mat4(Mat4::from_cols_array_2d(&rows).transpose());
            match Placement::new(*origin.world_from_local() * own) {
                Ok(placement) => {
                    placements.push((placement, if self.has_colors { instance[self.rows].into() } else { Vec4::ONE }));
                    copies.ids.push(id);
                    copies.customs.push(instance.get(custom_row).map_or(Vec4::ZERO, |&custom| custom.into()));
                }
                // A scale of zero is the usual way to hide one.
                Err(error) => has_errors |= error != PlacementError::Flat,
            }
        }
        let is_plain = self.stride == custom_row && placements.len() == self.visible_count;
        InstancePlacements { placements, copies: (!is_plain).then(|| Hashed::new(copies)), has_errors }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_zero_scale_hides_an_instance_and_only_nan_is_an_error() {
        let instance =
            |scale: f32| [scale, 0.0, 0.0, 5.0, 0.0, scale, 0.0, 6.0, 0.0, 0.0, scale, 7.0, 0.1, 0.2, 0.3, 1.0];
        let buffer = [1.0, 0.0, f32::NAN].map(instance);
        for (visible_count, is_error) in [(2, false), (3, true)] {
            let layout = InstanceLayout { visible_count, rows: 3, stride: 4, has_colors: true };
            let InstancePlacements { placements, has_errors, copies } =
                layout.placements(&Placement::IDENTITY, buffer.as_flattened());
            assert_eq!((placements.len(), has_errors), (1, is_error));
            assert_eq!(copies.unwrap().ids, [0]);
            assert_eq!(placements[0].0.world_from_local().translation.to_array(), [5.0, 6.0, 7.0]);
            assert_eq!(placements[0].1, Vec4::new(0.1, 0.2, 0.3, 1.0));
        }
    }
}
