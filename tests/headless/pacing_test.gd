extends "res://support/scene_case.gd"
## When live frames come, and how large: `finish_in_frame`, the budget and progressive refinement.

const SIZE = Vector2i(96, 64)
## With this, each process frame has its picture, so frames can be counted instead of waited for.
const IN_STEP = {
	live = true, finish_in_frame = true, film_size = SIZE, position = Vector3(0, 0.5, 8)
}
const IMPOSSIBLE_MS = 0.0001
const AMPLE_MS = 10_000.0

var _ids = []


func test_a_frame_that_is_waited_for_arrives_in_its_own_process_frame():
	_add_scene()
	var film = add_film(IN_STEP.merged({samples = 4, thread_count = 1}))
	var lags = []
	film.frame_rendered.connect(func(id): lags.append(Engine.get_process_frames() - id))
	await frames(6)
	check(lags.size() >= 5, "a picture in each frame, not %d in 6" % lags.size())
	check_equal(lags.count(0), lags.size(), "the pictures that were not late")


func test_waiting_can_begin_while_a_frame_is_under_way():
	_add_scene()
	var film = _add_watched({finish_in_frame = false, samples = 16, thread_count = 1})
	await frames(2)
	film.finish_in_frame = true
	await frames(3)
	check_equal(_ids.back(), Engine.get_process_frames() - 1, "the latest frame")
	var sorted = _ids.duplicate()
	sorted.sort()
	check_equal(_ids, sorted, "the order of the frames")


func test_with_no_budget_frames_are_whole():
	_add_scene()
	var film = _add_watched()
	await frames(5)
	check_equal(film.get_stats().resolution_scale, 1.0, "the scale")
	check_equal(film.get_stats().region, Rect2i(Vector2i.ZERO, SIZE), "the region")


func test_an_impossible_budget_reaches_the_least_scale_and_an_ample_one_recovers():
	_add_scene()
	var film = _add_watched({frame_budget_ms = IMPOSSIBLE_MS})
	for least in [0.25, 0.5, 0.125]:
		film.min_resolution_scale = least
		await _until_scale(film, least)
		await frames(10)
		check_near(film.get_stats().resolution_scale, least, 0.02, "the scale to stay")
		check_near(film.get_texture().get_size(), SIZE * least, 1.5, "the texture's size")
		check_near(film.get_stats().rays, SIZE.x * SIZE.y * least * least, 150, "the rays")
	film.frame_budget_ms = AMPLE_MS
	await _until_scale(film, 1.0)
	await frames(10)
	check_equal(film.get_texture().get_size(), Vector2(SIZE), "the recovered size")


func test_a_budget_that_is_turned_off_gives_a_whole_frame_at_once():
	var film = _add_watched({frame_budget_ms = IMPOSSIBLE_MS})
	await _until_scale(film, 0.25)
	film.frame_budget_ms = 0.0
	await live_frames(film)
	check_equal(film.get_texture().get_size(), Vector2(SIZE), "the size")


func test_stills_and_picks_keep_the_full_size_under_a_budget():
	var box = add_box({position = Vector3(0, 0.5, 0)})
	var film = _add_watched()
	var expected = film.render_now().get_data()
	configure(film, {frame_budget_ms = IMPOSSIBLE_MS, progressive_samples = 0})
	await _until_scale(film, 0.25)
	check(film.pick(SIZE / 2.0).node == box, "the box in the middle of the full film")
	check(film.render_now().get_data() == expected, "the same still")


func test_a_tiny_film_never_shrinks_to_nothing():
	var film = _add_watched(
		{film_size = Vector2i(3, 1), frame_budget_ms = IMPOSSIBLE_MS, min_resolution_scale = 0.05}
	)
	await frames(40)
	check(film.get_texture().get_width() >= 1 and film.get_texture().get_height() == 1, "a pixel")


func test_refinement_adds_samples_and_then_rests():
	_add_scene()
	var film = _add_watched({progressive_samples = 12, samples = 2})
	var counts = []
	film.frame_rendered.connect(func(_id): counts.append(film.get_stats().samples))
	await frames(30)
	check_equal([counts.front(), counts.back()], [2, 12], "the first and last counts")
	check(
		range(1, counts.size()).all(func(i): return counts[i] > counts[i - 1]),
		"growth: %s" % [counts]
	)
	await _check_rest()


func test_refinement_rests_without_waiting_in_the_frame_too():
	_add_scene()
	var film = _add_watched({progressive_samples = 5, finish_in_frame = false})
	await until(func(): return film.get_stats().get("samples") == 5, "five samples")
	await _check_rest()


func test_every_kind_of_change_starts_the_refinement_again():
	var nodes = _add_scene()
	var film = _add_watched({progressive_samples = 3, environment = plain_environment(Color.GRAY)})
	var material = material_of(Color.RED)
	var lamp = add(OmniLight3D.new())
	var gradient = GradientTexture2D.new()
	gradient.gradient = Gradient.new()
	var changes = [
		[film, {position = Vector3(0, 0.501, 8)}],
		[film, {rotation = Vector3(0, 0.001, 0)}],
		[film, {fov = 60.0}],
		[film, {h_offset = 0.1}],
		[film, {cull_mask = 1}],
		[film, {far = 9.0}],
		[film, {film_size = Vector2i(40, 30)}],
		[film, {tolerance = 0.001}],
		[film, {view = FilmCamera3D.VIEW_ALBEDO}],
		[film, {view = FilmCamera3D.VIEW_BEAUTY}],
		[film, {redshift_colors = true}],
		[film, {film_projection = FilmCamera3D.FILM_PROJECTION_DOME}],
		[film, {dome_fov_deg = 120.0}],
		[film.environment, {background_color = Color.BLUE}],
		[film.environment, {fog_enabled = true}],
		[nodes[1], {position = Vector3.ONE}],
		[nodes[2], {visible = false}],
		[nodes[3], {mesh = BoxMesh.new()}],
		[nodes[0], {material_override = material}],
		[material, {roughness = 0.5}],
		[material, {albedo_texture = gradient}],
		[gradient, {fill_to = Vector2.ONE}],
		[lamp, {light_energy = 2.0}],
		[nodes.back(), {mass = 0.3}],
	]
	await frames(6)
	for change in changes:
		var before = _ids.size()
		configure(change[0], change[1])
		await frames(7)
		check(_ids.size() - before >= 3, "three new frames after %s" % change[1])
		check_equal(film.get_stats().samples, 3, "the samples after %s" % change[1])
	await _check_rest()


func test_asking_for_more_samples_wakes_a_resting_film():
	var film = _add_watched({progressive_samples = 2})
	await frames(6)
	film.progressive_samples = 5
	await frames(8)
	check_equal(film.get_stats().samples, 5, "the samples")
	film.progressive_samples = 0
	check_equal((await live_frames(film, 8)).size(), 8, "the frames with refinement off")


func test_a_still_scene_returns_to_full_size_under_a_budget():
	var nodes = _add_scene()
	var film = _add_watched(
		{progressive_samples = 4, frame_budget_ms = IMPOSSIBLE_MS, finish_in_frame = false}
	)
	var is_least = func():
		nodes[1].rotate_y(0.1)
		return film.get_stats().get("resolution_scale", 1.0) < 0.27
	await until(is_least, "the least scale while something moves")
	await until(
		func(): return film.get_stats().samples >= 4 and film.get_stats().resolution_scale == 1.0,
		"a whole, refined picture"
	)
	check_equal(film.get_texture().get_size(), Vector2(SIZE), "the size")
	await _check_rest()
	await until(is_least, "the least scale once it moves again")


func test_a_game_that_waits_keeps_its_budget_while_nothing_changes():
	var nodes = _add_scene()
	var film = _add_watched({progressive_samples = 4, frame_budget_ms = IMPOSSIBLE_MS})
	for _frame in 5:
		nodes[1].rotate_y(0.1)
		await frames(1)
	await frames(8)
	check_equal(
		[film.get_stats().samples, film.get_stats().resolution_scale],
		[4, 0.25],
		"the samples and scale"
	)


func test_a_still_does_not_depend_on_the_refinement():
	_add_scene()
	var film = _add_watched({progressive_samples = 6})
	var expected = film.render_now().get_data()
	await frames(4)
	check(film.render_now().get_data() == expected, "the same bytes")


func _add_scene():
	return add_clutter() + [add_black_hole({r_outer = 3.0})]


func _add_watched(properties = {}):
	var film = add_film(properties.merged(IN_STEP))
	film.frame_rendered.connect(_ids.append)
	return film


func _until_scale(film, expected):
	var is_reached = func():
		return absf(film.get_stats().get("resolution_scale", 9.0) - expected) < 0.02
	await until(is_reached, "a scale of %s" % expected)


func _check_rest():
	var before = _ids.size()
	for _frame in 10:
		OS.delay_msec(2)
		await frames(1)
	check_equal(_ids.size() - before, 0, "the frames while nothing changes")
