//! The camera's script API.

mod frames;
mod image_buffer;
mod inspector;
mod live;
mod observer;
mod over_canvas;
mod overlay;
mod post_process;
mod projection;
mod renderer_state;
mod rendering_method;
mod screen;

mod viewport;
mod wormhole_travel;

use geodesic_geometry::finite;
use geodesic_pool::Pool;
use geodesic_postprocess::Layout;
use geodesic_render::Settings;
use geodesic_shade::View;
use glam::{UVec2, Vec2};
use godot::classes::notify::Node3DNotification;
use godot::classes::{Camera3D, ICamera3D, Image, Texture2D, Viewport};
use godot::prelude::*;
use godot::register::info::PropertyInfo;
use over_canvas::OverCanvas;
use projection::LAYOUTS;
use renderer_state::RendererState;
use screen::Screen;

use crate::engine::convert::{vec2, vector2};
use crate::engine::inspector::{hide_if, refresh_inspector};
use crate::engine::property::{check_range, check_speed};
use crate::engine::ticker::{TickOrder, Ticker};
use crate::nodes::free_fall::FreeFall3D;

/// By their numbers in the script API.
const VIEWS: [View; 10] = [
    View::Beauty,
    View::Position,
    View::Normal,
    View::Albedo,
    View::Instance,
    View::Length,
    View::Steps,
    View::Redshift,
    View::Intensity,
    View::Time,
];

/// A camera that ray-traces its world on the CPU, with rays that fields can bend.
///
/// Use it in place of a [Camera3D]. The picture that it ray-traces is called the film. A live frame is rendered while
/// the game runs, and a still is one image from [method render_now].
///
/// [member Camera3D.near] and [member Camera3D.far] are measured along each ray's curved path. They hide only geometry.
#[derive(GodotClass)]
#[class(init, tool, base = Camera3D)]
pub struct FilmCamera3D {
    /// The size of the film in pixels, up to 16384 on each side. A side of 0 follows the viewport.
    #[export]
    #[var(set, hint = NONE, hint_string = "suffix:px")]
    film_size: Vector2i,

    /// What each pixel holds: the ordinary shaded picture (Beauty), or data such as normals.
    #[export(enum = (Beauty = 0, Position = 1, Normal = 2, Albedo = 3, Instance = 4, Length = 5, Steps = 6, Redshift = 7, Intensity = 8, Time = 9))]
    #[var(set)]
    view: i64,

    /// Whether to use the camera's own projection, a 360° panorama or a fisheye dome.
    #[export(enum = (Camera = 0, Equirectangular = 1, Dome = 2))]
    #[var(set)]
    film_projection: i64,

    /// The field of view of [constant FILM_PROJECTION_DOME], in degrees, from one side of its circle to the other.
    #[export(range = (1.0, 360.0, 0.1, degrees))]
    #[var(set)]
    #[init(val = 180.0)]
    dome_fov_deg: f64,

    /// If `true`, surfaces and the sky show redshift: light becomes redder and dimmer as it moves away from a black
    /// hole, and bluer as it moves closer. An eye that moves or falls always shows it.
    #[export]
    redshift_colors: bool,

    /// The eye's velocity in world axes, as a fraction of the speed of light. It changes where things are seen, their
    /// colour and their brightness, but does not move the camera. Setting it turns [member uses_observer_velocity] on.
    ///
    /// It is measured by an observer at rest there. Near a spinning black hole, that is one with zero angular momentum.
    /// Under a [FreeFall3D], it is the falling body.
    #[export]
    #[var(set, hint = NONE, hint_string = "suffix:c")]
    observer_velocity: Vector3,

    /// If `false`, the eye stands still in the world, or falls with its [member free_fall]. Turning it off sets
    /// [member observer_velocity] to zero.
    #[export]
    #[var(set)]
    uses_observer_velocity: bool,

    /// The falling body that the camera sees as. Unless you set it, that is the nearest [FreeFall3D] above the camera.
    #[var(get, set)]
    free_fall: PhantomVar<Option<Gd<FreeFall3D>>>,

    /// The error that each ray aims to stay under. Lower values are more exact and slower. It is in radians for a ray
    /// that sees the sky, and a fraction of the path length for a ray that hits a surface.
    #[export_group(name = "Quality")]
    #[export(range = (0.00001, 0.1, 0.00001, exp))]
    #[var(set)]
    #[init(val = 0.002)]
    tolerance: f64,

    /// The number of rays for each pixel of the beauty, normal, albedo and intensity views. More rays give smoother
    /// edges. The other views use one ray, through the pixel's centre.
    #[export(range = (1.0, 256.0))]
    #[var(set)]
    #[init(val = 1)]
    samples: i64,

    /// Adds rays only to the pixels that differ much from a neighbour, such as those on edges.
    #[export(range = (0.0, 256.0))]
    #[var(set)]
    adaptive_samples: i64,

    /// If `true`, faster methods add up the fields where many of them overlap. The error stays within
    /// [member tolerance].
    #[export]
    #[init(val = true)]
    field_grid: bool,

    /// The number of rendering threads. 0 chooses a number for this computer. The picture does not depend on it.
    #[export(range = (0.0, 256.0))]
    #[var(set)]
    thread_count: i64,

    /// If `true`, the camera renders every frame in the background, and shows the picture while it is the current
    /// camera. Each frame reuses what is still right in the last one. A dedicated server renders no live frames.
    #[export_group(name = "Live Frames")]
    #[export]
    #[var(set)]
    #[init(val = true)]
    live: bool,

    /// If `true`, Godot draws the frame as usual, and the film replaces only the pixels whose rays meet a field.
    #[export]
    hybrid: bool,

    /// If `true`, the game waits for each live frame, so that the picture is never late.
    #[export]
    finish_in_frame: bool,

    /// While nothing changes, live frames add rays until each pixel has this many, and then rendering pauses. 0 turns
    /// this off.
    #[export(range = (0.0, 4096.0))]
    #[var(set)]
    progressive_samples: i64,

    /// Live frames lower their resolution to render in this time, and raise it again when they can. 0 turns this off.
    #[export(range = (0.0, 100.0, 0.1, or_greater, suffix = "ms"))]
    #[var(set)]
    frame_budget_ms: f64,

    /// The lowest resolution that [member frame_budget_ms] may use, as a fraction of the width and height.
    #[export(range = (0.05, 1.0, 0.01))]
    #[var(set)]
    #[init(val = 0.25)]
    min_resolution_scale: f64,

    /// If `true`, the camera goes through any [Wormhole3D] that it moves into while [member live] is on.
    #[export]
    #[init(val = true)]
    uses_wormholes: bool,

    /// The viewport that shows the picture and gives it its size, if that is not the camera's own. A wormhole sets this
    /// when it moves the camera to another world.
    #[var(get = get_display_viewport, set = set_display_viewport)]
    display_viewport: PhantomVar<Option<Gd<Viewport>>>,

    display: Option<InstanceId>,
    chosen_free_fall: Option<InstanceId>,
    wormhole_travel: wormhole_travel::WormholeTravel,
    renderer_state: RendererState,
    screen: Option<Screen>,
    over_canvas: Option<OverCanvas>,
    /// The error last reported, which is not reported again until a frame has worked.
    last_error: Option<String>,
    base: Base<Camera3D>,
}

#[godot_api]
impl ICamera3D for FilmCamera3D {
    // Unlike the virtual methods, notifications still arrive when a script on the node overrides those.
    fn on_notification(&mut self, what: Node3DNotification) {
        Ticker::attach(self, what, TickOrder::Films, |camera| Self::tick(camera.cast()));
        if what == Node3DNotification::EXIT_TREE {
            self.stop_live();
            self.renderer_state.close();
        }
    }

    // Camera3D would take any number.
    fn on_set(&mut self, property: StringName, value: Variant) -> bool {
        property == "keep_aspect"
            && value.try_to::<i64>().is_ok_and(|it| !check_range(self.node(), "keep_aspect", it, 0..=1))
    }

    fn on_validate_property(&self, property: &mut PropertyInfo) {
        hide_if(property, |name| !self.reads(name));
    }
}

#[godot_api]
impl FilmCamera3D {
    /// The ordinary shaded picture, in linear HDR colour. In a viewport with a transparent background, the colour is
    /// premultiplied by alpha.
    #[constant]
    const VIEW_BEAUTY: i32 = View::Beauty as i32;
    /// RGB holds the position that the ray hit, or its last direction if it hit nothing. Alpha holds its status, such
    /// as [constant SceneSnapshot.STATUS_HIT].
    #[constant]
    const VIEW_POSITION: i32 = View::Position as i32;
    /// The shading normal in world space, on the side that the ray came from.
    #[constant]
    const VIEW_NORMAL: i32 = View::Normal as i32;
    /// The surface's albedo colour, in linear space, with no lighting.
    #[constant]
    const VIEW_ALBEDO: i32 = View::Albedo as i32;
    /// Red holds an index into [method SceneSnapshot.get_instance_paths], or -1 for no hit. Green holds the scene id,
    /// which says in which world the ray ended.
    #[constant]
    const VIEW_INSTANCE: i32 = View::Instance as i32;
    /// Red holds the length of the ray's path, in metres.
    #[constant]
    const VIEW_LENGTH: i32 = View::Length as i32;
    /// Red holds the number of steps that the ray took. Use it to see which parts of the picture are slow.
    #[constant]
    const VIEW_STEPS: i32 = View::Steps as i32;
    /// Red holds the frequency of the light at the camera, divided by its frequency where it started. Below 1 is
    /// redder, and above 1 is bluer.
    #[constant]
    const VIEW_REDSHIFT: i32 = View::Redshift as i32;

    /// Red holds the intensity that the ray gains from each [GasVolume3D] in front of what it hits.
    #[constant]
    const VIEW_INTENSITY: i32 = View::Intensity as i32;

    /// Red holds the time that the light took on a distant clock, in metres of light.
    #[constant]
    const VIEW_TIME: i32 = View::Time as i32;

    /// Uses [member Camera3D.projection].
    #[constant]
    const FILM_PROJECTION_CAMERA: i32 = Layout::Camera as i32;
    /// A panorama, 360° wide and 180° high. The camera's forward direction is in the middle.
    #[constant]
    const FILM_PROJECTION_EQUIRECTANGULAR: i32 = Layout::Equirectangular as i32;
    /// A fisheye picture of [member dome_fov_deg], in the largest circle that fits. Equal angles are equal distances
    /// from its centre.
    #[constant]
    const FILM_PROJECTION_DOME: i32 = Layout::Dome as i32;

    /// Emitted when [method get_texture] has a new picture. `frame_id` is the process frame that it shows.
    #[signal]
    fn frame_rendered(frame_id: i64);

    /// Renders a still of the camera's world as it is now, and returns it in [constant Image.FORMAT_RGBAF]. It also
    /// publishes the snapshot on [FrameSnapshotBus]. It works headless. If it cannot render, it prints an error and
    /// returns `null`.
    #[func(gd_self)]
    fn render_now(this: Gd<Self>) -> Option<Gd<Image>> {
        Self::ok_or_report(&this, Self::render_still(this.clone()))
    }

    /// Returns what is seen at a position on the film, in the same form as [method SceneSnapshot.trace_ray]. The
    /// position is in film pixels: see [method viewport_to_film].
    #[func(gd_self)]
    fn pick(this: Gd<Self>, screen_position: Vector2) -> VarDictionary {
        Self::ok_or_report(&this, Self::trace_pixel(&this, screen_position)).unwrap_or_default()
    }

    /// Converts a position in the viewport, such as the mouse position, to film pixels.
    #[func]
    fn viewport_to_film(&self, position: Vector2) -> Vector2 {
        let (viewport, film) = (self.viewport_size(), self.size().as_vec2());
        let pixel = self
            .viewport()
            .map_or(vec2(position), |it| viewport::pixel_from_canvas(&it).transform_point2(vec2(position)));
        vector2((pixel - viewport / 2.0) / (viewport / film).max_element() + film / 2.0)
    }

    /// Returns the latest live frame, in linear colour, or `null` before the first. Later frames update the same
    /// texture. With [member hybrid] it holds only the `region` in [method get_stats].
    #[func]
    fn get_texture(&self) -> Option<Gd<Texture2D>> {
        self.renderer_state.latest.texture.clone()
    }

    /// Returns statistics of the latest frame: `snapshot_ms`, `render_ms`, `rays`, `steps`, `simd`, `threads`,
    /// `samples`, `resolution_scale` and `region`. `mean_render_ms` is the average of the last 32 frames.
    /// `reused_rays` are those of `rays` that a live frame took from the last one.
    #[func]
    fn get_stats(&self) -> VarDictionary {
        self.renderer_state.stats()
    }

    /// Converts an image from [method render_now] to 8-bit sRGB, with no tone mapping and no alpha. See also
    /// [method develop].
    #[func]
    fn to_srgb(image: Option<Gd<Image>>) -> Option<Gd<Image>> {
        let converted = image.as_ref().and_then(image_buffer::to_srgb);
        if converted.is_none() {
            godot_error!("FilmCamera3D.to_srgb: the image must be in FORMAT_RGBAF, with no mipmaps.");
        }
        converted
    }

    #[func]
    fn get_display_viewport(&self) -> Option<Gd<Viewport>> {
        Gd::try_from_instance_id(self.display?).ok()
    }

    #[func]
    fn set_display_viewport(&mut self, value: Option<Gd<Viewport>>) {
        self.display = value.map(|viewport| viewport.instance_id());
    }

    #[func]
    fn set_observer_velocity(&mut self, value: Vector3) {
        if check_speed(self.node(), "observer_velocity", value) {
            (self.observer_velocity, self.uses_observer_velocity) = (value, true);
        }
    }

    #[func]
    fn set_uses_observer_velocity(&mut self, value: bool) {
        self.uses_observer_velocity = value;
        if !value {
            self.observer_velocity = Vector3::ZERO;
        }
    }

    #[func]
    fn get_free_fall(&self) -> Option<Gd<FreeFall3D>> {
        self.falling_body()
    }

    #[func]
    fn set_free_fall(&mut self, value: Option<Gd<FreeFall3D>>) {
        self.chosen_free_fall = value.map(|body| body.instance_id());
    }

    #[func]
    fn set_film_size(&mut self, value: Vector2i) {
        let side = |length| check_range(self.node(), "each side of film_size", length, 0..=Settings::MAX_SIDE as i32);
        if side(value.x) && side(value.y) {
            self.film_size = value;
        }
    }

    #[func]
    fn set_live(&mut self, value: bool) {
        self.live = value;
        refresh_inspector(self);
    }

    #[func]
    fn set_view(&mut self, value: i64) {
        if check_range(self.node(), "view", value, 0..=VIEWS.len() as i64 - 1) {
            self.view = value;
            refresh_inspector(self);
        }
    }

    #[func]
    fn set_tolerance(&mut self, value: f64) {
        if check_range(self.node(), "tolerance", value as f32, Settings::TOLERANCES) {
            self.tolerance = value;
        }
    }

    #[func]
    fn set_samples(&mut self, value: i64) {
        if check_range(self.node(), "samples", value, 1..=i64::from(*Settings::SAMPLES.end())) {
            self.samples = value;
        }
    }

    #[func]
    fn set_adaptive_samples(&mut self, value: i64) {
        if check_range(self.node(), "adaptive_samples", value, 0..=i64::from(*Settings::SAMPLES.end())) {
            self.adaptive_samples = value;
        }
    }

    #[func]
    fn set_progressive_samples(&mut self, value: i64) {
        if check_range(self.node(), "progressive_samples", value, 0..=4096) {
            self.progressive_samples = value;
        }
    }

    #[func]
    fn set_frame_budget_ms(&mut self, value: f64) {
        // Listing them again would end a drag of the slider, so that is done only when it must be.
        if check_range(self.node(), "frame_budget_ms", value, 0.0..=10_000.0)
            && (std::mem::replace(&mut self.frame_budget_ms, value) > 0.0) != (value > 0.0)
        {
            refresh_inspector(self);
        }
    }

    #[func]
    fn set_min_resolution_scale(&mut self, value: f64) {
        if check_range(self.node(), "min_resolution_scale", value, 0.05..=1.0) {
            self.min_resolution_scale = value;
        }
    }

    #[func]
    fn set_film_projection(&mut self, value: i64) {
        if check_range(self.node(), "film_projection", value, 0..=LAYOUTS.len() as i64 - 1) {
            self.film_projection = value;
            refresh_inspector(self);
        }
    }

    #[func]
    fn set_dome_fov_deg(&mut self, value: f64) {
        if check_range(self.node(), "dome_fov_deg", value, 1.0..=360.0) {
            self.dome_fov_deg = value;
        }
    }

    #[func]
    fn set_thread_count(&mut self, value: i64) {
        if check_range(self.node(), "thread_count", value, 0..=Pool::MAX_THREADS as i64) {
            self.thread_count = value;
        }
    }
}

impl FilmCamera3D {
    fn node(&self) -> Gd<Object> {
        self.to_gd().upcast()
    }

    /// The one that shows its picture.
    fn viewport(&self) -> Option<Gd<Viewport>> {
        self.get_display_viewport().or_else(|| self.base().get_viewport())
    }

    pub fn is_transparent(&self) -> bool {
        self.viewport().is_some_and(|viewport| viewport.has_transparent_background())
    }

    pub fn layout(&self) -> Layout {
        LAYOUTS[self.film_projection as usize]
    }

    fn viewport_size(&self) -> Vec2 {
        self.viewport().map_or(Vec2::ZERO, |viewport| viewport::pixel_size(&viewport)).max(Vec2::ONE)
    }

    fn size(&self) -> UVec2 {
        let viewport = self.viewport_size();
        let side = |chosen: i32, of_viewport: f32| if chosen > 0 { chosen as u32 } else { of_viewport.round() as u32 };
        UVec2::new(side(self.film_size.x, viewport.x), side(self.film_size.y, viewport.y))
    }

    /// The pixels that the film is stretched over in a live frame.
    fn shown_size(&self) -> Vec2 {
        let size = self.size().as_vec2();
        size * (self.viewport_size() / size).max_element()
    }

    fn settings(&self) -> Settings {
        Settings {
            view: VIEWS[self.view as usize],
            tolerance: self.tolerance as f32,
            samples: self.samples as u32,
            adaptive_samples: self.adaptive_samples as u32,
            shifts_colors: self.redshift_colors,
            allows_grid: self.field_grid,
            mip_bias: self.viewport().map_or(0.0, |it| finite(it.get_texture_mipmap_bias()).clamp(-16.0, 16.0)),
            ..Settings::new(self.size())
        }
    }
}
