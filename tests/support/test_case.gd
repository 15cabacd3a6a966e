extends Node3D
## The base of every test. The runner makes one for each test, and frees it with its children.

## Wall-clock time to wait for other threads. At a fixed rate, frames take almost no time.
const WAIT_LIMIT_MS = 30_000

var messages
var failures = []
var check_count = 0
var skip_reason = ""
var finished = false
var random = RandomNumberGenerator.new()

var _folder = DirAccess.create_temp("geodesic-test")


func run(method):
	random.seed = method.hash()
	await call(method)
	finished = true


func skip(reason):
	skip_reason = reason


## Records a failure unless `condition` holds. Every check returns whether it passed.
func check(condition, expectation):
	check_count += 1
	if not condition:
		failures.append("expected " + expectation)
	return condition


func check_equal(actual, expected, subject):
	var equal = typeof(actual) == typeof(expected) and actual == expected
	return check(equal, "%s to be %s, not %s" % [subject, expected, actual])


## Compares numbers, vectors or colours by their distance. NaN is near nothing.
func check_near(actual, expected, tolerance, subject):
	var near = _distance(actual, expected) <= tolerance
	return check(near, "%s within %s of %s, not %s" % [subject, tolerance, expected, actual])


## Checks that the share of true entries in `outcomes` is at least `least`.
func check_share(outcomes, least, subject):
	var count = outcomes.count(true)
	var enough = not outcomes.is_empty() and count >= least * outcomes.size()
	return check(enough, "a share of %s %s, not %d/%d" % [least, subject, count, outcomes.size()])


## Checks that exactly one error or warning since the last such check contains every fragment.
func check_logged_once(fragments = []):
	var count = messages.claim(fragments)
	return check(count == 1, "one message containing %s, not %d" % [fragments, count])


## Checks that each value is refused with one error, and that the old value stays. The error must
## contain the property's name, a node's name, and `fragments`.
func check_refused(object, property, values, fragments = []):
	var old = object.get(property)
	var names = [str(object.name), property] if object is Node else [property]
	for value in values:
		object.set(property, value)
		check_equal(object.get(property), old, "%s after setting %s" % [property, value])
		check_logged_once(names + fragments)


func random_vector(reach):
	return Vector3(random.randf() - 0.5, random.randf() - 0.5, random.randf() - 0.5) * 2.0 * reach


func random_item(items):
	return items[random.randi_range(0, items.size() - 1)]


func random_rotation():
	return Basis.from_euler(random_vector(PI))


func frames(count):
	for _frame in count:
		await get_tree().process_frame


## Lets frames pass until `condition` returns true, and fails if it never does.
func until(condition, expectation):
	var deadline = Time.get_ticks_msec() + WAIT_LIMIT_MS
	while not condition.call():
		if Time.get_ticks_msec() > deadline:
			return check(false, expectation)
		OS.delay_msec(1)
		await get_tree().process_frame
	return true


## Godot 4.6.3 leaks a resource that is collected between its worker's reporting it loaded and
## letting go of it, with or without an addon. So the worker is given time to let go.
func load_threaded(path):
	check_equal(ResourceLoader.load_threaded_request(path, "", true), OK, "the request")
	var loading = ResourceLoader.THREAD_LOAD_IN_PROGRESS
	await until(func(): return ResourceLoader.load_threaded_get_status(path) != loading, path)
	OS.delay_msec(200)
	return ResourceLoader.load_threaded_get(path)


## Waits for `count` live frames that were captured after this call, and returns their ids.
func live_frames(film, count = 1):
	var now = Engine.get_process_frames()
	var ids = []
	var record = func(id):
		if id > now:
			ids.append(id)
	film.frame_rendered.connect(record)
	await until(func(): return ids.size() >= count, "%d live frames" % count)
	film.frame_rendered.disconnect(record)
	return ids


## A path in a folder that belongs to this test, and is deleted with it.
func temp_path(file_name):
	return _folder.get_current_dir().path_join(file_name)


## Saves a node and the nodes that it owns in the test's folder, and returns the file's path.
func save_scene(node, file_name):
	var scene = PackedScene.new()
	check_equal(scene.pack(node), OK, "packing")
	check_equal(ResourceSaver.save(scene, temp_path(file_name)), OK, "saving")
	return temp_path(file_name)


func _distance(a, b):
	if a is Color:
		return Vector4(a.r - b.r, a.g - b.g, a.b - b.b, a.a - b.a).length()
	if a is Vector2 or a is Vector3:
		return a.distance_to(b)
	return absf(a - b)
