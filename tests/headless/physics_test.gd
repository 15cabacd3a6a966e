extends "res://support/scene_case.gd"
## With no fields, light meets what Godot's physics rays meet on the same triangles.

const AGREEMENT = 0.995


func test_trace_ray_agrees_with_physics_rays():
	await _add_solid_clutter()
	var snapshot = capture()
	var agreeing = []
	var hits = []
	for _ray in 2000:
		var origin = random_vector(1.0).normalized() * 12.0
		var direction = origin.direction_to(random_vector(4.0))
		var expected = physics_ray(origin, direction, 40.0)
		var ray = snapshot.trace_ray(origin, direction)
		hits.append(not expected.is_empty())
		agreeing.append(_agrees(expected, ray.status, ray.position, ray.node))
	check_share(hits, 0.25, "of rays on the clutter")
	check_share(agreeing, AGREEMENT, "of rays in agreement")


func test_a_perspective_film_agrees_with_physics_rays():
	await _check_film({fov = 50.0})


func test_an_orthogonal_film_agrees_with_physics_rays():
	await _check_film({projection = Camera3D.PROJECTION_ORTHOGONAL, size = 9.0})


func _check_film(properties):
	await _add_solid_clutter()
	var film = add_film(properties.merged({film_size = Vector2i(83, 61)}))
	film.look_at_from_position(Vector3(2, 3, 10), Vector3.ZERO)
	var positions = render(film, FilmCamera3D.VIEW_POSITION)
	var instances = render(film, FilmCamera3D.VIEW_INSTANCE)
	var paths = FrameSnapshotBus.get_snapshot().get_instance_paths()
	var agreeing = []
	var hits = []
	for pixel in Picture.pixels(positions):
		var ray = Picture.ray(film, pixel)
		var expected = physics_ray(ray.origin, ray.direction, 40.0)
		var ending = positions.get_pixelv(pixel)
		var index = int(instances.get_pixelv(pixel).r)
		var node = get_tree().root.get_node(paths[index]) if index >= 0 else null
		hits.append(not expected.is_empty())
		agreeing.append(_agrees(expected, int(ending.a), Picture.xyz(ending), node))
	check_share(hits, 0.25, "of pixels on the clutter")
	check_share(agreeing, AGREEMENT, "of pixels in agreement")


## Physics bodies cannot be scaled freely, so each gets its mesh's triangles in world space.
func _add_solid_clutter():
	for node in add_clutter():
		node.material_override = material_of(
			Color.WHITE, {cull_mode = BaseMaterial3D.CULL_DISABLED}
		)
		var shape = configure(ConcavePolygonShape3D.new(), {backface_collision = true})
		shape.set_faces(node.global_transform * node.mesh.get_faces())
		var body = add(StaticBody3D.new())
		body.set_meta("drawn_by", node)
		add(CollisionShape3D.new(), {shape = shape}, body)
	await get_tree().physics_frame
	await get_tree().physics_frame


func _agrees(expected, status, point, node):
	if expected.is_empty():
		return status == SceneSnapshot.STATUS_ESCAPED
	return (
		status == SceneSnapshot.STATUS_HIT
		and node == expected.collider.get_meta("drawn_by")
		and point.distance_to(expected.position) < 0.005
	)
