extends "res://support/character_case.gd"
## A test that is played on each back end several times, with other numbers and in another place.

## Set `GEODESIC_ROUNDS` in the environment to search more widely.
var _rounds = maxi(OS.get_environment("GEODESIC_ROUNDS").to_int(), 4)


func run(method):
	var configured = ProjectSettings.get_setting(PHYSICS_SETTING, false)
	for back_end in _back_ends(configured):
		uses_engine = back_end
		ProjectSettings.set_setting(PHYSICS_SETTING, uses_engine)
		await _play_until_failure(method)
	ProjectSettings.set_setting(PHYSICS_SETTING, configured)
	finished = true


## A project that sets the physics back end, or that has no engine, tests only what it would use.
func _back_ends(configured):
	if configured or ProjectSettings.get_setting("physics/3d/physics_engine") == "Dummy":
		return [configured]
	return [false, true]


func _play_until_failure(method):
	var earlier = failures.size()
	for index in _rounds:
		random.seed = hash([method, index])
		var pose = Transform3D(Basis(Vector3.UP, random_between(0, TAU)), random_vector(30.0))
		reset_level(pose if index > 0 else Transform3D.IDENTITY)
		await call(method)
		if failures.size() > earlier:
			var label = "[%s, round %d] " % ["physics" if uses_engine else "built-in", index]
			failures[earlier] = label + failures[earlier]
			return
