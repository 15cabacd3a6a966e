//! Frames that trace only the rays that meet a field, to be laid over Godot's own picture.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use geodesic_geometry::Placement;
use geodesic_optics::{Field, FieldSettings, MetricModel, ShapeType};
use geodesic_raycast::RaySet;
use geodesic_scene::Projection;
use geodesic_shade::View;
use geodesic_simd::{ALL, Bits, F, LANES, Lanes, Lanes3, Mask, V3, bits, each_bit, mask, splat};
use geodesic_trace::{PreparedField, RayResults, TILE, packet_places};
use glam::{Affine3A, UVec2, Vec2, Vec3, Vec3A};

use crate::frame_context::FrameContext;
use crate::picture::Region;
use crate::request::RenderRequest;

/// A region's sides are multiples of this, so that its textures seldom change size as a field moves.
const REGION_STEP: u32 = 2 * TILE;

/// By how many pixels a flat mouth's box is enlarged. With MSAA, the wall that it is level with would otherwise win
/// the depth test in part of each pixel.
const WALL_PIXELS: f32 = 2.0;

/// A ray that ends within this many pixels of a straight one, and has turned by fewer radians than this, is not bent.
const LEAST_SHIFT: f32 = 0.25;
const LEAST_TURN: f32 = 0.005;

/// Where a hybrid pixel's colour should come from. The picture's alpha holds these numbers, plus half of the share of a
/// bent pixel that is [clear](crate::Background).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PixelSource {
    /// No field bends its ray, so Godot's pixel stays.
    Unbent = 0,
    /// Godot's picture cannot hold what it sees.
    Traced = 1,
    /// It sees something that Godot's picture may hold too.
    Either = 2,
    /// The same, and the film has only a stand-in for its material.
    Rasterised = 3,
}

/// A hybrid pixel's alpha.
#[inline(always)]
pub fn with_coverage(source: f32, coverage: f32) -> f32 {
    if source == 0.0 { 0.0 } else { source + 0.5 * (1.0 - coverage).max(0.0) }
}

pub fn coverage_in(alpha: f32) -> f32 {
    1.0 - 2.0 * alpha.fract()
}

/// The shapes in which light bends or discs shine, and the pixels that each may cover.
#[derive(Default)]
pub struct FieldRegions {
    volumes: Vec<Volume>,
    /// It holds them all.
    pub region: Region,
    /// The depth of the middle of the one that covers most.
    pub focus: f32,
}

struct Volume {
    shape: PreparedField,
    pixels: [Vec2; 2],
    /// How much larger rays take it to be, in metres.
    margin: f32,
}

impl RenderRequest {
    /// Whether Godot can draw the rest of this picture.
    pub fn can_be_hybrid(&self) -> bool {
        let is_flat = matches!(self.camera.projection, Projection::Perspective | Projection::Orthogonal);
        is_flat && self.settings.view == View::Beauty && self.shows_only_surfaces()
    }
}

impl FieldRegions {
    #[simd]
    pub fn find<S: Simd>(&mut self, simd: S, frame: &FrameContext<'_>) {
        let (scene, size) = (frame.scene, frame.settings.size);
        let is_mouth = |row| scene.wormhole_of(row).is_some();
        let fields = scene.fields.rows.iter().enumerate().filter(|(row, it)| is_mouth(*row) || it.domain().bends);
        let discs = scene.seen_discs(frame.camera.cull_mask).filter_map(|(instance, disc)| {
            let settings = FieldSettings { r_outer: disc.radii.1, ..FieldSettings::default() };
            Some(Field::new(settings, Placement::new(scene.instances.world_from_object[instance]).ok()?))
        });

        let ball = |center: Vec3, r_outer: f32| {
            let settings = FieldSettings { r_outer, ..FieldSettings::default() };
            Some(Field::new(settings, Placement::new(Affine3A::from_translation(center)).ok()?))
        };
        // Godot's picture lacks the far half of what is in a flat mouth, and all that an eye sees from beyond one.
        let halves = scene.instances.clipped.iter().map(|(row, _)| scene.instances.world_bounds[*row]);
        let halves = halves.filter_map(|bounds| ball(bounds.center(), bounds.extents().length()));
        let eye = frame.camera.eye;
        let round_eye = scene.mouth_passed(eye.as_dvec3(), frame.camera.approach).and_then(|_| ball(eye, 1.0));

        self.volumes.clear();
        let (mut whole, mut largest) = ([Vec2::INFINITY, Vec2::NEG_INFINITY], 0.0);
        for field in fields.map(|(_, field)| field.clone()).chain(discs).chain(halves).chain(round_eye) {
            let corners = corners(field.placement().world_from_local(), field.settings().r_outer, frame.camera.eye);
            let ([x, y], depth) = frame.camera_rays.project(corners.get(simd));
            // A margin of a pixel holds every sample.
            let [mut min, mut max] = [Vec2::ZERO, size.as_vec2()];
            if depth.reduce_min() > 0.0 || frame.camera.projection == Projection::Orthogonal {
                min = min.max(Vec2::new(x.reduce_min(), y.reduce_min()) - 1.0);
                max = max.min(Vec2::new(x.reduce_max(), y.reduce_max()) + 1.0);
            }
            if depth.reduce_max() > 0.0 && min.cmplt(max).all() {
                whole = [whole[0].min(min), whole[1].max(max)];
                if (max - min).element_product() > largest {
                    let middle = (field.center() - frame.camera.eye).dot(frame.camera.axes.z_axis);
                    (largest, self.focus) = ((max - min).element_product(), middle.abs());
                }
                let is_flat_mouth =
                    (field.settings().model, field.settings().shape) == (MetricModel::Mouth, ShapeType::Box);
                let distance = if frame.camera.projection == Projection::Orthogonal { 1.0 } else { depth.reduce_max() };
                let pixel = distance * frame.camera.window_size.y / size.y as f32;
                let shape = PreparedField::new(&field, frame.camera.eye, frame.settings.tolerance);
                self.volumes.push(Volume {
                    shape,
                    pixels: [min, max],
                    margin: if is_flat_mouth { WALL_PIXELS * pixel } else { 0.0 },
                });
            }
        }
        self.region = Region::default();
        if !self.volumes.is_empty() {
            let corner = whole[0].as_uvec2() / TILE * TILE;
            let sides = (whole[1].ceil().as_uvec2() - corner).map(|side| side.next_multiple_of(REGION_STEP));
            self.region = Region { corner, size: sides.min(size - corner) };
        }
    }

    /// Finds how far each ray of a tile goes before it enters one, which is infinite if it never does. Returns the
    /// whole packets that have a ray that does, since a ray's footprint is taken from its neighbours.
    #[simd]
    pub fn entry_distances<S: Simd>(
        &self,
        simd: S,
        frame: &FrameContext<'_>,
        corner: UVec2,
        entries: &mut [Lanes; LANES],
    ) -> RaySet {
        let (tile, never) = (corner.as_vec2(), splat(simd, f32::INFINITY));
        let near = self
            .volumes
            .iter()
            .filter(|Volume { pixels: [min, max], .. }| min.cmplt(tile + TILE as f32).all() && max.cmpgt(tile).all());
        let mut rays = [0; LANES];
        entries.fill(Lanes([f32::INFINITY; LANES]));
        for volume in near {
            for (packet, entry) in entries.iter_mut().enumerate() {
                let [origin, direction] = frame.camera_rays.rays_at(tile + 0.5, packet_places(simd, packet));
                let span = volume.shape.intersect_lines(origin, direction, volume.margin);
                let meets = span.enter.max(0.0).simd_le(span.leave);
                entry.set(meets.select(span.enter.max(0.0), never).min(entry.get(simd)));
                rays[packet] |= if meets.any_true() { ALL } else { 0 };
            }
        }
        rays
    }
}

/// Of a local cube, from the eye, twice over.
fn corners(world_from_local: &Affine3A, radius: f32, eye: Vec3) -> Lanes3 {
    let mut corners = Lanes3::default();
    for lane in 0..LANES {
        let local = Vec3A::from_array([1, 2, 4].map(|bit| if lane & bit == 0 { -radius } else { radius }));
        corners.set_lane(lane, world_from_local.matrix3 * local + (world_from_local.translation - Vec3A::from(eye)));
    }
    corners
}

/// A packet's [`PixelSource`]s, and its guide: see [`Overlay::guide`](crate::Overlay::guide). `origin` is the place of
/// the tile's top left ray. Godot's picture cannot hold what the `filmed` rays see.
#[inline(always)]
pub fn classify_pixels<S: Simd>(
    frame: &FrameContext<'_>,
    (origin, packet): (Vec2, usize),
    results: &RayResults,
    entry: F<S>,
    filmed: Bits,
) -> (F<S>, [F<S>; 4]) {
    let (simd, statuses, size) = (entry.simd, results.statuses, frame.settings.size.as_vec2());
    let (hit, places) = (mask(simd, statuses.hit), packet_places(simd, packet));
    let [_, direction] = frame.camera_rays.rays_at(origin, places);
    let (shift, depth) = straight_view(frame, (origin, packet), hit, results.vector.get(simd));

    let (mut elsewhere, mut stand_ins) = (statuses.on_disc, 0);
    for lane in 0..LANES {
        elsewhere |= Bits::from(results.scene_id[lane] != 0) << lane;
    }
    for lane in each_bit(if frame.scene.instances.clipped.is_empty() { 0 } else { statuses.hit }) {
        elsewhere |= Bits::from(frame.scene.clip_plane(results.hits.instance[lane] as usize).is_some()) << lane;
    }
    for lane in each_bit(if frame.has_stand_ins { statuses.hit & !elsewhere } else { 0 }) {
        let material = frame.scene.material_of(results.hits.instance[lane] as usize, results.hits.triangle[lane]);
        stand_ins |= Bits::from(material.is_stand_in) << lane;
    }
    let is_sound = bits(depth.simd_gt(0.0) & (shift[0] + shift[1]).is_finite());
    let in_view = (statuses.hit | statuses.escaped) & !elsewhere & is_sound;
    let shared = in_view & !filmed;
    // A ray that is bent round something may come back to its straight line, but not at the same angle.
    let turn = (V3::select(hit, results.footprint.heading.get(simd), results.vector.get(simd)) - direction).max_abs();
    let moved = (shift[0] * size.x).abs().max((shift[1] * size.y).abs());
    let straight = in_view & bits(moved.simd_lt(LEAST_SHIFT) & turn.simd_lt(LEAST_TURN));
    let enters = entry.simd_lt(f32::INFINITY);
    let bent = bits(enters & !(hit & results.length.get(simd).simd_lt(entry))) & !straight;

    let mut sources = splat(simd, PixelSource::Unbent as u8 as f32);
    for (lanes, source) in
        [(ALL, PixelSource::Traced), (shared, PixelSource::Either), (shared & stand_ins, PixelSource::Rasterised)]
    {
        sources = mask(simd, lanes & bent).select(splat(simd, source as u8 as f32), sources);
    }
    let (is_shared, zero) = (mask(simd, shared), splat(simd, 0.0));
    let guide = [
        is_shared.select(shift[0], zero),
        is_shared.select(shift[1], zero),
        (is_shared & hit).select(depth, zero),
        entry_depths(frame, (origin, packet), entry),
    ];
    (sources, guide)
}

/// From a packet's pixels to where straight rays see the same, as shares of the film's sides, and at what depth.
/// `vectors` are points where the rays `hit`, and otherwise directions.
#[inline(always)]
pub fn straight_view<S: Simd>(
    frame: &FrameContext<'_>,
    (origin, packet): (Vec2, usize),
    hit: Mask<S>,
    vectors: V3<S>,
) -> ([F<S>; 2], F<S>) {
    let (simd, size) = (vectors.x.simd, frame.settings.size.as_vec2());
    let places = packet_places(simd, packet);
    // The sky is a point that is too far for its place to depend on where the ray left from.
    let far_off = frame.camera_rays.rays_at(origin, places)[0].add_scaled(vectors, splat(simd, 1e3));
    let ([x, y], depth) = frame.camera_rays.project(V3::select(hit, vectors, far_off));
    ([(x - places[0] - origin.x) * size.x.recip(), (y - places[1] - origin.y) * size.y.recip()], depth)
}

/// The depths at which a packet's rays have gone their `entry` distances, or −1 where those are infinite.
#[inline(always)]
pub fn entry_depths<S: Simd>(frame: &FrameContext<'_>, (origin, packet): (Vec2, usize), entry: F<S>) -> F<S> {
    let depth = frame.camera_rays.depth_rate(origin, packet_places(entry.simd, packet)) * entry;
    entry.simd_lt(f32::INFINITY).select(depth, splat(entry.simd, -1.0))
}
