extends KinematicCharacterController3D
## A first-person character. It steers from its own facing, which a portal turns.

const MAX_PITCH := PI / 2.0 - 0.01

## Metres a second.
@export var speed := 3.0
## Radians a pixel of the mouse, and radians a second of a stick.
@export var mouse_sensitivity := 0.003
@export var stick_speed := 2.5

@onready var _eyes: Node3D = $Eyes


func _physics_process(delta: float) -> void:
	var look := Input.get_vector(&"look_left", &"look_right", &"look_up", &"look_down")
	_turn(look * stick_speed * delta)
	var stick := Input.get_vector(&"move_left", &"move_right", &"move_forward", &"move_back")
	move_velocity = global_basis * Vector3(stick.x, 0.0, stick.y) * speed
	if Input.is_action_just_pressed(&"jump"):
		jump()
	step(delta)


func _unhandled_input(event: InputEvent) -> void:
	var motion := event as InputEventMouseMotion
	if motion != null and motion.button_mask != 0:
		_turn(motion.screen_relative * mouse_sensitivity)


func _turn(angles: Vector2) -> void:
	rotate_y(-angles.x)
	_eyes.rotation.x = clampf(_eyes.rotation.x - angles.y, -MAX_PITCH, MAX_PITCH)
