extends "res://terrain/terrain_benchmark.gd"
## The time to get a heightmap, at two sizes of which one has ten times the samples.

const SMALL := 1297
const LARGE := 4097
const RUNS := 5
## "About ten", with room for the smaller one's fitting in the processor's caches.
const LIMIT := 15.0


func _measure() -> void:
	var samples := pow(float(LARGE) / SMALL, 2.0)
	print("From %d² to %d², %.1f times the samples, best of %d" % [SMALL, LARGE, samples, RUNS])
	_compare("Build a recipe", _build_ms)
	_compare("Reopen it", _reopen_ms)
	_compare("Read an .r32 file", _read_ms)


func _compare(label: String, time: Callable) -> void:
	var small := INF
	var large := INF
	for _run in RUNS:
		small = minf(small, time.call(SMALL))
		large = minf(large, time.call(LARGE))
	var times := "%s: %.1f ms to %.1f ms" % [label, small, large]
	print_target(times, "%.1f" % (large / small), "at most %.0f" % LIMIT, large <= LIMIT * small)


func _build_ms(resolution: int) -> float:
	use_disk(false)
	return recipe_ms(new_recipe(resolution), "builds")


func _reopen_ms(resolution: int) -> float:
	use_disk(true)
	var recipe := new_recipe(resolution)
	recipe_ms(recipe, "builds")
	return recipe_ms(recipe, "disk_hits")


func _read_ms(resolution: int) -> float:
	use_disk(false)
	var path := scratch.path_join("%d.r32" % resolution)
	if not FileAccess.file_exists(path):
		var samples := HeightmapData.from_descriptor(new_recipe(resolution)).get_samples()
		FileAccess.open(path, FileAccess.WRITE).store_buffer(samples.to_byte_array())
	return open_ms(func() -> HeightmapData: return HeightmapData.load_file(path), "builds")
