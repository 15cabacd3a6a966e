extends "res://support/optics_case.gd"
## Hundreds of fields at once, apart and overlapping.

const Integrator = preload("res://support/integrator.gd")

const LUNEBURG = FieldSource3D.METRIC_LUNEBURG
## `trace_ray` is slow among overlapping fields, so it checks one pixel in this many.
const STRIDE = 37


func test_each_of_a_thousand_small_lenses_bends_its_own_pixel():
	var film = add_film({film_size = Vector2i(40, 25), tolerance = FINE})
	configure(film, {projection = Camera3D.PROJECTION_ORTHOGONAL, size = 25.0})
	var exits = {}
	for pixel in Picture.pixels(film.render_now()):
		var offset = random_vector(0.3) * Vector3(1, 1, 0)
		var place = Picture.ray(film, pixel).origin + offset * 0.2 + Vector3(0, 0, -5)
		add_field({metric_model = LUNEBURG, r_outer = 0.2, position = place})
		exits[pixel] = escape(offset + Vector3.FORWARD * sqrt(1.0 - offset.length_squared()))
	var image = render(film, FilmCamera3D.VIEW_POSITION)
	var snapshot = capture()
	var filmed = []
	var traced = []
	for pixel in exits:
		filmed.append(agrees(image.get_pixelv(pixel), exits[pixel]))
		var ray = snapshot.trace_ray(Picture.ray(film, pixel).origin, Vector3.FORWARD)
		traced.append(ray.direction.distance_to(exits[pixel].direction) < TRACE_ERROR)
	check_share(filmed, 1.0, "of pixels bent by their lens")
	check_share(traced, 1.0, "of rays bent by their lens")


func test_the_film_agrees_with_trace_ray_among_hundreds_of_small_fields():
	add_clutter()
	for index in 400:
		var field = add_field({transform = random_pose(5.0), metric_model = index % 8})
		configure(field, {r_outer = random.randf_range(0.1, 0.4), mass = 0.005})
		field.shape_type = int(index % 8 in [0, 6, 7])
	var film = add_film({position = Vector3(0, 0.5, 9), fov = 60.0, tolerance = FINE})
	check_film_agrees(film, "among small fields", 0.95)


func test_a_ray_meets_every_one_of_a_long_row_of_fields():
	# Each rod is half a period long, so it mirrors the ray about the axis.
	var rod = {metric_model = FieldSource3D.METRIC_ROD, shape_type = FieldSource3D.SHAPE_BOX}
	rod.merge({r_outer = 1.0, amp = PI / 2.0})
	for index in 41:
		add_field(rod.merged({position = Vector3(0, 0, -2.0 * index - 2.0)}))
	add_wall(4.0, {position = Vector3(0, 0, -83)})
	var expected = hit(Vector3(-0.5, 0, -83))
	check_both(Vector3(0.5, 0, 0), Vector3.FORWARD, expected, "41 rods")


func test_many_overlapping_lenses_follow_the_law():
	var law = Integrator.new()
	for _index in 40:
		var settings = {metric_model = FieldSource3D.METRIC_ROD, amp = 0.05, r_outer = 2.5}
		law.add_lens(add_field(settings.merged({transform = random_pose(0.5)})))
	var origin = Vector3(1, 0.5, 1)
	var exit = law.follow(origin, Vector3.FORWARD, 4.5).direction
	check_both(origin, Vector3.FORWARD, escape(exit), "40 rods")


func test_overlapping_fields_are_within_tolerance_with_and_without_the_grid():
	add_clutter()
	_add_cloud()
	var film = _add_wide_film()
	var steps = []
	for field_grid in [false, true]:
		film.field_grid = field_grid
		check_film_agrees(film, "with field_grid %s" % field_grid, 0.97, STRIDE)
		steps.append(film.get_stats().steps)
	check(steps[1] < steps[0], "the grid to save steps, not %s" % [steps])


func test_the_grid_keeps_small_and_singular_fields_sharp():
	_add_cloud()
	add_black_hole({mass = 0.2, r_outer = 3.0, position = Vector3(2, 0, 0)})
	add_field({metric_model = LUNEBURG, r_outer = 1.0, position = Vector3(-1, 0, 5)})
	var statuses = check_film_agrees(_add_wide_film(), "with the grid", 0.97, STRIDE)
	check(ABSORBED in statuses, "the hole's shadow")


func test_a_still_shows_the_fields_as_they_are_now():
	var fields = _add_cloud()
	var film = _add_wide_film()
	film.live = true
	await live_frames(film, 2)
	film.live = false
	for field in fields:
		field.amp *= -1.0
	fields.pop_back().free()
	film.position.x += 3.0
	check_film_agrees(film, "after an edit", 0.97, STRIDE)

	var expected = film.render_now().get_data()
	var fresh = configure(_add_wide_film(), {transform = film.transform, thread_count = 1})
	var image = render(fresh, FilmCamera3D.VIEW_POSITION)
	check(image.get_data() == expected, "the same bytes from a new film on one thread")


func _add_cloud():
	var fields = []
	for index in 50:
		var field = add_field({position = random_vector(4.0), r_outer = random.randf_range(6, 9)})
		configure(
			field, {metric_model = int(index % 4 > 0), amp = random.randf_range(0.002, 0.008)}
		)
		fields.append(configure(field, {curve_type = FieldSource3D.CURVE_POWER, curve_a = 2.0}))
	return fields


## A film with enough pixels to make a grid worthwhile.
func _add_wide_film():
	return add_film({position = Vector3(0, 0.5, 9), fov = 60.0, film_size = Vector2i(48, 36)})
