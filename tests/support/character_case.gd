extends "res://support/level_case.gd"
## A test that walks `hero` through a level. Places and directions are in the level's space.

const Trail = preload("res://support/trail.gd")

const TICK = 1.0 / 60.0
const RADIUS = 0.4
const HEIGHT = 1.8
const GRAVITY = 9.8
const AHEAD = Vector3.BACK
const PHYSICS_SETTING = "geodesic/physics/enabled"

var hero
var uses_engine = false
## How far from a surface still counts as touching it: twice the back end's resting gap.
var contact_margin:
	get:
		return 0.02 if uses_engine else 0.004


func add_character(at, properties = {}, parent = self):
	var usual = {name = "Hero", default_ground = false, position = level_root.to_global(at)}
	return add(KinematicCharacterController3D.new(), properties.merged(usual), parent)


func add_crowd(starts, properties = {}):
	var usual = {name = "Crowd", default_ground = false, positions = starts}
	return add(CharacterCrowd3D.new(), properties.merged(usual))


## Puts a new hero at a place, without stepping it.
func place_hero(at, properties = {}):
	if is_instance_valid(hero):
		hero.free()
	hero = add_character(at, properties)
	await let_engine_see()


## Puts a new hero just above a place, and lets it settle.
func spawn(at, properties = {}):
	await place_hero(at + Vector3.UP * 0.03, properties)
	walk(20)


## A physics engine learns of new and moved bodies in its own step.
func let_engine_see():
	if uses_engine:
		await physics_frames(1)


## Steps the hero many times in this frame. `wish` is a velocity, or gives one for each tick.
func walk(ticks, wish = Vector3.ZERO):
	var trail = Trail.new(hero, level_root)
	for tick in ticks:
		hero.move_velocity = level_root.basis * (wish.call(tick) if wish is Callable else wish)
		hero.step(TICK)
		trail.record()
	return trail


## Steps once in each physics frame, after `drive(seconds)`. The trail is as `space` sees it.
func ride(ticks, space, drive):
	var trail = Trail.new(hero, space)
	for tick in ticks:
		# Jolt warns if frames pass so fast that its threads get no turn.
		OS.delay_usec(1)
		await get_tree().physics_frame
		drive.call((tick + 1) * TICK)
		hero.step(TICK)
		trail.record()
	return trail


func feet():
	return level_root.to_local(hero.global_position)


func to_level_space(direction):
	return level_root.basis.inverse() * direction


## How far the feet are above a slope that the capsule touches.
func slope_offset(degrees):
	return (RADIUS + contact_margin) / cos(deg_to_rad(degrees)) - RADIUS


## A list that grows by the signal's name and arguments each time that one of these is emitted.
func listen(signals):
	var heard = []
	for source in signals:
		source.connect(func(...arguments): heard.append([source.get_name()] + arguments))
	return heard


## Checks a number, or each of a list of them.
func check_between(values, low, high, subject):
	var list = values if values is Array else [values]
	var wrong = list.filter(func(value): return not (value >= low and value <= high))
	var seen = "%s to %s" % [list.min(), list.max()]
	var is_valid = wrong.is_empty() and not list.is_empty()
	return check(is_valid, "%s from %s to %s, not %s" % [subject, low, high, seen])


## Checks distances between the capsule and something that it should just touch.
func check_touching(gaps, subject):
	return check_between(gaps, -contact_margin / 4.0, contact_margin, "the gap to " + subject)


## Checks distances between the capsule's axis and blocked ground, which keeps it a centimetre off.
func check_gap_to_blocked(gaps, subject):
	return check_between(gaps, -0.0001, 0.015, "the gap from its axis to " + subject)


## Checks for half a second's fall from rest. It may start a tick late, when the floor is missed.
func check_falls():
	var trail = walk(30)
	check_near(trail.travel(), Vector3.DOWN * GRAVITY / 8.0, GRAVITY * TICK * 0.6, "the fall")
	check_equal(trail.ticks_in_air, 30, "the ticks in the air")


func check_grounded(trail):
	return check_equal(trail.ticks_in_air, 0, "the ticks in the air")


## Checks that every tick went as far along `velocity` as it should, within `share`.
func check_speed(trail, velocity, share = 0.02):
	var stride = velocity.length() * TICK
	var strides = trail.strides(velocity.normalized())
	return check_between(strides, stride * (1 - share), stride * (1 + share), "each stride")


func check_at_rest(wish = Vector3.ZERO):
	var trail = walk(40, wish)
	check_between(trail.max_distance(), 0.0, contact_margin / 4.0, "the jitter")
	check_grounded(trail)
