extends "res://support/scenario_case.gd"
## `move_and_slide`, and what a script reads after it.


func test_it_moves_by_velocity_and_adds_no_gravity():
	await place_hero(Vector3.UP * 5)
	var velocity = level_root.basis * Vector3(3, -1, 2)
	hero.velocity = velocity
	await physics_frames(1)
	check(not hero.move_and_slide(), "no collision")
	check_near(feet(), Vector3.UP * 5 + Vector3(3, -1, 2) * TICK, 1e-4, "its place")
	check_near(hero.velocity, velocity, 1e-6, "its velocity")
	check_near(hero.get_real_velocity(), velocity, 1e-3, "its real velocity")


func test_it_reports_a_wall_and_a_floor_that_it_presses_on():
	var ground = add_floor()
	var wall = add_barrier(2)
	await spawn(Vector3.ZERO)
	_slide(60, Vector3(1, 0, 4))
	var back = level_root.basis * -AHEAD
	check(hero.is_on_floor() and hero.is_on_wall() and not hero.is_on_floor_only(), "both contacts")
	check_near(hero.get_wall_normal(), back, 0.01, "the wall's normal")
	check_near(to_level_space(hero.velocity), Vector3.RIGHT, 0.05, "the velocity that is left")
	check_equal(hero.get_slide_collision_count(), 2, "the collisions")
	var collision = hero.get_slide_collision(0)
	check_equal(
		[collision.get_collider(), hero.get_last_slide_collision().get_collider()],
		[wall, ground],
		"the colliders"
	)
	check_near(collision.get_normal(), back, 0.01, "the normal")
	check_near(level_root.to_local(collision.get_position()).z, 2.0, 0.01, "the contact")
	check_near(to_level_space(collision.get_remainder()).z, 4.0 * TICK, 0.005, "the remainder")
	check_equal(collision.get_collider_rid(), wall.get_rid(), "the body")


func test_on_a_slope_it_has_the_floors_angle_and_a_real_velocity_that_rises():
	add_floor()
	add_slope(25, 8)
	await spawn(Vector3.BACK * -1)
	_slide(60, AHEAD * 4.0)
	check_near(hero.get_floor_angle(), deg_to_rad(25), 0.01, "the angle")
	check_near(hero.get_real_velocity().y, 4.0 * tan(deg_to_rad(25)), 0.1, "the rise")
	check_equal(hero.velocity.y, 0.0, "the velocity's Y")


func test_a_script_jumps_with_its_own_gravity_and_the_moves_replay():
	add_floor()
	await spawn(Vector3.ZERO)
	hero.velocity.y = 5.0
	var state = hero.save_state()
	var trail = _slide(70, AHEAD)
	check_between(
		trail.points.map(func(point): return point.y).max(), 1.2, 1.35, "the jump's height"
	)
	check(hero.is_on_floor(), "it to land")
	var end = hero.save_state()
	hero.load_state(state)
	_slide(70, AHEAD)
	check(uses_engine or hero.save_state() == end, "the same state")


func test_a_platform_carries_it_and_does_not_turn_it():
	var deck = add_floor({sync_to_physics = false}, AnimatableBody3D.new())
	await spawn(Vector3.RIGHT * 2)
	for tick in 30:
		await physics_frames(1)
		deck.rotation.y = (tick + 1) * TICK
		_slide(1, Vector3.ZERO)
	check_near(deck.to_local(hero.position), Vector3.RIGHT * 2, 0.08, "its place on the deck")
	check_near(hero.get_real_velocity().length(), 2.0, 0.05, "its real speed")
	check_equal(hero.basis, Basis.IDENTITY, "its rotation")


func test_floating_it_has_no_floor_and_a_locked_axis_does_not_move():
	add_floor()
	await place_hero(
		Vector3.UP * 0.5,
		{motion_mode = CharacterBody3D.MOTION_MODE_FLOATING, axis_lock_linear_z = true}
	)
	var start = hero.position
	for _tick in 30:
		hero.velocity = Vector3(2, -3, 1)
		hero.move_and_slide(TICK)
	check(hero.is_on_wall_only(), "the ground to be a wall")
	check_near(hero.position - start, Vector3(1, -0.5, 0), 0.03, "its way")


func test_a_floor_snap_puts_it_down():
	add_floor()
	await place_hero(Vector3.UP * 0.3)
	_slide(1, Vector3.ZERO)
	hero.apply_floor_snap()
	check(hero.is_on_floor(), "it to be on the floor")
	check_touching(feet().y, "the floor")


func test_a_script_that_knows_only_godots_classes_reads_the_same():
	add_floor()
	var wall = add_barrier(2)
	await spawn(Vector3.ZERO)
	await physics_frames(2)
	var body: CharacterBody3D = hero
	var read = func():
		return [body.is_on_floor(), body.is_on_wall(), body.get_velocity() == hero.velocity]
	_slide(1, Vector3.ZERO)
	check_equal(read.call(), [true, false, true], "standing")
	_slide(60, AHEAD * 4.0)
	check_equal(read.call(), [true, true, true], "at the wall")
	var collision: KinematicCollision3D = hero.get_slide_collision(0)
	check_equal(collision.get_collider(), wall, "the collider")
	body.set_velocity(Vector3.UP * 5)
	_slide(5, Vector3.ZERO)
	check_equal(read.call(), [false, false, true], "in a jump")


## Moves as Godot's template for a CharacterBody3D does, but presses on the floor too.
func _slide(ticks, wish):
	var trail = Trail.new(hero, level_root)
	for _tick in ticks:
		hero.velocity = (
			level_root.basis * wish + Vector3.UP * hero.velocity.y + hero.get_gravity() * TICK
		)
		hero.move_and_slide(TICK)
		trail.record()
	return trail
