extends "res://support/scene_case.gd"
## Live frames, and what may happen to a scene while one is being rendered.

## Large enough that a frame is still being rendered when the next process frame begins.
const SLOW_FILM = {live = true, film_size = Vector2i(256, 192), position = Vector3(0, 0.5, 8)}


func test_live_frames_arrive_in_order_on_the_main_thread():
	var film = add_film({live = true})
	check(film.get_texture() == null, "no texture before the first frame")
	var threads = []
	film.frame_rendered.connect(func(_id): threads.append(OS.get_thread_caller_id()))
	var ids = await live_frames(film, 3)
	check(ids[0] < ids[1] and ids[1] < ids[2], "rising frame ids, not %s" % [ids])
	check(ids[2] <= Engine.get_process_frames(), "the ids of frames that have begun")
	check_equal(threads.count(OS.get_main_thread_id()), threads.size(), "the main thread's signals")
	check_equal(film.get_texture().get_size(), Vector2(32, 24), "the texture's size")


func test_the_game_goes_on_while_a_frame_is_rendered():
	_add_busy_scene()
	var film = add_film(SLOW_FILM.merged({samples = 4, thread_count = 1}))
	var lags = []
	film.frame_rendered.connect(func(id): lags.append(Engine.get_process_frames() - id))
	# A film that waited for its picture would deliver every one by the next frame.
	var outlasted = func(): return not lags.is_empty() and lags.max() > 1
	await until(outlasted, "a render that outlasts a process frame")
	check(film.get_texture() != null, "that picture to be kept")


func test_one_texture_holds_each_new_frame_and_an_image_of_it_stays():
	var film = add_film({live = true, environment = plain_environment(Color.RED)})
	await live_frames(film)
	var texture = film.get_texture()
	var first = texture.get_image()
	film.environment.background_color = Color.BLUE
	film.film_size = Vector2i(9, 5)
	await live_frames(film)
	check(film.get_texture() == texture, "the same texture")
	check_equal(texture.get_image().get_size(), Vector2i(9, 5), "the new size")
	check_near(Picture.center(texture.get_image()), Color.BLUE, 0.001, "the new picture")
	check_near(Picture.center(first), Color.RED, 0.001, "the first picture")


func test_live_can_be_switched_on_and_off():
	var film = add_film()
	var ids = []
	film.frame_rendered.connect(func(id): ids.append(id))
	await _idle()
	check_equal(ids, [], "the frames before going live")
	film.live = true
	await live_frames(film)
	film.live = false
	var stopped = Engine.get_process_frames()
	await _idle()
	check(ids.back() <= stopped, "no frame captured after stopping")


func test_the_live_texture_follows_the_film_size():
	var film = add_film({live = true})
	await live_frames(film)
	film.film_size = Vector2i(50, 10)
	await live_frames(film)
	check_equal(film.get_texture().get_size(), Vector2(50, 10), "the texture's size")


func test_a_listener_may_call_back_into_the_film():
	var box = add_box({position = Vector3(0, 0, -3)})
	var film = add_film({live = true})
	var answers = []
	var listener = func(_id):
		film.samples = 2
		answers.append(film.pick(Vector2(16, 12)).node == box and film.get_texture() != null)
		answers.append(film.get_stats().rays > 0 and film.render_now() != null)
	film.frame_rendered.connect(listener)
	await live_frames(film, 2)
	check_share(answers, 1.0, "of calls answered")


func test_render_now_is_not_disturbed_by_a_live_frame():
	_add_busy_scene()
	var film = add_film(SLOW_FILM)
	var expected = film.render_now().get_data()
	await frames(2)
	check(film.render_now().get_data() == expected, "the same bytes")


func test_nodes_may_be_freed_during_a_frame():
	var nodes = _add_busy_scene()
	var film = add_film(SLOW_FILM)
	for index in nodes.size():
		await frames(1)
		if index % 2:
			nodes[index].free()
		else:
			nodes[index].queue_free()
	await live_frames(film)
	var snapshot = FrameSnapshotBus.get_snapshot()
	check_equal(snapshot.get_instance_paths().size(), 0, "the instances left")
	check_equal(snapshot.get_field_paths().size(), 0, "the fields left")


func test_a_node_may_be_freed_as_its_snapshot_is_published():
	var box = add_box({position = Vector3(0, 0, -3)})
	FrameSnapshotBus.published.connect(func(..._arguments): box.free(), CONNECT_ONE_SHOT)
	var image = render(add_film(), FilmCamera3D.VIEW_POSITION)
	check_equal(int(Picture.center(image).a), SceneSnapshot.STATUS_HIT, "the captured box")
	var ray = FrameSnapshotBus.get_snapshot().trace_ray(Vector3.ZERO, Vector3.FORWARD)
	check_equal(ray.status, SceneSnapshot.STATUS_HIT, "the status")
	check(ray.node == null, "no node")


func test_a_film_may_be_freed_as_its_own_snapshot_is_published():
	var film = add_film({live = true})
	var id = film.get_instance_id()
	FrameSnapshotBus.published.connect(func(): film.free(), CONNECT_ONE_SHOT)
	await frames(3)
	check(not is_instance_id_valid(id), "the film to be gone")


func test_a_film_may_be_freed_in_mid_render():
	_add_busy_scene()
	for _attempt in 4:
		var freed_film = add_film(SLOW_FILM)
		await frames(2)
		freed_film.free()
	check(not (await live_frames(add_film({live = true}))).is_empty(), "a later film to render")


func test_a_film_may_leave_the_tree_in_mid_render_and_join_another_world():
	_add_busy_scene()
	var film = add_film(SLOW_FILM)
	await frames(2)
	remove_child(film)
	await frames(2)
	var other = add_world()
	add_box({}, other)
	other.add_child(film)
	await live_frames(film)
	var snapshot = FrameSnapshotBus.get_world_snapshot(other.find_world_3d())
	check_equal(snapshot.get_instance_paths().size(), 1, "the instances of the new world")


func test_the_scene_may_be_changed_in_mid_render():
	for label in ["First", "Second", "Third"]:
		var level = configure(Node3D.new(), {name = label})
		add_clutter(level)
		add_black_hole({name = "Hole"}, level)
		add_film(SLOW_FILM.merged({name = "Film"}), level)
		get_tree().change_scene_to_node(level)
		await get_tree().scene_changed
		await frames(2)
	await live_frames(get_tree().current_scene.get_node("Film"))
	var paths = Array(FrameSnapshotBus.get_snapshot().get_field_paths())
	check_equal(paths, ["Third/Hole"], "the fields")
	get_tree().unload_current_scene()


func _add_busy_scene():
	return add_clutter() + [add_black_hole(), add_field({position = Vector3(2, 0, 0)})]


## Gives a frame that should not be rendered the chance to turn up.
func _idle():
	for _frame in 20:
		OS.delay_msec(2)
		await frames(1)
