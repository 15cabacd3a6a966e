extends "res://support/terrain_case.gd"
## Godot's physics meets the same ground as the queries.

var tolerance = MILLIMETRE


func test_rays_meet_the_ground_under_any_translation_yaw_and_scale():
	for mirror in MIRRORS + [Vector3(1, -1, 1)]:
		var ground = hills().randomize_transform(random, mirror)
		var terrain = await _add_solid(ground)
		var spots = ground.random_spots(300, random)
		_check_rays(ground, spots, "with signs %s" % mirror)
		var point = ground.point(spots[0])
		var hit = physics_ray(point + Vector3.UP * 30.0, Vector3.DOWN)
		check_equal(hit.get("collider"), terrain, "the collider")
		check_near(hit.position.y, terrain.get_height(point.x, point.z), tolerance, "the height")
		check_near(hit.normal, ground.normal(spots[0]), 10.0 * tolerance, "the normal")
		terrain.free()


func test_rays_meet_the_ground_on_the_borders_of_patches_and_near_the_rim():
	var ground = hills()
	await _add_solid(ground)
	var beside = []
	var on_borders = [Vector2(64, 64), Vector2(128, 64)]
	for _spot in 20:
		var along = random.randi_range(0, 89) + random.randf_range(0.1, 0.9)
		for column in [0.02, 63.99, 64.01, 127.99, 128.01, 148.98]:
			beside.append(Vector2(column, along))
		for row in [0.02, 63.99, 64.01, 89.98]:
			beside.append(Vector2(along + 50.0, row))
		on_borders += [Vector2(64, along), Vector2(128, along), Vector2(along + 50.0, 64)]
	_check_rays(ground, beside, "beside borders")
	# Even within one shape, the engines lose some slanted rays that are aimed exactly at an edge.
	var points = on_borders.map(ground.point)
	check_all_near(
		points.map(_hit_toward.bind(Vector3.DOWN)), points, tolerance, "those on borders"
	)


func test_long_shallow_rays_end_on_the_ground():
	var ground = hills().randomize_transform(random)
	await _add_solid(ground)
	var errors = []
	for spot in ground.random_spots(200, random):
		var target = ground.point(spot.clamp(Vector2(40, 40), Vector2(110, 50)))
		var direction = Vector3(1, -0.6, 0).normalized().rotated(Vector3.UP, random.randf() * TAU)
		var hit = physics_ray(target - direction * 60.0, direction)
		if not hit.is_empty():
			errors.append(hit.position.y - ground.height(ground.spot_under(hit.position)))
	# Godot Physics loses a few in a hundred of the rays that cross more than 16 cells of a shape.
	check(errors.size() >= 180, "most rays to hit, not %d of 200" % errors.size())
	check_all_near(errors, errors.map(func(_error): return 0.0), tolerance, "the heights above it")


func test_rays_pass_through_holes_and_beside_the_rim():
	var ground = hills()
	for hole in [Rect2i(20, 30, 1, 1), Rect2i(63, 63, 3, 2)]:
		ground.cut_hole(hole)
	await _add_solid(ground)
	var spots = spots_over(Rect2i(18, 28, 4, 4)) + spots_over(Rect2i(61, 61, 7, 6))
	for spot in spots + spots_over(Rect2i(147, 88, 5, 5)) + spots_over(Rect2i(-2, -2, 4, 4)):
		var place = ground.place(spot)
		var is_solid = ground.covers(spot) and not is_nan(ground.height(spot))
		var hit = physics_ray(Vector3(place.x, 30, place.y), Vector3.DOWN)
		check_equal(not hit.is_empty(), is_solid, "a hit at %s" % spot)


func test_the_collider_follows_edits_moves_and_new_heights():
	var ground = hills()
	var terrain = await _add_solid(ground)
	var region = Rect2i(60, 58, 10, 7)
	var raise = func(column, row): return ground.height(Vector2(column, row)) + 0.4
	terrain.set_heights(region, ground.edit(region, raise))
	await physics_frames(2)
	_check_rays(ground, spots_over(region.grow(2)), "after an edit")

	terrain.transform = Transform3D(Basis(Vector3.UP, 2.0), Vector3(9, -4, 3))
	ground.pose = terrain.transform
	await physics_frames(2)
	_check_rays(ground, ground.random_spots(100, random), "after a move")

	ground.randomize_transform(random, MIRRORS[2])
	configure(terrain, {cell_size = ground.cell_size, height_scale = ground.height_scale})
	terrain.transform = ground.pose
	await physics_frames(2)
	_check_rays(ground, ground.random_spots(100, random), "after scaling")

	ground = hills(Vector2i(30, 200))
	configure(terrain, {heightmap = ground.to_heightmap(), transform = ground.pose})
	configure(terrain, {cell_size = Vector2.ZERO, height_scale = 1.0})
	await physics_frames(2)
	_check_rays(ground, ground.random_spots(100, random), "after new heights")
	check(physics_ray(Vector3(40, 30, 0), Vector3.DOWN).is_empty(), "nothing left of the old")


func test_the_collider_is_there_only_while_enabled_in_the_tree_and_in_the_mask():
	var terrain = add_terrain(hills(Vector2i(9, 9)))
	await _check_solid(false, "by default")
	terrain.collision_enabled = true
	await _check_solid(true, "when enabled")
	terrain.visible = false
	await _check_solid(true, "when hidden")
	terrain.collision_layer = 4
	await _check_solid(false, "on another layer")
	check(
		not physics_ray(Vector3(0.2, 30, 0.1), Vector3.DOWN, 100.0, 4).is_empty(),
		"a hit on that layer"
	)
	terrain.collision_layer = 1
	remove_child(terrain)
	await _check_solid(false, "outside the tree")
	add_child(terrain)
	await _check_solid(true, "back in the tree")
	terrain.collision_enabled = false
	await _check_solid(false, "when disabled")
	terrain.collision_enabled = true
	terrain.reparent(add_world())
	await _check_solid(false, "in another world")


func test_an_edit_remakes_only_the_patch_that_it_is_in():
	var terrain = await _add_solid(hills())
	var body = physics_ray(Vector3(0.3, 50, 0.2), Vector3.DOWN).rid
	var shapes = func():
		var indices = range(PhysicsServer3D.body_get_shape_count(body))
		var rids = indices.map(func(index): return PhysicsServer3D.body_get_shape(body, index))
		return rids.map(func(rid): return var_to_bytes(PhysicsServer3D.shape_get_data(rid)))
	var before = shapes.call()
	terrain.set_heights(Rect2i(70, 10, 1, 1), [9.0])
	var kept = shapes.call().map(func(shape): return shape in before)
	check_equal([kept.count(true), kept.count(false)], [5, 1], "the patches kept and remade")


func test_the_several_bodies_of_a_large_terrain_follow_edits_moves_and_layers():
	var flat = recipe({resolution = 2100, world_size = 2099.0, max_height = 0.0})
	var terrain = add(TerrainProvider3D.new(), {descriptor = flat, collision_enabled = true})
	for radius in [30.0, 10.0, 2000.0, 40.0]:
		terrain.position.y += 1.0
		terrain.sculpt(TerrainProvider3D.SCULPT_RAISE, Vector3(1000, 0, -30), radius, 3.0)
		await physics_frames(1)
		var places = range(200).map(func(_index): return Vector3(950, 0, 0) + random_vector(95.0))
		var hit = func(it): return physics_ray(Vector3(it.x, 99, it.z), Vector3.DOWN).position.y
		var expected = places.map(func(it): return terrain.get_height(it.x, it.z))
		check_all_near(places.map(hit), expected, 0.03, "the hits after a dab of %d m" % radius)
	var ray = func(x): return physics_ray(Vector3(x, 99, 0.3), Vector3.DOWN)
	check(ray.call(-900.2).rid != ray.call(900.2).rid, "several bodies")
	check_equal(
		[ray.call(-900.2).collider, ray.call(900.2).collider], [terrain, terrain], "the hits"
	)
	terrain.collision_layer = 0
	check(ray.call(-900.2).is_empty() and ray.call(900.2).is_empty(), "no hit on no layer")


func test_a_corner_patch_that_a_hole_leaves_no_triangle_is_no_error():
	var height = func(column, row): return NAN if Vector2i(column, row) == Vector2i(65, 64) else 1.0
	await _add_solid(ReferenceTerrain.new(Vector2i(66, 66), height))
	check(physics_ray(Vector3(32, 50, 32.1), Vector3.DOWN).is_empty(), "a hole in the corner")
	check(not physics_ray(Vector3(31, 50, 32.1), Vector3.DOWN).is_empty(), "ground beside it")


func test_bodies_come_to_rest_on_the_ground():
	var terraces = func(column, _row): return 2.0 if column < 30 else 5.0
	var ground = ReferenceTerrain.new(Vector2i(100, 70), terraces).randomize_transform(
		random, MIRRORS[1]
	)
	await _add_solid(ground)
	var points = [Vector2(10.3, 10.2), Vector2(64, 64), Vector2(90.5, 20.5)].map(ground.point)
	var crates = points.map(func(point): return _add_crate(RigidBody3D.new(), point + Vector3.UP))
	await physics_frames(90)
	for index in points.size():
		check_near(crates[index].position.y, points[index].y + 0.5, 0.05, "a crate's height")


func test_a_character_walks_across_patches_on_the_ground():
	var ground = ReferenceTerrain.new(Vector2i(100, 9), func(column, _row): return 0.2 * column)
	var terrain = await _add_solid(ground)
	var walker = _add_crate(CharacterBody3D.new(), ground.point(Vector2(60, 4)) + Vector3.UP * 0.7)
	walker.get_child(0).shape = SphereShape3D.new()
	for _step in 60:
		walker.velocity = Vector3(8, -2, 0)
		walker.move_and_slide()
		await get_tree().physics_frame
	check(ground.spot_under(walker.position).x > 66, "it to cross the border")
	var clearance = walker.position.y - terrain.get_height(walker.position.x, walker.position.z)
	check_near(clearance, 0.5 * sqrt(1.04), 0.05, "the height of its centre")


func test_the_physics_material_makes_bodies_bounce():
	var terrain = await _add_solid(
		ReferenceTerrain.new(Vector2i(9, 9), func(_column, _row): return 0.0)
	)
	terrain.physics_material = configure(PhysicsMaterial.new(), {bounce = 0.9})
	var ball = _add_crate(RigidBody3D.new(), Vector3(0.3, 1.5, 0.2))
	ball.get_child(0).shape = SphereShape3D.new()
	var rebound = 0.0
	for _step in 45:
		await get_tree().physics_frame
		rebound = maxf(rebound, ball.linear_velocity.y)
	check_near(rebound, 0.9 * sqrt(2.0 * 9.8), 0.7, "the speed of the rebound")


func _add_solid(ground):
	var terrain = add_terrain(ground, {collision_enabled = true})
	await physics_frames(2)
	return terrain


func _add_crate(body, place):
	add(body, {position = place})
	add(CollisionShape3D.new(), {shape = BoxShape3D.new()}, body)
	return body


func _check_rays(ground, spots, occasion):
	var points = spots.map(ground.point)
	var vertical = points.map(_hit_toward.bind(Vector3.DOWN))
	check_all_near(vertical, points, tolerance, "the vertical hits " + occasion)
	var slanted = points.map(func(point): return _hit_toward(point, steep_direction()))
	check_all_near(slanted, points, tolerance, "the slanted hits " + occasion)


func _hit_toward(point, direction):
	return physics_ray(point - direction * 15.0, direction, 30.0).get("position", Vector3.INF)


func _check_solid(expected, occasion):
	await physics_frames(2)
	var hit = physics_ray(Vector3(0.2, 30, 0.1), Vector3.DOWN, 100.0, 1)
	check_equal(not hit.is_empty(), expected, "a hit " + occasion)
