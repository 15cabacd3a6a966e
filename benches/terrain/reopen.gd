extends "res://terrain/terrain_benchmark.gd"
## Building a recipe, against reading it back from the disk cache.

const RESOLUTION := 4097
const RUNS := 5


func _measure() -> void:
	print("A %d² recipe, best of %d; its file is in the system's page cache" % [RESOLUTION, RUNS])
	var build := INF
	var build_and_write := INF
	var reopen := INF
	var recipe: HeightmapDescriptor
	for _run in RUNS:
		recipe = new_recipe(RESOLUTION)
		use_disk(false)
		build = minf(build, recipe_ms(recipe, "builds"))
		use_disk(true)
		build_and_write = minf(build_and_write, recipe_ms(recipe, "builds"))
		reopen = minf(reopen, recipe_ms(recipe, "disk_hits"))

	var reopened := HeightmapData.from_descriptor(recipe).get_samples()
	use_disk(false)
	var built := HeightmapData.from_descriptor(recipe).get_samples()
	require(reopened == built, "the same samples from the disk as from a build")

	print_figure("Build, with the disk off", "%.1f ms" % build)
	print_figure("Build and write", "%.1f ms" % build_and_write)
	print_figure("Reopen", "%.1f ms" % reopen)
	print_figure("Build and write / reopen", "%.1f" % (build_and_write / reopen))
	print_target("Build / reopen", "%.1f" % (build / reopen), "at least 10", build >= 10.0 * reopen)
