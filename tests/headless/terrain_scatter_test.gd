extends "res://support/terrain_case.gd"
## Plants: where they go, how they follow edits, and who meets them.


func test_plants_stand_on_the_ground_at_their_density():
	var ground = hills().randomize_transform(random, MIRRORS[1])
	ground.cut_hole(Rect2i(20, 20, 30, 30))
	var terrain = add_terrain(ground)
	var plants = _plant(terrain, {density = 0.2, min_scale = 2.0, max_scale = 3.0}).get_transforms()
	var cell = (ground.place(Vector2(1, 0)) - ground.place(Vector2.ZERO)).cross(
		ground.place(Vector2(0, 1)) - ground.place(Vector2.ZERO)
	)
	var expected = 0.2 * absf(cell) * (149 * 90 - 31 * 31)
	check_near(float(plants.size()), expected, expected * 0.04, "the count")
	var heights = plants.map(func(it): return terrain.get_height(it.origin.x, it.origin.z))
	check_all_near(plants.map(func(it): return it.origin.y), heights, MILLIMETRE, "the heights")
	var is_upright = func(it): return it.basis.y.normalized().is_equal_approx(Vector3.UP)
	var is_sized = func(it): return it.basis.y.y >= 2.0 and it.basis.y.y <= 3.0
	check(plants.all(is_upright) and plants.all(is_sized), "upright plants within their sizes")


func test_the_seed_alone_decides_and_plants_move_with_their_terrain():
	var terrain = add_flat()
	var plants = [1, 1, 2].map(func(it): return _plant(terrain, {seed = it}).get_transforms())
	check(plants[0] == plants[1] and plants[0] != plants[2], "equal plants for equal seeds")
	check_equal(terrain.get_child(1).get_warnings().size(), 1, "the warnings of a twin")
	terrain.transform = Transform3D(Basis(Vector3.UP, 0.7), Vector3(300, 5, -20))
	var moved = terrain.get_child(0).get_transforms()
	var corner = func(it): return it * Vector3.ONE
	var expected = plants[0].map(func(it): return terrain.transform * it)
	check_all_near(moved.map(corner), expected.map(corner), MILLIMETRE, "the moved plants")


func test_rules_layers_and_the_brush_decide_where():
	var terrain = add_flat({texture_layers = layers_of([Color.RED, Color.GREEN])})
	var hard = configure(TerrainBrush.new(), {falloff = 0.0})
	var scatter = _plant(terrain, {density = 1.0, rule = rule({min_height = 3.0})})
	check_equal(scatter.update_plants(), 0, "the plants below their height")
	terrain.sculpt(TerrainProvider3D.SCULPT_FLATTEN, Vector3(30, 5, 0), 10.0, 1.0, hard)
	_check_disc(scatter, Vector2(30, 0))
	configure(scatter, {rule = null, texture_layer = 1})
	terrain.paint(1, Vector3(-30, 0, 0), 10.0, 1.0, hard)
	_check_disc(scatter, Vector2(-30, 0))
	scatter.paint(Vector3(-30, 0, 0), 15.0, -1.0, hard)
	scatter.paint(Vector3(0, 0, 40), 10.0, 1.0, hard)
	_check_disc(scatter, Vector2(0, 40))
	configure(scatter, {texture_layer = -1, painted_only = true})
	_check_disc(scatter, Vector2(0, 40))


func test_drawn_plants_follow_edits_and_the_rest_stay():
	var terrain = add_flat()
	var scatter = _plant(terrain, {density = 0.5})
	add(Camera3D.new(), {current = true})
	await frames(2)
	var before = scatter.get_transforms()
	check_equal(_drawn_count(scatter), before.size(), "the plants drawn in the first frame")
	terrain.sculpt(TerrainProvider3D.SCULPT_HOLE, Vector3(-20, 0, 0), 10.0, 1.0)
	terrain.sculpt(TerrainProvider3D.SCULPT_RAISE, Vector3(20, 0, 0), 10.0, 6.0)
	var after = scatter.get_transforms()
	var is_far = func(it): return absf(it.origin.z) > 12.0
	check(after.filter(is_far) == before.filter(is_far), "the other plants to stay")
	check(after.size() < before.size() - 120, "no plants over the hole")
	var top = func(): return scatter.get_sectors().map(func(it): return it.bounds.end.y).max()
	await until(func(): return _drawn_count(scatter) == after.size() and top.call() > 5.0, "edits")


func test_levels_and_the_view_distance_follow_the_viewer():
	var terrain = add(TerrainProvider3D.new(), {descriptor = recipe({world_size = 4000.0})})
	var coarse: Array[Mesh] = [BoxMesh.new(), BoxMesh.new()]
	var look = {lod_meshes = coarse, lod_distances = [40.0], view_distance = 150.0, density = 1.0}
	var scatter = _plant(terrain, look)
	var camera = add(Camera3D.new(), {current = true})
	for place in [Vector3.ZERO, Vector3(900, 0, 500)]:
		camera.position = place + Vector3.UP * terrain.get_height(place.x, place.z)
		var count = scatter.update_plants()
		check(count > 70_000 and count < 110_000, "the plants within 150 m, not %d" % count)
		for sector in scatter.get_sectors():
			var nearest = camera.position.clamp(sector.bounds.position, sector.bounds.end)
			var distance = nearest.distance_to(camera.position)
			check_equal(sector.level, int(distance >= 40.0) + int(distance >= 80.0), "the level")
	camera.position.x += 400.0
	var is_near = func(it): return it.bounds.get_center().distance_to(camera.position) < 200.0
	var has_followed = func(): return scatter.get_sectors().all(is_near)
	await until(func(): return has_followed.call() and _drawn_count(scatter) > 70_000, "following")


func test_rays_and_the_film_see_plants_with_no_camera_of_their_own():
	var terrain = add_flat()
	var scatter = _plant(terrain, {material_override = unshaded(Color.RED)})
	var plant = scatter.get_transforms()[40].origin
	var hit = SceneSnapshot.capture(self).trace_ray(plant + Vector3.UP * 9.0, Vector3.DOWN)
	check_equal(hit.node, scatter, "what a ray hits")
	scatter.view_distance = 20.0
	var view = {position = plant + Vector3.UP * 9.0, rotation = Vector3(-PI / 2, 0, 0), fov = 1.0}
	var film = add_film(view.merged({film_size = Vector2i(8, 8), current = false}))
	var is_red = func(): return Picture.center(film.render_now()).is_equal_approx(Color.RED)
	check(is_red.call() and is_red.call(), "the plant on the film")
	scatter.hide()
	check(not is_red.call(), "a hidden plant to be left out")
	scatter.show()
	check(is_red.call(), "the plant again")
	scatter.paint(plant, 5.0, -1.0, configure(TerrainBrush.new(), {falloff = 0.0}))
	check(not is_red.call(), "a removed plant to be left out")


func test_characters_and_crowds_are_stopped_by_plants_and_replay_exactly():
	var terrain = add_flat()
	var wall = configure(CylinderShape3D.new(), {radius = 1.0, height = 6.0})
	var scatter = _plant(terrain, {collision_shape = wall, min_scale = 1.0, max_scale = 1.0})
	var plant = scatter.get_transforms(AABB(Vector3(-9, -1, -9), Vector3(18, 2, 18)))[0].origin
	var walker = add(KinematicCharacterController3D.new(), {position = plant + Vector3.LEFT * 2.0})
	check_equal(
		walker.cast_ray(walker.position + Vector3.UP, plant).get("collider"), scatter, "a ray"
	)
	walker.move_velocity = Vector3(2, 0, 0)
	var crowd = add(CharacterCrowd3D.new())
	crowd.set_positions([plant + Vector3.RIGHT * 2.0])
	crowd.set_move_velocities([Vector3(-2, 0, 0)])
	for _tick in 30:
		walker.step(1.0 / 60.0)
		crowd.step(1.0 / 60.0)
	check_near(walker.position.distance_to(plant), 1.4, 0.03, "the walker's distance")
	check_near(crowd.get_positions()[0].distance_to(plant), 1.4, 0.03, "the member's distance")

	configure(scatter, {density = 0.1, collision_offset = Vector3(0, 0.5, 0)})
	var start = walker.save_state()
	var ends = []
	for _run in 2:
		walker.load_state(start)
		for tick in 900:
			walker.move_velocity = Vector3(4, 0, 0).rotated(Vector3.UP, tick * 0.003)
			walker.step(1.0 / 60.0)
		ends.append(walker.save_state())
		# The plants are then made again, and in another order.
		scatter.collision_shape = wall.duplicate()
		walker.cast_ray(Vector3(60, 9, 60), Vector3(50, 9, -60))
	check_equal(ends[1], ends[0], "the end of the replay")


func test_bodies_land_on_plants_and_only_near_ones_have_shapes():
	var terrain = add(TerrainProvider3D.new(), {descriptor = recipe({world_size = 2000.0})})
	var block = configure(BoxShape3D.new(), {size = Vector3(3, 4, 3)})
	var scatter = _plant(terrain, {collision_shape = block, min_scale = 1.0, max_scale = 1.0})
	var plants = scatter.get_transforms()
	var body = add(RigidBody3D.new(), {position = plants[5000].origin + Vector3.UP * 3.0})
	add(CollisionShape3D.new(), {shape = SphereShape3D.new()}, body)
	await physics_frames(60)
	check_near(body.position, plants[5000].origin + Vector3.UP * 2.5, 0.05, "where the body rests")
	var hit = func(plant):
		var ray = PhysicsRayQueryParameters3D.create(
			plant + Vector3(1, 9, 0), plant + Vector3.RIGHT
		)
		return get_world_3d().direct_space_state.intersect_ray(ray).get("collider")
	check_equal(hit.call(plants[5000].origin), scatter, "what is hit near the body")
	check_equal(hit.call(plants[-1].origin), null, "what is hit far from it")


func test_too_many_plants_and_bad_values_are_refused():
	var terrain = add(TerrainProvider3D.new(), {descriptor = recipe({world_size = 1e6})})
	var scatter = _plant(terrain, {name = "Grass", density = 100.0})
	check_equal(scatter.update_plants(), 0, "the plants")
	check_logged_once(["Grass", "limit", "view_distance"])
	check_equal(scatter.get_transforms().size(), 0, "the transforms")
	check_logged_once(["get_transforms", "limit"])
	check_refused(scatter, "density", [-1.0, NAN])
	check_refused(scatter, "texture_layer", [16, -2])
	scatter.density = 0.0
	check_equal([scatter.update_plants(), scatter.get_warnings().size()], [0, 0], "no plants")
	var alone = add(TerrainScatter3D.new())
	alone.paint(Vector3.ZERO, 1.0, 1.0)
	check_logged_once(["parent"])
	check_equal(alone.get_warnings().size(), 2, "the warnings with no ground and no mesh")


func _plant(terrain, properties):
	return add(TerrainScatter3D.new(), properties.merged({mesh = BoxMesh.new()}), terrain)


func _drawn_count(scatter):
	return scatter.get_sectors().reduce(func(sum, it): return sum + it.count, 0)


## The plants that are placed must be those of a disc of 10 m, at one to the square metre.
func _check_disc(scatter, center):
	check_near(float(scatter.update_plants()), PI * 100.0, 25.0, "the count")
	var is_inside = func(it): return Vector2(it.origin.x, it.origin.z).distance_to(center) < 11.5
	check(scatter.get_transforms().all(is_inside), "plants only around %s" % center)
