use geodesic_relativity::{FallState, FreeFall, HoleFrame, Observer};
use glam::{DMat3, DQuat, DVec3, Vec4};
use godot::builtin::math::ApproxEq;
use godot::classes::Engine;
use godot::classes::node::PhysicsInterpolationMode;
use godot::classes::notify::Node3DNotification;
use godot::prelude::*;

use crate::capture::interpolation;
use crate::captured_nodes::field_source::FieldSource3D;
use crate::engine::clock;
use crate::engine::convert::{dvec3, mat3, placement, rounded};
use crate::engine::describe::describe;
use crate::engine::property::{check_range, check_speed, refuse, set_in_range};
use crate::engine::warnings::PolledWarnings;

/// Follows the exact path of a body that falls freely around a black hole, by the body's own clock.
///
/// It sets its own position, and turns as a gyroscope would. A [FilmCamera3D] under it sees what the body sees, inside
/// the horizon too. The path ends just before the singularity, or the inner horizon of a spinning black hole.
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct FreeFall3D {
    /// The black hole that it falls around, if that is not its parent.
    #[export(node_path = ("FieldSource3D"))]
    #[var(set)]
    black_hole: NodePath,

    /// Where it starts, in world space. It must be outside the horizon.
    #[export]
    #[var(set, hint = NONE, hint_string = "suffix:m")]
    #[init(val = Vector3::new(0.0, 0.0, 5.0))]
    start_position: Vector3,

    /// Its velocity at the start, as [member FilmCamera3D.observer_velocity] is. See also
    /// [method get_circular_velocity].
    #[export]
    #[var(set, hint = NONE, hint_string = "suffix:c")]
    start_velocity: Vector3,

    /// The time on its own clock since the start, in metres of light. Setting it moves the node there at once.
    #[export(range = (0.0, 200.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    proper_time: f64,

    /// If `true`, [member proper_time] advances with the game, until the path ends.
    #[export]
    #[init(val = true)]
    playing: bool,

    /// The metres of light by which [member proper_time] advances in a second.
    #[export(range = (0.0, 100.0, 0.01, or_greater, or_less, suffix = "m/s"))]
    #[var(set)]
    #[init(val = 1.0)]
    time_scale: f64,

    /// How far the fall has turned its axes since the start. It is saved, so that they are not turned twice.
    #[var(usage_flags = [STORAGE])]
    #[init(val = Quaternion::IDENTITY)]
    precession: Quaternion,

    /// The path, with what it was made for.
    fall: Option<((HoleFrame, Vector3, Vector3), FreeFall)>,
    /// Its axes at the start, and the pose that it last took.
    axes: Option<(DMat3, Transform3D)>,
    /// Why it cannot move, and whether that has been reported.
    fault: Option<(String, bool)>,
    shown_warnings: PackedStringArray,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for FreeFall3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        if what == Node3DNotification::READY {
            if interpolation::is_on() && !Engine::singleton().is_editor_hint() {
                // It moves in every frame, and not in physics steps.
                self.base_mut().set_physics_interpolation_mode(PhysicsInterpolationMode::OFF);
            }
            self.follow();
        }
        if let Some(seconds) = clock::elapsed(self, what) {
            self.play(if self.playing { seconds * self.time_scale } else { 0.0 });
        }
        self.poll_warnings(what);
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.warnings()
    }
}

#[godot_api]
impl FreeFall3D {
    /// Emitted when it reaches the end of its path while it is [member playing].
    #[signal]
    fn ended();

    /// Returns its Boyer–Lindquist radius, in metres. The horizon of a black hole without spin is at twice the mass.
    #[func]
    fn get_radius(&mut self) -> f64 {
        self.state().map_or(f64::NAN, |it| it.radius)
    }

    /// Returns the time since the start on a clock far from the black hole, in metres of light. It grows without end
    /// as the body nears the horizon, and is infinite inside.
    #[func]
    fn get_coordinate_time(&mut self) -> f64 {
        self.state().map_or(f64::NAN, |it| it.coordinate_time)
    }

    /// Returns its velocity, as [member start_velocity] is given. Inside the horizon nothing can stay at one radius to
    /// measure it, and it is zero.
    #[func]
    fn get_velocity(&mut self) -> Vector3 {
        self.state().and_then(|it| it.velocity).map_or(Vector3::ZERO, rounded)
    }

    /// Returns `true` if [member proper_time] is at or past the end of the path.
    #[func]
    fn has_ended(&mut self) -> bool {
        self.state().is_some_and(|it| it.has_ended)
    }

    /// Returns the [member start_velocity] of the circular orbit through [member start_position], anticlockwise around
    /// the black hole's +Y or else `clockwise`. With spin it is exact only in the equator. It is zero where even light
    /// cannot orbit.
    #[func]
    fn get_circular_velocity(&self, #[opt(default = false)] clockwise: bool) -> Vector3 {
        let velocity = self.hole().ok().and_then(|hole| hole.circular_velocity(dvec3(self.start_position), clockwise));
        velocity.map_or(Vector3::ZERO, rounded)
    }

    /// Returns world points along the path from its start, until it ends, goes far away, or has gone `turns` times
    /// around the black hole.
    #[func]
    fn get_path_points(&mut self, #[opt(default = 6.0)] turns: f64) -> PackedVector3Array {
        self.path().map(|fall| fall.path(turns).into_iter().map(rounded).collect()).unwrap_or_default()
    }

    /// Returns the configuration warnings that the editor shows for this node.
    #[func]
    fn get_warnings(&mut self) -> PackedStringArray {
        self.follow();
        self.warnings()
    }

    #[func]
    fn set_black_hole(&mut self, value: NodePath) {
        self.black_hole = value;
        self.follow();
    }

    #[func]
    fn set_start_position(&mut self, value: Vector3) {
        let owner = self.to_gd().upcast::<Object>();
        if !value
            .to_array()
            .into_iter()
            .all(|it| check_range(owner.clone(), "each axis of start_position", it, -1e12..=1e12))
        {
            return;
        }
        // A scene that is being loaded has no hole yet.
        if let Ok(Err(error)) = self.hole().map(|hole| FreeFall::new(hole, dvec3(value), DVec3::ZERO)) {
            return refuse(owner, "start_position", error);
        }
        self.start_position = value;
        self.follow();
    }

    #[func]
    fn set_start_velocity(&mut self, value: Vector3) {
        if check_speed(self.to_gd().upcast(), "start_velocity", value) {
            self.start_velocity = value;
            self.follow();
        }
    }

    #[func]
    fn set_proper_time(&mut self, value: f64) {
        if !check_range(self.to_gd().upcast(), "proper_time", value, 0.0..=*clock::TIMES.end()) {
            return;
        }
        if let Ok(Err(error)) = self.path().map(|fall| fall.state_at(value)) {
            return refuse(self.to_gd().upcast(), "proper_time", error);
        }
        self.proper_time = value;
        self.follow();
    }

    #[func]
    fn set_time_scale(&mut self, value: f64) {
        set_in_range(self, "time_scale", value, clock::TIME_SCALES, |body| &mut body.time_scale);
    }
}

impl PolledWarnings for FreeFall3D {
    fn warnings(&self) -> PackedStringArray {
        self.fault.iter().map(|(cause, _)| GString::from(&format!("It does not move: {cause}."))).collect()
    }

    fn shown_warnings(&mut self) -> &mut PackedStringArray {
        &mut self.shown_warnings
    }
}

impl FreeFall3D {
    /// What an eye that it carries is, if it can move. It brings the node to where it now is.
    pub fn observer(&mut self) -> Option<Observer> {
        self.state().map(|it| it.observer)
    }

    fn hole(&self) -> Result<HoleFrame, String> {
        let missing =
            "it has no black hole. Put it under a FieldSource3D that is one and has a mass, or set black_hole";
        let found = FieldSource3D::hole_of(&self.base(), &self.black_hole);
        let (node, settings) =
            found.filter(|(node, _)| node.is_inside_tree() && self.base().is_inside_tree()).ok_or(missing)?;
        let placement = placement(node.get_global_transform())
            .map_err(|error| format!("its black hole cannot be used: {error}"))?;
        Ok(HoleFrame::new(&settings, &placement).ok_or(missing)?)
    }

    fn path(&mut self) -> Result<&mut FreeFall, String> {
        let wanted @ (hole, position, velocity) = (self.hole()?, self.start_position, self.start_velocity);
        let fall = match self.fall.take().filter(|(known, _)| *known == wanted) {
            Some((_, fall)) => fall,
            None => FreeFall::new(hole, dvec3(position), dvec3(velocity)).map_err(|error| error.to_string())?,
        };
        Ok(&mut self.fall.insert((wanted, fall)).1)
    }

    /// As [`follow`](Self::follow), and it says once why it cannot move. Setters do not, since the next may put that
    /// right.
    fn state(&mut self) -> Option<FallState> {
        let (state, name) = (self.follow(), self.to_gd().upcast());
        if let Some((cause, is_reported @ false)) = &mut self.fault
            && !Engine::singleton().is_editor_hint()
        {
            *is_reported = true;
            godot_error!("{} does not move: {cause}.", describe(&name));
        }
        state
    }

    fn play(&mut self, time: f64) {
        let Some(before) = self.state().filter(|_| time != 0.0) else { return };
        self.proper_time = (before.proper_time + time).max(0.0);
        if let Some(end) = self.state().filter(|it| it.has_ended) {
            self.proper_time = end.proper_time;
            if !before.has_ended {
                // Its handlers may free the node, which must not happen inside a notification.
                self.base_mut().call_deferred("emit_signal", &["ended".to_variant()]);
            }
        }
    }

    /// Moves the node to where it is at its proper time.
    fn follow(&mut self) -> Option<FallState> {
        let time = self.proper_time;
        match self.path().and_then(|fall| fall.state_at(time).map_err(|error| format!("proper_time: {error}"))) {
            Ok(state) => {
                self.fault = None;
                self.place(&state);
                Some(state)
            }
            Err(cause) => {
                self.fault.take_if(|(known, _)| *known != cause);
                self.fault.get_or_insert((cause, false));
                None
            }
        }
    }

    fn place(&mut self, state: &FallState) {
        let (now, Quaternion { x, y, z, w }) = (self.base().get_global_transform(), self.precession);
        let start = match self.axes {
            Some((start, taken)) if taken.basis.approx_eq(&now.basis) => start,
            // It is new, or has been turned by hand.
            _ => {
                let applied =
                    Vec4::new(x, y, z, w).as_dvec4().try_normalize().map_or(DQuat::IDENTITY, DQuat::from_vec4);
                DMat3::from_quat(applied).transpose() * mat3(now.basis).as_dmat3()
            }
        };
        let (axes, [x, y, z, w]) = (state.turn * start, DQuat::from_mat3(&state.turn).as_quat().to_array());
        let basis = Basis::from_cols(rounded(axes.x_axis), rounded(axes.y_axis), rounded(axes.z_axis));
        let pose = Transform3D::new(basis, rounded(state.position));
        self.precession = Quaternion::new(x, y, z, w);
        if self.axes.replace((start, pose)).is_none_or(|(_, taken)| taken != pose) || !pose.approx_eq(&now) {
            self.base_mut().set_global_transform(pose);
        }
    }
}
