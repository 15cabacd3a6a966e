extends "res://support/scenario_case.gd"
## In random worlds, with random inputs and time steps, a step never ends inside a solid, below
## the terrain or in a blocked cell.

const Clearance = preload("res://support/clearance.gd")

const DELTAS = [1.0 / 240.0, TICK, TICK, TICK, 0.05, 0.2, 1.0]

var _terrain
var _colliders = []


func test_it_stays_out_of_still_solids_and_blocked_ground():
	_build_world()
	for _character in 3:
		await _place_at_random()
		for _step in 200:
			_step_at_random(DELTAS[random.randi() % DELTAS.size()] * random_between(0.5, 1))
			if not _check_clear():
				return


func test_it_stays_out_of_solids_that_move():
	_build_world()
	var paths = {}
	for index in 5:
		var place = _place_on_terrain(3.0)
		var pose = Transform3D(random_rotation(), Vector3.ZERO)
		var body = _add_rock(index, 2.0, pose, {position = place}, AnimatableBody3D.new())
		paths[body] = [place, random_vector(2.5), random_between(-2, 2)]
	var drive = func(time):
		for body in paths:
			var path = paths[body]
			var turn = Basis(Vector3.UP, path[2] * time)
			body.transform = Transform3D(turn, path[0] + path[1] * sin(2.0 * time))
	await _place_at_random(2.0)
	for tick in 200:
		await physics_frames(1)
		drive.call(tick * TICK)
		_step_at_random(TICK)
		if not _check_clear():
			return


func _build_world():
	_colliders.clear()
	var roughness = random_between(0.1, 1.2)
	var phase = random_between(0, TAU)
	var height = func(x, z):
		return sin(0.4 * x + phase) * cos(0.3 * z) + random_between(0, roughness)
	_terrain = add_heightfield(height, {}, 12)
	var cells = Vector2i(random.randi_range(5, 60), random.randi_range(5, 60))
	# A fence, since the edge does not stop one who jumps from a rock.
	var inside = Rect2i(Vector2i.ZERO, cells).grow(-1)
	var is_blocked = func(x, z):
		return random.randf() < 0.08 or not inside.has_point(Vector2i(x, z))
	block_cells(_terrain, cells, is_blocked)
	for index in 45:
		var pose = Transform3D(
			random_rotation(), _place_on_terrain(7.5) + Vector3.UP * random_between(-0.5, 2)
		)
		_add_rock(index, random_between(0.3, 3), pose)


func _add_rock(index, size, pose, properties = {}, body = StaticBody3D.new()):
	var shape = rock_shape(index, size)
	# Godot Physics misses capsules that are well inside a cylinder.
	var space = get_world_3d().direct_space_state.get_class()
	if shape is CylinderShape3D and uses_engine and space.begins_with("Godot"):
		shape = box_of(Vector3.ONE * size)
	_colliders.append(add_solid(shape, pose, properties, body).get_child(0))
	return body


func _place_on_terrain(reach):
	return heightfield.point(heightfield.spot_under(random_vector(reach)))


## The start may well be inside a solid or a blocked cell.
func _place_at_random(reach = 7.0):
	var size = random_between(0.15, 0.7)
	var settings = {
		radius = size,
		height = 2.0 * size + random_between(0, 1.5),
		step_height = random_between(0, 0.6),
		max_slope_angle_deg = random_between(20, 70),
		floor_snap_length = random_between(0, 1),
		acceleration = maxf(random_between(-40, 40), 0.0),
	}
	await place_hero(_place_on_terrain(reach) + Vector3.UP * random_between(0, 2), settings)


func _step_at_random(delta):
	var chance = random.randf()
	if chance < 0.2:
		# Drawn to the middle, where the solids are.
		var goal = level_root.to_global(random_vector(6.0))
		hero.move_velocity = hero.position.direction_to(goal) * 60.0 ** random.randf()
	elif chance < 0.27:
		hero.jump()
	elif chance < 0.3:
		hero.apply_impulse(random_vector(12.0))
	elif chance < 0.33:
		hero.height = 2.0 * hero.radius + random_between(0, 1.5)
	hero.step(delta)


func _check_clear():
	var at = hero.position
	var depth = _terrain.get_height(at.x, at.z) - at.y
	return (
		check(_terrain.is_walkable(at.x, at.y, at.z), "open ground at %s" % feet())
		and check(depth < MILLIMETRE, "not to be %s m under the terrain at %s" % [depth, feet()])
		and check_equal(_overlaps(), [], "what it is inside at %s" % feet())
	)


func _overlaps():
	var low = hero.position + Vector3.UP * hero.radius
	var high = hero.position + Vector3.UP * (hero.get_current_height() - hero.radius)
	# An engine's contacts are a little off, and Jolt rounds the corners of its shapes.
	var core = hero.radius - (0.04 if uses_engine else MILLIMETRE)
	var is_inside = func(collider):
		var is_near = collider.global_position.distance_to(low) < 7.0
		return is_near and not Clearance.is_clear(collider, low, high, core)
	return _colliders.filter(is_inside).map(func(collider): return collider.shape.get_class())
