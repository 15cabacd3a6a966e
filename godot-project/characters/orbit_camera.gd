extends Camera3D
## Circles a character under the mouse or the right stick, and comes in close when a wall is behind.

const PITCH_RANGE := Vector2(-1.3, 0.5)
## Metres kept from a wall. It must exceed the distance to the corners of the near plane.
const CLEARANCE := 0.2
## The point looked at, as a share of the character's height.
const EYE_LEVEL := 0.8

@export var target: KinematicCharacterController3D
@export var distance := 7.0
## Radians a pixel.
@export var mouse_sensitivity := 0.003
## Radians a second.
@export var stick_speed := 2.5

var _reach := INF
var _eye_height := INF


func _process(delta: float) -> void:
	var stick := Input.get_vector(&"look_left", &"look_right", &"look_up", &"look_down")
	_turn(stick * stick_speed * delta)
	_eye_height = _recover(_eye_height, target.get_current_height() * EYE_LEVEL, delta)
	var eye := target.get_global_transform_interpolated().origin + Vector3.UP * _eye_height
	var back := global_basis.z
	var hit := target.cast_ray(eye, eye + back * distance)
	_reach = _recover(_reach, distance * hit.get("fraction", 1.0), delta)
	global_position = eye + back * _reach + hit.get("normal", Vector3.ZERO) * CLEARANCE


func _unhandled_input(event: InputEvent) -> void:
	var motion := event as InputEventMouseMotion
	if (
		motion != null
		and (motion.button_mask != 0 or Input.mouse_mode == Input.MOUSE_MODE_CAPTURED)
	):
		_turn(motion.screen_relative * mouse_sensitivity)
	elif event is InputEventMouseButton and event.is_pressed():
		Input.mouse_mode = Input.MOUSE_MODE_CAPTURED
	elif event.is_action_pressed(&"ui_cancel"):
		Input.mouse_mode = Input.MOUSE_MODE_VISIBLE


func _turn(angles: Vector2) -> void:
	rotation.y -= angles.x
	rotation.x = clampf(rotation.x - angles.y, PITCH_RANGE.x, PITCH_RANGE.y)


## Shrinks to `room` at once, so as never to be in a wall, and grows back gently.
func _recover(length: float, room: float, delta: float) -> float:
	return room if room < length else lerpf(room, length, exp(-5.0 * delta))
