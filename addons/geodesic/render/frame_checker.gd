extends RefCounted
## Finds problems that would make a frame wrong and that the capture cannot detect.
##
## Headless Godot silently ignores some calls. They cannot be intercepted, so this searches the
## source of the loaded scripts for them.

const GeodesicTreeIndex := preload("tree_index.gd")

const IMPORT_ADVICE := "run `godot --import`"
const DISPLAY_ADVICE := "leave out --headless (on a server, use xvfb-run)"

const MULTIMESH_CALLS := (
	r"\b(?:[gs]et_instance|multimesh_instance_[gs]et)_(?:transform|transform_2d|color)\b"
	+ r"|\b(?:multimesh_)?set_buffer_interpolated\b|\b[GS]etInstance(?:Transform|Transform2D|Color)\b"
)
const MESH_CALLS := (
	r"\b(?:mesh_)?surface_update_(?:vertex|attribute|skin)_region\b"
	+ r"|SurfaceUpdate(?:Vertex|Attribute|Skin)Region\b"
)
const SERVER_TEXTURE_CALLS := r"\b(?:texture_(?:2d_update|replace)|Texture(?:2DUpdate|Replace))\b"
## Other classes have these methods too, so they count only in a script that mentions images.
const TEXTURE_CALLS := r"\.\K(?:[uU]pdate|set_image|SetImage)(?=\((?!\s*(?:_?delta\s*)?\)))"

var _tree: SceneTree
var _is_headless := DisplayServer.get_name() == "headless"
var _multimeshes: GeodesicTreeIndex
var _fields: GeodesicTreeIndex
var _films: GeodesicTreeIndex
## The project's scripts and imported files that are not loaded yet, and so not checked yet.
var _unchecked_files: Dictionary[String, bool] = {}
var _scripts: Dictionary[Script, bool] = {}
var _patterns: Dictionary[String, RegEx] = {}
## For each kind of call, the first script that makes one, and the method.
var _calls: Dictionary[String, String] = {}
var _problem := ""


## Must be made before any node has entered the tree.
func _init(tree: SceneTree) -> void:
	_tree = tree
	_multimeshes = GeodesicTreeIndex.new(tree, &"MultiMeshInstance3D")
	_fields = GeodesicTreeIndex.new(tree, &"FieldSource3D")
	_films = GeodesicTreeIndex.new(tree, &"FilmCamera3D")
	_list_files("res://")
	tree.node_added.connect(_check_node)


## Once the frame has been captured. Returns what is wrong, or nothing.
func check(film: FilmCamera3D, textures: Array[Texture2D]) -> String:
	for path: String in _unchecked_files.keys():
		if ResourceLoader.has_cached(path):
			_check_file(path)
	for node in _tree.root.find_children("*", "", true, false):
		_check_script(node.get_script())
	var problem := _problem if _problem else _live_film_problem(film, textures)
	return problem if problem or not _is_headless else _headless_problem(textures)


## Live films trace nothing, so a screen in the scene that shows one would be wrong.
func _live_film_problem(film: FilmCamera3D, textures: Array[Texture2D]) -> String:
	for other: FilmCamera3D in _films.nodes():
		var is_shown := other.is_current() and other.get_viewport().get_texture() in textures
		var is_awaited := not other.frame_rendered.get_connections().is_empty()
		if other != film and other.live and (is_shown or is_awaited):
			var text := 'the scene uses the live frames of "%s", and none are traced'
			return text % other.get_path()
	return ""


func _headless_problem(textures: Array[Texture2D]) -> String:
	var has_image := textures.any(func(texture: Texture2D) -> bool: return texture is ImageTexture)
	var matters: Dictionary[String, bool] = {
		MULTIMESH_CALLS: _multimeshes.nodes().any(_has_instances),
		MESH_CALLS: true,
		SERVER_TEXTURE_CALLS: not textures.is_empty(),
		TEXTURE_CALLS: has_image,
	}
	for kind in _calls:
		if matters[kind]:
			return "%s, which headless Godot ignores: %s" % [_calls[kind], DISPLAY_ADVICE]
	for field: FieldSource3D in _fields.nodes():
		var is_sampled := field.metric_model == FieldSource3D.METRIC_SAMPLED
		var is_lost := field.index_texture != null and field.index_texture is not NoiseTexture3D
		if is_sampled and is_lost and field.is_visible_in_tree():
			var text := 'headless Godot does not keep the index_texture of "%s": %s'
			return text % [field.get_path(), DISPLAY_ADVICE]
	return ""


static func _has_instances(node: MultiMeshInstance3D) -> bool:
	var multimesh := node.multimesh
	return (
		multimesh and multimesh.mesh and multimesh.instance_count > 0 and node.is_visible_in_tree()
	)


func _list_files(folder: String) -> void:
	var own := (get_script() as Script).resource_path.get_base_dir()
	if folder == own or FileAccess.file_exists(folder.path_join(".gdignore")):
		return
	var access := DirAccess.open(folder)
	if access == null:
		return
	for name in access.get_files():
		if name.get_extension() in ["gd", "cs", "import"]:
			_unchecked_files[folder.path_join(name.trim_suffix(".import"))] = true
	for name in access.get_directories():
		# A symbolic link may point to a parent folder. Its name then repeats in the path.
		if not (access.is_link(name) and folder.split("/").count(name) > 0):
			_list_files(folder.path_join(name))


func _check_node(node: Node) -> void:
	_check_script(node.get_script())
	if node.scene_file_path in _unchecked_files:
		_check_file(node.scene_file_path)


func _check_file(path: String) -> void:
	_unchecked_files.erase(path)
	if path.get_extension() in ["gd", "cs"]:
		_check_script(load(path) as Script)
		return
	var hidden: bool = ProjectSettings.get_setting(
		"application/config/use_hidden_project_data_directory", true
	)
	var folder := "res://.godot/imported" if hidden else "res://godot/imported"
	var record := folder.path_join("%s-%s.md5" % [path.get_file(), path.md5_text()])
	if _problem.is_empty() and FileAccess.file_exists(record) and FileAccess.file_exists(path):
		if FileAccess.get_md5(path) not in FileAccess.get_file_as_string(record):
			_problem = "%s has changed since it was imported: %s" % [path, IMPORT_ADVICE]


func _check_script(script: Script) -> void:
	if script == null or script in _scripts:
		return
	_scripts[script] = true
	var name := script.resource_path if script.resource_path else "a script with no file"
	var has_source := script is GDScript and script.has_source_code()
	if has_source and not (_problem or script.can_instantiate() or script.is_abstract()):
		_problem = "%s does not compile: see the error above, or %s" % [name, IMPORT_ADVICE]
	if _is_headless:
		_search(script.source_code, name)
	_check_script(script.get_base_script())
	for constant: Variant in script.get_script_constant_map().values():
		if constant is Script:
			_check_script(constant)


func _search(source: String, name: String) -> void:
	# Strings are matched and kept, so that a # in one starts no comment.
	var code := _pattern(r"""("[^"\n]*"|'[^'\n]*')|(?:#|//).*""").sub(source, "$1", true)
	for kind: String in [MULTIMESH_CALLS, MESH_CALLS, SERVER_TEXTURE_CALLS, TEXTURE_CALLS]:
		var found := _pattern(kind).search_all(code)
		if not found.is_empty() and (kind != TEXTURE_CALLS or _may_replace_picture(code)):
			_calls.get_or_add(kind, "%s calls %s" % [name, found[-1].get_string()])


## A new ImageTexture keeps its first picture, so each `new` allows one `set_image` near it.
func _may_replace_picture(code: String) -> bool:
	if _count(r"(?i)image|\bimg|\btex|texture", code) == 0:
		return false
	# The members are made just before the functions that run once.
	var parts := code.split("\nfunc ")
	for index in range(1, parts.size()):
		if parts[index].get_slice("(", 0) in ["_init", "_enter_tree", "_ready"]:
			parts[0] += parts[index]
			parts[index] = ""
	for part in parts:
		var made := _count(r"ImageTexture\.new\(|new ImageTexture\(", part)
		if _count(TEXTURE_CALLS, part) > mini(made, _count(r"\.(?:set_image|SetImage)\(", part)):
			return true
	return false


func _count(pattern: String, code: String) -> int:
	return _pattern(pattern).search_all(code).size()


func _pattern(text: String) -> RegEx:
	if text not in _patterns:
		_patterns[text] = RegEx.create_from_string(text)
	return _patterns[text]
