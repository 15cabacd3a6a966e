@tool
extends "res://editor_case.gd"
## The terrain brushes, with the mouse.

const FROM = Vector3(-1, 0, 0)
const TO = Vector3(1, 0, 0)

var _terrain
var _panel


func test_a_level_is_sculpted_painted_planted_undone_saved_and_reopened():
	await _select_new_ground()
	_terrain.texture_layers.assign([TerrainLayer.new(), TerrainLayer.new()])
	_terrain.texture_layers[1].albedo_color = Color.SADDLE_BROWN
	await _stroke("Raise")
	var height = _terrain.get_height(0, 0)
	check(height > 0.05, "the ground to rise, not to %s" % height)
	await _choose("Paint")
	_panel.layers.select(1)
	await _stroke("Paint")
	var weight = _terrain.get_layer_weight(1, 0, 0)
	check(weight > 0.5, "paint, not %s" % weight)
	await screenshot("terrain-brush")
	await _stroke("Block")
	var read = func(it):
		return [it.get_height(0, 0), it.get_layer_weight(1, 0, 0), it.is_walkable(0, 0, 0)]
	check_equal(read.call(_terrain), [height, weight, false], "the ground after three strokes")
	for expected in [[height, weight, true], [height, 0.0, true], [0.0, 0.0, true]]:
		_history().undo()
		check_equal(read.call(_terrain), expected, "the ground after an undo")
	for _step in 3:
		_history().redo()

	var scatter = TerrainScatter3D.new()
	scatter.name = "Grass"
	scatter.painted_only = true
	scatter.density = 9.0
	scatter.view_distance = 30.0
	scatter.mesh = PrismMesh.new()
	_terrain.add_child(scatter)
	scatter.owner = scene
	await select("Level/Grass")
	await _stroke("Plant")
	var count = scatter.update_plants()
	check(count > 10, "plants, not %d" % count)

	var path = scene.scene_file_path
	check_equal(EditorInterface.save_scene(), OK, "saving")
	check(FileAccess.get_file_as_bytes(path).size() < 20_000, "no samples in the scene")
	check(DirAccess.get_files_at(path.get_basename() + "_terrain").size() >= 8, "tile files")
	EditorInterface.close_scene()
	await frames(3)
	EditorInterface.open_scene_from_path(path)
	await frames(5)
	scene = EditorInterface.get_edited_scene_root()
	check(not is_instance_valid(_terrain), "the old nodes to be gone")
	check_equal(read.call(scene.get_node("Level")), [height, weight, false], "the reopened ground")
	check_equal(scene.get_node("Level/Grass").get_transforms(_around()).size(), count, "the plants")
	check_equal(scene.get_node("Level").get_warnings(), PackedStringArray(), "the warnings")


func test_each_tool_is_one_step_of_undo_and_escape_cancels_a_stroke():
	await _select_new_ground()
	for tool in ["Noise", "Lower", "Smooth", "Flatten", "Ramp", "Hole"]:
		var before = _terrain.save_state()
		var version = _history().get_version()
		await _stroke(tool)
		check(_terrain.save_state() != before, tool + " to change the ground")
		check_equal(_history().get_version(), version + 1, "the version after " + tool)
	check(is_nan(_terrain.get_height(0, 0)), "a hole")
	_history().undo()
	var state = _terrain.save_state()
	await _choose("Raise")
	var place = await drag(FROM, TO, false)
	check(_terrain.save_state() != state, "a stroke under way")
	var key = InputEventKey.new()
	key.keycode = KEY_ESCAPE
	key.pressed = true
	get_viewport().push_input(key)
	await click(place, MOUSE_BUTTON_LEFT, false)
	check_equal(_terrain.save_state(), state, "the ground after Escape")
	_terrain.descriptor.max_height = 5.0
	check_equal(_terrain.save_state(), state, "the sculpted ground after the recipe has changed")
	check("earlier descriptor" in _terrain.get_warnings()[0], "a warning that says so")


func test_a_streamer_is_sculpted_and_the_panel_shows_only_for_terrain():
	var streamer = TerrainStreamer3D.new()
	streamer.descriptor = HeightmapDescriptor.new()
	streamer.descriptor.max_height = 0.0
	streamer.view_distance = 20.0
	await _select_new(streamer)
	await until(func(): return not streamer.get_providers().is_empty(), "a region")
	await _stroke("Raise")
	check(streamer.get_height(0, 0) > 0.05, "the ground to rise")
	_history().undo()
	check_equal(streamer.get_height(0, 0), 0.0, "the height after an undo")
	await select("Lens")
	check(not _panel.visible, "no panel for another node")


func _select_new(node):
	node.name = "Level"
	scene.add_child(node)
	node.owner = scene
	_terrain = await select("Level")
	_panel = EditorInterface.get_base_control().find_child("GeodesicTerrain", true, false)
	_panel.size_slider.value = 4.0
	check(_panel.is_visible_in_tree(), "the panel")


func _select_new_ground():
	await _select_new(TerrainProvider3D.new())
	_panel.file_menu.get_popup().id_pressed.emit(0)
	await frames(2)


func _choose(tool):
	_panel.find_child(tool, true, false).button_pressed = true
	await frames(2)


func _stroke(tool):
	await _choose(tool)
	await drag(FROM, TO)


func _history():
	var manager = EditorInterface.get_editor_undo_redo()
	return manager.get_history_undo_redo(manager.get_object_history_id(scene))


func _around():
	return AABB(-Vector3.ONE * 20.0, Vector3.ONE * 40.0)
