extends Node3D
## Switches the camera between free flight and the walker's eyes, in whichever world they are.

const Walker := preload("res://gallery/wormhole/walker.gd")

@export var camera: FilmCamera3D
@export var walker: Walker
@export var mouths: Array[Wormhole3D]

## Whether the mouths are plain portals, which bend nothing.
var is_portal: bool:
	get:
		return mouths[0].chart == Wormhole3D.CHART_PORTAL
	set(value):
		for mouth in mouths:
			mouth.chart = Wormhole3D.CHART_PORTAL if value else Wormhole3D.CHART_ELLIS


func _ready() -> void:
	# Carrying the camera does this too, but joining the walker in the other world would not.
	camera.display_viewport = get_viewport()


func _unhandled_input(event: InputEvent) -> void:
	var key := event as InputEventKey
	if key != null and key.physical_keycode == KEY_F and key.pressed and not key.echo:
		_toggle_first_person()
	elif event is InputEventMouse and camera.get_viewport() != get_viewport():
		# Godot sends no events into a SubViewport.
		camera.get_viewport().push_input(event)


func _toggle_first_person() -> void:
	var is_walking := walker.first_person_camera == null
	walker.first_person_camera = camera if is_walking else null
	camera.reparent(walker.eyes if is_walking else walker.get_parent())
	if is_walking:
		camera.transform = Transform3D.IDENTITY
	else:
		camera.translate(Vector3(0.0, 0.4, 1.2))
	camera.set_process(not is_walking)
	camera.make_current()
