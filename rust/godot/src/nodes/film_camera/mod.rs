//! The camera's script API.

mod frames;
mod image_buffer;
mod inspector;
mod live;
mod over_canvas;
mod overlay;
mod post_process;
mod projection;
mod renderer_state;
mod screen;
mod viewport;
mod wormhole_travel;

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
use renderer_state::Darkroom;
use screen::Screen;

use crate::engine::convert::{vec2, vector2};
use crate::engine::inspector::{hide_if, relist};
use crate::engine::property::accepts;
use crate::engine::ticker::{Ticker, Turn};

/// By their numbers in the script API.
const VIEWS: [View; 8] = [
    View::Beauty,
    View::Position,
    View::Normal,
    View::Albedo,
    View::Instance,
    View::Length,
    View::Steps,
    View::Redshift,
];

/// Why there is no picture.
type Fault = Box<dyn std::error::Error>;

/// A camera that ray-traces its world along curved light, on the CPU.
///
/// Use it in place of a [Camera3D]. Its `near` and `far` count along each ray's path, and hide geometry only.
#[derive(GodotClass)]
#[class(init, tool, base = Camera3D)]
pub struct FilmCamera3D {
    /// The picture's size in pixels, up to 16384 a side. A side of 0 follows the viewport.
    #[export]
    #[var(set, hint = NONE, hint_string = "suffix:px")]
    film_size: Vector2i,

    /// What each pixel holds.
    #[export(enum = (Beauty = 0, Position = 1, Normal = 2, Albedo = 3, Instance = 4, Length = 5, Steps = 6, Redshift = 7))]
    #[var(set)]
    view: i64,

    /// The camera's own projection, or one that sees all round.
    #[export(enum = (Camera = 0, Equirectangular = 1, Dome = 2))]
    #[var(set)]
    film_projection: i64,

    /// The angle across a dome's circle.
    #[export(range = (1.0, 360.0, 0.1, degrees))]
    #[var(set)]
    #[init(val = 180.0)]
    dome_fov_deg: f64,

    /// Surfaces and sky change colour and brightness with their gravitational shift.
    #[export]
    redshift_colors: bool,

    /// The error aimed for: radians for a ray that escapes, and a share of the path length for one that hits.
    #[export_group(name = "Quality")]
    #[export(range = (0.00001, 0.1, 0.00001, exp))]
    #[var(set)]
    #[init(val = 0.002)]
    tolerance: f64,

    /// Rays for each pixel of the beauty, normal and albedo views. The others take one, through the pixel's centre.
    #[export(range = (1.0, 256.0))]
    #[var(set)]
    #[init(val = 1)]
    samples: i64,

    /// More rays for only those pixels that differ much from a neighbour.
    #[export(range = (0.0, 256.0))]
    #[var(set)]
    adaptive_samples: i64,

    /// Where many fields overlap, faster methods find their sum, within [member tolerance].
    #[export]
    #[init(val = true)]
    field_grid: bool,

    /// Rendering threads; 0 picks for the machine. The picture does not depend on it.
    #[export(range = (0.0, 256.0))]
    #[var(set)]
    thread_count: i64,

    /// Renders every frame in the background, and shows the picture while this camera is current. A dedicated server
    /// renders none.
    #[export_group(name = "Live Frames")]
    #[export]
    #[var(set)]
    #[init(val = true)]
    live: bool,

    /// Godot draws the frame as usual, and the live film replaces only the pixels whose rays meet a field.
    #[export]
    hybrid: bool,

    /// The game waits for each live frame, so that the picture is never behind it.
    #[export]
    finish_in_frame: bool,

    /// While nothing changes, live frames add rays until each pixel has this many, and then rest. 0 turns that off.
    #[export(range = (0.0, 4096.0))]
    #[var(set)]
    progressive_samples: i64,

    /// Live frames shrink to be rendered in this time, and grow back when they can. 0 turns that off.
    #[export(range = (0.0, 100.0, 0.1, or_greater, suffix = "ms"))]
    #[var(set)]
    frame_budget_ms: f64,

    /// The least share of each side that [member frame_budget_ms] leaves.
    #[export(range = (0.05, 1.0, 0.01))]
    #[var(set)]
    #[init(val = 0.25)]
    min_resolution_scale: f64,

    /// While it is live, it is carried through any [Wormhole3D] that it moves into.
    #[export]
    #[init(val = true)]
    uses_wormholes: bool,

    /// The viewport that shows the picture and gives its size, when that is not its own. A wormhole that carries it to
    /// another world sets this.
    #[var(get = get_display_viewport, set = set_display_viewport)]
    display_viewport: PhantomVar<Option<Gd<Viewport>>>,

    display: Option<InstanceId>,
    voyage: wormhole_travel::Voyage,
    darkroom: Darkroom,
    screen: Option<Screen>,
    over_canvas: Option<OverCanvas>,
    /// The fault last reported, which is not reported again until a frame has worked.
    last_fault: Option<String>,
    base: Base<Camera3D>,
}

#[godot_api]
impl ICamera3D for FilmCamera3D {
    // Unlike the virtual methods, notifications still arrive when a script on the node overrides those.
    fn on_notification(&mut self, what: Node3DNotification) {
        Ticker::attach(self, what, Turn::Films, |camera| Self::tick(camera.cast()));
        if what == Node3DNotification::EXIT_TREE {
            self.rest();
            self.darkroom.close();
        }
    }

    // Camera3D would take any number.
    fn on_set(&mut self, property: StringName, value: Variant) -> bool {
        property == "keep_aspect"
            && value.try_to::<i64>().is_ok_and(|it| !accepts(self.node(), "keep_aspect", it, 0..=1))
    }

    fn on_validate_property(&self, property: &mut PropertyInfo) {
        hide_if(property, |name| !self.reads(name));
    }
}

#[godot_api]
impl FilmCamera3D {
    /// Linear HDR colour. In a viewport with a transparent background, it is premultiplied by its alpha.
    #[constant]
    const VIEW_BEAUTY: i32 = View::Beauty as i32;
    /// The hit position or the exit direction in RGB, and the [SceneSnapshot] status in alpha.
    #[constant]
    const VIEW_POSITION: i32 = View::Position as i32;
    /// The shading normal in world space, on the side that the ray came from.
    #[constant]
    const VIEW_NORMAL: i32 = View::Normal as i32;
    /// The surface's linear colour.
    #[constant]
    const VIEW_ALBEDO: i32 = View::Albedo as i32;
    /// An index into [method SceneSnapshot.get_instance_paths], or -1, in red; the scene id in green.
    #[constant]
    const VIEW_INSTANCE: i32 = View::Instance as i32;
    /// The path length in red.
    #[constant]
    const VIEW_LENGTH: i32 = View::Length as i32;
    /// The number of steps along the path in red.
    #[constant]
    const VIEW_STEPS: i32 = View::Steps as i32;
    /// Received over emitted frequency in red.
    #[constant]
    const VIEW_REDSHIFT: i32 = View::Redshift as i32;

    /// [member Camera3D.projection] decides.
    #[constant]
    const FILM_PROJECTION_CAMERA: i32 = Layout::Camera as i32;
    /// 360° across and 180° down, with straight ahead in the middle.
    #[constant]
    const FILM_PROJECTION_EQUIRECTANGULAR: i32 = Layout::Equirectangular as i32;
    /// An equidistant fisheye of [member dome_fov_deg], in the largest circle that fits.
    #[constant]
    const FILM_PROJECTION_DOME: i32 = Layout::Dome as i32;

    /// Emitted when [method get_texture] has a new picture. `frame_id` is the process frame that it shows.
    #[signal]
    fn frame_rendered(frame_id: i64);

    /// Captures this camera's world as it is now, publishes it, and renders it whole, as [constant Image.FORMAT_RGBAF].
    /// Works headless. Returns null, with an error, when there can be no picture.
    #[func(gd_self)]
    fn render_now(this: Gd<Self>) -> Option<Gd<Image>> {
        Self::reporting(&this, Self::render_still(this.clone()))
    }

    /// What is seen at a point of the picture, in film pixels, in the form of [method SceneSnapshot.trace_ray].
    #[func(gd_self)]
    fn pick(this: Gd<Self>, screen_position: Vector2) -> VarDictionary {
        Self::reporting(&this, Self::trace_pixel(&this, screen_position)).unwrap_or_default()
    }

    /// The film pixel that is shown at a position in the viewport, such as the mouse's.
    #[func]
    fn viewport_to_film(&self, position: Vector2) -> Vector2 {
        let (viewport, film) = (self.viewport_size(), self.size().as_vec2());
        let pixel = self
            .viewport()
            .map_or(vec2(position), |it| viewport::pixel_from_canvas(&it).transform_point2(vec2(position)));
        vector2((pixel - viewport / 2.0) / (viewport / film).max_element() + film / 2.0)
    }

    /// The latest live picture, in linear colour, or null before the first. Later frames arrive in the same texture.
    /// A [member hybrid] one holds only the `region` in [method get_stats].
    #[func]
    fn get_texture(&self) -> Option<Gd<Texture2D>> {
        self.darkroom.latest.texture.clone()
    }

    /// Of the latest frame: `snapshot_ms`, `render_ms`, `rays`, `steps`, `simd`, `threads`, `samples`,
    /// `resolution_scale` and `region`. Of the last 32: `mean_render_ms`.
    #[func]
    fn get_stats(&self) -> VarDictionary {
        self.darkroom.stats()
    }

    /// A picture from [method render_now] as 8-bit sRGB, with no tone mapping and no alpha: see [method develop].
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
    fn set_film_size(&mut self, value: Vector2i) {
        let side = |length| accepts(self.node(), "each side of film_size", length, 0..=Settings::MAX_SIDE as i32);
        if side(value.x) && side(value.y) {
            self.film_size = value;
        }
    }

    #[func]
    fn set_live(&mut self, value: bool) {
        self.live = value;
        relist(self);
    }

    #[func]
    fn set_view(&mut self, value: i64) {
        if accepts(self.node(), "view", value, 0..=VIEWS.len() as i64 - 1) {
            self.view = value;
            relist(self);
        }
    }

    #[func]
    fn set_tolerance(&mut self, value: f64) {
        if accepts(self.node(), "tolerance", value as f32, Settings::TOLERANCES) {
            self.tolerance = value;
        }
    }

    #[func]
    fn set_samples(&mut self, value: i64) {
        if accepts(self.node(), "samples", value, 1..=i64::from(*Settings::SAMPLES.end())) {
            self.samples = value;
        }
    }

    #[func]
    fn set_adaptive_samples(&mut self, value: i64) {
        if accepts(self.node(), "adaptive_samples", value, 0..=i64::from(*Settings::SAMPLES.end())) {
            self.adaptive_samples = value;
        }
    }

    #[func]
    fn set_progressive_samples(&mut self, value: i64) {
        if accepts(self.node(), "progressive_samples", value, 0..=4096) {
            self.progressive_samples = value;
        }
    }

    #[func]
    fn set_frame_budget_ms(&mut self, value: f64) {
        // Listing them again would end a drag of the slider, so that is done only when it must be.
        if accepts(self.node(), "frame_budget_ms", value, 0.0..=10_000.0)
            && (std::mem::replace(&mut self.frame_budget_ms, value) > 0.0) != (value > 0.0)
        {
            relist(self);
        }
    }

    #[func]
    fn set_min_resolution_scale(&mut self, value: f64) {
        if accepts(self.node(), "min_resolution_scale", value, 0.05..=1.0) {
            self.min_resolution_scale = value;
        }
    }

    #[func]
    fn set_film_projection(&mut self, value: i64) {
        if accepts(self.node(), "film_projection", value, 0..=LAYOUTS.len() as i64 - 1) {
            self.film_projection = value;
            relist(self);
        }
    }

    #[func]
    fn set_dome_fov_deg(&mut self, value: f64) {
        if accepts(self.node(), "dome_fov_deg", value, 1.0..=360.0) {
            self.dome_fov_deg = value;
        }
    }

    #[func]
    fn set_thread_count(&mut self, value: i64) {
        if accepts(self.node(), "thread_count", value, 0..=Pool::MAX_THREADS as i64) {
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

    fn settings(&self) -> Settings {
        Settings {
            view: VIEWS[self.view as usize],
            tolerance: self.tolerance as f32,
            samples: self.samples as u32,
            adaptive_samples: self.adaptive_samples as u32,
            shifts_colors: self.redshift_colors,
            allows_grid: self.field_grid,
            ..Settings::new(self.size())
        }
    }
}
