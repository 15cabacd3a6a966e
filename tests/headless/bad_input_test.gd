extends "res://support/optics_case.gd"
## Bad input gets a finite picture or one clear error: no crash, hang, NaN or stream of messages.


func test_a_mesh_with_a_bad_transform_is_left_out_with_one_error():
	await _check_left_out(add_box)


func test_a_field_with_a_bad_transform_is_left_out_with_one_error():
	await _check_left_out(add_black_hole)


func test_a_collider_with_a_bad_transform_is_named_even_with_no_shape():
	messages.tolerate_engine()
	add(CollisionShape3D.new(), {name = "Collider", basis = Basis.from_scale(Vector3.ZERO)})
	capture()
	check_logged_once(["Collider", "scale of zero"])


func test_a_node_returns_when_its_transform_is_fixed():
	messages.tolerate_engine()
	var box = add_box({name = "Box", basis = Basis.from_scale(Vector3.ZERO)})
	var film = add_film()
	film.render_now()
	check_logged_once(["Test/Box"])
	box.basis = Basis.IDENTITY
	film.render_now()
	check_equal(Array(FrameSnapshotBus.get_snapshot().get_instance_paths()), ["Test/Box"], "paths")


func test_a_camera_with_a_bad_transform_gives_no_picture_and_one_error():
	messages.tolerate_engine()
	var poses = _bad_transforms()
	for label in poses:
		var film = add_film({name = label, transform = poses[label]})
		check(film.render_now() == null, "no picture from %s" % label)
		check_logged_once([label])
		film.free()


func test_a_live_camera_with_a_bad_transform_complains_once_and_recovers():
	messages.tolerate_engine()
	var film = add_film({name = "Film", live = true, position = Vector3(NAN, 0, 0)})
	await frames(20)
	check_logged_once(["Film"])
	film.position = Vector3.ZERO
	await live_frames(film)


func test_null_and_empty_meshes_are_left_out_silently():
	for mesh in [null, ArrayMesh.new(), ImmediateMesh.new()]:
		add_mesh(mesh)
	check_equal(capture().get_instance_paths().size(), 0, "the instance count")
	check_finite(add_film({position = Vector3(0, 0, 3)}))


func test_triangles_without_area_leave_the_picture_finite():
	add_mesh(configure(BoxMesh.new(), {size = Vector3(1, 0, 0)}))
	add_mesh(configure(BoxMesh.new(), {size = Vector3.ZERO}))
	add_field()
	check_finite(add_film({position = Vector3(0, 0, 3), film_size = Vector2i(9, 9)}))


func test_conflicting_radii_are_kept_with_a_warning_and_a_finite_picture():
	add_clutter()
	var field = add_field()
	var film = add_film({position = Vector3(0, 0, 8)})
	check(field.get_warnings().is_empty(), "no warning at first")
	for r_inner in [5.0, 7.0]:
		field.r_inner = r_inner
		check_equal(field.r_inner, r_inner, "r_inner")
		check(capture().accel_at(Vector3.ONE).is_finite(), "a finite bend")
		check_finite(film)
	check(not field.get_warnings().is_empty(), "a warning")
	field.r_outer = 8.0
	check(field.get_warnings().is_empty(), "no warning once r_outer has followed")


func test_a_field_refuses_bad_values_and_keeps_the_old_ones():
	var field = add_black_hole({name = "Hole"})
	check_refused(field, "mass", [-1.0, NAN, INF])
	check_refused(field, "r_outer", [0.0, -2.0, NAN, INF])
	check_refused(field, "r_inner", [-1.0, NAN])
	for property in ["amp", "curve_a", "curve_b", "curve_c"]:
		check_refused(field, property, [NAN, INF])
	for property in ["metric_model", "shape_type", "curve_type"]:
		check_refused(field, property, [-1, 99])


func test_a_film_refuses_bad_values_and_keeps_the_old_ones():
	var film = add_film({name = "Film"})
	check_refused(film, "tolerance", [0.0, 0.000001, 0.2, NAN])
	check_refused(film, "samples", [0, -1, 257])
	check_refused(film, "thread_count", [-1])
	check_refused(film, "view", [-1, 99])
	check_refused(film, "film_size", [Vector2i(16385, 1), Vector2i(1, 16385), Vector2i(-1, 8)])


func test_the_ends_of_each_range_are_accepted():
	add_black_hole({mass = 0.0, position = Vector3(0, 0, -8)})
	var film = add_film({film_size = Vector2i.ONE})
	for properties in [{tolerance = 0.00001, samples = 256}, {tolerance = 0.1, samples = 1}]:
		check_finite(configure(film, properties))
	film.film_size = Vector2i(16384, 1)
	check_equal(film.render_now().get_width(), 16384, "the widest picture")


func test_a_camera_inside_the_horizon_sees_black():
	add_clutter()
	add_black_hole({mass = 1.0})
	var film = add_film({environment = plain_environment(Color.WHITE, Color.WHITE)})
	for place in [Vector3(0, 0, -0.3), Vector3.ZERO]:
		film.position = place
		var statuses = Picture.statuses(render(film, FilmCamera3D.VIEW_POSITION))
		check_equal(statuses.count(SceneSnapshot.STATUS_ABSORBED), 32 * 24, "the absorbed rays")
		var image = render(film, FilmCamera3D.VIEW_BEAUTY)
		var black = Picture.pixels(image).map(
			func(pixel): return image.get_pixelv(pixel) == Color.BLACK
		)
		check_share(black, 1.0, "of black pixels")
		check_equal(film.pick(Vector2(3, 3)).status, SceneSnapshot.STATUS_ABSORBED, "the pick")
		check_finite(film)


func test_extreme_fields_give_a_finite_picture():
	add_box({position = Vector3(1, 0, -2)})
	var film = add_film({film_size = Vector2i(3, 3)})
	for properties in [
		{amp = 1.0e6},
		{amp = 50.0, metric_model = FieldSource3D.METRIC_ATTRACT},
		{curve_type = FieldSource3D.CURVE_POWER, curve_a = -2.0},
		{curve_type = FieldSource3D.CURVE_EXPONENTIAL, curve_a = -1000.0},
		{
			metric_model = FieldSource3D.METRIC_BLACK_HOLE,
			mass = 1.0,
			position = Vector3(0, 0, -0.5)
		},
		{
			metric_model = FieldSource3D.METRIC_BLACK_HOLE,
			mass = 100.0,
			position = Vector3(0, 0, -9)
		},
	]:
		var field = add_field(properties)
		check_finite(film)
		field.free()


func test_a_film_outside_the_tree_gives_no_picture_and_one_error():
	var film = FilmCamera3D.new()
	check(film.render_now() == null, "no picture")
	check_logged_once()
	film.free()


func test_only_a_node_in_the_tree_can_be_captured():
	var loose = Node3D.new()
	for node in [null, loose]:
		check(SceneSnapshot.capture(node) == null, "no snapshot of %s" % [node])
		check_logged_once()
	loose.free()


func test_a_ray_needs_a_finite_origin_and_a_direction():
	for ray in [
		[Vector3.ZERO, Vector3.ZERO],
		[Vector3.ZERO, Vector3(NAN, 0, 1)],
		[Vector3(NAN, 0, 0), Vector3.FORWARD],
	]:
		check_equal(capture().trace_ray(ray[0], ray[1]), {}, "the answer for %s" % [ray])
		check_logged_once()


func _bad_transforms():
	return {
		"NanOrigin": Transform3D(Basis.IDENTITY, Vector3(0, NAN, 0)),
		"InfiniteOrigin": Transform3D(Basis.IDENTITY, Vector3(INF, 0, 0)),
		"NanBasis": Transform3D(Basis.from_scale(Vector3(1, NAN, 1)), Vector3.ZERO),
		"ZeroScale": Transform3D(Basis.from_scale(Vector3.ZERO), Vector3.ZERO),
		"FlatScale": Transform3D(Basis.from_scale(Vector3(1, 0, 1)), Vector3.ZERO),
	}


func _check_left_out(maker):
	messages.tolerate_engine()
	add_clutter()
	var film = add_film({position = Vector3(0, 0, 8), live = true})
	var expected = film.render_now().get_data()
	var poses = _bad_transforms()
	for label in poses:
		maker.call({name = label, transform = poses[label]})
	await live_frames(film, 10)
	check(film.render_now().get_data() == expected, "the picture of the valid nodes alone")
	for label in poses:
		check_logged_once(["Test/" + label])
