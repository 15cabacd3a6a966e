extends "res://support/character_case.gd"
## When the built-in back end sees each kind of change to the scene.

## How far a run gets when nothing stops it.
const CLEAR = 10.0


func test_nodes_that_are_added_and_removed_are_seen_at_once():
	await _start()
	var wall = add_barrier(3.0)
	_check_reach(3.0, "with a new wall")
	level_root.remove_child(wall)
	_check_reach(CLEAR, "with the wall out of the tree")
	level_root.add_child(wall)
	_check_reach(3.0, "with the wall back")
	var nearer = add(wall.get_child(0).duplicate(), {position = Vector3(0, 2, 2.25)}, wall)
	_check_reach(2.0, "with a second shape")
	nearer.free()
	_check_reach(3.0, "with that shape freed")
	wall.free()
	_check_reach(CLEAR, "with the wall freed")


func test_casts_see_a_new_node_without_a_step():
	await _start()
	var wall = add_barrier(3.0)
	check_equal(hero.cast_ray(Vector3(0, 1, -5), Vector3(0, 1, 5)).get("collider"), wall, "the hit")
	wall.free()
	check_equal(hero.cast_capsule(Vector3(0, 1, -5), Vector3(0, 1, 5)), {}, "the sweep")


func test_bodies_that_are_made_to_move_are_seen_at_once():
	await _start()
	var lift = configure(AnimatableBody3D.new(), {sync_to_physics = false})
	for body in [lift, RigidBody3D.new(), CharacterBody3D.new()]:
		add_barrier(3.0, {}, body)
		var passenger = add_barrier(5.0)
		passenger.reparent(body)
		_check_reach(3.0, "at first")
		body.position.z = 2.0
		_check_reach(5.0, "after %s moved" % body.get_class())
		passenger.position.z = -3.0
		_check_reach(4.0, "after the body under %s moved" % body.get_class())
		body.free()


func test_a_static_body_is_seen_by_the_next_frame_and_at_once_thereafter():
	var wall = add_barrier(3.0)
	await _start(3.0)
	wall.position.z = 1.0
	await physics_frames(1)
	_check_reach(4.0, "in the frame after its first move")
	wall.position.z = 2.0
	_check_reach(5.0, "right after its second move")


func test_a_static_body_underfoot_is_seen_at_once():
	var ground = add_floor()
	await spawn(Vector3.ZERO)
	ground.position = Vector3(0.2, 0.1, 0)
	check_near(walk(1).end(), Vector3.UP * 0.1, contact_margin, "its place")


func test_among_many_bodies_and_controllers_each_sees_what_concerns_it():
	add_floor()
	var walkers = []
	for index in 12:
		walkers.append(add_character(Vector3(3.0 * index - 18.0, 0, 0)))
	var walls = range(40).map(func(_index): return add_barrier(3.0, {}, AnimatableBody3D.new()))
	var check_reach = func(walker, expected):
		walker.position.z = 0.0
		walker.move_velocity = AHEAD * 20.0
		walker.step(1.0)
		check_near(walker.position.z + RADIUS, expected, contact_margin, "the reach")
	# A body that moves between two ticks may come from anywhere.
	for tick in 3:
		for wall in walls:
			wall.position = Vector3(0, 500, 0)
		walls[tick].position = AHEAD * tick
		walkers.map(check_reach.bind(3.0 + tick))
	# Within a tick, one that is near is seen wherever it goes.
	for index in walkers.size():
		walls[2].position.z = index
		check_reach.call(walkers[index], 3.0 + index)


func test_riders_that_meet_each_other_keep_their_places_on_a_fast_deck():
	var deck = add_floor({}, AnimatableBody3D.new())
	var riders = [1, 0, 2].map(func(row): return add_character(AHEAD * row, {collision_layer = 1}))
	for tick in 100:
		deck.position.z = 0.5 * tick
		for rider in riders:
			if tick == 10:
				rider.jump()
			rider.step(TICK)
	var places = riders.map(func(rider): return rider.position - deck.position)
	check_all_near(
		places, [AHEAD, Vector3.ZERO, AHEAD * 2.0], contact_margin, "the places on the deck"
	)


func test_every_other_change_is_seen_by_the_next_physics_frame():
	await _check_changes(physics_frames.bind(1))


func test_every_other_change_is_seen_at_once_after_a_refresh():
	await _check_changes(func(): hero.refresh_world())


func test_renaming_or_reparenting_a_body_keeps_it_solid():
	var wall = add_barrier(3.0)
	await _start(3.0)
	wall.name = "Renamed"
	level_root.name = "Level"
	_check_reach(3.0, "after renaming")
	wall.reparent(add(Node3D.new(), {position = AHEAD * 2.0}), false)
	_check_reach(5.0, "under a new parent")
	wall.get_child(0).reparent(add(Area3D.new()))
	_check_reach(CLEAR, "with its shape given to an area")


func test_renaming_its_platform_does_not_throw_it_off():
	var deck = add_floor({sync_to_physics = false}, AnimatableBody3D.new())
	await spawn(Vector3.ZERO)
	deck.name = "Renamed"
	walk(1)
	deck.position.x = 0.1
	check_near(walk(1).end(), deck.position, contact_margin, "its place")
	check_equal(hero.get_floor_collider(), deck, "the floor")


func test_a_shape_that_bodies_share_changes_them_all():
	var shape = box_of(Vector3(8, 8, 1))
	var walls = [4.0, 7.0].map(func(z): return add_solid(shape, Transform3D(Basis(), AHEAD * z)))
	await _start(3.5)
	shape.size.z = 3.0
	await physics_frames(1)
	_check_reach(2.5, "at the first wall")
	walls[0].free()
	_check_reach(5.5, "at the second wall")


func test_edits_to_the_points_of_shapes_are_seen():
	var hull = add_prism([Vector2(6, -1), Vector2(6, 4), Vector2(7, -1)]).get_child(0).shape
	var corner = func(column, row): return Vector3(column * 8 - 4, row * 4, 8)
	var sheet = add_triangle_grid(Vector2i.ONE, corner).get_child(0).shape
	var outline = [Vector2(-4, 0), Vector2(4, 0), Vector2(0, 9)]
	var slab = {polygon = outline, depth = 1.0, position = AHEAD * 9.0}
	var extrusion = add(CollisionPolygon3D.new(), slab, add(StaticBody3D.new()))
	await _start(6.0)
	hull.points = Transform3D(Basis(), -AHEAD) * hull.points
	await _check_reach_next_frame(5.0, "after the hull's edit")
	sheet.set_faces(Transform3D(Basis(), -AHEAD * 4.0) * sheet.get_faces())
	await _check_reach_next_frame(4.0, "after the triangles' edit")
	extrusion.depth = 12.0
	await _check_reach_next_frame(3.0, "after the polygon's edit")
	extrusion.disabled = true
	await _check_reach_next_frame(4.0, "with the polygon disabled")


func test_csg_edits_are_seen():
	var slab = {size = Vector3(8, 8, 2), position = AHEAD * 5.0, use_collision = true}
	await _start()
	var wall = add(CSGBox3D.new(), slab, level_root)
	await _check_reach_next_frame(4.0, "once its mesh is made")
	wall.size.z = 4.0
	await _check_reach_next_frame(3.0, "once it is thicker")
	var cut = {size = Vector3(3, 6, 2), position = -AHEAD * 2.0}
	add(CSGBox3D.new(), cut.merged({operation = CSGShape3D.OPERATION_SUBTRACTION}), wall)
	await _check_reach_next_frame(4.0, "with a niche cut in it")
	wall.collision_layer = 2
	await _check_reach_next_frame(CLEAR, "on another layer")
	wall.collision_layer = 1
	wall.use_collision = false
	await _check_reach_next_frame(CLEAR, "with no collision")
	wall.use_collision = true
	await _check_reach_next_frame(4.0, "with collision again")


func test_grid_map_edits_are_seen():
	var library = MeshLibrary.new()
	for item in 2:
		library.create_item(item)
		library.set_item_shapes(item, [box_of(Vector3(2, 2, 2 - item)), Transform3D.IDENTITY])
	var grid = add(GridMap.new(), {mesh_library = library, position = Vector3.LEFT}, level_root)
	await _start()
	grid.set_cell_item(Vector3i(0, 0, 3), 0)
	await _check_reach_next_frame(6.0, "with a cell set")
	grid.set_cell_item(Vector3i(0, 0, 3), 1)
	await _check_reach_next_frame(6.5, "with another item in it")
	grid.set_cell_item(Vector3i(0, 0, 3), GridMap.INVALID_CELL_ITEM)
	grid.set_cell_item(Vector3i(0, 0, 2), 1)
	await _check_reach_next_frame(4.5, "with the item in another cell")
	library.set_item_shapes(1, [box_of(Vector3(2, 2, 3)), Transform3D.IDENTITY])
	await _check_reach_next_frame(3.5, "with the item's shape changed")
	grid.collision_layer = 2
	await _check_reach_next_frame(CLEAR, "on another layer")
	grid.collision_layer = 1
	grid.clear()
	await _check_reach_next_frame(CLEAR, "once it is cleared")


func test_a_static_group_is_read_again_only_by_a_refresh():
	level_root.add_to_group("geodesic_static")
	var wall = add_barrier(3.0)
	await _start(3.0)
	wall.position.z = 2.0
	await _check_reach_next_frame(3.0, "before the refresh")
	hero.refresh_world()
	_check_reach(5.0, "after the refresh")
	var nearer = add_barrier(2.0)
	_check_reach(2.0, "with a wall added to the group")
	nearer.free()
	_check_reach(5.0, "with that wall freed")


func test_another_character_is_seen_as_soon_as_it_steps_or_loads_a_state():
	await _start()
	var guard = add_character(AHEAD * 4.0, {name = "Guard", collision_layer = 1})
	guard.step(TICK)
	var post = guard.save_state()
	_check_reach(4.0 - RADIUS, "with the guard at its post")
	guard.move_velocity = AHEAD * 3.0
	guard.step(1.0)
	_check_reach(7.0 - RADIUS, "after the guard's step")
	hero.position = Vector3.ZERO
	guard.load_state(post)
	_check_reach(4.0 - RADIUS, "after the guard's rollback")
	guard.free()
	_check_reach(CLEAR, "with the guard freed")


func test_a_body_under_another_character_is_seen_as_soon_as_that_steps():
	await _start()
	var carrier = add_character(Vector3(9, 0, 0), {name = "Bearer", collision_mask = 2})
	configure(carrier, {gravity = 0.0, move_velocity = AHEAD * 2.0})
	add_barrier(3.0).reparent(carrier)
	_check_reach(3.0, "at first")
	carrier.step(1.0)
	_check_reach(5.0, "after the bearer's step")


func test_each_world_has_its_own_bodies_and_terrain():
	var other = add_world()
	add(TerrainProvider3D.new(), {position = Vector3.UP * 2.0}, other)
	add_barrier(3.0).reparent(other)
	add_barrier(6.0)
	await place_hero(Vector3.ZERO, {default_ground = true})
	for leg in [[self, 6.0, 0.0], [other, 3.0, 2.0], [self, 6.0, 0.0]]:
		hero.reparent(leg[0])
		_check_reach(leg[1], "under %s" % leg[0].get_class())
		check_touching(feet().y - leg[2], "that world's ground")


func test_a_viewport_without_a_world_of_its_own_shares_its_parents():
	var window = add(SubViewport.new())
	var wall = add_barrier(3.0)
	wall.reparent(window)
	await _start(3.0)
	window.own_world_3d = true
	await _check_reach_next_frame(CLEAR, "once the viewport has its own world")


func _start(reach = CLEAR):
	add_floor()
	await spawn(Vector3.ZERO)
	_check_reach(reach, "at first")


## Runs ahead from the origin, and checks where the capsule's front stops.
func _check_reach(expected, occasion):
	hero.position = Vector3.ZERO
	walk(1)
	var front = walk(2, AHEAD * (CLEAR - RADIUS) * 30.0).end().z + RADIUS
	check_near(front, expected, contact_margin, "the reach " + occasion)


func _check_reach_next_frame(expected, occasion):
	await physics_frames(1)
	_check_reach(expected, occasion)


func _check_changes(catch_up):
	var holder = add(Node3D.new(), {}, level_root)
	var wall = add_barrier(3.0)
	wall.reparent(holder)
	var collider = wall.get_child(0)
	await _start(3.0)
	# The object, its property, the new value, and the reach that follows.
	var changes = [
		[wall, "collision_layer", 2, CLEAR],
		[wall, "collision_layer", 3, 3.0],
		[collider, "disabled", true, CLEAR],
		[collider, "disabled", false, 3.0],
		[wall, "visible", false, 3.0],
		[holder, "process_mode", PROCESS_MODE_DISABLED, CLEAR],
		[wall, "disable_mode", CollisionObject3D.DISABLE_MODE_MAKE_STATIC, 3.0],
		[wall, "disable_mode", CollisionObject3D.DISABLE_MODE_REMOVE, CLEAR],
		[holder, "process_mode", PROCESS_MODE_INHERIT, 3.0],
		[collider.shape, "size", Vector3(8, 4, 2.5), 2.0],
		[collider, "shape", null, CLEAR],
		[collider, "shape", configure(CylinderShape3D.new(), {height = 4.0}), 2.75],
		[collider, "shape", box_of(Vector3(8, 4, 0.5)), 3.0],
		[holder, "position", AHEAD, 4.0],
		[collider, "position", Vector3(0, 2, 5.25), 6.0],
	]
	for change in changes:
		change[0][change[1]] = change[2]
		await catch_up.call()
		_check_reach(change[3], "with %s at %s" % [change[1], change[2]])
