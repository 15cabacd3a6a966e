extends "res://support/scene_case.gd"
## The defaults, ranges and saving of the properties that fit the film into a game.

const DEFAULTS = {
	hybrid = false,
	finish_in_frame = false,
	frame_budget_ms = 0.0,
	min_resolution_scale = 0.25,
	adaptive_samples = 0,
	progressive_samples = 0,
	film_projection = 0,
	dome_fov_deg = 180.0,
}
## The least and greatest allowed, then values to refuse.
const RANGES = {
	frame_budget_ms = [0.0, 10_000.0, -1.0, 10_001.0, NAN, INF],
	min_resolution_scale = [0.05, 1.0, 0.04, 1.01, NAN],
	adaptive_samples = [0, 256, -1, 257, 1 << 40],
	progressive_samples = [0, 4096, -1, 4097, 1 << 40],
	film_projection = [0, 2, -1, 3],
	dome_fov_deg = [1.0, 360.0, 0.5, 361.0, NAN],
}


func test_everything_is_off_by_default():
	var film = add(FilmCamera3D.new())
	for key in DEFAULTS:
		check_equal(film[key], DEFAULTS[key], key)


func test_the_ends_of_each_range_are_kept_and_give_a_picture():
	add_box({position = Vector3(0, 0, -3)})
	var film = add_film({film_size = Vector2i(8, 6), live = true})
	for end in 2:
		for key in RANGES:
			film[key] = RANGES[key][end]
			check_near(film[key], RANGES[key][end], 1e-6, key)
		await live_frames(film)
		check_equal(film.render_now().get_size(), Vector2i(8, 6), "the size")


func test_a_value_out_of_range_is_refused_by_name():
	var film = add_film({name = "Eye"})
	for key in RANGES:
		for value in RANGES[key].slice(2):
			film[key] = value
			check_logged_once(["Eye", key])
			check_equal(film[key], DEFAULTS[key], "%s after %s" % [key, value])


func test_they_are_saved_with_a_scene():
	var settings = {
		hybrid = true,
		finish_in_frame = true,
		frame_budget_ms = 12.5,
		min_resolution_scale = 0.5,
		adaptive_samples = 6,
		progressive_samples = 200,
		film_projection = FilmCamera3D.FILM_PROJECTION_DOME,
		dome_fov_deg = 210.0,
	}
	var packed = PackedScene.new()
	packed.pack(add_film(settings))
	var path = "user://film_properties.tscn"
	ResourceSaver.save(packed, path)
	var loaded = add(ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_IGNORE).instantiate())
	DirAccess.remove_absolute(path)
	for key in settings:
		check_equal(loaded[key], settings[key], key)


func test_a_hybrid_film_s_stills_are_whole():
	add_clutter()
	add_black_hole({r_outer = 1.5})
	var film = add_film({position = Vector3(0, 0, 8), film_size = Vector2i(96, 64)})
	var expected = film.render_now().get_data()
	configure(film, {hybrid = true, live = true, current = true})
	await live_frames(film)
	check(film.render_now().get_data() == expected, "the same bytes")
