extends "res://support/terrain_case.gd"
## Workers are made to panic in each kind of work. The runner fails on any message beyond the one.

const SampleScene = preload("res://processes/sample_scene.gd")
## More than there are threads, so that all of them panic.
const MANY = 1000


func test_a_still_fails_once_and_the_next_is_whole():
	var film = add(SampleScene.new()).film
	var expected = film.render_now().get_data()
	check_equal(_with_panics(film.render_now, "FilmCamera3D"), null, "the picture")
	check(film.render_now().get_data() == expected, "the same picture as before")


func test_a_live_film_fails_once_and_its_next_frame_is_whole():
	var film = add(SampleScene.new()).film
	configure(film, {live = true, finish_in_frame = true})
	await live_frames(film)
	var expected = film.get_texture().get_image().get_data()
	_inject_panics(MANY)
	await frames(3)
	_check_one_error("FilmCamera3D")
	var ids = []
	film.frame_rendered.connect(ids.append)
	await frames(1)
	check_equal(ids.size(), 1, "the pictures in the next frame")
	check(film.get_texture().get_image().get_data() == expected, "the same picture as before")


func test_a_batch_of_rays_and_a_beam_fail_once_and_then_work():
	add_wall(10.0, {position = Vector3(0, 0, -5)})
	var directions = range(100).map(func(_index): return Vector3.FORWARD)
	var trace = func(): return capture().trace_rays([Vector3.ZERO], directions)
	check_equal(_with_panics(trace, "trace_rays"), {}, "the endings")
	check_equal(trace.call().status.count(SceneSnapshot.STATUS_HIT), 100, "the hits")
	var beam = add(RayBeam3D.new(), {ray_count = 100})
	_with_panics(beam.force_update, "RayBeam3D")
	beam.force_update()
	check(beam.is_hitting(99), "the beam to hit")


func test_a_terrain_s_build_fails_once_and_can_be_asked_for_again():
	for resolution in [129, 1025]:
		var descriptor = recipe({resolution = resolution})
		var build = func(): return HeightmapData.from_descriptor(descriptor)
		check_equal(_with_panics(build, "HeightmapData"), null, "the heights")
		check_equal(build.call().get_size(), Vector2i.ONE * resolution, "the size")


func test_a_batch_of_heights_fails_once_and_then_works():
	var terrain = add(TerrainProvider3D.new(), {descriptor = recipe()})
	var points = PackedVector2Array()
	points.resize(200_000)
	var expected = terrain.get_heights(points)
	check(is_nan(_with_panics(terrain.get_heights.bind(points), "get_heights")[0]), "no height")
	check(terrain.get_heights(points) == expected, "the same heights as before")


func test_a_crowd_s_step_fails_once_and_the_next_moves_everyone():
	var crowd = add(CharacterCrowd3D.new(), {thread_count = 3})
	crowd.positions = range(2000).map(func(index): return Vector3(index, 5, 0))
	_with_panics(crowd.step.bind(0.1), "CharacterCrowd3D")
	crowd.step(0.1)
	check(Array(crowd.positions).all(func(feet): return feet.y < 5.0), "all to fall")


func _with_panics(work, subject):
	_inject_panics(MANY)
	var result = work.call()
	_check_one_error(subject)
	return result


func _check_one_error(subject):
	check(_inject_panics(0) < MANY, "a worker to have panicked")
	check_logged_once([subject, "a worker panicked", "this fault was injected", ".rs:"])


func _inject_panics(count):
	return ClassDB.class_call_static("GeodesicFaultInjection", "arm", count)
