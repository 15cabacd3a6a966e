extends "res://support/character_case.gd"
## A test in a level with one of everything. It is the same in every process.

const LEG_TICKS = 70
## Where the hero heads in each leg: stairs, lift, turntable, tunnel, rocks, rival, blocked cell.
const WAYPOINTS = [
	Vector3(0, 0, 5),
	Vector3(5, 0, 5),
	Vector3(5, 0, 0),
	Vector3(5, 0, -5),
	Vector3(0, 0, -5),
	Vector3(-5, 0, -5),
	Vector3(-5, 0, 0),
	Vector3(-10, 0, 2),
]
const TOUR_TICKS = LEG_TICKS * 8

var terrain
var rival

var _heard = []


## The order in which the nodes are made and added should not matter.
func build_playground(backwards = false):
	var builders = [_add_terrain, _add_stairs, _add_platforms, _add_tunnel, _add_triggers]
	builders += range(10).map(func(index): return _add_rock.bind(index))
	if backwards:
		builders.reverse()
	for builder in builders:
		builder.call()


func add_players():
	var movement = {acceleration = 40.0, air_control = 0.5, turn_speed = 6.0}
	var jump_help = {coyote_time = 0.15, jump_buffer_time = 0.2, collision_layer = 1}
	hero = add_character(Vector3.UP, movement.merged(jump_help))
	rival = add_character(Vector3(-5, 1, -1), {name = "Rival", collision_layer = 1})
	_heard = listen([hero.landed, hero.collided, hero.trigger_entered, hero.trigger_exited])


## Puts the platforms where they are during a tick.
func pose_platforms(tick):
	level_root.get_node("Lift").position.y = pingpong(tick * 0.004, 0.25)
	level_root.get_node("Turntable").basis = Basis(Vector3.UP, tick * 0.02)


func edit_terrain(tick):
	if tick % 100 == 50:
		terrain.set_heights(Rect2i(15, 11, 2, 1), [tick * 0.0004, 0.1])


## Plays one tick, and gives all that a script could see of it.
func play(tick):
	pose_platforms(tick)
	edit_terrain(tick)
	var leg = tick / LEG_TICKS % WAYPOINTS.size()
	hero.move_velocity = (WAYPOINTS[leg] - feet()).slide(Vector3.UP).limit_length() * 5.0
	hero.sprinting = tick % 50 < 10
	hero.height = 1.0 if tick in range(150, 275) else HEIGHT
	# The last of these is pressed in the air, and waits.
	if tick in [55, 320, 374]:
		hero.jump()
	if tick % 170 == 30:
		hero.apply_impulse(Vector3(2, 0, -1))
	rival.move_velocity = (feet() - rival.position).limit_length() * (3.0 if leg > 4 else 0.0)
	_heard.clear()
	hero.step(TICK)
	rival.step(TICK)
	return {
		pose = [hero.transform, rival.transform, hero.get_current_height()],
		motion = [hero.velocity, hero.get_platform_velocity(), rival.velocity],
		touch = [hero.get_floor_normal(), hero.get_wall_normal(), hero.is_on_ceiling()],
		floor = _label(hero.get_floor_collider()),
		triggers = Array(hero.get_triggers()).map(_label),
		signals = _heard.map(func(event): return event.map(_label)),
		states = [hero.save_state(), rival.save_state()],
	}


## The state before a tick is played.
func save_all():
	return [terrain.save_state(), hero.save_state(), rival.save_state()]


func load_all(states, tick):
	pose_platforms(maxi(tick - 1, 0))
	var loaded = [terrain.load_state(states[0]), hero.load_state(states[1])]
	return check(loaded.all(func(ok): return ok) and rival.load_state(states[2]), "states to load")


## Compares records bit for bit, and reports the first tick that differs.
func check_same_ticks(actual, expected, subject):
	for index in mini(actual.size(), expected.size()):
		if var_to_bytes(actual[index]) != var_to_bytes(expected[index]):
			var pair = [subject, index, expected[index], actual[index]]
			return check(false, "%s to give at its tick %d %s, not %s" % pair)
	return check(actual.size() == expected.size() and not actual.is_empty(), "all of " + subject)


func _label(value):
	return String(value.name) if value is Node else value


func _add_terrain():
	var bumps = func(x, z): return 0.02 * (posmod(int(x * 3.0 + z * z), 5) - 2)
	terrain = add_heightfield(bumps, {name = "Terrain", rollback_window = 1000})
	block_cells(terrain, Vector2i(8, 8), func(column, row): return column == 1 and row == 4)


func _add_stairs():
	for index in 3:
		var top = Vector3(1.5, 0.2 * index + 0.2, 6)
		add_block(Vector3(-1.5, -1, 3 + 0.4 * index), top, {name = "Stair%d" % index})


func _add_platforms():
	var lift = {name = "Lift", sync_to_physics = false}
	add_block(Vector3(3, -1, 3), Vector3(7, 0.05, 7), lift, AnimatableBody3D.new())
	var table = {name = "Turntable", sync_to_physics = false, position = Vector3(5.8, 0, 0)}
	var disc = configure(CylinderShape3D.new(), {radius = 2.0, height = 0.3})
	add_solid(disc, Transform3D.IDENTITY, table, AnimatableBody3D.new())


func _add_tunnel():
	add_block(Vector3(3, 1.3, -6), Vector3(7, 2, -4), {name = "Tunnel"})


func _add_triggers():
	add_trigger(2.0, 4.0, {name = "Gate"})
	add_trigger(2.0, 5.5, {name = "Hall"})
	add_trigger(-6.0, -4.0, {name = "Yard"})


func _add_rock(index):
	random.seed = index
	var place = Vector3(-1.0 - 0.5 * index, 0.1, -5.0 + random_between(-1.5, 1.5))
	var pose = Transform3D(random_rotation(), place)
	add_solid(rock_shape(index, 0.6), pose, {name = "Rock%d" % index})
