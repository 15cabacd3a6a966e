extends Node3D
## Swings its camera round its own origin while a mouse button drags. The wheel moves it in and out.

const ZOOM_STEP := 1.08

@export var camera: Camera3D
@export var pitch_range := Vector2(-PI / 2.0, PI / 2.0)
@export var distance_range := Vector2(1.0, 100.0)
## Radians a pixel.
@export var sensitivity := 0.004
## Radians a second that it turns by itself.
@export var drift := 0.0


func _process(delta: float) -> void:
	rotation.y += drift * delta


func _unhandled_input(event: InputEvent) -> void:
	var motion := event as InputEventMouseMotion
	if motion != null and motion.button_mask != 0:
		var turn := motion.screen_relative * sensitivity
		rotation.y -= turn.x
		rotation.x = clampf(rotation.x - turn.y, pitch_range.x, pitch_range.y)
	var button := event as InputEventMouseButton
	if button != null and button.pressed:
		var outward := int(button.button_index == MOUSE_BUTTON_WHEEL_DOWN)
		var inward := int(button.button_index == MOUSE_BUTTON_WHEEL_UP)
		var distance := camera.position.z * pow(ZOOM_STEP, outward - inward)
		camera.position.z = clampf(distance, distance_range.x, distance_range.y)
