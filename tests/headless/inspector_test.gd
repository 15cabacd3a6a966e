extends "res://support/scene_case.gd"
## What the inspector hides must be what has no effect.

const CHANGES = {
	mass = 0.4,
	spin = 0.7,
	amp = 0.3,
	r_inner = 1.0,
	curve_a = 0.4,
	curve_b = 0.2,
	curve_c = 0.2,
	mode_flags = 1,
	index_offset = 0.5,
	index_scale = 2.0,
	turbulence_size = 2.0,
	turbulence_seed = 5,
	turbulence_time = 2.0,
	turbulence_velocity = Vector3.ONE,
}


func test_a_field_shows_a_property_exactly_when_it_changes_a_ray():
	for model in 10:
		for curve in 5:
			for property in CHANGES:
				var field = _add_busy_field(model, curve)
				var before = _exit_direction()
				field[property] = CHANGES[property]
				var matters = _exit_direction().distance_to(before) > 1e-6
				var subject = "%s for model %d, curve %d" % [property, model, curve]
				check_equal(_is_shown(field, property), matters, "whether it shows " + subject)
				field.free()


func test_a_hidden_property_is_still_saved():
	var scene = PackedScene.new()
	scene.pack(add_field({mass = 2.0, turbulence_seed = 9}))
	var copy = add(scene.instantiate())
	check(not _is_shown(copy, "mass"), "a repelling field to hide its mass")
	check_equal([copy.mass, copy.turbulence_seed], [2.0, 9], "the hidden values")


func test_other_classes_hide_what_another_setting_overrules():
	var cases = [
		[add_film(), "film_projection", FilmCamera3D.FILM_PROJECTION_DOME, "fov", "dome_fov_deg"],
		[add_film({live = true}), "view", FilmCamera3D.VIEW_STEPS, "samples", ""],
		[add_film({live = true}), "frame_budget_ms", 5.0, "", "min_resolution_scale"],
		[add(Wormhole3D.new()), "chart", Wormhole3D.CHART_PORTAL, "bounded", ""],
		[add(Wormhole3D.new()), "bounded", true, "", "r_outer"],
		[add(TerrainProvider3D.new()), "descriptor", HeightmapDescriptor.new(), "cell_size", ""],
		[add(TerrainProvider3D.new()), "collision_enabled", true, "", "collision_layer"],
		[HeightmapDescriptor.new(), "noise", FastNoiseLite.new(), "octaves", ""],
		[HeightmapData.new(), "file", "res://a.R16", "", "raw_size"],
	]
	for case in cases:
		for is_set in [false, true]:
			if is_set:
				case[0][case[1]] = case[2]
			if case[3]:
				check_equal(_is_shown(case[0], case[3]), not is_set, "showing " + case[3])
			if case[4]:
				check_equal(_is_shown(case[0], case[4]), is_set, "showing " + case[4])


func _add_busy_field(model, curve):
	var ramp = Curve.new()
	ramp.add_point(Vector2(0, 1))
	ramp.add_point(Vector2(1, 0))
	var field = add_field({metric_model = model, curve_type = curve, custom_curve = ramp})
	configure(field, {curve_a = 0.5, curve_b = -0.1, turbulence_time = 1.0, index_offset = 1.0})
	return configure(field, {index_grid_size = Vector3i(2, 1, 1), indices = [0.0, 0.2]})


func _exit_direction():
	return capture().trace_ray(Vector3(2, 0.7, 9), Vector3.FORWARD).direction


func _is_shown(object, property):
	var info = object.get_property_list().filter(func(it): return it.name == property)[0]
	return info.usage & PROPERTY_USAGE_EDITOR != 0
