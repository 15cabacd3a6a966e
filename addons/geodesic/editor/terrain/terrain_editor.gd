@tool
extends Node
## Sculpts, paints and plants the selected terrain with the mouse.

const Cursor := preload("cursor.gd")
const Ground := preload("ground.gd")
const BrushPanel := preload("panel.gd")
const Stroke := preload("stroke.gd")

const SIDE := EditorPlugin.CONTAINER_SPATIAL_EDITOR_SIDE_RIGHT
const SIZE_KEYS: Dictionary[Key, float] = {KEY_BRACKETLEFT: 1.0 / 1.2, KEY_BRACKETRIGHT: 1.2}

var _plugin: EditorPlugin
var _panel := BrushPanel.new()
var _cursor := Cursor.new()
## The selected node, while its tool can be used.
var _node: Node3D
## Under the mouse, or `Vector3.INF`.
var _point := Vector3.INF
var _last_height := 0.0
var _stroke: Stroke
## What the cursor was last drawn for. Each change to it makes the editor draw a frame.
var _drawn := []


func _init(plugin: EditorPlugin) -> void:
	_plugin = plugin


func _ready() -> void:
	_panel.hide()
	_plugin.add_control_to_container(SIDE, _panel)


func _exit_tree() -> void:
	if is_instance_valid(_panel):
		_plugin.remove_control_from_container(SIDE, _panel)
		_panel.free()


func _process(delta: float) -> void:
	var selected := _selected_node()
	_panel.visible = selected != null
	var is_usable := selected != null and _panel.follow(selected).is_empty()
	_node = selected if is_usable and _panel.get_tool() >= 0 else null
	if _stroke != null and (not is_instance_valid(_stroke.node) or _stroke.node != _node):
		_end_stroke()
	if _stroke != null and _point.is_finite():
		_stroke.move_to(_point, delta)
	_draw_cursor()


func _notification(what: int) -> void:
	if what == NOTIFICATION_APPLICATION_FOCUS_OUT:
		_end_stroke()


## Returns whether it took the event from the view.
func take_input(camera: Camera3D, event: InputEvent) -> bool:
	if not is_instance_valid(_node):
		return false
	if event is InputEventKey:
		return event.pressed and _take_key(event.keycode)
	var mouse := event as InputEventMouse
	# The view's own navigation goes on.
	if mouse == null or (_stroke == null and _is_navigating(mouse)):
		return false
	var from := camera.project_ray_origin(mouse.position)
	_point = Ground.new(_node).pick(from, camera.project_ray_normal(mouse.position), _last_height)
	_last_height = _point.y if _point.is_finite() else _last_height
	if mouse is not InputEventMouseButton or mouse.button_index != MOUSE_BUTTON_LEFT:
		return _stroke != null and mouse is InputEventMouseMotion
	_end_stroke()
	if mouse.is_pressed() and _point.is_finite():
		_begin_stroke(mouse)
	return true


func _selected_node() -> Node3D:
	var nodes := EditorInterface.get_selection().get_selected_nodes()
	var node: Node = nodes[0] if nodes.size() == 1 else null
	var is_ours := (
		node is TerrainProvider3D or node is TerrainStreamer3D or node is TerrainScatter3D
	)
	return node if is_ours and node.is_inside_tree() else null


func _is_navigating(mouse: InputEventMouse) -> bool:
	var others := MOUSE_BUTTON_MASK_RIGHT | MOUSE_BUTTON_MASK_MIDDLE
	return mouse.alt_pressed or mouse.button_mask & others != 0


func _take_key(key: Key) -> bool:
	if key in SIZE_KEYS:
		_panel.size_slider.value *= SIZE_KEYS[key]
	elif key == KEY_ESCAPE and _stroke != null:
		_stroke.cancel()
		_stroke = null
	elif key == KEY_ESCAPE:
		_panel.drop_tool()
	else:
		return false
	return true


func _begin_stroke(mouse: InputEventMouse) -> void:
	var smooths := mouse.shift_pressed and _node is not TerrainScatter3D
	_stroke = Stroke.new(_node, Stroke.Tool.SMOOTH if smooths else _panel.get_tool(), _point)
	_stroke.is_inverted = mouse.is_command_or_control_pressed()
	_stroke.radius = _panel.size_slider.value / 2.0
	_stroke.strength = _panel.strength.value
	_stroke.layer = _panel.get_layer()
	_stroke.brush = _panel.get_brush()
	_stroke.move_to(_point, Stroke.CLICK_SECONDS)


func _end_stroke() -> void:
	if _stroke != null and is_instance_valid(_stroke.node):
		if _point.is_finite():
			_stroke.move_to(_point, 0.0)
		_stroke.finish()
	_stroke = null


func _draw_cursor() -> void:
	if _node == null or not _point.is_finite():
		_drawn = []
		_cursor.hide()
		return
	var radius := _panel.size_slider.value / 2.0
	var falloff := _panel.get_brush().falloff
	var state := [_point, radius, falloff, _panel.get_tool(), Stroke.edits_of(_node).hash()]
	if state == _drawn:
		return
	_drawn = state
	var ground := Ground.new(_node)
	_cursor.show_at(_node.get_world_3d(), ground, _point, radius, falloff)
	if _panel.get_tool() == Stroke.Tool.BLOCK:
		_cursor.add_blocked_ground(ground, _point, radius)
	if _stroke != null and _stroke.tool == Stroke.Tool.RAMP:
		_cursor.add_ramp(_stroke.start, _point, radius)
