extends "res://support/optics_case.gd"
## The optical nodes start as documented, and survive saving, loading and duplication.

const DEFAULTS = {
	FieldSource3D =
	{
		spin = 0.0,
		index_grid_size = Vector3i.ZERO,
		index_offset = 0.0,
		index_scale = 1.0,
		turbulence_size = 1.0,
		turbulence_velocity = Vector3.UP,
		turbulence_seed = 0,
		turbulence_time = 0.0,
		turbulence_playing = true,
	},
	AccretionDisk3D =
	{
		black_hole = ^"",
		inner_radius = 0.0,
		outer_radius = 15.0,
		retrograde = false,
		temperature = 6500.0,
		brightness = 1.0,
		banding = 0.0,
		layers = 1,
	},
	Wormhole3D = {throat_radius = 1.0, r_outer = 10.0, other_mouth = ^"", chart = 0},
	RayBeam3D =
	{
		ray_count = 1,
		spread_deg = 0.0,
		width = 0.0,
		max_length = 100.0,
		exclude_parent = true,
		thickness = 0.02,
	},
	FieldProbe3D =
	{show_arrow = true, show_readings = true, arrow_scale = 10.0, arrow_max_length = 3.0},
	FilmCamera3D = {redshift_colors = false, field_grid = true, uses_wormholes = true},
	KinematicCharacterController3D = {uses_wormholes = true},
}

## Each node's path in the level, and the settings that it was given.
var _settings = {}


func test_new_nodes_have_the_documented_defaults():
	for type in DEFAULTS:
		var node = add(ClassDB.instantiate(type))
		check_settings(node, DEFAULTS[type])
		node.free()


func test_constants_keep_the_numbers_that_saved_scenes_hold():
	var models = ["LUNEBURG", "FISHEYE", "EATON", "ROD", "MIRAGE", "SAMPLED", "TURBULENCE"]
	for index in models.size():
		var number = ClassDB.class_get_integer_constant("FieldSource3D", "METRIC_" + models[index])
		check_equal(number, 3 + index, models[index])
	check_equal([Wormhole3D.CHART_ELLIS, Wormhole3D.CHART_PORTAL], [0, 1], "the charts")
	check_equal(FilmCamera3D.VIEW_REDSHIFT, 7, "the redshift view")


func test_a_scene_survives_saving_as_text_and_as_binary():
	var original = _add_level()
	for file_name in ["level.tscn", "level.scn"]:
		_check_copy(load(save_scene(original, file_name)).instantiate(), original)


func test_a_scene_can_be_instantiated_on_another_thread():
	var original = _add_level()
	var path = save_scene(original, "level.tscn")
	var thread = Thread.new()
	thread.start(func(): return load(path).instantiate())
	await until(func(): return not thread.is_alive(), "the thread to end")
	_check_copy(thread.wait_to_finish(), original)


func test_a_duplicate_keeps_every_setting_and_nothing_that_was_drawn():
	var original = _add_level()
	await frames(3)
	var copy = original.duplicate()
	_check_copy(copy, original)
	await frames(3)
	for path in ["Beam", "Probe"]:
		var count = original.get_node(path).get_child_count(true)
		check_equal(copy.get_node(path).get_child_count(true), count, "the parts of " + path)


func test_beams_and_probes_save_nothing_that_they_draw():
	var level = _add_level()
	await frames(3)
	var path = save_scene(level, "level.tscn")
	check_equal(load(path).get_state().get_node_count(), 1 + _settings.size(), "the nodes saved")
	check(not "sub_resource" in FileAccess.get_file_as_string(path), "no mesh or material")


func test_the_hash_follows_every_optical_setting():
	var level = _add_level()
	var original = SceneSnapshot.capture(level).get_hash()
	for path in ["Hole", "Hole/Disk", "Grid", "Haze"]:
		var node = level.get_node(path)
		var defaults = DEFAULTS[node.get_class()]
		for property in _settings[path]:
			if property in defaults and not property in ["turbulence_playing", "black_hole"]:
				node.set(property, defaults[property])
				check(SceneSnapshot.capture(level).get_hash() != original, property + " to count")
				node.set(property, _settings[path][property])
	check_equal(SceneSnapshot.capture(level).get_hash(), original, "the hash once restored")


func _add_level():
	var level = add(Node3D.new(), {name = "Level"}, add_world())
	var hole = {metric_model = 2, spin = -0.75, mass = 0.125}
	var disk = {black_hole = ^"..", inner_radius = 10.0, outer_radius = 20.0, retrograde = true}
	disk.merge({temperature = 4000.0, brightness = 2.0, banding = 0.5, layers = 3})
	var grid = {metric_model = 8, index_grid_size = Vector3i(2, 1, 1), index_offset = 1.0}
	grid.merge({index_scale = 0.25, indices = PackedFloat32Array([0.25, 0.5])})
	var haze = {metric_model = 9, amp = 0.001953125, turbulence_size = 4.0, turbulence_seed = 5}
	haze.merge(
		{turbulence_velocity = Vector3.ONE, turbulence_time = 3.0, turbulence_playing = false}
	)
	var mouth = {position = Vector3(-3, 0, 2), throat_radius = 2.0, r_outer = 4.0, chart = 1}
	var beam = {ray_count = 3, spread_deg = 10.0, width = 0.5, max_length = 20.0, hit_mask = 5}
	beam.merge({exclude_parent = false, color = Color.GREEN, thickness = 0.25})
	var film = {live = false, film_size = Vector2i(12, 9), position = Vector3(0, 1, 8)}
	film.merge({redshift_colors = true, field_grid = false, uses_wormholes = false})
	for row in [
		["Hole", FieldSource3D, hole],
		["Hole/Disk", AccretionDisk3D, disk],
		["Grid", FieldSource3D, grid],
		["Haze", FieldSource3D, haze],
		["Mouth", Wormhole3D, mouth.merged({other_mouth = ^"../Child/Mouth"})],
		["Child", SubViewport, {own_world_3d = true}],
		["Child/Mouth", Wormhole3D, mouth.merged({other_mouth = ^"../../Mouth"})],
		["Beam", RayBeam3D, beam.merged({position = Vector3(2, 1, 4)})],
		["Probe", FieldProbe3D, {position = Vector3.ONE, show_readings = false, arrow_scale = 2.0}],
		["Film", FilmCamera3D, film],
		["Hero", KinematicCharacterController3D, {uses_wormholes = false}],
	]:
		var parent = level.get_node("./" + row[0].get_base_dir())
		add(row[1].new(), row[2].merged({name = row[0].get_file()}), parent).owner = level
		_settings[row[0]] = row[2]
	return level


func _check_copy(copy, original):
	add_world().add_child(copy)
	for path in _settings:
		check_settings(copy.get_node(path), _settings[path])
	check_equal(copy.get_node("Mouth").get_partner(), copy.get_node("Child/Mouth"), "the partner")
	var digest = SceneSnapshot.capture(original).get_hash()
	check_equal(SceneSnapshot.capture(copy).get_hash(), digest, "the hash")
	var expected = original.get_node("Film").render_now().get_data()
	check(copy.get_node("Film").render_now().get_data() == expected, "the same picture")
