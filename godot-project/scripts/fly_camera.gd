extends FilmCamera3D
## Flies with WASD and QE, and looks around while the right mouse button is held.
## Keys are physical, so they keep their places on any keyboard layout.

## Just short of the poles, where yaw and roll become the same turn.
const MAX_PITCH := PI / 2.0 - 0.01
## How fast the roll returns to level, per second.
const LEVELLING_RATE := 2.0

## Metres a second.
@export var speed := 3.0
## Multiplies the speed while Shift is held.
@export var boost := 3.0
## Radians a pixel.
@export var look_sensitivity := 0.003


func _process(delta: float) -> void:
	var along := basis.x * _axis(KEY_A, KEY_D) + basis.z * _axis(KEY_W, KEY_S)
	var heading := along + Vector3.UP * _axis(KEY_Q, KEY_E)
	var pace := speed * (boost if Input.is_physical_key_pressed(KEY_SHIFT) else 1.0)
	position += heading.normalized() * pace * delta
	# A wormhole that is entered off its centre leaves the camera rolled.
	rotation.z *= exp(-LEVELLING_RATE * delta)


func _input(event: InputEvent) -> void:
	var button := event as InputEventMouseButton
	if button != null and button.button_index == MOUSE_BUTTON_RIGHT:
		Input.mouse_mode = Input.MOUSE_MODE_CAPTURED if button.pressed else Input.MOUSE_MODE_VISIBLE
	var motion := event as InputEventMouseMotion
	if motion != null and motion.button_mask & MOUSE_BUTTON_MASK_RIGHT:
		var turn := motion.screen_relative * look_sensitivity
		rotation.y -= turn.x
		rotation.x = clampf(rotation.x - turn.y, -MAX_PITCH, MAX_PITCH)


func _axis(negative: Key, positive: Key) -> float:
	var forward := float(Input.is_physical_key_pressed(positive))
	return forward - float(Input.is_physical_key_pressed(negative))
