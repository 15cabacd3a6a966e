//! The poses of bones, as Godot will draw them at the end of this frame.

use std::sync::{Arc, Mutex, PoisonError};

use glam::Affine3A;
use godot::classes::notify::Skeleton3DNotification;
use godot::classes::{Engine, MeshInstance3D, PhysicalBoneSimulator3D, Skeleton3D, SkeletonModifier3D, Skin};
use godot::prelude::*;

use crate::capture::object_cache::ObjectCache;
use crate::engine::convert::affine;
use crate::engine::watch::ResourceCache;

const UPDATED: &str = "skeleton_updated";

/// For each of a skin's joints: its bone, and the transform from the mesh's space to that bone's.
type Binds = Arc<[(usize, Affine3A)]>;

#[derive(Default)]
pub struct Skeletons {
    rigs: ObjectCache<Rig>,
    captures: u64,
}

#[derive(Default)]
struct Rig {
    /// The capture in which it was last updated.
    updated: u64,
    /// In the skeleton's space. Empty until they are needed in this capture.
    poses: Vec<Affine3A>,
    pose_listener: Option<PoseListener>,
    /// With the skeleton's version, which changes with its bones' names.
    skins: ResourceCache<(u64, Binds)>,
}

/// Modifiers' results can be read only during the skeleton's signal: Godot undoes them straight after it.
struct PoseListener {
    skeleton: InstanceId,
    listener: Callable,
    poses: Arc<Mutex<Vec<Affine3A>>>,
}

impl Skeletons {
    /// Does now the update that Godot has put off until the frame's end, so that modifiers have run and attachments
    /// have moved. It may run scripts.
    pub fn update(&mut self, skeleton: &Gd<Skeleton3D>) {
        let (rig, mut skeleton) = (self.rigs.of(skeleton), skeleton.clone());
        rig.poses.clear();
        rig.updated = self.captures;
        if !is_modified(&skeleton) {
            rig.pose_listener = None;
        } else if rig.pose_listener.is_none() {
            rig.pose_listener = Some(PoseListener::new(&mut skeleton));
        }
        skeleton.notify(Skeleton3DNotification::UPDATE_SKELETON);
    }

    /// What each joint does to the node's mesh. Empty if it has no skeleton.
    pub fn joints(&mut self, node: &Gd<MeshInstance3D>) -> Vec<Affine3A> {
        let Some((skeleton, skin)) = skeleton_and_skin(node) else { return Vec::new() };
        // One that is outside the captured root has had no update.
        if self.rigs.of(&skeleton).updated != self.captures {
            self.update(&skeleton);
        }
        if !skeleton.is_instance_valid() {
            return Vec::new();
        }
        let rig = self.rigs.of(&skeleton);
        if rig.poses.is_empty() {
            let recorded = rig
                .pose_listener
                .as_ref()
                .map(|pose_listener| pose_listener.poses.lock().unwrap_or_else(PoisonError::into_inner).clone());
            rig.poses = recorded.filter(|poses| !poses.is_empty()).unwrap_or_else(|| poses(&skeleton));
            rig.skins.forget_freed();
        }
        let version = skeleton.get_version();
        let (_, binds) = rig.skins.get_if(&skin, |(known, _)| *known == version, || (version, binds(&skin, &skeleton)));
        binds.iter().map(|&(bone, bind)| rig.poses.get(bone).map_or(Affine3A::IDENTITY, |pose| *pose * bind)).collect()
    }

    /// Must come before each capture.
    pub fn refresh(&mut self) {
        self.captures += 1;
        self.rigs.forget_freed();
    }
}

impl PoseListener {
    fn new(skeleton: &mut Gd<Skeleton3D>) -> Self {
        let (id, shared) = (skeleton.instance_id(), Arc::<Mutex<Vec<Affine3A>>>::default());
        let kept = shared.clone();
        // A skeleton may be processed on another thread.
        let listener = Callable::from_sync_fn("geodesic_poses", move |_| {
            if let Ok(skeleton) = Gd::try_from_instance_id(id) {
                *kept.lock().unwrap_or_else(PoisonError::into_inner) = poses(&skeleton);
            }
        });
        skeleton.connect(UPDATED, &listener);
        // The signal comes only after a change, and the last may have passed.
        let position = skeleton.get_bone_pose_position(0);
        skeleton.set_bone_pose_position(0, position);
        Self { skeleton: id, listener, poses: shared }
    }
}

impl Drop for PoseListener {
    fn drop(&mut self) {
        if let Ok(mut skeleton) = Gd::<Object>::try_from_instance_id(self.skeleton)
            && skeleton.is_connected(UPDATED, &self.listener)
        {
            skeleton.disconnect(UPDATED, &self.listener);
        }
    }
}

fn skeleton_and_skin(node: &Gd<MeshInstance3D>) -> Option<(Gd<Skeleton3D>, Gd<Skin>)> {
    let skin = node.get_skin_reference()?.get_skin()?;
    Some((node.get_node_or_null(&node.get_skeleton_path())?.try_cast().ok()?, skin))
}

fn is_modified(skeleton: &Gd<Skeleton3D>) -> bool {
    // Every skeleton has a hidden simulator, which is active even while it does nothing.
    let is_active = |modifier: Gd<SkeletonModifier3D>| {
        modifier.is_active()
            && modifier.try_cast::<PhysicalBoneSimulator3D>().ok().is_none_or(|ragdoll| ragdoll.is_simulating_physics())
    };
    let children = skeleton.get_children_ex().include_internal(true).done();
    // The binding warns of any closure that is connected in the editor.
    children.iter_shared().filter_map(|child| child.try_cast().ok()).any(is_active)
        && skeleton.get_bone_count() > 0
        && !Engine::singleton().is_editor_hint()
}

fn poses(skeleton: &Gd<Skeleton3D>) -> Vec<Affine3A> {
    (0..skeleton.get_bone_count()).map(|bone| affine(skeleton.get_bone_global_pose(bone))).collect()
}

/// A joint whose bone is missing follows the first, as in Godot.
fn binds(skin: &Gd<Skin>, skeleton: &Gd<Skeleton3D>) -> Binds {
    let bones = 0..skeleton.get_bone_count();
    let bind = |joint| {
        let name = skin.get_bind_name(joint);
        let bone = if name.is_empty() { skin.get_bind_bone(joint) } else { skeleton.find_bone(&GString::from(&name)) };
        (if bones.contains(&bone) { bone as usize } else { 0 }, affine(skin.get_bind_pose(joint)))
    };
    (0..skin.get_bind_count()).map(bind).collect()
}
