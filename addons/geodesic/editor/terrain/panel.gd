@tool
extends ScrollContainer
## The tools and the brush's settings, beside the 3D view.

const Stroke := preload("stroke.gd")
const FileMenu := preload("file_menu.gd")

const WIDTH := 190
const TIPS: Dictionary[Stroke.Tool, String] = {
	Stroke.Tool.RAISE: "Raises the ground. Ctrl lowers it.",
	Stroke.Tool.LOWER: "Lowers the ground. Ctrl raises it.",
	Stroke.Tool.SMOOTH: "Smooths the ground. Shift does this with any tool.",
	Stroke.Tool.FLATTEN: "Levels the ground at the height where the stroke starts.",
	Stroke.Tool.RAMP: "Drag from one end of a ramp to the other.",
	Stroke.Tool.NOISE: "Adds bumps. Ctrl takes the same bumps away.",
	Stroke.Tool.HOLE: "Cuts holes. Ctrl fills them.",
	Stroke.Tool.PAINT: "Paints the chosen texture layer. Ctrl takes its paint away.",
	Stroke.Tool.BLOCK: "Blocks the ground for characters. Ctrl opens it.",
	Stroke.Tool.PLANT: "Adds plants. Ctrl takes them away.",
}

var size_slider: EditorSpinSlider
var strength: EditorSpinSlider
var layers := ItemList.new()
var file_menu := FileMenu.new()

var _rows := VBoxContainer.new()
var _tools := ButtonGroup.new()
var _hint := Label.new()
var _falloff: EditorSpinSlider
var _angle: EditorSpinSlider
var _noise_size: EditorSpinSlider
var _picture := EditorResourcePicker.new()
var _brush := TerrainBrush.new()
var _shown_layers: Array = []


func _init() -> void:
	name = "GeodesicTerrain"
	horizontal_scroll_mode = SCROLL_MODE_DISABLED
	custom_minimum_size.x = WIDTH * EditorInterface.get_editor_scale()
	_rows.size_flags_horizontal = SIZE_EXPAND_FILL
	add_child(_rows)
	_add_tools()
	size_slider = _add_slider("Size", Vector3(0.5, 1024.0, 16.0), "m")
	size_slider.exp_edit = true
	size_slider.tooltip_text = "The brush's width. The keys [ and ] change it."
	strength = _add_slider("Strength", Vector3(0.01, 1.0, 0.4), "")
	_falloff = _add_slider("Falloff", Vector3(0.0, 1.0, 0.7), "")
	_noise_size = _add_slider("Bump size", Vector3(0.1, 200.0, 8.0), "m")
	_angle = _add_slider("Picture angle", Vector3(-180.0, 180.0, 0.0), "°")
	_picture.base_type = "Texture2D"
	_picture.tooltip_text = "The brush's picture. It is strongest where the picture is white."
	layers.auto_height = true
	layers.fixed_icon_size = Vector2i.ONE * roundi(24 * EditorInterface.get_editor_scale())
	_hint.autowrap_mode = TextServer.AUTOWRAP_WORD_SMART
	_hint.modulate.a = 0.7
	var caption := Label.new()
	caption.text = "Picture"
	for row: Control in [caption, _picture, layers, _hint, file_menu]:
		_rows.add_child(row)


## The chosen `Stroke.Tool`, or -1 while the view's own tools are in use.
func get_tool() -> int:
	var button := _tools.get_pressed_button()
	return button.get_index() if button != null and button.visible else -1


func drop_tool() -> void:
	if _tools.get_pressed_button() != null:
		_tools.get_pressed_button().button_pressed = false


func get_layer() -> int:
	return layers.get_selected_items()[0] if layers.is_anything_selected() else 0


func get_brush() -> TerrainBrush:
	_brush.falloff = _falloff.value
	_brush.angle = deg_to_rad(_angle.value)
	_brush.noise_size = _noise_size.value
	if _brush.picture != _picture.edited_resource:
		_brush.picture = _picture.edited_resource
	return _brush


## Shows what applies to the selected node and the chosen tool. Returns why that tool cannot be
## used, or an empty text.
func follow(node: Node3D) -> String:
	for button in _tools.get_buttons():
		button.visible = (button.get_index() == Stroke.Tool.PLANT) == (node is TerrainScatter3D)
	var tool := get_tool()
	_noise_size.visible = tool == Stroke.Tool.NOISE
	_angle.visible = _picture.edited_resource != null
	layers.visible = tool == Stroke.Tool.PAINT and not node.texture_layers.is_empty()
	if layers.visible:
		_list_layers(node.texture_layers)
	file_menu.node = node
	var obstacle := _obstacle(node, tool)
	_hint.text = obstacle if not obstacle.is_empty() else TIPS.get(tool, "Choose a tool.")
	return obstacle


func _obstacle(node: Node3D, tool: int) -> String:
	if node is TerrainProvider3D and node.heightmap == null and node.descriptor == null:
		return "There is no ground. Choose New Flat Ground in the Files menu, or set a descriptor."
	if node is TerrainScatter3D and node.get_parent() is not TerrainProvider3D:
		return "Plants are painted on a TerrainProvider3D. On a streamer, paint their texture layer."
	if tool == Stroke.Tool.PAINT and node.texture_layers.is_empty():
		return "Add a TerrainLayer to Texture Layers in the inspector."
	return ""


func _add_tools() -> void:
	var grid := GridContainer.new()
	grid.columns = 2
	_rows.add_child(grid)
	_tools.allow_unpress = true
	for title: String in Stroke.Tool:
		var button := Button.new()
		button.name = title.capitalize()
		button.text = button.name
		button.tooltip_text = TIPS[Stroke.Tool[title]]
		button.toggle_mode = true
		button.button_group = _tools
		button.focus_mode = FOCUS_NONE
		button.size_flags_horizontal = SIZE_EXPAND_FILL
		grid.add_child(button)


## `values` has the least value, the greatest and the first.
func _add_slider(title: String, values: Vector3, suffix: String) -> EditorSpinSlider:
	var slider := EditorSpinSlider.new()
	slider.label = title
	slider.suffix = suffix
	slider.step = 0.01
	slider.min_value = snappedf(values.x, slider.step)
	slider.max_value = values.y
	slider.value = values.z
	_rows.add_child(slider)
	return slider


func _list_layers(texture_layers: Array[TerrainLayer]) -> void:
	var rows := []
	for layer in texture_layers:
		var known := layer if layer != null else TerrainLayer.new()
		rows.append([known.resource_name, known.albedo_texture, known.albedo_color])
	if rows == _shown_layers:
		return
	_shown_layers = rows
	var chosen := mini(get_layer(), rows.size() - 1)
	var white := ImageTexture.create_from_image(
		Image.create_from_data(1, 1, false, Image.FORMAT_L8, [255])
	)
	layers.clear()
	for row: Array in rows:
		var title := "%d  %s" % [layers.item_count, row[0]]
		var index := layers.add_item(title, row[1] if row[1] != null else white)
		layers.set_item_icon_modulate(index, row[2])
	layers.select(chosen)
