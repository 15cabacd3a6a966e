//! Instances that depend on the camera: billboards, fixed sizes, visibility ranges and sorting offsets; and lights that
//! it does not see.

use std::sync::Arc;

use glam::{Affine3A, Mat3A, Vec3A};

use crate::{Camera, Placement, Projection, SceneSnapshot, Shine, Sorting};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Billboard {
    #[default]
    Off,
    /// It takes the camera's axes.
    Full,
    /// It turns about the world's Y alone.
    Upright,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Facing {
    pub billboard: Billboard,
    pub keeps_scale: bool,
    /// It grows with its depth from the camera.
    pub is_fixed_size: bool,
    /// The distances from the camera to the middle of its node between which it is drawn. Zero is no limit.
    pub range: (f32, f32),
    pub sorting: Sorting,
}

impl Facing {
    pub fn numbers(&self) -> [f32; 7] {
        let Self { billboard, keeps_scale, is_fixed_size, range, sorting: Sorting { offset, uses_origin } } = *self;
        [
            (billboard as u8).into(),
            keeps_scale.into(),
            is_fixed_size.into(),
            range.0,
            range.1,
            offset,
            uses_origin.into(),
        ]
    }

    /// What is left of it once its instance has been turned to a camera.
    fn settled(&self) -> Self {
        Self { sorting: self.sorting, ..Self::default() }
    }

    fn turn(&self, transform: &Affine3A, camera: &Camera) -> Affine3A {
        let (axes, own) = (Mat3A::from(camera.axes), transform.matrix3);
        let mut basis = match self.billboard {
            Billboard::Off => own,
            Billboard::Full => axes,
            Billboard::Upright => Mat3A::from_cols(
                Vec3A::Y.cross(axes.z_axis).normalize(),
                Vec3A::Y,
                axes.x_axis.cross(Vec3A::Y).normalize(),
            ),
        };
        if self.billboard != Billboard::Off && self.keeps_scale {
            basis *= Mat3A::from_diagonal([own.x_axis, own.y_axis, own.z_axis].map(Vec3A::length).into());
        }
        if self.is_fixed_size {
            let to_eye = Vec3A::from(camera.eye) - transform.translation;
            basis *= match camera.projection {
                Projection::Perspective => to_eye.dot(axes.z_axis).abs(),
                Projection::Orthogonal => camera.window_size.y / 2.0,
                Projection::Equirectangular | Projection::Dome { .. } => to_eye.length(),
            };
        }
        Affine3A { matrix3: basis, translation: transform.translation }
    }
}

impl SceneSnapshot {
    /// These worlds with such instances turned to a camera, or hidden from it. Every row keeps its number.
    pub fn facing(self: &Arc<Self>, camera: &Camera) -> Arc<Self> {
        let is_seen = |shine: &Shine| shine.seen_by & camera.cull_mask != 0;
        let is_placed = |scene: &Self| scene.instances.facing.iter().all(|(_, facing)| *facing == facing.settled());
        let is_settled = |scene: &Self| {
            is_placed(scene)
                && scene.suns.iter().all(|sun| is_seen(&sun.shine))
                && scene.lamps.iter().all(|lamp| is_seen(&lamp.shine))
        };
        if self.scenes().all(is_settled) {
            return self.clone();
        }
        let mut scene = Self::clone(self);
        scene.suns.retain(|sun| is_seen(&sun.shine));
        scene.lamps.retain(|lamp| is_seen(&lamp.shine));
        scene.derived.hash = Default::default();
        if !is_placed(&scene) {
            scene.derived.instance_tlas = Default::default();
        }
        // A world beyond a wormhole is seen from the mouth that leads there.
        for child in &mut scene.children {
            *child = child.facing(&Camera { eye: self.entrance_to(child.scene_id).unwrap_or(camera.eye), ..*camera });
        }
        let table = &mut scene.instances;
        let settled = table.facing.iter().map(|(row, facing)| (*row, facing.settled()));
        table.facing = settled.filter(|(_, facing)| *facing != Facing::default()).collect::<Vec<_>>().into();
        for &(row, facing) in self.instances.facing.iter().filter(|(_, facing)| *facing != facing.settled()) {
            let distance = self.geometry.world_bounds[table.geometry[row] as usize].center().distance(camera.eye);
            let is_in_range = distance >= facing.range.0 && (facing.range.1 <= 0.0 || distance < facing.range.1);
            match Placement::new(facing.turn(&table.world_from_object[row], camera)) {
                Ok(placement) if is_in_range => {
                    table.world_from_object[row] = *placement.world_from_local();
                    table.object_from_world[row] = *placement.local_from_world();
                    table.world_bounds[row] = self.mesh_of(row).bounds().transformed(placement.world_from_local());
                }
                _ => table.layers[row] = 0,
            }
        }
        Arc::new(scene)
    }
}
