extends "res://support/character_case.gd"
## The built-in back end meets every kind of shape exactly, under any transform.
##
## A convex solid is known here by its support function: its farthest point in a direction. A
## capsule that comes straight in along that direction must touch it just there.

const Clearance = preload("res://support/clearance.gd")

const BOX = Vector3(1.6, 2.0, 0.8)
const PENTAGON = [
	Vector2(-1, -0.6), Vector2(0.7, -0.9), Vector2(1.2, 0), Vector2(0.6, 1), Vector2(-0.5, 1)
]


func test_a_box():
	await _check_shape(box_of(BOX))


func test_a_sphere():
	await _check_shape(configure(SphereShape3D.new(), {radius = 1.0}))


func test_a_capsule():
	await _check_shape(configure(CapsuleShape3D.new(), {radius = 0.6, height = 2.0}))


func test_a_cylinder():
	await _check_shape(configure(CylinderShape3D.new(), {radius = 0.7, height = 2.0}))


func test_a_convex_hull_with_points_inside_it():
	var points = [Vector3(-0.5, 1, -0.5), Vector3(0.6, 1, -0.4), Vector3(0, 1, 0.7)]
	points += range(40).map(func(_index): return random_vector(0.95))
	await _check_shape(_hull_of(points))


func test_a_concave_shape():
	var shape = configure(BoxMesh.new(), {size = BOX, subdivide_width = 2}).create_trimesh_shape()
	await _check_convex(_body_of.bind(shape), box_of(BOX))


func test_a_collision_polygon():
	var points = []
	for corner in PENTAGON:
		points += [Vector3(corner.x, corner.y, -0.7), Vector3(corner.x, corner.y, 0.7)]
	await _check_convex(_extrusion_of.bind(PENTAGON, 1.4), _hull_of(points))


func test_a_csg_box():
	var build = func(pose):
		return add(CSGBox3D.new(), {size = BOX, use_collision = true, transform = pose}, level_root)
	await _check_convex(build, box_of(BOX))


func test_a_grid_maps_cell_with_its_turn_its_offset_and_its_scale():
	var turn = Basis(Vector3.RIGHT, PI / 2.0)
	var library = MeshLibrary.new()
	library.create_item(7)
	var within_item = Transform3D(Basis.IDENTITY, Vector3(0.5, 0, 0))
	library.set_item_shapes(7, [box_of(Vector3(BOX.x, BOX.z, BOX.y) / 2.0), within_item])
	var build = func(pose):
		# Cell (2, 0, -1) has its centre at (7.5, 1, -0.5), and the shape is a metre along X.
		var cells = {mesh_library = library, cell_size = Vector3(3, 2, 1), cell_scale = 2.0}
		var grid = add(GridMap.new(), cells, level_root)
		grid.transform = pose.translated_local(-Vector3(8.5, 1, -0.5))
		grid.set_cell_item(Vector3i(2, 0, -1), 7, grid.get_orthogonal_index_from_basis(turn))
		return grid
	await _check_convex(build, box_of(BOX))


func test_a_world_boundary():
	var plane = Plane(Vector3(1, 4, -2).normalized(), 0.7)
	var shape = configure(WorldBoundaryShape3D.new(), {plane = plane})
	for pose in _poses():
		var body = await _build_alone(_body_of.bind(shape), pose)
		var normal = _turn_normal(pose, plane.normal)
		var point = pose * plane.project(random_vector(50.0))
		_check_ray(body, point, normal, normal)
		_check_sweep(body, point, normal)


func test_a_height_map_has_godots_triangles_and_holes():
	var ground = ReferenceTerrain.new(
		Vector2i(9, 6), func(_column, _row): return random_between(-0.3, 0.3)
	)
	ground.cut_hole(Rect2i(7, 4, 1, 1))
	var sides = {map_width = 9, map_depth = 6, map_data = ground.samples}
	var shape = configure(HeightMapShape3D.new(), sides)
	for pose in _poses():
		var body = await _build_alone(_body_of.bind(shape), pose)
		var up = pose.basis.y.normalized()
		for spot in ground.random_spots(30, random):
			var point = ground.point(spot)
			if is_nan(point.y):
				var hole = pose * Vector3(point.x, 0, point.z)
				check_equal(
					hero.cast_ray(hole + up * 3.0, hole - up * 3.0), {}, "a ray in the hole"
				)
			else:
				_check_ray(body, pose * point, _turn_normal(pose, ground.normal(spot)), up)


func test_it_walks_over_a_height_map():
	heightfield = ReferenceTerrain.new(
		Vector2i(41, 41), func(column, row): return sin(0.3 * column + 0.2 * row)
	)
	var sides = {map_width = 41, map_depth = 41, map_data = heightfield.samples}
	add_solid(configure(HeightMapShape3D.new(), sides))
	await spawn(heightfield.point(Vector2(20, 20)) + Vector3.UP * 0.1)
	var trail = walk(180, bearing(50) * 5.0)
	check_between(trail.points.map(altitude), 0.0, slope_offset(21), "the altitude")
	check_speed(trail, bearing(50) * 5.0, 0.05)
	check_grounded(trail)


func test_back_faces_count_only_when_the_shape_says_so():
	add_floor()
	var corner = func(column, row): return Vector3(column * 8 - 4, row * 4, 0)
	for both_sides in [false, true]:
		var sheet = add_triangle_grid(Vector2i.ONE, corner, {backface_collision = both_sides})
		for side in [-1.0, 1.0]:
			var is_solid = both_sides or side < 0.0
			await spawn(AHEAD * side * 2.0)
			var hit = hero.cast_ray(Vector3(1, 1, side), Vector3(1, 1, -side))
			check_equal(not hit.is_empty(), is_solid, "a ray's hit from side %s" % side)
			var end = walk(60, -AHEAD * side * 4.0).end()
			if is_solid:
				check_touching(end.z * side - RADIUS, "side %s" % side)
			else:
				check(end.z < -1.9, "to pass through from behind")
		sheet.free()


func test_it_walks_into_the_notch_of_a_concave_collision_polygon():
	var outline = [[-3, 0], [-1, 0], [-1, 2.5], [1, 2.5], [1, 0], [3, 0], [3, 4], [-3, 4]]
	var arch = outline.map(func(corner): return Vector2(corner[0], corner[1]))
	_extrusion_of(Transform3D(Basis.IDENTITY, AHEAD * 3.0), arch, 1.0)
	await _check_doorway()


func test_it_walks_through_a_doorway_cut_from_csg():
	var whole = {size = Vector3(6, 8, 1), position = AHEAD * 3.0, use_collision = true}
	var cut = {size = Vector3(2, 5, 2), operation = CSGShape3D.OPERATION_SUBTRACTION}
	add(CSGBox3D.new(), cut, add(CSGBox3D.new(), whole, level_root))
	await physics_frames(2)
	await _check_doorway()


func test_every_kind_of_physics_body_stops_it():
	add_floor()
	for kind in [AnimatableBody3D, RigidBody3D, CharacterBody3D, VehicleBody3D]:
		var wall = add_barrier(2.0, {}, kind.new())
		await spawn(Vector3.ZERO)
		check_touching(2.0 - RADIUS - walk(40, AHEAD * 4.0).end().z, wall.get_class())
		wall.free()


func test_shapes_with_no_body_and_csg_with_no_collision_are_not_solid():
	add_floor()
	var loose = {shape = box_of(Vector3.ONE * 2.0), position = Vector3(0, 1, 2)}
	add(CollisionShape3D.new(), loose, level_root)
	add(
		CollisionShape3D.new(),
		loose,
		add(Node3D.new(), {}, add(StaticBody3D.new(), {}, level_root))
	)
	add(CSGBox3D.new(), {size = Vector3.ONE * 2.0, position = Vector3(0, 1, 2)}, level_root)
	await physics_frames(2)
	await spawn(Vector3.ZERO)
	check_speed(walk(60, AHEAD * 4.0), AHEAD * 4.0)


func _hull_of(points):
	return configure(ConvexPolygonShape3D.new(), {points = points})


func _turn_normal(pose, normal):
	return (pose.basis.inverse().transposed() * normal).normalized()


## Upright, turned, stretched, mirrored, and sheared by a stretch after a turn.
func _poses():
	var stretch = Basis.from_scale(Vector3(0.5, 1.3, 2.2))
	var bases = [Basis.IDENTITY, random_rotation(), random_rotation() * stretch]
	bases += [random_rotation() * stretch.scaled(Vector3(-1, 1, 1)), stretch * random_rotation()]
	return bases.map(func(turn): return Transform3D(turn, random_vector(20.0)))


## Shares `pose` between the body and its child.
func _body_of(pose, shape):
	var body_pose = Transform3D(random_rotation(), random_vector(3.0))
	return add_solid(shape, body_pose.inverse() * pose, {transform = body_pose})


func _extrusion_of(pose, outline, depth):
	var body = add(StaticBody3D.new(), {}, level_root)
	add(CollisionPolygon3D.new(), {polygon = outline, depth = depth, transform = pose}, body)
	return body


func _build_alone(build, pose):
	reset_level()
	var node = build.call(pose)
	# CSG makes its mesh in the next frame.
	await physics_frames(2)
	await place_hero(Vector3.UP * 500.0)
	return node


func _check_shape(shape):
	await _check_convex(_body_of.bind(shape), shape)


## For a solid that has the form of `equivalent`, whose top is level at its own (0, 1, 0).
func _check_convex(build, equivalent):
	for pose in _poses():
		var node = await _build_alone(build, pose)
		var slant = (pose.basis * Vector3(0.3, 1, -0.2)).normalized()
		_check_ray(node, pose * Vector3.UP, _turn_normal(pose, Vector3.UP), slant)
		for _sweep in 20:
			var way = random_rotation().x
			var point = pose * Clearance.support(equivalent, pose.basis.transposed() * way)
			if not _check_sweep(node, point, way):
				return
		var top = pose * Clearance.support(equivalent, pose.basis.transposed() * Vector3.UP)
		await spawn(top + Vector3.UP * 0.1)
		check_near(feet(), top, contact_margin, "its place on the highest point")
		check_equal(hero.get_floor_collider(), node, "the floor")


func _check_ray(node, point, normal, from_direction):
	var hit = hero.cast_ray(point + from_direction * 3.0, point - from_direction)
	if check_equal(hit.get("collider"), node, "what the ray hit"):
		check_near(hit.position, point, MILLIMETRE, "the ray's point")
		check_near(hit.normal, normal, 0.002, "the ray's normal")


func _check_sweep(node, point, way):
	var nearest_centre = RADIUS if way.y > 0.0 else HEIGHT - RADIUS
	var stop = point + way * RADIUS - Vector3.UP * nearest_centre
	var hit = hero.cast_capsule(stop + way * 3.0, stop - way)
	return (
		check_equal(hit.get("collider"), node, "what the capsule hit")
		and check_near(hit.feet, stop, contact_margin, "the feet")
		and check_near(hit.normal, way, 0.02, "the normal")
	)


## For a wall from Z = 2.5 to 3.5, with an opening from X = -1 to 1.
func _check_doorway():
	add_floor()
	await spawn(Vector3.RIGHT * 2.0)
	check_touching(2.5 - RADIUS - walk(45, AHEAD * 4.0).end().z, "the wall")
	await spawn(Vector3.ZERO)
	check_speed(walk(45, AHEAD * 4.0), AHEAD * 4.0)
	check_touching(1.0 - RADIUS - walk(30, Vector3.RIGHT * 4.0).end().x, "the jamb")
