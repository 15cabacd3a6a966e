extends RefCounted
## The frames' files. A returned String is an error message, or empty.
##
## Each file's comment holds a hash of the command's options, and one of what the frame shows.
## If the first differs, the file belongs to another render. If the second does, it is out of date.

const GeodesicOptions := preload("options.gd")
const GeodesicCameraTracker := preload("camera_tracker.gd")

const SIGNATURE := "Geodesic 1"
const HASH_DIGITS := 32

var _options: GeodesicOptions
var _folder := GeodesicFrameFolder.new()
var _path: String
## How the comment of each of this render's frames starts.
var _prefix: String


## `settings` describes the options that decide the pictures.
func _init(options: GeodesicOptions, settings: String) -> void:
	_options = options
	_prefix = "%s %s " % [SIGNATURE, settings.sha256_text().left(HASH_DIGITS)]


func open(path: String) -> String:
	_path = path
	var problem := _folder.open(path, _options.makes_folder)
	if problem:
		return problem + ("; make it, or pass --mkdir" if problem.ends_with("not exist") else "")
	for name in DirAccess.get_files_at(path):
		var digits := name.get_basename().trim_prefix(_options.prefix)
		var frame := digits.to_int() if digits.is_valid_int() and digits.length() <= 6 else -1
		# More than four digits may be the end of another prefix.
		var is_in_sequence := frame >= 0 and (digits.length() == 4 or frame in _options.frames)
		if is_in_sequence and name == _options.file_name(frame) and overwrite_problem(name):
			return overwrite_problem(name)
	return ""


func remove_temporary_files() -> void:
	_folder.remove_temporary_files()


func has(name: String) -> bool:
	return not _options.overwrites and _folder.has(name)


## Whether the file is there, and shows what has this hash.
func shows(name: String, content: String) -> bool:
	return has(name) and _folder.get_comment(name) == _comment(content)


## Why the file must not be replaced.
func overwrite_problem(name: String) -> String:
	if _options.overwrites or _folder.get_comment(name).begins_with(_prefix) or not has(name):
		return ""
	# Another worker may have written it in the meantime.
	if _folder.get_comment(name).begins_with(_prefix):
		return ""
	var text := "%s was not rendered with these options; use another folder or --name, or --overwrite"
	return text % _path.path_join(name)


func write(film: FilmCamera3D, name: String, content: String) -> String:
	var writer := _write_exr if _options.format == "exr" else _write_png
	return writer.call(film, name, _comment(content))


func _comment(content: String) -> String:
	return _prefix + content.left(HASH_DIGITS)


func _write_png(film: FilmCamera3D, name: String, comment: String) -> String:
	var is_beauty := film.view == FilmCamera3D.VIEW_BEAUTY
	var linear := film.render_now()
	if linear == null or not is_instance_valid(film):
		return GeodesicCameraTracker.NO_PICTURE
	var srgb := film.develop(linear) if is_beauty else FilmCamera3D.to_srgb(linear)
	return _folder.write_png(name, srgb, comment)


func _write_exr(film: FilmCamera3D, name: String, comment: String) -> String:
	var layers := {}
	var viewport := film.display_viewport if film.display_viewport else film.get_viewport()
	for layer in GeodesicOptions.LAYERS:
		if layer in _options.layers:
			film.view = ClassDB.class_get_integer_constant(
				&"FilmCamera3D", "VIEW_" + layer.to_upper()
			)
			var alpha := " A" if layer == "beauty" and viewport.transparent_bg else ""
			var image := film.render_now()
			if image == null or not is_instance_valid(film):
				return GeodesicCameraTracker.NO_PICTURE
			layers[image] = (GeodesicOptions.LAYERS[layer] + alpha).split(" ")
	var paths := PackedStringArray()
	if "instance" in _options.layers:
		paths = FrameSnapshotBus.get_world_snapshot(film.get_world_3d()).get_instance_paths()
	return _folder.write_exr(name, layers, paths, film.thread_count, comment)
