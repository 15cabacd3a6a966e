extends "res://support/terrain_case.gd"
## Scripts that supply their own ground.


class Ramp:
	extends TerrainProvider3D

	func _get_height(x, z):
		return NAN if x > 50.0 else 0.5 * x - 0.25 * z


class Snow:
	extends TerrainProvider3D

	func _get_height(x, z):
		return get_height(x, z) + 2.0

	func _is_walkable(x, y, z):
		return y > get_height(x, z) and is_walkable(x, y, z)


class Leaning:
	extends TerrainProvider3D

	func _get_normal(x, _z):
		return Vector3.RIGHT if x > 0.0 else Vector3.LEFT


class Follower:
	extends TerrainProvider3D

	var leader

	func _get_height(x, z):
		return leader.get_height(x, z) * 2.0


func test_an_overridden_height_is_in_world_coordinates():
	var ramp = add(Ramp.new(), {position = Vector3(5, 6, 7), rotation = Vector3(0, 1, 0)})
	check_equal(ramp.get_height(4, 2), 1.5, "the height")
	var heights = ramp.get_heights(range(3000).map(func(index): return Vector2(-index, 4)))
	check_all_near(heights, range(3000).map(func(index): return -0.5 * index - 1), 0.0, "the batch")


func test_normals_and_holes_follow_from_an_overridden_height():
	var ramp = add(Ramp.new())
	var normal = Vector3(-0.5, 1, 0.25).normalized()
	check_near(ramp.get_normal(4, 2), normal, 0.001, "the normal")
	check_near(ramp.get_normal(-9000, 9000), normal, 0.005, "the normal far away")
	var normals = ramp.get_normals([Vector2(4, 2), Vector2(60, 0)])
	check_all_near(normals, [normal, Vector3.UP], 0.001, "the batch")
	check(ramp.get_normal(50, 0).is_normalized(), "a normal on the brink")
	check(ramp.is_walkable(49, 0, 0) and not ramp.is_walkable(51, 0, 0), "a hole past 50")


func test_an_overridden_normal_leaves_the_heights_alone():
	var ground = hills()
	var leaning = add(Leaning.new(), {heightmap = ground.to_heightmap()})
	check_equal(leaning.get_normal(1, 0), Vector3.RIGHT, "the normal")
	check_equal(leaning.get_normals([-Vector2.ONE])[0], Vector3.LEFT, "the batch")
	check_heights(leaning, ground, "the heights")


func test_inside_an_override_only_its_own_query_gives_the_built_in_ground():
	var ground = hills()
	var snow = add(Snow.new(), {heightmap = ground.to_heightmap()})
	snow.set_walkability(Vector2i(2, 1), [0, 1])
	ground.pose.origin.y = 2.0
	check_heights(snow, ground, "the heights under snow")
	var walkable_points = []
	for step in [[Vector2(20, 20), 0.1], [Vector2(20, 20), -0.1], [Vector2(100, 20), 0.1]]:
		var point = ground.point(step[0])
		walkable_points.append(snow.is_walkable(point.x, point.y + step[1], point.z))
	check_equal(walkable_points, [true, false, false], "the footing")


func test_an_override_may_ask_another_providers_override():
	var follower = add(Follower.new(), {leader = add(Ramp.new())})
	check_equal(follower.get_height(4, 2), 3.0, "the height")


func test_an_override_is_not_asked_about_points_that_are_not_finite():
	check_equal(add(Leaning.new()).get_normal(INF, 0), Vector3.UP, "the normal")
	check_logged_once(["finite"])


func test_overrides_do_not_change_what_is_traced_or_collided_with():
	var ground = hills()
	add(Snow.new(), {heightmap = ground.to_heightmap(), collision_enabled = true})
	await physics_frames(2)
	var point = ground.point(Vector2(40.3, 50.2))
	var above = point + Vector3.UP * 20.0
	check_near(capture().trace_ray(above, Vector3.DOWN).position, point, MILLIMETRE, "the light")
	check_near(physics_ray(above, Vector3.DOWN).position, point, MILLIMETRE, "the physics ray")


func test_a_script_may_be_attached_and_removed_later():
	var terrain = add(TerrainProvider3D.new())
	check_equal(terrain.get_height(4, 2), 0.0, "the built-in height")
	terrain.set_script(Ramp)
	check_equal(terrain.get_height(4, 2), 1.5, "the script's height")
	terrain.set_script(null)
	check_equal(terrain.get_height(4, 2), 0.0, "the built-in height again")
