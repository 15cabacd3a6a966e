@tool
extends "res://test_case.gd"
## A test that has a fresh copy of `every_node.tscn` open in the 3D view.

const HIDDEN = ["GeodesicTicker", "GeodesicTileSaver", "GeodesicListener", "GeodesicFaultInjection"]

var scene


func open_scene():
	var path = "res://scene_%d.tscn" % Engine.get_process_frames()
	var file = FileAccess.open(path, FileAccess.WRITE)
	file.store_string(FileAccess.get_file_as_string("res://every_node.tscn"))
	file.close()
	EditorInterface.open_scene_from_path(path)
	await frames(3)
	EditorInterface.set_main_screen_editor("3D")
	await frames(2)
	scene = EditorInterface.get_edited_scene_root()


func select(path):
	var node = scene.get_node(path)
	EditorInterface.get_selection().clear()
	EditorInterface.get_selection().add_node(node)
	await frames(5)
	return node


func controls(type, within = EditorInterface.get_base_control()):
	return within.find_children("*", type, true, false)


func preview():
	return EditorInterface.get_base_control().find_child("GeodesicPreview", true, false)


## The classes that users see.
func addon_classes():
	var is_ours = func(type): return ClassDB.class_get_api_type(type) == ClassDB.API_EXTENSION
	var is_shown = func(type): return ClassDB.is_class_enabled(type) and type not in HIDDEN
	return Array(ClassDB.get_class_list()).filter(is_ours).filter(is_shown)


func screenshot(title):
	var folder = OS.get_environment("GEODESIC_PICTURES")
	if not folder.is_empty():
		await frames(3)
		RenderingServer.force_draw()
		DirAccess.make_dir_recursive_absolute(folder)
		get_viewport().get_texture().get_image().save_png(folder.path_join(title + ".png"))


## Drags with the mouse between two points of the world, and lets go unless told not to.
func drag(from, to, lets_go = true):
	var view = EditorInterface.get_editor_viewport_3d(0)
	var on_screen = func(point):
		return view.get_parent().global_position + view.get_camera_3d().unproject_position(point)
	await _move(on_screen.call(from), 0)
	await click(on_screen.call(from), MOUSE_BUTTON_LEFT, true)
	for share in [0.5, 1.0]:
		await _move(on_screen.call(from.lerp(to, share)), MOUSE_BUTTON_MASK_LEFT)
	if lets_go:
		await click(on_screen.call(to), MOUSE_BUTTON_LEFT, false)
	return on_screen.call(to)


func click(place, button, is_pressed):
	var event = InputEventMouseButton.new()
	event.button_index = button
	event.pressed = is_pressed
	await _send(event, place)


func _move(place, buttons):
	var event = InputEventMouseMotion.new()
	event.button_mask = buttons
	await _send(event, place)


func _send(event, place):
	event.position = place
	event.global_position = place
	get_viewport().push_input(event)
	await frames(2)
