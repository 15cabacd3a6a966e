extends "res://support/optics_case.gd"
## Light and cameras in flat mouths.

const FAR = Vector3(40, 0, 0)
const SIZE = Vector2(2, 3)

var _mouths
var _walls


func test_a_ray_goes_through_a_mouth_that_is_level_with_its_wall():
	for shape in [Wormhole3D.SHAPE_RECTANGLE, Wormhole3D.SHAPE_ELLIPSE]:
		_build(shape)
		var target = add_box({position = FAR + Vector3(-5, 0.5, -0.4)})
		var snapshot = capture()
		var through = snapshot.trace_ray(Vector3(0.4, 0.5, 3), Vector3.FORWARD)
		check_equal(through.node, target, "what a ray in the middle meets")
		check_near(through.position, FAR + Vector3(-4.5, 0.5, -0.4), 1e-4, "where")
		var corner = snapshot.trace_ray(Vector3(0.95, 1.45, 3), Vector3.FORWARD)
		check_equal(
			corner.node == _walls[0], shape == Wormhole3D.SHAPE_ELLIPSE, "whether a corner is wall"
		)
		check_equal(
			snapshot.trace_ray(Vector3(1.05, 0, 3), Vector3.FORWARD).node, _walls[0], "beside it"
		)
		check_near(snapshot.get_wormholes()[0].size, SIZE, 1e-5, "its size in a snapshot")
		check_film_agrees(
			add_film(
				{
					film_size = Vector2i(64, 48),
					transform = aim(Vector3(1, 1, 4), Vector3(-0.2, -0.2, -1))
				}
			),
			"the film"
		)


func test_from_behind_it_is_not_there():
	_build(Wormhole3D.SHAPE_RECTANGLE)
	_walls[0].free()
	check_both(Vector3(0.2, 0.1, -4), Vector3.BACK, escape(Vector3.BACK), "a ray from behind")


func test_two_that_face_each_other_show_each_other_until_the_limit():
	_build(Wormhole3D.SHAPE_RECTANGLE)
	_mouths[1].transform = Transform3D(Basis(Vector3.UP, PI), Vector3.BACK * 6)
	var slanted = capture().trace_ray(Vector3(0, 0, 3), Vector3(0.03, 0, -1))
	check_equal([slanted.crossings.size(), slanted.node], [6, _walls[0]], "a slanted ray")
	var straight = capture().trace_ray(Vector3(0, 0, 3), Vector3.FORWARD)
	check_equal(straight.crossings.size(), Wormhole3D.MAX_CROSSINGS, "a straight ray's crossings")
	check_film_agrees(
		add_film({film_size = Vector2i(64, 48), position = Vector3(0.3, 0.2, 4)}), "the film"
	)


func test_a_beam_goes_through():
	_build(Wormhole3D.SHAPE_ELLIPSE)
	var target = add_box({position = FAR + Vector3.LEFT * 5})
	var beam = add(RayBeam3D.new(), {position = Vector3.BACK * 3})
	await frames(3)
	check_equal(beam.get_hit_node(), target, "what the beam meets")


func test_a_thing_that_is_half_through_is_seen_on_both_sides_and_not_behind_the_wall():
	_build(Wormhole3D.SHAPE_RECTANGLE)
	var box = add_box({position = Vector3.BACK * 0.1})
	check_near(
		_seen_at(FAR + Vector3.LEFT * 4, Vector3.RIGHT),
		FAR + Vector3.LEFT * 0.402,
		1e-3,
		"the far half"
	)
	check_near(
		_seen_at(Vector3.BACK * 4, Vector3.FORWARD), Vector3.BACK * 0.6, 1e-3, "the near half"
	)
	check_near(
		_seen_at(Vector3.FORWARD * 4, Vector3.BACK),
		Vector3.FORWARD * 0.1,
		1e-3,
		"the back of the wall"
	)
	var film = add_ray_film(FAR + Vector3.LEFT * 4, Vector3.RIGHT)
	check_equal(film.pick(Vector2(film.film_size) / 2.0).node, box, "what is picked")


func test_all_the_meshes_of_a_body_in_the_opening_go_through():
	_build(Wormhole3D.SHAPE_RECTANGLE)
	var character = add(KinematicCharacterController3D.new(), {position = Vector3(0, -0.9, 0.2)})
	add_box({position = Vector3(0, 0.9, -1)}, character)
	for _frame in 3:
		await get_tree().physics_frame
	check_near(
		_seen_at(FAR + Vector3.LEFT * 4, Vector3.RIGHT),
		FAR + Vector3.LEFT * 1.302,
		1e-3,
		"what it holds out"
	)


func test_a_camera_flies_through_with_no_bad_frame():
	_build(Wormhole3D.SHAPE_RECTANGLE)
	for look in [Basis.IDENTITY, Basis(Vector3.UP, PI), Basis(Vector3.UP, 1.4)]:
		var film = add_film(
			{
				film_size = Vector2i(16, 12),
				live = true,
				transform = Transform3D(look, Vector3(0.2, 0.1, 0.0512))
			}
		)
		await frames(2)
		var move = func():
			film.translate(look.inverse() * Vector3.FORWARD * 0.01)
			await frames(2)
		await _check_smooth(film, move)
		check_near(film.position, FAR + Vector3(-0.0508, 0.1, -0.2), 1e-3, "its place")
		film.free()


func test_a_camera_ahead_of_a_character_or_behind_it_has_no_bad_frame():
	_build(Wormhole3D.SHAPE_RECTANGLE)
	for ahead in [0.03, -2.0]:
		var character = add(
			KinematicCharacterController3D.new(),
			{
				position = Vector3(0.1, -0.9, 0.0512),
				gravity = 0.0,
				default_ground = false,
				move_velocity = Vector3.FORWARD
			}
		)
		var film = add_film(
			{film_size = Vector2i(16, 12), position = Vector3(0, 1.5, -ahead)}, character
		)
		await _check_smooth(film, character.step.bind(0.01))
		check_near(character.position.x, FAR.x - 0.0508, 1e-3, "the character's X")
		character.free()


func test_bad_values_are_refused_and_a_sphere_cannot_be_its_partner():
	_build(Wormhole3D.SHAPE_RECTANGLE)
	check_refused(_mouths[0], "shape", [-1, 3])
	check_refused(
		_mouths[0], "size", [Vector2(0, 1), Vector2(1, -1), Vector2(5, NAN), Vector2(INF, 1)]
	)
	check_no_warning(_mouths[0], "a flat pair")
	_mouths[1].shape = Wormhole3D.SHAPE_SPHERE
	check_warned(_mouths[0], "a flat mouth and a sphere", "same shape")


## The first mouth faces +Z at the origin, and the second faces -X. Each is level with a thin wall.
func _build(shape):
	for child in get_children():
		child.free()
	var places = [Transform3D.IDENTITY, Transform3D(Basis(Vector3.UP, -PI / 2.0), FAR)]
	_mouths = places.map(
		func(place): return add(Wormhole3D.new(), {shape = shape, size = SIZE, transform = place})
	)
	var slab = configure(BoxMesh.new(), {size = Vector3(9, 9, 0.1)})
	_walls = places.map(
		func(place):
			return add_mesh(slab, {transform = place.translated_local(Vector3.FORWARD * 0.05)})
	)
	link_mouth(_mouths[0], _mouths[1])
	link_mouth(_mouths[1], _mouths[0])


func _seen_at(origin, direction):
	return Picture.xyz(pixel_along(origin, direction, FilmCamera3D.VIEW_POSITION))


## Ten moves of a centimetre must each leave nearly every pixel as it was.
func _check_smooth(film, move):
	for side in [Vector3.ZERO, FAR]:
		add_mesh(
			configure(SphereMesh.new(), {radius = 12.0, height = 24.0, flip_faces = true}),
			{position = side}
		)
	var last = render(film, FilmCamera3D.VIEW_POSITION).get_data().to_vector4_array()
	for stride in 10:
		await move.call()
		var now = render(film, FilmCamera3D.VIEW_POSITION).get_data().to_vector4_array()
		var kept = range(now.size()).map(
			func(pixel): return now[pixel].distance_to(last[pixel]) < 0.2
		)
		check_share(kept, 0.9, "of pixels that stay in stride %d" % stride)
		last = now
