extends "res://support/optics_case.gd"
## A camera that flies through a wormhole, and the picture on the way.

const ELLIS = Wormhole3D.CHART_ELLIS
const PORTAL = Wormhole3D.CHART_PORTAL
const FAR = Vector3(60, 0, 0)
const STRIDE = 0.04
## The most that a pixel's exit may turn in one stride.
const SMOOTH = 0.12

var _mouths
var _crossed = []


func test_the_picture_has_no_jump_through_an_ellis_throat():
	await _check_flights(ELLIS, 2.0, Vector3.FORWARD)


func test_the_picture_has_no_jump_through_a_portal():
	await _check_flights(PORTAL, 2.0, Vector3.FORWARD)


func test_the_picture_has_no_jump_between_mouths_of_different_sizes():
	await _check_flights(ELLIS, 3.0, Vector3.FORWARD)
	await _check_flights(PORTAL, 3.0, Vector3.FORWARD)


func test_the_picture_has_no_jump_for_a_camera_that_looks_back():
	await _check_flights(ELLIS, 2.0, Vector3.BACK)
	await _check_flights(PORTAL, 2.0, Vector3.BACK)


func test_a_camera_near_the_rim_of_a_portal_goes_where_it_is_looking():
	for offset in [0.6, 0.75, 0.95]:
		_replace_mouths(PORTAL, 2.0, self)
		var film = await _add_moving_film(Vector3(offset, 0, 1.31), {film_size = Vector2i.ONE})
		var ahead = []
		for _stride in 27:
			await _fly(film, Vector3.FORWARD * 0.1, 1)
			var exit = Picture.xyz(Picture.center(render(film, FilmCamera3D.VIEW_POSITION)))
			ahead.append(exit.distance_to(-_mouths[1].basis.z) < SMOOTH)
		check_share(ahead, 1.0, "of strides that see through at an offset of %s" % offset)
		check_equal(_crossed.size(), 1, "the crossings at an offset of %s" % offset)
		film.free()


func test_an_eye_inside_a_throat_sees_what_it_would_once_carried():
	_replace_mouths(ELLIS, 3.0, self)
	add_clutter(add(Node3D.new(), {position = FAR}))
	var film = add_film({film_size = Vector2i(12, 9), tolerance = FINE, near = 0.001})
	for depth in [0.99, 0.6]:
		film.transform = _mouths[0].transform * aim(Vector3(0.6, 0, 0.8) * depth, Vector3.FORWARD)
		var before = render(film, FilmCamera3D.VIEW_POSITION)
		check_film_agrees(film, "inside the throat", 0.97)
		check(_mouths[0].carry(film), "the film to be carried")
		check_near(
			film.position.distance_to(FAR), 1.5 / depth, 0.001, "its distance from the mouth"
		)
		check_share(_pixels_agree(before, film.render_now(), 0.02), 0.97, "of pixels unchanged")


func test_an_eye_at_the_very_centre_has_a_finite_picture():
	for chart in [ELLIS, PORTAL]:
		_replace_mouths(chart, 2.0, self)
		var film = add_ray_film(_mouths[0].position, Vector3.FORWARD, {live = true})
		check_finite(film)
		await frames(2)
		check(film.transform.is_finite(), "a finite pose")
		film.free()


func test_a_camera_flies_into_a_child_scene_and_back():
	for chart in [ELLIS, PORTAL]:
		var child = add_world({size = Vector2i(20, 10)})
		_replace_mouths(chart, 2.0, add(Node3D.new(), {}, child))
		var film = await _add_moving_film(
			Vector3(0, 0, 1.5), {current = true, film_size = Vector2i.ZERO}
		)
		await _fly(film, Vector3(0, 0, -0.3), 9)
		check_equal(film.get_parent(), _mouths[1].get_parent(), "the parent")
		check(film.get_world_3d() == child.find_world_3d(), "the child's world")
		check_equal(film.display_viewport, get_viewport(), "the viewport that shows it")
		await live_frames(film)
		var window = get_viewport().get_visible_rect().size
		check_equal(film.get_texture().get_size(), window, "the picture's size")

		await _fly(film, Vector3(0, 0, 0.3), 9)
		check_equal(_crossed, [[_mouths[0], film], [_mouths[1], film]], "the signals")
		check_equal(film.get_parent(), self, "the parent on return")
		check_equal(get_viewport().get_camera_3d(), film, "the current camera")
		check(film.display_viewport in [null, get_viewport()], "its own viewport to show it")
		check_near(_mouths[0].to_local(film.position), Vector3(0, 0, 1.5), 0.15, "its place")
		film.free()


func test_a_stride_right_across_a_throat_goes_through_it():
	for chart in [ELLIS, PORTAL]:
		_replace_mouths(chart, 2.0, self)
		var film = await _add_moving_film(Vector3(0, 0, 2))
		await _fly(film, Vector3(0, 0, -4), 1)
		check_equal(_crossed.size(), 1, "the crossings in chart %d" % chart)
		check(film.position.distance_to(FAR) < 8.0, "a place near the other mouth")
		check_near(film.basis.z, _mouths[1].basis.z, 0.001, "its heading")
		film.free()


func test_a_camera_that_passes_by_or_opts_out_is_not_carried():
	_replace_mouths(ELLIS, 2.0, self)
	var films = [
		await _add_moving_film(Vector3(1.05, 0, 1.5)),
		await _add_moving_film(Vector3(0, 0, 1.5), {uses_wormholes = false}),
		await _add_moving_film(Vector3(0, 0, 1.5), {live = false}),
	]
	for body in [CharacterBody3D.new(), KinematicCharacterController3D.new()]:
		films.append(
			await _add_moving_film(Vector3(0, 0, 1.5), {}, add(Node3D.new(), {}, add(body)))
		)
	for film in films:
		var expected = film.transform.translated_local(Vector3(0, 0, -2.8))
		await _fly(film, Vector3(0, 0, -0.4), 7)
		check_near(film.position, expected.origin, 0.001, "the place")
	check_equal(_crossed, [], "the signals")


func test_a_listener_may_free_the_camera_that_went_through():
	_replace_mouths(ELLIS, 2.0, add_world())
	var film = await _add_moving_film(Vector3(0, 0, 1.1))
	var id = film.get_instance_id()
	var answers = []
	var listener = func(node):
		answers.append(node.render_now() != null and _mouths[0].get_partner() == _mouths[1])
		node.queue_free()
	_mouths[0].traversed.connect(listener)
	film.translate_object_local(Vector3(0, 0, -0.2))
	await frames(4)
	check_equal(answers, [true], "the listener's answers")
	check(not is_instance_id_valid(id), "the film to be gone")


func test_carry_moves_any_node_with_its_children_and_scale():
	var child = add_world()
	_replace_mouths(PORTAL, 2.0, child)
	var pose = random_pose(0.3).scaled_local(Vector3(1, 2, 3))
	var box = add_box({transform = _mouths[0].transform * pose})
	var rider = add(Node3D.new(), {position = Vector3.UP}, box)
	check(_mouths[0].carry(box), "the box to be carried")
	check_equal(box.get_parent(), child, "the parent")
	check_equal(_crossed, [[_mouths[0], box]], "the signals")
	var expected = _mouths[1].transform * pose * Vector3.UP
	check_near(rider.global_position, expected, 0.001, "its child's place")


func test_carry_refuses_a_closed_mouth_and_a_node_that_holds_the_wormhole():
	var holder = add(Node3D.new())
	var child = add(SubViewport.new(), {own_world_3d = true}, holder)
	_replace_mouths(PORTAL, 2.0, child)
	var loose = Node3D.new()
	for node in [holder, self, _mouths[0], loose, null]:
		check(not _mouths[0].carry(node), "%s to be refused" % [node])
		check_logged_once()
	loose.free()
	_mouths[1].hide()
	var box = add_box()
	check(not _mouths[0].carry(box), "a closed mouth to refuse")
	check_logged_once()
	check_equal([box.transform, holder.transform], [Transform3D(), Transform3D()], "the poses")
	check_equal(_crossed, [], "the signals")


## The first mouth's throat has a radius of 1 m.
func _replace_mouths(chart, far_radius, far_parent):
	for mouth in _mouths if _mouths else []:
		mouth.free()
	var near = {chart = chart, throat_radius = 2.0, transform = random_pose()}
	var far = {chart = chart, throat_radius = far_radius, r_outer = 5.0 * far_radius}
	_mouths = add_mouths(near, far.merged({transform = random_pose(0).translated(FAR)}), far_parent)
	_crossed.clear()
	for mouth in _mouths:
		mouth.traversed.connect(func(node): _crossed.append([mouth, node]))


## A live film at a place in the first mouth's space.
func _add_moving_film(start, properties = {}, parent = self):
	var usual = {live = true, film_size = Vector2i(8, 6), fov = 35.0, thread_count = 1}
	usual.transform = _mouths[0].transform.translated_local(start)
	var film = add_film(properties.merged(usual), parent)
	await frames(2)
	return film


func _fly(film, stride, count):
	for _stride in count:
		film.translate_object_local(stride)
		await frames(1)


## Flies along the first mouth's -Z, through the middle and beside it. `travel` is the film's own.
func _check_flights(chart, far_radius, travel):
	for offset in [Vector3.ZERO, Vector3(0.25, -0.1, 0)]:
		_replace_mouths(chart, far_radius, self)
		var film = await _add_moving_film(offset + Vector3(0, 0, 1.3))
		film.rotate_object_local(Vector3.UP, travel.angle_to(Vector3.FORWARD))
		var subject = "in chart %d at an offset of %s" % [chart, offset]
		var before = render(film, FilmCamera3D.VIEW_POSITION)
		for stride in 20 if chart == ELLIS else 80:
			await _fly(film, travel * STRIDE, 1)
			var after = film.render_now()
			var moment = "of pixels alike in stride %d %s" % [stride, subject]
			if not check_share(_pixels_agree(before, after, SMOOTH), 0.95, moment):
				break
			before = after
		check_equal(_crossed, [[_mouths[0], film]], "the signals " + subject)
		check_equal(Picture.statuses(before).count(ESCAPED), 48, "the escapes " + subject)
		check(film.position.distance_to(FAR) < 4.0, "a place near the other mouth " + subject)
		film.free()


func _pixels_agree(before, after, distance):
	var alike = func(at):
		return Picture.same_ray_result(before.get_pixelv(at), after.get_pixelv(at), distance)
	return Picture.pixels(before).map(alike)
