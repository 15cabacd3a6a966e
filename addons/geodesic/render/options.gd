extends RefCounted
## The render command's arguments. A returned String is an error message, or empty.

const USAGE := """Renders a scene's frames to files, at a fixed time step.
Frames that are up to date are skipped, so it can be stopped, run again, and run on many machines.

godot --headless --path GAME --script res://addons/geodesic/render.gd -- OPTIONS

  --output FOLDER    Where the files go. Required.
  --mkdir            Make that folder if it is missing
  --scene PATH       The scene (the project's main scene)
  --frames LIST      Such as 0-239, every fourth 0-239:4, or 1,5,20-29 (0)
  --part I/N         Only the Ith of every N of those frames, for worker I of N, from 1
  --fps N            Frames a second; frame F shows the time F/N (24)
  --physics-fps N    Physics ticks a second (the game's, raised to a multiple of --fps)
  --seed N           For randf() and the like (0)
  --camera NODE      A path from the scene's root, or a name (whichever is current)
  --format png|exr   As Godot would show it, or linear floats in layers (png)
  --layers LIST      For EXR: beauty, position, normal, albedo, instance, length, steps,
                     redshift, intensity, time, or all (all but steps, intensity and time)
  --name PREFIX      Files are PREFIX0000.png and so on (frame_)
  --size WxH         Pixels (the camera's film_size, or else the project's window)
  --samples N        Rays a pixel (the camera's, or 1)
  --threads N        The files do not depend on it (every core)
  --set NAME=VALUE   Any property of FilmCamera3D, such as tolerance=0.0005. May be repeated.
  --overwrite        Render every frame again, and replace those of another render
  --allow-incomplete Write a frame even if something is known to be missing from it
  --help             Show this

Exit status: 0 if every frame is right, 2 for options that cannot be read, and otherwise 1."""

const LAST_FRAME := 999_999
const MAX_FPS := 10_000

## The names of each layer's channels. A layer is the film's view of the same name.
const LAYERS: Dictionary[String, String] = {
	"beauty": "R G B",
	"position": "position.X position.Y position.Z status.Y",
	"normal": "normal.X normal.Y normal.Z",
	"albedo": "albedo.R albedo.G albedo.B",
	"instance": "instance.index instance.scene",
	"length": "length.Z",
	"steps": "steps.Y",
	"redshift": "redshift.Y",
	"intensity": "intensity.Y",
	"time": "time.Y",
}
const ONLY_ON_REQUEST: PackedStringArray = ["steps", "intensity", "time"]

## Options that stand for `--set`.
const SHORTHANDS: Dictionary[String, String] = {
	"--size": "film_size", "--samples": "samples", "--threads": "thread_count"
}

## Options with no value, and what each sets.
const SWITCHES: Dictionary[String, StringName] = {
	"--mkdir": &"makes_folder",
	"--overwrite": &"overwrites",
	"--allow-incomplete": &"allows_incomplete"
}

var wants_help := false
var output := ""
var makes_folder := false
var overwrites := false
var allows_incomplete := false
var scene: String = ProjectSettings.get_setting("application/run/main_scene", "")
## Ascending, with no repeats.
var frames := PackedInt32Array([0])
var fps := 24
## 0 for the game's own.
var physics_fps := 0
var random_seed := 0
var camera := ""
var format := "png"
var layers := PackedStringArray()
var prefix := "frame_"
## The film's properties, with their values as they were typed.
var properties: Dictionary[String, String] = {}

var _part := Vector2i(1, 1)


func parse(arguments: PackedStringArray) -> String:
	wants_help = "--help" in arguments or "-h" in arguments
	var rest := Array(arguments)
	while not rest.is_empty():
		var problem := _take(rest)
		if not problem.is_empty():
			return problem
	if output.is_empty():
		return "--output is required, after the -- that ends Godot's own options"
	if scene.is_empty():
		return "--scene is required, since the project has no main scene"
	if format != "exr" and not layers.is_empty():
		return "--layers needs --format exr"
	if format == "exr" and "view" in properties:
		return "an EXR file's views are chosen with --layers"
	if layers.is_empty():
		layers = LAYERS.keys().filter(
			func(layer: String) -> bool: return layer not in ONLY_ON_REQUEST
		)
	var share := range(_part.x - 1, frames.size(), _part.y)
	frames = share.map(func(index: int) -> int: return frames[index])
	return ""


func file_name(frame: int) -> String:
	return "%s%04d.%s" % [prefix, frame, format]


## The options that decide the pictures, except the film's properties.
func describe() -> String:
	var id := ResourceUID.text_to_id(scene)
	var path := ResourceUID.get_id_path(id) if ResourceUID.has_id(id) else scene
	var chosen := LAYERS.keys().filter(func(layer: String) -> bool: return layer in layers)
	return str([ProjectSettings.localize_path(path), fps, physics_fps, random_seed, camera, chosen])


## Takes one option and its value off the front.
func _take(rest: Array) -> String:
	var words: PackedStringArray = (rest.pop_front() as String).split("=", true, 1)
	var option := words[0]
	if words.size() == 1 and option in SWITCHES:
		set(SWITCHES[option], true)
		return ""
	var value := words[1] if words.size() > 1 else ""
	if words.size() == 1 and not rest.is_empty() and not (rest[0] as String).begins_with("--"):
		value = rest.pop_front()
	var expected := _apply(option, value)
	if expected == "?":
		return '"%s" is not an option' % "=".join(words)
	if value.is_empty():
		return "%s needs a value" % option
	return '%s must be %s, not "%s"' % [option, expected, value] if expected else ""


## Gives what the value should have been if it is bad, and "?" if there is no such option.
func _apply(option: String, value: String) -> String:
	var is_good := true
	var expected := "?"
	match option:
		"--output", "--scene", "--camera":
			set(option.trim_prefix("--"), value)
		"--size", "--samples", "--threads":
			properties[SHORTHANDS[option]] = value
		"--set":
			properties[value.get_slice("=", 0)] = value.substr(value.find("=") + 1)
			is_good = value.find("=") > 0
			expected = "NAME=VALUE"
		"--frames":
			frames = _frame_list(value)
			is_good = not frames.is_empty()
			expected = "frames or rising ranges from 0 to %d, such as 0-99:2,120" % LAST_FRAME
		"--part":
			_part = Vector2i(
				_parse_count(value.get_slice("/", 0)), _parse_count(value.get_slice("/", 1))
			)
			is_good = value.count("/") == 1 and _part.x >= 1 and _part.x <= _part.y
			expected = "I/N, with I from 1 to N"
		"--fps", "--physics-fps":
			set(&"fps" if option == "--fps" else &"physics_fps", _parse_count(value))
			is_good = _parse_count(value) >= 1 and _parse_count(value) <= MAX_FPS
			expected = "a whole number from 1 to %d" % MAX_FPS
		"--seed":
			is_good = value.is_valid_int() and value.length() <= 18
			random_seed = value.to_int() if is_good else 0
			expected = "a whole number of up to 18 digits"
		"--format":
			format = value.to_lower()
			is_good = format in ["png", "exr"]
			expected = "png or exr"
		"--layers":
			layers = PackedStringArray(LAYERS.keys()) if value == "all" else value.split(",")
			is_good = LAYERS.has_all(layers)
			expected = "all, or some of " + ",".join(LAYERS.keys())
		"--name":
			prefix = value
			is_good = (value + "0").is_valid_filename()
			expected = "the start of a file's name, with no folder"
		_:
			is_good = false
	return "" if is_good else expected


## Empty if it is bad.
static func _frame_list(text: String) -> PackedInt32Array:
	var pattern := RegEx.create_from_string(r"^(\d+)(?:-(\d+)(?::(\d+))?)?$")
	var chosen := {}
	for item in text.split(","):
		var found := pattern.search(item.strip_edges())
		if found == null:
			return []
		var first := _parse_count(found.get_string(1))
		var last := _parse_count(found.get_string(2)) if found.get_string(2) else first
		var stride := _parse_count(found.get_string(3)) if found.get_string(3) else 1
		if first < 0 or last < first or stride < 1:
			return []
		for frame in range(first, last + 1, stride):
			chosen[frame] = true
	var list := PackedInt32Array(chosen.keys())
	list.sort()
	return list


## From 0 to LAST_FRAME, or else -1.
static func _parse_count(text: String) -> int:
	var is_count := text.is_valid_int() and text.to_float() >= 0 and text.to_float() <= LAST_FRAME
	return text.to_int() if is_count else -1
