//! What has changed in the scene since the last frame.

use geodesic_blob::Digest;
use geodesic_geometry::{Aabb3, ShapeView};
use geodesic_material::{FogShape, FogVolume, Lamp, LightParams, Lighting, Sky, Sun};
use geodesic_scene::{SceneSnapshot, Shadows};
use geodesic_shade::ShadingContext;
use geodesic_trace::World;
use glam::Vec3;
use rustc_hash::FxHashSet;

use super::path_map::SMALL_FIELD;

/// The most boxes of one kind. More are merged with their neighbours in the scene tree.
const MOST_BOXES: usize = 512;
/// While no more than so many instances change, one that is wider than so many pixels gets a box for each part.
const MOST_DIVIDED: usize = 1024;
const DIVIDED_WIDTH: f32 = 96.0;

/// The picture is stale once a sun has turned by this many radians, or its colour has changed by this share.
const STALE_TURN: f32 = 0.002;
const STALE_COLOR: f32 = 0.02;
/// The staleness for each frame in which light changes that comes from all round, and so casts no sharp edge.
const SOFT_CHANGE: f32 = 0.1;

/// What is kept of one world.
pub struct WorldState {
    pub scene: SceneSnapshot,
    keys: Vec<u64>,
    lighting: Digest,
    /// The same without the time of its sky.
    timeless: Digest,
    /// The addresses of the light of its probes and voxels.
    indirect: Vec<usize>,
    small_fields: Vec<Aabb3>,
}

/// Of one world. Places are relative to its eye.
#[derive(Default)]
pub struct Changes {
    /// Rays that pass these see something else.
    pub seen: Vec<Aabb3>,
    /// What is in these casts another shadow.
    pub casting: Vec<Aabb3>,
    /// Surfaces in these have another colour.
    pub lit: Vec<Aabb3>,
    /// As they were, and as they are.
    pub lamps: Vec<Lamp>,
    pub is_sky_new: bool,
    /// The environment has changed, by an amount that only tracing can tell.
    pub is_relit: bool,
    /// What every cell gains.
    pub staleness: f32,
}

impl WorldState {
    pub fn of(context: &ShadingContext<'_>) -> Self {
        let ShadingContext { world, lighting, lights, .. } = *context;
        let cone = &world.options.cone;
        let is_small = |bounds: &&Aabb3| {
            bounds.extents().min_element() < SMALL_FIELD * (cone.width + cone.growth * bounds.distance_to(world.eye))
        };
        let pictures =
            lights.probes.iter().filter_map(|probe| Some(std::sync::Arc::as_ptr(probe.picture.as_ref()?).addr()));
        Self {
            scene: world.scene.clone(),
            keys: world.scene.instance_keys().collect(),
            lighting: lighting.digest(),
            timeless: timeless(lighting).digest(),
            indirect: pictures.chain(lights.voxels.iter().map(|it| std::sync::Arc::as_ptr(it).addr())).collect(),
            small_fields: world.scene.fields.world_bounds.iter().filter(is_small).copied().collect(),
        }
    }

    /// Whether a ray goes the same way in both.
    pub fn bends_like(&self, other: &Self) -> bool {
        (&self.scene.fields.rows, &self.scene.wormholes) == (&other.scene.fields.rows, &other.scene.wormholes)
    }

    /// `has_moved` says that the camera's rays go other ways than they did.
    pub fn changes_since(&self, before: &Self, context: &ShadingContext<'_>, has_moved: bool) -> Changes {
        let (mut changes, lighting) = (Changes::default(), context.lighting);
        self.add_instances(before, context, &mut changes);
        let (scenes, has_fog) = ([&before.scene, &self.scene], lighting.volumetric_fog.is_some());
        let [old, new] = scenes.map(|scene| &scene.effects);
        for lamp in differing(&before.scene.lamps, &self.scene.lamps).filter(|lamp| lamp.params.color != Vec3::ZERO) {
            changes.lamps.push(Lamp { position: lamp.position - context.world.eye, ..lamp.clone() });
            // In fog, the air glows too.
            changes.seen.extend(has_fog.then(|| Aabb3::around(lamp.position, Vec3::splat(lamp.range))));
        }
        let unit = Aabb3::around(Vec3::ZERO, Vec3::ONE);
        changes
            .lit
            .extend(differing(&old.decals, &new.decals).map(|it| unit.transformed(it.placement.world_from_local())));
        let probes = differing(&old.reflection_probes, &new.reflection_probes);
        changes.lit.extend(
            probes.map(|it| Aabb3::around(Vec3::ZERO, it.half_size).transformed(it.placement.world_from_local())),
        );
        changes.seen.extend(differing(&old.fog_volumes, &new.fog_volumes).filter(|_| has_fog).map(bounds_of));

        changes.is_sky_new = self.lighting != before.lighting || before.scene.suns != self.scene.suns;
        changes.is_relit = self.timeless != before.timeless;
        let is_soft =
            changes.is_sky_new || self.indirect != before.indirect || (has_fog && (has_moved || changes.is_any()));
        changes.staleness = f32::from(is_soft) * SOFT_CHANGE
            + f32::from(old.voxel_gis != new.voxel_gis || self.indirect.len() != before.indirect.len())
            + sun_change(&before.scene.suns, &self.scene.suns);
        if has_moved {
            changes.seen.extend(before.small_fields.iter().chain(&self.small_fields));
        }
        for boxes in [&mut changes.seen, &mut changes.casting, &mut changes.lit] {
            let merged = boxes.chunks(boxes.len().div_ceil(MOST_BOXES).max(1));
            let merged = merged.map(|run| run.iter().fold(Aabb3::EMPTY, |all, it| all.union(it)));
            *boxes =
                merged.map(|it| Aabb3 { min: it.min - context.world.eye, max: it.max - context.world.eye }).collect();
        }
        changes
    }

    fn add_instances(&self, before: &Self, context: &ShadingContext<'_>, changes: &mut Changes) {
        // Rows are in order, so a change seldom moves those before it, or those after it from the end.
        let same = before.keys.iter().zip(&self.keys).take_while(|(a, b)| a == b).count();
        let rest = [&before.keys[same..], &self.keys[same..]];
        let is_in_place = |row: usize| before.keys.len() == self.keys.len() && before.keys[row] == self.keys[row];
        let moved = rest.map(|keys| (same..).zip(keys).filter(|(row, _)| !is_in_place(*row)).collect::<Vec<_>>());
        let keys = moved.each_ref().map(|rows| rows.iter().map(|(_, key)| **key).collect::<FxHashSet<u64>>());
        let (cull_mask, occlusion) = (context.world.options.cull_mask, context.lighting.ambient_occlusion);
        let mut changed: Vec<((usize, u32), Aabb3, Shadows)> = Vec::new();
        for (side, state) in [before, self].into_iter().enumerate() {
            let table = &state.scene.instances;
            // One of two instances that are alike may go, and both may be blended.
            let is_doubled = keys[side].len() < moved[side].len() && before.keys.len() != self.keys.len();
            let rows = moved[side].iter().filter(|(row, key)| {
                table.layers[*row] & cull_mask != 0
                    && (!keys[1 - side].contains(key)
                        || (is_doubled && count(&before.keys, **key) != count(&self.keys, **key)))
            });
            let casts = |row| {
                state.scene.material_ids_of(row).iter().any(|id| state.scene.materials[id.0 as usize].casts_shadows())
            };
            let shadows = |row| if casts(row) { table.shadows[row] } else { Shadows::Off };
            for &(row, _) in rows {
                let parts = parts_of(&state.scene, row, context.world, moved[side].len() <= MOST_DIVIDED);
                changed.extend((0..).zip(parts).map(|(part, bounds)| ((row, part), bounds, shadows(row))));
            }
        }
        changed.sort_by_key(|(row, ..)| *row);
        changed.dedup_by(|(_, bounds, shadows), (_, kept, kept_shadows)| {
            let both = kept.union(bounds);
            let is_merged =
                shadows == kept_shadows && both.half_area() <= 1.25 * kept.half_area().max(bounds.half_area());
            *kept = if is_merged { both } else { *kept };
            is_merged
        });
        for (_, bounds, shadows) in changed {
            changes.seen.extend((shadows != Shadows::Only).then_some(bounds));
            changes.casting.extend((shadows != Shadows::Off).then_some(bounds));
            changes.lit.extend(occlusion.filter(|_| shadows != Shadows::Off).map(|it| bounds.expand(it.radius)));
        }
    }
}

impl Changes {
    pub fn has_places(&self) -> bool {
        !(self.seen.is_empty() && self.casting.is_empty() && self.lit.is_empty() && self.lamps.is_empty())
    }

    pub fn is_any(&self) -> bool {
        self.has_places() || self.staleness > 0.0
    }
}

/// Boxes in the world that hold an instance.
fn parts_of(scene: &SceneSnapshot, row: usize, world: &World<'_>, may_divide: bool) -> Vec<Aabb3> {
    let (whole, cone) = (scene.instances.world_bounds[row], &world.options.cone);
    let pixel = cone.width + cone.growth * whole.distance_to(world.eye);
    match scene.mesh_of(row).view() {
        ShapeView::Mesh(mesh) if may_divide && 2.0 * whole.extents().max_element() > DIVIDED_WIDTH * pixel => {
            let root = &mesh.blas().view().nodes[0];
            let slots = 0..root.occupied.count_ones() as usize;
            slots.map(|slot| root.child_bounds(slot).transformed(&scene.instances.world_from_object[row])).collect()
        }
        _ => vec![whole],
    }
}

fn count(keys: &[u64], key: u64) -> usize {
    keys.iter().filter(|&&other| other == key).count()
}

/// Those that only one of two lists has.
fn differing<'a, T: PartialEq>(before: &'a [T], now: &'a [T]) -> impl Iterator<Item = &'a T> {
    let only_in = |own: &'a [T], other: &'a [T]| {
        let is_new = move |&(index, it): &(usize, &T)| {
            other.get(index) != Some(it)
                && own.iter().filter(|&same| same == it).count() > other.iter().filter(|&same| same == it).count()
        };
        own.iter().enumerate().filter(is_new).map(|(_, it)| it)
    };
    only_in(before, now).chain(only_in(now, before))
}

fn timeless(lighting: &Lighting) -> Lighting {
    let mut lighting = Lighting { children: Vec::new(), ..lighting.clone() };
    if let Sky::Shader(shader) = &mut lighting.sky {
        shader.time = 0.0;
    }
    lighting
}

fn bounds_of(volume: &FogVolume) -> Aabb3 {
    match volume.shape {
        FogShape::World => Aabb3::around(Vec3::ZERO, Vec3::splat(1e12)),
        _ => Aabb3::around(Vec3::ZERO, volume.half_size).transformed(volume.placement.world_from_local()),
    }
}

/// The staleness that it causes.
fn sun_change(before: &[Sun], now: &[Sun]) -> f32 {
    let change = |(before, now): (&Sun, &Sun)| {
        let (old, new) = (before.params.color, now.params.color);
        let rest = Sun {
            toward: now.toward,
            in_sky: now.in_sky,
            params: LightParams { color: new, ..before.params },
            ..*before
        };
        before.toward.distance(now.toward) / STALE_TURN
            + (new - old).abs().max_element() / (STALE_COLOR * old.abs().max(new.abs()).max_element().max(1e-6))
            + f32::from(rest != *now)
    };
    f32::from(before.len() != now.len()) + before.iter().zip(now).map(change).sum::<f32>()
}
