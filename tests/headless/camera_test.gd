extends "res://support/scene_case.gd"
## The film's views, and the camera settings that it honours.


func test_every_view_is_a_finite_float_image_of_the_film_size():
	add_clutter()
	add_black_hole()
	var film = add_film({position = Vector3(0, 0, 8), film_size = Vector2i(37, 19)})
	for view in range(FilmCamera3D.VIEW_BEAUTY, FilmCamera3D.VIEW_REDSHIFT + 1):
		var image = render(film, view)
		check_equal(image.get_format(), Image.FORMAT_RGBAF, "the format of view %d" % view)
		check_equal(image.get_size(), Vector2i(37, 19), "the size of view %d" % view)
		check(Picture.is_all_finite(image), "finite pixels in view %d" % view)


func test_a_film_size_of_zero_follows_the_viewport():
	var viewport = add_world()
	var film = add_film({film_size = Vector2i.ZERO}, viewport)
	for size in [Vector2i(40, 30), Vector2i(21, 50)]:
		viewport.size = size
		check_equal(film.render_now().get_size(), size, "the size")


func test_rays_leave_the_camera_as_godot_projects_them():
	var size = Vector2i(12, 7)
	var film = add_film({film_size = size, fov = 62.0}, add_world({size = size}))
	film.transform = Transform3D(random_rotation(), random_vector(5.0))
	for aspect in [Camera3D.KEEP_HEIGHT, Camera3D.KEEP_WIDTH]:
		film.keep_aspect = aspect
		var image = render(film, FilmCamera3D.VIEW_POSITION)
		for pixel in Picture.pixels(image):
			var expected = film.project_ray_normal(Vector2(pixel) + Vector2(0.5, 0.5))
			check_near(Picture.xyz(image.get_pixelv(pixel)), expected, 0.0001, "pixel %s" % pixel)


func test_orthogonal_rays_start_on_the_plane_of_the_camera():
	add_wall(20.0, {position = Vector3(0, 0, -3)})
	var film = add_film({projection = Camera3D.PROJECTION_ORTHOGONAL, size = 8.0, near = 1.0})
	film.film_size = Vector2i(4, 2)
	for row in [
		[Camera3D.KEEP_HEIGHT, Vector3(-6, 2, -3)], [Camera3D.KEEP_WIDTH, Vector3(-3, 1, -3)]
	]:
		film.keep_aspect = row[0]
		var corner = render(film, FilmCamera3D.VIEW_POSITION).get_pixel(0, 0)
		check_near(Picture.xyz(corner), row[1], 0.001, "the top left hit")
	check_near(render(film, FilmCamera3D.VIEW_LENGTH).get_pixel(0, 0).r, 3.0, 0.001, "the length")


func test_the_normal_view_is_smooth_and_in_world_space():
	add_mesh(SphereMesh.new(), {basis = random_rotation()})
	var film = add_film({fov = 30.0})
	film.look_at_from_position(Vector3(2, 1, 1), Vector3.ZERO)
	var positions = render(film, FilmCamera3D.VIEW_POSITION)
	var normals = render(film, FilmCamera3D.VIEW_NORMAL)
	var radial = []
	for pixel in Picture.pixels(normals):
		var normal = Picture.xyz(normals.get_pixelv(pixel))
		var ending = positions.get_pixelv(pixel)
		if int(ending.a) == SceneSnapshot.STATUS_HIT:
			# The faces of this sphere lean by up to 0.07 from the radius.
			radial.append(normal.distance_to(Picture.xyz(ending).normalized()) < 0.01)
		else:
			check_equal(normal, Vector3.ZERO, "the normal of a miss")
	check_share(radial, 0.99, "of normals along the radius")


func test_the_normal_of_a_back_face_is_turned_toward_the_ray():
	var material = material_of(Color.WHITE, {cull_mode = BaseMaterial3D.CULL_DISABLED})
	add_wall(2.0, {position = Vector3(0, 0, -3), material_override = material}).rotate_y(PI)
	var normal = Picture.xyz(Picture.center(render(add_film(), FilmCamera3D.VIEW_NORMAL)))
	check_near(normal, Vector3.BACK, 0.001, "the normal")


func test_the_instance_view_indexes_the_instance_paths():
	add_box({name = "B", position = Vector3(-2, 0, -3)})
	add_box({name = "A", position = Vector3(2, 0, -3)})
	var film = add_film({projection = Camera3D.PROJECTION_ORTHOGONAL, size = 2.0})
	film.film_size = Vector2i(3, 1)
	var image = render(film, FilmCamera3D.VIEW_INSTANCE)
	check_equal([0, 1, 2].map(func(x): return image.get_pixel(x, 0).r), [1.0, -1.0, 0.0], "the row")
	check_equal(int(image.get_pixel(0, 0).g), film.pick(Vector2(0.5, 0.5)).scene_id, "the scene id")


func test_length_near_and_far_count_along_the_curved_path():
	# The ray runs a quarter of a circle of radius 2: an arc of 3.14 on a chord of 2.83.
	var pull = add_field({metric_model = FieldSource3D.METRIC_ATTRACT, amp = 0.5})
	pull.curve_type = FieldSource3D.CURVE_POLYNOMIAL
	add_wall(1.0, {position = Vector3(0, 0.1, -2), rotation = Vector3(0, PI / 2.0, 0)})
	var film = add_film({position = Vector3(2, 0, 0), film_size = Vector2i.ONE, tolerance = 0.0005})
	check_near(Picture.center(render(film, FilmCamera3D.VIEW_LENGTH)).r, PI, 0.007, "the length")
	film.near = 3.0
	check_equal(_instance_seen(film), 0, "the instance beyond a near of 3")
	configure(film, {near = 0.05, far = 3.0})
	check_equal(_instance_seen(film), -1, "the instance beyond a far of 3")


func test_the_steps_view_counts_more_work_at_a_finer_tolerance():
	add_black_hole()
	var film = add_film({position = Vector3(1.5, 0, 8), film_size = Vector2i.ONE})
	var steps = []
	for tolerance in [0.05, 0.00002]:
		film.tolerance = tolerance
		steps.append(Picture.center(render(film, FilmCamera3D.VIEW_STEPS)).r)
	check(0.0 < steps[0] and steps[0] < steps[1], "a rising count of steps, not %s" % [steps])


func test_near_and_far_hide_geometry():
	add_wall(9.0, {name = "A", position = Vector3(0, 0, -2)})
	add_wall(9.0, {name = "B", position = Vector3(0, 0, -6)})
	var film = add_film({film_size = Vector2i.ONE})
	check_equal(_instance_seen(film), 0, "the nearer wall")
	film.near = 3.0
	check_equal(_instance_seen(film), 1, "the wall beyond near")
	check_equal(film.pick(Vector2(0.5, 0.5)).node, get_node("B"), "the wall picked")
	film.far = 5.0
	check_equal(_status_seen(film), SceneSnapshot.STATUS_ESCAPED, "the status between the walls")


func test_near_and_far_do_not_hide_fields():
	add_black_hole({position = Vector3(0, 0, -20)})
	var film = add_film({film_size = Vector2i.ONE, far = 5.0})
	check_equal(_status_seen(film), SceneSnapshot.STATUS_ABSORBED, "a hole beyond far")
	configure(film, {far = 100.0, near = 50.0})
	check_equal(_status_seen(film), SceneSnapshot.STATUS_ABSORBED, "a hole before near")


func test_the_cull_mask_hides_other_layers():
	add_wall(9.0, {name = "A", position = Vector3(0, 0, -2), layers = 1})
	add_wall(9.0, {name = "B", position = Vector3(0, 0, -6), layers = 1 << 19})
	var film = add_film({film_size = Vector2i.ONE, cull_mask = 1 << 19})
	check_equal(_instance_seen(film), 1, "the instance on the last layer")
	check_equal(film.pick(Vector2(0.5, 0.5)).node, get_node("B"), "the wall picked")
	film.cull_mask = 2
	check_equal(_instance_seen(film), -1, "the instance on an empty layer")


func test_samples_average_over_the_area_of_a_pixel():
	# The wall covers the left pixel and a quarter of the middle one.
	add_wall(10.0, {position = Vector3(-5.25, 0, -2), material_override = unshaded(Color.WHITE)})
	var film = add_film({projection = Camera3D.PROJECTION_ORTHOGONAL, size = 1.0})
	configure(film, {film_size = Vector2i(3, 1), environment = plain_environment(Color.BLACK)})
	check_near(film.render_now().get_pixel(1, 0).r, 0.0, 0.0001, "one sample at the centre")
	film.samples = 64
	var image = film.render_now()
	check_near(image.get_pixel(0, 0).r, 1.0, 0.0001, "the covered pixel")
	check_near(image.get_pixel(1, 0).r, 0.25, 0.06, "the pixel on the edge")
	check_near(image.get_pixel(2, 0).r, 0.0, 0.0001, "the clear pixel")


func test_a_mouse_position_is_converted_for_picking():
	var viewport = add_world({size = Vector2i(200, 100)})
	var box = add_box({position = Vector3(3, 1, -6)}, viewport)
	var film = add_film({film_size = Vector2i(50, 25)}, viewport)
	check_near(film.viewport_to_film(Vector2(100, 20)), Vector2(25, 5), 0.001, "the film position")
	film.render_now()
	var mouse = film.unproject_position(box.position)
	check_equal(film.pick(film.viewport_to_film(mouse)).node, box, "the node under the mouse")


func test_a_viewport_s_2d_size_changes_neither_the_picture_nor_what_is_under_the_mouse():
	var viewport = add_world({size = Vector2i(80, 40), size_2d_override = Vector2i(30, 90)})
	var film = add_film({film_size = Vector2i.ZERO}, viewport)
	var changes = [
		{size_2d_override_stretch = false},
		{size_2d_override_stretch = true},
		{global_canvas_transform = Transform2D(0.3, Vector2(2, 1), 0.0, Vector2(7, -4))},
	]
	for change in changes:
		configure(viewport, change)
		check_equal(film.render_now().get_size(), viewport.size, "the size with %s" % change)
		var mouse = viewport.get_final_transform().affine_inverse() * Vector2(61, 13)
		check_near(film.viewport_to_film(mouse), Vector2(61, 13), 0.001, "the film position")


func test_stats_describe_the_last_render():
	add_black_hole()
	var film = add_film({position = Vector3(0, 0, 8), samples = 3, thread_count = 2})
	film.render_now()
	var stats = film.get_stats()
	check_equal(stats.rays, 32 * 24 * 3, "the rays")
	check_equal(stats.threads, 2, "the threads")
	check(stats.steps > 0, "some steps")
	check(stats.snapshot_ms >= 0.0 and stats.render_ms >= 0.0, "both times")
	check(not stats.simd.is_empty(), "the name of the vector level")


func _instance_seen(film):
	return int(Picture.center(render(film, FilmCamera3D.VIEW_INSTANCE)).r)


func _status_seen(film):
	return int(Picture.center(render(film, FilmCamera3D.VIEW_POSITION)).a)
