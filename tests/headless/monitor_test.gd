extends "res://support/blob_case.gd"


func test_the_monitors_follow_the_latest_snapshot_and_frame():
	for x in 3:
		add_box({position = Vector3(x, 0, -5)})
	add_field({position = Vector3(0, 0, -3), r_outer = 1.0})
	var film = add_film({samples = 2})
	film.render_now()
	var stats = film.get_stats()
	var expected = {
		"snapshot/Instances": 3,
		"snapshot/Fields": 1,
		"snapshot/Capture ms": stats.snapshot_ms,
		"film/Rays": 32 * 24 * 2,
		"film/Steps": stats.steps,
		"film/Render ms": stats.render_ms,
		"film/Resolution scale": 1,
	}
	for key in expected:
		check_equal(_read(key), float(expected[key]), key)


func test_the_monitors_follow_the_cache():
	var keys = ["Builds", "Memory hits", "Disk hits", "Live blobs", "Live MiB"]
	var before = keys.map(func(key): return _read("cache/" + key))
	var bytes = PackedByteArray()
	bytes.resize(1 << 20)
	blob_of("megabyte", bytes)
	var held = [blob_of("megabyte", bytes), blob_of("megabyte", bytes), blob_of("megabyte", bytes)]
	for index in keys.size():
		var rise = _read("cache/" + keys[index]) - before[index]
		check_near(rise, [1, held.size() - 1, 1, 1, 1][index], 0.01, "the rise of " + keys[index])


func _read(key):
	return Performance.get_custom_monitor("Geodesic " + key)
