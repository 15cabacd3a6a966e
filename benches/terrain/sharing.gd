extends "res://terrain/terrain_benchmark.gd"
## Many providers whose recipes are equal, though each has its own descriptor.

const RESOLUTION := 1025
const PROVIDERS := 1000


func _measure() -> void:
	print("%d providers with one %d² recipe" % [PROVIDERS, RESOLUTION])
	var one_copy := _bytes_of_one_copy()
	var recipe := new_recipe(RESOLUTION)
	var builds_before: int = BlobCache.get_stats().builds

	# All are added before any is asked, so that they want the blob while it is being built.
	var start := Time.get_ticks_usec()
	var terrains: Array[TerrainProvider3D] = []
	for _i in PROVIDERS:
		var terrain := TerrainProvider3D.new()
		terrain.descriptor = recipe.duplicate()
		root.add_child(terrain)
		terrains.append(terrain)
	var heights := terrains.map(func(one: TerrainProvider3D) -> float: return one.get_height(1, 2))
	print_figure("Adding and querying them all", "%.1f ms" % ms_since(start))
	require(heights[0] > 0.0 and heights.count(heights[0]) == PROVIDERS, "one height from all")

	await process_frame
	var stats: Dictionary = BlobCache.get_stats()
	var builds: int = stats.builds - builds_before
	print_target("Builds", str(builds), "exactly 1", builds == 1)
	var copies: float = float(stats.live_bytes) / one_copy
	print_target("Live bytes / those of one heightmap", "%.3f" % copies, "exactly 1", copies == 1.0)

	for terrain in terrains:
		terrain.free()
	await process_frame
	print_figure("Live bytes once they are freed", str(BlobCache.get_stats().live_bytes))


func _bytes_of_one_copy() -> int:
	var data := HeightmapData.from_descriptor(new_recipe(RESOLUTION))
	require(data.get_size().x == RESOLUTION, "a heightmap")
	return BlobCache.get_stats().live_bytes
