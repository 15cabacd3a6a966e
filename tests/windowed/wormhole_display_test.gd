extends "res://support/window_case.gd"
## What is on screen while a film flies into another world, or is shown in another viewport.

const FIRST_WORLD = Color(0.8, 0.4, 0.2)
const OTHER_WORLD = Color(0.2, 0.7, 0.4)
const CLOSE = 0.03


func test_the_window_never_loses_the_picture_on_the_way_there_and_back():
	var child = _add_worlds()
	var film = add_film({live = true, current = true, position = Vector3(0, 0, 1.3)})
	await live_frames(film)
	# The other world fills the middle throughout; the rasteriser would show this one's sky.
	for row in [[-0.2, child], [0.2, self]]:
		for stride in 4:
			film.translate_object_local(Vector3(0, 0, row[0]))
			await RenderingServer.frame_post_draw
			var middle = Picture.center(get_viewport().get_texture().get_image())
			check_near(
				middle, OTHER_WORLD, CLOSE, "the middle in stride %d of %s" % [stride, row[0]]
			)
			await frames(1)
		check_equal(film.get_parent(), row[1], "the parent")


func test_a_film_in_another_world_stays_live_in_the_window_until_it_is_freed():
	var child = _add_worlds()
	var film = add_film({live = true, current = true, position = Vector3(0, 0, 0.9)})
	add(Camera3D.new())
	check(get_node("Gate").carry(film), "the film to be carried")
	child.get_node("Sky").environment.background_color = Color.BLUE
	await live_frames(film)
	check_near(await middle_pixel(get_viewport()), Color.BLUE, CLOSE, "the other world's new sky")
	film.free()
	check_near(await middle_pixel(get_viewport()), FIRST_WORLD, CLOSE, "the plain camera's view")


func test_a_film_is_shown_in_its_display_viewport_at_that_size():
	var child = _add_worlds()
	var screen = add_viewport(Vector2i(50, 30))
	add(Camera3D.new(), {environment = plain_environment(FIRST_WORLD)}, screen)
	var settings = {live = true, current = true, film_size = Vector2i.ZERO}
	var film = add_film(settings.merged({position = Vector3(0, 0, -20)}), child)
	film.display_viewport = screen
	await live_frames(film)
	check_equal(film.get_texture().get_size(), Vector2(50, 30), "the picture's size")
	check_near(await middle_pixel(screen), OTHER_WORLD, CLOSE, "the screen")
	film.display_viewport = null
	check_near(await middle_pixel(screen), FIRST_WORLD, CLOSE, "the screen once it is let go")
	film.display_viewport = screen
	await live_frames(film)
	screen.free()
	await live_frames(film)
	check_equal(film.get_texture().get_size(), Vector2(child.size), "the size once that is freed")


func _add_worlds():
	var child = add_world({size = Vector2i(16, 12)})
	child.render_target_update_mode = SubViewport.UPDATE_DISABLED
	add(WorldEnvironment.new(), {environment = plain_environment(FIRST_WORLD)})
	add(WorldEnvironment.new(), {name = "Sky", environment = plain_environment(OTHER_WORLD)}, child)
	var near = add(Wormhole3D.new(), {name = "Gate", throat_radius = 2.0})
	var far = add(Wormhole3D.new(), {throat_radius = 2.0}, child)
	near.other_mouth = near.get_path_to(far)
	far.other_mouth = far.get_path_to(near)
	return child
