@tool
extends PanelContainer
## Shows the open scene through its film, in a corner of the 3D view, whichever node is edited.

## In pixels at an editor scale of 1.
const LONGEST_SIDE := 360.0
const MARGIN := 10.0
const SEARCH_PERIOD_MS := 500
## The preview's own settings. It copies all others from the camera.
const OVERRIDES: Dictionary[String, Variant] = {
	"live": true,
	"film_size": Vector2i.ZERO,
	"samples": 1,
	"adaptive_samples": 0,
	"progressive_samples": 8,
	"frame_budget_ms": 40.0,
	"min_resolution_scale": 0.25,
	"hybrid": false,
	"finish_in_frame": false,
	"uses_wormholes": false,
	"current": true,
}

## For the toolbar.
var toggle := Button.new()
## The camera that is shown: the last one selected, or else the scene's current or first.
var source: FilmCamera3D
var film := FilmCamera3D.new()

var _viewport := SubViewport.new()
var _picture := TextureRect.new()
var _caption := Label.new()
var _copied: PackedStringArray
var _next_search := 0


func _init() -> void:
	name = "GeodesicPreview"
	hide()
	mouse_filter = MOUSE_FILTER_IGNORE
	set_anchors_preset(PRESET_BOTTOM_RIGHT)
	grow_horizontal = GROW_DIRECTION_BEGIN
	grow_vertical = GROW_DIRECTION_BEGIN
	for side: Side in [SIDE_LEFT, SIDE_TOP, SIDE_RIGHT, SIDE_BOTTOM]:
		set_offset(side, -MARGIN * EditorInterface.get_editor_scale())
	var column := VBoxContainer.new()
	column.mouse_filter = MOUSE_FILTER_IGNORE
	_picture.mouse_filter = MOUSE_FILTER_IGNORE
	_caption.clip_text = true
	column.add_child(_picture)
	column.add_child(_caption)
	add_child(column)

	for property in OVERRIDES:
		film.set(property, OVERRIDES[property])
	film.live = false
	film.frame_rendered.connect(_update_caption.unbind(1))
	_viewport.add_child(film)
	add_child(_viewport)
	for type: String in ["Camera3D", "FilmCamera3D"]:
		for property in ClassDB.class_get_property_list(type, true):
			if property.usage & PROPERTY_USAGE_STORAGE and property.name not in OVERRIDES:
				_copied.append(property.name)

	toggle.text = "Film"
	toggle.tooltip_text = "Preview the scene's FilmCamera3D, with its light bent."
	toggle.theme_type_variation = &"FlatButton"
	toggle.toggle_mode = true
	var settings := EditorInterface.get_editor_settings()
	toggle.button_pressed = settings.get_project_metadata("geodesic", "preview", true)
	toggle.toggled.connect(_save_toggle)


func _ready() -> void:
	add_theme_stylebox_override(
		"panel", get_theme_stylebox("Information3dViewport", "EditorStyles")
	)
	_picture.texture = _viewport.get_texture()
	EditorInterface.get_selection().selection_changed.connect(_find_camera)


func _process(_delta: float) -> void:
	if Time.get_ticks_msec() >= _next_search:
		_find_camera()
	var has_source := is_instance_valid(source) and source.is_inside_tree()
	toggle.visible = has_source
	visible = has_source and toggle.button_pressed
	if film.live != is_visible_in_tree():
		film.live = is_visible_in_tree()
	if film.live:
		_follow_source()


func _find_camera() -> void:
	_next_search = Time.get_ticks_msec() + SEARCH_PERIOD_MS
	for node in EditorInterface.get_selection().get_selected_nodes():
		if node is FilmCamera3D:
			source = node
	var root := EditorInterface.get_edited_scene_root()
	if root == null or (is_instance_valid(source) and source.is_inside_tree()):
		return
	source = root as FilmCamera3D
	for camera: FilmCamera3D in root.find_children("*", "FilmCamera3D"):
		if source == null or (camera.current and not source.current):
			source = camera


## Sets only what differs, so that an editor in which nothing changes draws nothing.
func _follow_source() -> void:
	var shape := Vector2(
		ProjectSettings.get_setting("display/window/size/viewport_width"),
		ProjectSettings.get_setting("display/window/size/viewport_height")
	)
	for axis in 2:
		shape[axis] = source.film_size[axis] if source.film_size[axis] > 0 else shape[axis]
	var longest_side := minf(
		LONGEST_SIDE * EditorInterface.get_editor_scale(), get_parent().size.x / 2.0
	)
	_assign(_viewport, "size", Vector2i(shape * longest_side / maxf(shape.x, shape.y)).maxi(2))
	if _viewport.find_world_3d() != source.get_world_3d():
		_viewport.world_3d = source.get_world_3d()
	_assign(film, "transform", source.global_transform)
	_assign(film, "free_fall", source.free_fall)
	for property in _copied:
		_assign(film, property, source.get(property))


func _assign(object: Object, property: String, value: Variant) -> void:
	if object.get(property) != value:
		object.set(property, value)


func _update_caption() -> void:
	if is_instance_valid(source):
		_caption.text = "%s: %.0f ms" % [source.name, film.get_stats().render_ms]


func _save_toggle(is_on: bool) -> void:
	EditorInterface.get_editor_settings().set_project_metadata("geodesic", "preview", is_on)
