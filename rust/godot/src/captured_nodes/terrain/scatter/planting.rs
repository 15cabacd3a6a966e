//! Keeps the plants up to date with the ground and the viewers.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use geodesic_blob::memory;
use geodesic_scatter::{MASK_ADDED, MASK_REMOVED, Planter, Sector, Sectors, Settings, Site, TooManyPlants};
use geodesic_terrain::{Band, Rule};
use glam::{Affine3A, DVec2, Vec3, Vec3Swizzles};
use godot::classes::{Engine, Material, Mesh};
use godot::prelude::*;

use super::TerrainScatter3D;
use super::bodies::{PlantBodies, PlantShape};
use super::instances::{Look, PlacedSector};
use crate::captured_nodes::terrain::frame_budget;
use crate::captured_nodes::terrain::provider::TerrainProvider3D;
use crate::captured_nodes::terrain::servers::near_bodies::{self, BodyPlace};
use crate::captured_nodes::terrain::servers::viewers;
use crate::captured_nodes::terrain::streamer::TerrainStreamer3D;
use crate::engine::convert::{aabb, transform, vec3};
use crate::engine::describe::describe;
use crate::engine::error::AnyError;
use crate::engine::log;
use crate::engine::property::ok_or_report;
use crate::engine::wait_mode::WaitMode;
use crate::resources::heightmap::revision;
use crate::resources::painting::{BrushArgument, TerrainPaint};

/// Where the first of `lod_meshes` starts, unless that is given.
const FIRST_LOD_DISTANCE: f32 = 50.0;
/// The sectors are chosen again when a viewer has gone this share of a sector's width.
const VIEWER_STEP: f64 = 0.125;

/// A scatter lets at most this many frames pass that have no time left.
const MAX_WAIT: u32 = 8;

/// No two states of any scatters have the same number.
static VERSION: AtomicU64 = AtomicU64::new(1);

#[derive(Default)]
pub struct Planting {
    /// First, so that instances are freed before their meshes.
    placed: Option<Sectors<PlacedSector>>,
    look: Look,
    planter: Option<Arc<Planter>>,
    /// On a streamer, the terrains' version and its transform when the planter was made.
    read_at: Option<(u64, Transform3D)>,
    /// Those that are missing or outdated, the nearest last.
    pending: Vec<Sector>,
    /// The viewers and the `view_distance` that the sectors were chosen for.
    chosen_for: Option<(Vec<Vec3>, f64)>,
    frames_waited: u32,
    /// Changes with the placed plants and their look.
    version: u64,
    bodies: Option<PlantBodies>,
    /// Why it has no plants.
    error: Option<String>,
    warnings: PackedStringArray,
}

/// What the film draws.
pub struct Plants {
    pub mesh: Gd<Mesh>,
    pub material: Option<Gd<Material>>,
    pub layers: u32,
    pub casts_shadows: bool,
    pub sectors: Vec<Arc<[Affine3A]>>,
}

#[godot_api(secondary)]
impl TerrainScatter3D {
    /// Makes one round dab of plants, in world coordinates. A `strength` of 1 gives the full [member density] in its
    /// middle, whatever the rules say. A negative strength takes plants away.
    #[func(gd_self)]
    fn paint(
        mut this: Gd<Self>,
        center: Vector3,
        radius: f64,
        strength: f64,
        #[opt(default = BrushArgument::default())] brush: BrushArgument,
    ) {
        let result = brush.dab([center; 2], radius, strength.abs()).and_then(|dab| {
            let terrain = this.get_parent().and_then(|parent| parent.try_cast::<TerrainProvider3D>().ok());
            let terrain =
                terrain.ok_or("its parent is no TerrainProvider3D; on a streamer, set texture_layer and paint that")?;
            let (ground, mut scatter) = (TerrainProvider3D::wait_for_ground(&terrain)?, this.bind_mut());
            let channel = if strength < 0.0 { MASK_REMOVED } else { MASK_ADDED };
            let paint = TerrainProvider3D::painted(scatter.plant_paint.as_ref(), &ground, (channel, &dab))?;
            scatter.set_plant_paint(paint);
            Ok(())
        });
        ok_or_report(&this, "paint", result);
    }

    /// Places and draws at once the plants that the viewers need. Returns how many are placed.
    #[func(gd_self)]
    fn update_plants(this: Gd<Self>) -> i64 {
        Self::finish_placing(this.clone(), None);
        let count = this.bind().planting.placed.iter().flat_map(Sectors::values).map(|it| it.plants.len() as i64).sum();
        log::flush();
        count
    }

    /// Returns the world transforms of the plants whose origins are in `bounds`, or of all. It does not depend on any
    /// viewer, but a streamer has plants only in its loaded regions.
    #[func(gd_self)]
    fn get_transforms(mut this: Gd<Self>, #[opt(default = Aabb::default())] bounds: Aabb) -> Array<Transform3D> {
        let bounds = Some(bounds.abs()).filter(|bounds| *bounds != Aabb::default());
        let within =
            bounds.map(|bounds| [bounds.position, bounds.end()].map(|corner| vec3(corner).xz().as_dvec2()).into());
        let planter = this.bind_mut().planter(WaitMode::Wait);
        let plants = planter.map(|planter| place_all(&planter, &planter.sectors_in(within)?)).transpose();
        let plants = ok_or_report(&this, "get_transforms", plants).flatten().unwrap_or_default();
        plants
            .iter()
            .flatten()
            .map(transform)
            .filter(|plant| bounds.is_none_or(|it| it.contains_point(plant.origin)))
            .collect()
    }

    /// Returns the sectors (square groups of plants) that are drawn. Each has a `count`, the `bounds` of its plants'
    /// origins, and a `level` that is 0 for [member mesh].
    #[func]
    fn get_sectors(&self) -> Array<VarDictionary> {
        let describe = |sector: &PlacedSector| {
            Some(
                vdict! { "count" => sector.plants.len() as i64, "bounds" => aabb(&sector.bounds), "level" => sector.level()? as i64 },
            )
        };
        self.planting.placed.iter().flat_map(Sectors::values).filter_map(describe).collect()
    }

    /// Returns the configuration warnings that the editor shows for this node.
    #[func]
    fn get_warnings(&self) -> PackedStringArray {
        self.warnings()
    }
}

impl TerrainScatter3D {
    /// Places all that its viewers want, and a camera at `eye`.
    pub fn finish_placing(mut this: Gd<Self>, eye: Option<Vec3>) {
        this.bind_mut().follow_viewers(eye, WaitMode::Wait);
    }

    /// Changes with [`plants`](Self::plants).
    pub fn version(&self) -> u64 {
        self.planting.version
    }

    /// Those that are placed. A ray finds a fine mesh about as fast as a coarse one, so all have the finest.
    pub fn plants(&self) -> Option<Plants> {
        let Look { meshes, material, layers, casts_shadows, .. } = self.planting.look.clone();
        let sectors = self.planting.placed.as_ref()?.values().map(|sector| sector.plants.clone()).collect();
        Some(Plants { mesh: meshes.into_iter().next()?.0, material, layers, casts_shadows, sectors })
    }

    pub fn plant_shape(&self) -> Option<PlantShape> {
        Some(PlantShape {
            shape: self.collision_shape.clone()?,
            offset: vec3(self.collision_offset),
            layer: self.collision_layer,
        })
    }

    /// It is the same `Arc` for as long as nothing changes.
    pub fn planter(&mut self, wait_mode: WaitMode) -> Option<Arc<Planter>> {
        // A streamer has many regions to ask. They change only with the terrains' version, or when it moves.
        let streamer = self.base().get_parent().and_then(|parent| parent.try_cast::<TerrainStreamer3D>().ok());
        let now = streamer
            .filter(|it| it.is_inside_tree())
            .map(|it| (revision::terrain_version(), it.get_global_transform()));
        if std::mem::replace(&mut self.planting.read_at, now) == now && now.is_some() {
            return self.planting.planter.clone();
        }
        let planter = self.make_planter(wait_mode);
        if planter.as_ref() != self.planting.planter.as_deref() {
            self.planting.planter = planter.map(Arc::new);
        }
        self.planting.planter.clone()
    }

    pub(super) fn tick(mut this: Gd<Self>) {
        let mut scatter = this.bind_mut();
        let frames_waited = &mut scatter.planting.frames_waited;
        *frames_waited = if frame_budget::has_time() || *frames_waited >= MAX_WAIT { 0 } else { *frames_waited + 1 };
        if *frames_waited == 0 || scatter.planting.placed.is_none() {
            scatter.follow_viewers(None, WaitMode::NoWait);
        }
        if Engine::singleton().is_editor_hint() {
            let warnings = scatter.warnings();
            if std::mem::replace(&mut scatter.planting.warnings, warnings) != scatter.planting.warnings {
                scatter.base_mut().update_configuration_warnings();
            }
        }
        drop(scatter);
        log::flush();
    }

    pub(super) fn watch_bodies(&mut self) {
        self.planting.bodies = None;
        if self.collision_shape.is_some() && self.base().is_inside_tree() {
            near_bodies::watch(self.base().instance_id(), |node, bodies| {
                node.cast::<Self>().bind_mut().follow_bodies(bodies)
            });
        }
    }

    pub(super) fn warnings(&self) -> PackedStringArray {
        let parent = self.base().get_parent();
        let siblings = parent.iter().flat_map(|parent| Vec::from_iter(parent.get_children().iter_shared()));
        let mut others =
            siblings.filter_map(|node| node.try_cast::<Self>().ok()).take_while(|other| *other != self.to_gd());
        let is_twin = others.any(|other| (other.bind().seed, other.bind().density) == (self.seed, self.density));
        let is_on_terrain =
            parent.is_some_and(|it| it.is_class("TerrainProvider3D") || it.is_class("TerrainStreamer3D"));
        let checks = [
            (!is_on_terrain, "It has no ground. Make it a child of a TerrainProvider3D or a TerrainStreamer3D."),
            (self.mesh.is_none(), "It has nothing to plant. Set mesh."),
            (is_twin, "Another scatter has the same seed and density, and so the same places. Change the seed."),
        ];
        let warnings = checks.into_iter().filter(|(applies, _)| *applies).map(|(_, text)| text.to_owned());
        let errors =
            self.plant_paint.iter().flat_map(|paint| paint.bind().errors.clone()).chain(self.planting.error.clone());
        warnings
            .chain(errors.map(|error| format!("Plants are missing: {error}.")))
            .map(|text| GString::from(&text))
            .collect()
    }

    fn make_planter(&self, wait_mode: WaitMode) -> Option<Planter> {
        let (pose, sites) = match_class! { self.base().get_parent().filter(|_| self.density > 0.0)?,
            mut terrain @ TerrainProvider3D => {
                if wait_mode == WaitMode::Wait {
                    TerrainProvider3D::wait_for_ground(&terrain).ok()?;
                }
                let site = Site { mask: TerrainPaint::map_of(self.plant_paint.as_ref()), ..terrain.bind_mut().site()? };
                (*site.ground.pose(), vec![site])
            },
            mut streamer @ TerrainStreamer3D => {
                let mut streamer = streamer.bind_mut();
                (streamer.pose()?, streamer.sites())
            },
            _ => return None,
        };
        let everywhere =
            || Rule::new(Band { min: f32::MIN, max: f32::MAX, fade: 1.0 }, Band { min: 0.0, max: 90.0, fade: 1.0 });
        let settings = Settings {
            seed: self.seed,
            density: self.density.max(Settings::MIN_DENSITY),
            rule: (!self.painted_only).then(|| self.rule.as_ref().map_or_else(everywhere, |rule| rule.bind().rule())),
            layer: usize::try_from(self.texture_layer).ok(),
            clumping: self.clumping,
            clump_size: self.clump_size,
            scale: (self.min_scale, self.max_scale),
            alignment: self.align_to_ground,
            sink: self.sink,
        };
        Some(Planter::new(settings, &pose, sites))
    }

    fn make_look(&self) -> Look {
        let mut start = FIRST_LOD_DISTANCE / 2.0;
        let coarser = self.lod_meshes.iter_shared().enumerate().filter_map(|(level, mesh)| {
            start = self.lod_distances.get(level).unwrap_or(start * 2.0);
            Some((mesh?, start))
        });
        let meshes: Vec<_> = self
            .mesh
            .iter()
            .map(|mesh| (mesh.clone(), 0.0))
            .chain(coarser.take_while(|_| self.mesh.is_some()))
            .collect();
        let reach_of = |bounds: Aabb| vec3(bounds.position).abs().max(vec3(bounds.end()).abs()).length();
        let world = self.base().is_visible_in_tree().then(|| self.base().get_world_3d()).flatten();
        Look {
            reach: meshes.iter().map(|(mesh, _)| reach_of(mesh.get_aabb())).fold(0.0, f32::max),
            meshes,
            material: self.material_override.clone(),
            layers: self.layers,
            casts_shadows: self.cast_shadows,
            scenario: world.map(|world| world.get_scenario()),
        }
    }

    /// Returns whether it has a shape.
    fn follow_bodies(&mut self, bodies: &[BodyPlace]) -> bool {
        let shape = self.plant_shape();
        self.planting.bodies.take_if(|known| Some(&known.shape) != shape.as_ref());
        let Some((shape, world)) = shape.zip(self.base().get_world_3d()) else { return false };
        let (planter, owner) = (self.planter(WaitMode::NoWait), self.base().instance_id());
        match planter {
            Some(planter) => {
                let own = self.planting.bodies.get_or_insert_with(|| PlantBodies::new(planter.clone(), shape));
                own.follow(&planter, bodies, self.collision_distance, (owner, &world));
            }
            None => self.planting.bodies = None,
        }
        true
    }

    fn follow_viewers(&mut self, eye: Option<Vec3>, wait_mode: WaitMode) {
        let Some(parent) = self.base().get_parent().filter(|_| self.base().is_inside_tree()) else { return };
        let is_streamed = parent.is_class("TerrainStreamer3D");
        let others = parent.get(if is_streamed { "viewers" } else { "lod_viewers" }).try_to().unwrap_or_default();
        let viewers = parent.try_cast().ok().and_then(|terrain| viewers::of(&terrain, &others));
        // With nothing that could see them, as on a server, plants are placed only when they are asked for.
        if viewers.is_none() && wait_mode == WaitMode::NoWait && self.planting.placed.is_none() {
            return;
        }
        let (planter, look) = (self.planter(wait_mode), self.make_look());
        let is_at_once = wait_mode == WaitMode::Wait || (!is_streamed && self.planting.placed.is_none());
        let viewers = Vec::from_iter(viewers.into_iter().flatten().chain(eye));
        let result = self.planting.follow(planter, look, (viewers, self.view_distance), is_at_once);
        if let Some(error) = result.map(|result| result.err().map(|error| error.to_string()))
            && std::mem::replace(&mut self.planting.error, error.clone()).is_none()
            && let Some(error) = error
        {
            tracing::error!("{}: it cannot place its plants: {error}.", describe(&self.to_gd().upcast()));
        }
    }
}

impl Planting {
    /// Returns how the choice of sectors went, if it made one.
    fn follow(
        &mut self,
        planter: Option<Arc<Planter>>,
        look: Look,
        (viewers, view_distance): (Vec<Vec3>, f64),
        is_at_once: bool,
    ) -> Option<Result<(), AnyError>> {
        let Some(planter) = planter else {
            self.placed.take().inspect(|_| self.changed());
            return Some(Ok(()));
        };
        let mut placed = self.placed.take().unwrap_or_else(|| {
            self.chosen_for = None;
            Sectors::new(planter.clone())
        });
        if self.look != look {
            placed.iter_mut().for_each(|(_, sector)| sector.hide());
            (self.look, self.chosen_for) = (look, None);
            self.changed();
        }
        let dropped = placed.follow(&planter);
        dropped.as_ref().filter(|dropped| !dropped.is_empty()).inspect(|_| self.changed());
        let step = if is_at_once { 0.0 } else { (planter.sector_width() * VIEWER_STEP) as f32 };
        let is_current = self.chosen_for.as_ref().is_some_and(|(old, distance)| {
            *distance == view_distance
                && old.len() == viewers.len()
                && old.iter().zip(&viewers).all(|(a, b)| a.distance(*b) <= step)
        });
        let mut result = None;
        if dropped.is_some() || !is_current {
            result = Some(frame_budget::charge(|| self.choose(&mut placed, &viewers, view_distance, is_at_once)));
            self.chosen_for = Some((viewers.clone(), view_distance));
        }
        let placing = self.place_pending(&mut placed, &viewers, is_at_once);
        self.placed = Some(placed);
        placing.err().map(Err).or(result)
    }

    fn choose(
        &mut self,
        placed: &mut Sectors<PlacedSector>,
        viewers: &[Vec3],
        view_distance: f64,
        is_exact: bool,
    ) -> Result<(), AnyError> {
        let planter = placed.planter().clone();
        let places = Vec::from_iter(viewers.iter().map(|viewer| viewer.xz().as_dvec2()));
        let distance =
            |sector: Sector| places.iter().map(|&xz| planter.distance(sector, xz)).fold(f64::INFINITY, f64::min);
        let (reach, margin) = (view_distance, if is_exact { 0.0 } else { planter.sector_width() * 0.25 });
        let around = |&xz: &DVec2| planter.sectors_in(Some((xz - reach - margin, xz + reach + margin)));
        let near: Result<Vec<Vec<Sector>>, TooManyPlants> = match reach > 0.0 {
            true => places.iter().map(around).collect(),
            false => planter.sectors_in(None).map(|all| vec![all]),
        };
        let is_within = |sector: Sector, margin: f64| reach == 0.0 || distance(sector) <= reach + margin;
        let kept: BTreeSet<Sector> =
            near.iter().flatten().flatten().copied().filter(|&it| is_within(it, margin)).collect();
        if !placed.take_if(|sector, _| !kept.contains(&sector)).is_empty() {
            self.changed();
        }
        self.pending = kept.into_iter().filter(|&sector| placed.needs(sector) && is_within(sector, 0.0)).collect();
        self.pending.sort_by_cached_key(|&sector| std::cmp::Reverse(distance(sector) as u64));
        placed.iter_mut().for_each(|(_, sector)| sector.draw(&self.look, viewers));
        near.map(drop).map_err(|error| format!("{error}; lower density, or set a smaller view_distance").into())
    }

    fn place_pending(
        &mut self,
        placed: &mut Sectors<PlacedSector>,
        viewers: &[Vec3],
        is_at_once: bool,
    ) -> Result<(), AnyError> {
        let (planter, count) = (placed.planter().clone(), self.pending.len());
        let mut add = |sector: Sector, plants: Vec<Affine3A>| {
            let mut new = PlacedSector::new(plants);
            new.draw(&self.look, viewers);
            placed.insert(sector, new);
        };
        if is_at_once {
            let pending = std::mem::take(&mut self.pending);
            pending.iter().zip(place_all(&planter, &pending)?).for_each(|(&sector, plants)| add(sector, plants));
        }
        // One is placed even if terrains take all of every frame's time.
        while let Some(sector) = self.pending.pop() {
            frame_budget::charge(|| add(sector, planter.place(sector)));
            if !frame_budget::has_time() {
                break;
            }
        }
        if self.pending.len() != count {
            self.changed();
        }
        Ok(())
    }

    fn changed(&mut self) {
        self.version = VERSION.fetch_add(1, Ordering::Relaxed);
    }
}

fn place_all(planter: &Planter, sectors: &[Sector]) -> Result<Vec<Vec<Affine3A>>, AnyError> {
    // Their transforms, and about two copies of those in the engine.
    memory::check_available(sectors.len() * planter.sector_capacity() * 3 * size_of::<Affine3A>())?;
    Ok(planter.place_all(sectors)?)
}
