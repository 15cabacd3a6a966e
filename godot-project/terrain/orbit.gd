extends Node3D
## Turns its camera round the spheres while a mouse button drags, at the height of the ground there.

const PITCH_RANGE := Vector2(-1.4, -0.3)

@export var terrain: TerrainProvider3D
## Radians a pixel.
@export var sensitivity := 0.004


func _process(_delta: float) -> void:
	position.y = terrain.get_height(position.x, position.z)


func _unhandled_input(event: InputEvent) -> void:
	var motion := event as InputEventMouseMotion
	if motion != null and motion.button_mask != 0:
		var turn := motion.screen_relative * sensitivity
		rotation.y -= turn.x
		rotation.x = clampf(rotation.x - turn.y, PITCH_RANGE.x, PITCH_RANGE.y)
