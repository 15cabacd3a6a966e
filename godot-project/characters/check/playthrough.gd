extends RefCounted
## Each `check_*` method plays one part of a fresh scene, and returns what went wrong, if anything.

const Beacon := preload("res://characters/beacon.gd")
const Devices := preload("res://characters/check/devices.gd")
const Timeline := preload("res://characters/timeline.gd")

const TERRACE_HEIGHT := 2.4
const TOWER_HEIGHT := 5.0
## Metres by which feet may be off a floor.
const TOLERANCE := 0.03

var _scene: Node
var _devices: Devices
var _player: KinematicCharacterController3D
var _crowd: CharacterCrowd3D
var _timeline: Timeline
var _beacon: Beacon
var _lift: Node3D
var _turntable: Node3D
var _camera: Camera3D

var _ticks_in_air := 0
## What `_observe_state` gave after each tick, by its number.
var _observed := {}
var _ticks_compared := 0
var _first_difference := ""


func _init(scene: Node, devices: Devices) -> void:
	_scene = scene
	_devices = devices
	_player = scene.get_node("Player")
	_crowd = scene.get_node("Crowd")
	_timeline = scene.get_node("Timeline")
	_beacon = scene.get_node("Beacon")
	_lift = scene.get_node("Lift")
	_turntable = scene.get_node("Turntable")
	_camera = scene.get_node("Camera")


func check_climbs_the_stairs_and_comes_down() -> String:
	await _start_at(Vector3(-5.0, 0.0, 1.5))
	await _play(["move_forward"], 100)
	if not _stands_at(TERRACE_HEIGHT):
		return _expected("to be on the terrace")
	await _play(["move_back"], 120)
	return _expect(_stands_at(0.0) and _ticks_in_air == 0, "to come down without leaving the floor")


func check_rides_the_lift_and_lights_the_beacon() -> String:
	await _ride_the_lift()
	if not _stands_at(TOWER_HEIGHT) or _ticks_in_air > 0 or _beacon.is_lit:
		return _expected("to be carried to the top, with the beacon dark")
	await _play(["move_right"], 50)
	await _play([], 30)
	var beam: Node3D = _beacon.get_node("Beam")
	return _expect(_beacon.is_lit and beam.visible, "the beacon to be lit")


func check_is_carried_round_by_the_turntable() -> String:
	await _start_at(_turntable.position + Vector3(2.0, 0.0, 0.0))
	var start := _player.position
	var on_deck := _turntable.to_local(start)
	await _play([], 120)
	var slip := _turntable.to_local(_player.position).distance_to(on_deck)
	return _expect(slip < TOLERANCE and _player.position.distance_to(start) > 2.0, "to go round")


func check_is_stopped_by_the_blocked_zone() -> String:
	var zone: MeshInstance3D = _scene.get_node("BlockedZone")
	var edge := (zone.transform * zone.get_aabb()).end.x
	await _start_at(Vector3(edge + 3.0, 0.0, zone.position.z))
	await _play(["move_left", "sprint"], 60)
	await _play(["move_left", "jump"], 60)
	return _expect(absf(_player.position.x - edge) < TOLERANCE, "to stop at X = %s" % edge)


func check_fits_the_passage_only_when_crouched() -> String:
	await _start_at(Vector3(-1.0, 0.0, -2.0))
	await _play(["move_forward"], 45)
	if _player.position.z < -4.0:
		return _expected("to be stopped at the entrance")
	await _play(["move_forward", "crouch"], 60)
	await _play([], 30)
	if _player.get_current_height() > 1.25 or _camera.position.y > 1.25:
		return _expected("the ceiling to keep it and the camera low")
	await _play(["move_forward"], 130)
	var has_stood_up := _player.get_current_height() == _player.height
	return _expect(_player.position.z < -9.0 and has_stood_up, "to stand up on the far side")


func check_sprints_and_jumps() -> String:
	await _play(["move_right"], 20)
	var walking := _player.velocity.length()
	await _play(["move_right", "sprint"], 20)
	if _player.velocity.length() < 1.5 * walking or walking < 1.0:
		return _expected("to sprint faster than its walk of %s m/s" % walking)
	await _play(["jump"], 20)
	if _player.position.y < 1.0:
		return _expected("to be a metre up")
	await _play([], 40)
	return _expect(_stands_at(0.0), "to land")


func check_walks_through_the_crowd_and_up_a_hill() -> String:
	await _start_at(Vector3(14.0, 0.0, 0.0))
	var starts := _crowd.positions.duplicate()
	await _play(["move_right", "sprint"], 200)
	var ends := _crowd.positions
	var travel := 0.0
	for i in ends.size():
		travel += starts[i].distance_to(ends[i]) / ends.size()
	if travel < 3.0 or 0 in _crowd.get_floor_flags():
		return _expected("the crowd to walk on the ground; its mean travel is %.1f m" % travel)
	return _expect(_player.position.y > 2.0 and _ticks_in_air == 0, "to keep to the hillside")


func check_turns_the_camera_and_keeps_it_out_of_walls() -> String:
	await _start_at(Vector3(6.0, 0.0, -11.0))
	if _camera.position.z > -9.1:
		return _expected("the camera to be short of the tower, not at %s" % _camera.position)
	await _play(["look_right"], 30)
	await _play(["move_forward"], 30)
	return _expect(_camera.rotation.y < -1.0 and _player.position.x > 7.0, "to turn to the right")


func check_rewinds_exactly() -> String:
	await _ride_the_lift()
	await _play(["move_right", "jump"], 50)
	await _play([], 30)
	if not _beacon.is_lit:
		return _expected("the beacon to be lit")
	# Back to the middle of the ride, then on again with the same input, which was none.
	await _play(["rewind"], 200)
	await _play([], 100)
	if _first_difference:
		return _first_difference
	return _expect(_ticks_compared == 300 and not _beacon.is_lit, "300 ticks to be compared")


func check_rewinds_no_further_than_its_history() -> String:
	_timeline.history_limit = 30
	await _play(["move_left"], 90)
	var latest := _timeline.tick
	await _play(["rewind"], 60)
	return _first_difference + _expect(_timeline.tick == latest - 30, "to stop 30 ticks back")


## Steps on while it waits at the bottom, and returns as it reaches the top.
func _ride_the_lift() -> void:
	await _start_at(Vector3(_lift.position.x, 0.0, -4.0))
	await _play(["move_forward"], 30)
	await _play([], 200)


func _start_at(feet: Vector3) -> void:
	_player.position = feet
	await _play([], 5)
	_ticks_in_air = 0


## Holds the controls for some ticks. A tick that comes round again is compared with its first time.
func _play(controls: Array[String], ticks: int) -> void:
	for control in controls:
		_devices.hold(control, true)
	for _tick in ticks:
		await _scene.get_tree().process_frame
		_ticks_in_air += int(not _player.is_on_floor())
		var now := _observe_state()
		_ticks_compared += int(_timeline.tick in _observed)
		var before: Dictionary = _observed.get_or_add(_timeline.tick, now)
		for part: String in now:
			if now[part] != before[part] and _first_difference.is_empty():
				_first_difference = "%s differs at tick %d" % [part, _timeline.tick]
	for control in controls:
		_devices.hold(control, false)


func _observe_state() -> Dictionary:
	return {
		player = _player.transform,
		player_state = _player.save_state(),
		triggers = _player.get_triggers(),
		crowd = _crowd.positions.duplicate(),
		crowd_state = _crowd.save_state(),
		lift = _lift.transform,
		turntable = _turntable.transform,
		beacon = _beacon.save_state(),
	}


func _stands_at(height: float) -> bool:
	return _player.is_on_floor() and absf(_player.position.y - height) < TOLERANCE


func _expect(condition: bool, expectation: String) -> String:
	return "" if condition else _expected(expectation)


func _expected(expectation: String) -> String:
	var facts := [expectation, _player.position, _ticks_in_air]
	return "expected %s; the player is at %s, after %d ticks in the air" % facts
