extends "res://support/hybrid_case.gd"
## Resizing, nested viewports, split screens and pausing, for the whole film and the hybrid.

const RENDERERS = ["forward_plus", "mobile", "gl_compatibility"]
## The mean difference from a still, of 255. A picture with no lens differs by over three, and
## Compatibility's hybrid, which resamples Godot's picture, by over one.
const ALIKE = 1.5


func test_the_picture_follows_the_window_s_size():
	screen = get_window()
	var original = screen.size
	open_scene(self)
	film = add_film({current = true, film_size = Vector2i.ZERO, position = Vector3(0, 0, 4)})
	for is_hybrid in [false, true]:
		configure(film, {live = true, hybrid = is_hybrid})
		for size in [Vector2i(211, 97), Vector2i(90, 150), original]:
			screen.size = size
			await frames(3)
			await _check_shown("%s, hybrid %s" % [size, is_hybrid])


func test_a_viewport_may_be_resized_in_every_frame():
	open_scene()
	for is_hybrid in [false, true]:
		configure(film, {live = true, hybrid = is_hybrid})
		for _frame in 8:
			screen.size = Vector2i(random.randi_range(2, 200), random.randi_range(2, 200))
			await frames(1)
		screen.size = Vector2i(130, 100)
		await _check_shown("hybrid %s" % is_hybrid)


func test_a_hybrid_stays_in_place_with_msaa_and_a_lower_3d_resolution():
	open_scene()
	go_hybrid()
	for change in [{msaa_3d = Viewport.MSAA_4X}, {scaling_3d_scale = 0.75}]:
		configure(screen, change)
		await _check_shown(str(change))


func test_a_picture_shrunk_by_the_budget_still_fills_its_place():
	open_scene()
	configure(film, {live = true, frame_budget_ms = 0.0001, min_resolution_scale = 0.5})
	for is_hybrid in [false, true]:
		film.hybrid = is_hybrid
		await until(
			func(): return film.get_stats().get("resolution_scale", 1.0) < 0.52, "half size"
		)
		await _check_shown("hybrid %s" % is_hybrid, 2.0)


func test_each_half_of_a_split_screen_shows_its_own_film():
	open_scene(self)
	var films = []
	for side in 2:
		var frame = add(
			SubViewportContainer.new(),
			{position = Vector2(80 * side, 0), size = Vector2(80, 120), stretch = true}
		)
		var half = add(SubViewport.new(), {}, frame)
		films.append(
			add_film({live = true, current = true, film_size = Vector2i.ZERO, fov = 50.0}, half)
		)
		films[side].look_at_from_position(Vector3(3.0 * side - 1.0, side, 5), Vector3(0.5, 0, 0))
	for modes in [[false, false], [true, false], [true, true]]:
		for side in 2:
			films[side].hybrid = modes[side]
			await live_frames(films[side], 2)
		var window = await screenshot(get_viewport())
		for side in 2:
			film = films[side]
			var half = window.get_region(Rect2i(80 * side, 0, 80, 120))
			check_alike(film_image(), half, ALIKE, "half %d when hybrid is %s" % [side, modes])


func test_two_hybrid_films_at_one_place_each_show_their_own_layers():
	open_scene()
	add_box(
		{position = Vector3(1, 0, -2.5), layers = 2, material_override = unshaded(Color.RED)},
		screen
	)
	var first = film
	var inset = add(
		SubViewport.new(),
		{size = SIZE, render_target_update_mode = SubViewport.UPDATE_ALWAYS},
		screen
	)
	var second = add_film(
		{fov = film.fov, transform = film.transform, cull_mask = 1, film_size = Vector2i.ZERO},
		inset
	)
	for each in [first, second]:
		configure(each, {live = true, hybrid = true})
	await _check_shown("the first")
	screen = inset
	film = second
	await _check_shown("the second")
	check_equal(
		pixels_of(await godot_image(), Color.RED).size(), 0, "the second's pixels of the box"
	)


func test_a_paused_game_keeps_its_picture_and_goes_on_afterwards():
	open_scene()
	for is_hybrid in [false, true]:
		configure(film, {live = true, hybrid = is_hybrid})
		var before = await settled_image()
		get_tree().paused = true
		await frames(5)
		check_identical(before, await godot_image(), "the paused picture")
		get_tree().paused = false
		lens.position.x -= 1.0
		await _check_shown("after the pause, hybrid %s" % is_hybrid)


func test_a_camera_that_always_processes_may_fly_through_a_paused_game():
	open_scene()
	film.process_mode = Node.PROCESS_MODE_ALWAYS
	get_tree().paused = true
	for is_hybrid in [false, true]:
		configure(film, {live = true, hybrid = is_hybrid})
		film.position.x += 0.8
		await _check_shown("hybrid %s" % is_hybrid)
	get_tree().paused = false


func test_a_paused_viewport_may_be_resized():
	open_scene()
	for is_hybrid in [false, true]:
		configure(film, {live = true, hybrid = is_hybrid})
		await settled_image()
		get_tree().paused = true
		screen.size = screen.size * 5 / 4
		check_alike(film_image(), await godot_image(), 2.0 * ALIKE, "hybrid %s" % is_hybrid)
		get_tree().paused = false


func test_refinement_comes_close_to_a_picture_of_many_samples():
	open_scene()
	for node in add_clutter(screen):
		node.material_override = unshaded(Color.BLACK)
	film.film_size = Vector2i(64, 48)
	var rough = film.render_now()
	var truth = configure(film, {samples = 128}).render_now()
	configure(film, {samples = 1, live = true, progressive_samples = 32, finish_in_frame = true})
	await until(func(): return film.get_stats().samples == 32, "32 samples")
	await frames(2)
	var errors = [rough, film.get_texture().get_image()].map(
		func(image): return Picture.distance(image, truth)
	)
	check(errors[1] < 0.3 * errors[0], "under a third of the error, not %s" % [errors])


func test_a_resting_film_follows_a_change_of_tone_mapping():
	open_scene()
	configure(film, {live = true, progressive_samples = 1, finish_in_frame = true})
	await frames(6)
	environment.tonemap_exposure = 0.4
	await frames(6)
	check_alike(film_image(), await godot_image(), ALIKE, "the darker picture")


func _check_shown(subject, bound = ALIKE):
	var image = await settled_image()
	check_alike(film_image(), image, bound, subject)
