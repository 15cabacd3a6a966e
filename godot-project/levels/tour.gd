extends Node3D
## Shows five levels in turn, each with a black hole in it, by any of the three ways to draw them.

enum Mode { GODOT, WHOLE_FILM, HYBRID }

const Level := preload("level.gd")

const LEVELS: Array[GDScript] = [
	preload("keep.gd"),
	preload("hall.gd"),
	preload("plaza.gd"),
	preload("glade.gd"),
	preload("highlands.gd"),
]
const MODE_KEYS := {KEY_1: Mode.GODOT, KEY_2: Mode.WHOLE_FILM, KEY_3: Mode.HYBRID}
const MODE_NAMES: Array[String] = ["Godot's camera", "The whole film", "Hybrid"]
## The hole's mass and the camera's speed, over the lens's radius.
const MASS := 0.04
const SPEED := 2.0

var _level: Level
var _index := -1
var _mode := Mode.HYBRID

@onready var _camera: FilmCamera3D = %Camera
@onready var _hole: FieldSource3D = %Hole
@onready var _status: Label = %Status


func _ready() -> void:
	_open_next_level()


func _process(_delta: float) -> void:
	var stats: Dictionary = _camera.get_stats()
	_status.text = MODE_NAMES[_mode]
	if _mode != Mode.GODOT and stats.has("render_ms"):
		var figures := [stats.rays, stats.render_ms, 100.0 * stats.resolution_scale]
		_status.text += ": %d rays in %.0f ms, at %.0f%% size" % figures


func _unhandled_key_input(event: InputEvent) -> void:
	var key := event as InputEventKey
	if key == null or not key.pressed or key.echo:
		return
	if key.physical_keycode == KEY_N:
		_open_next_level()
	elif key.physical_keycode in MODE_KEYS:
		_mode = MODE_KEYS[key.physical_keycode]
		_camera.live = _mode != Mode.GODOT
		_camera.hybrid = _mode == Mode.HYBRID


func _open_next_level() -> void:
	if _level != null:
		_level.free()
	_index = (_index + 1) % LEVELS.size()
	_level = LEVELS[_index].new()
	add_child(_level)
	_camera.transform = _level.viewpoint
	_camera.set(&"speed", SPEED * _level.lens_radius)
	_hole.position = _level.lens_center
	_hole.r_outer = _level.lens_radius
	_hole.mass = MASS * _level.lens_radius
