extends "res://terrain/terrain_benchmark.gd"
## A small edit under the camera, on terrains of growing size.

const RESOLUTIONS: Array[int] = [257, 1025, 4097, 8193]
const SIDE := 8
const EDITS := 101


func _measure() -> void:
	print("An edit of %d×%d samples within one tile, median of %d" % [SIDE, SIDE, EDITS])
	for resolution in RESOLUTIONS:
		var terrain := add_terrain(new_recipe(resolution))
		var camera := add_viewer(terrain)
		terrain.update_chunks()
		await _edit(terrain, resolution)
		camera.free()
		terrain.free()


func _edit(terrain: TerrainProvider3D, resolution: int) -> void:
	var region := Rect2i(Vector2i.ONE * ((resolution >> 1) + SIDE), Vector2i.ONE * SIDE)
	var samples: PackedFloat32Array
	samples.resize(SIDE * SIDE)
	var edit_ms: Array[float] = []
	var redraw_ms: Array[float] = []
	var added_kib: Array[float] = []
	for _edit_index in EDITS:
		samples.fill(random.randf() * terrain.get_aabb().end.y)
		# Held, so that what the edit copies shows in the cache's count.
		var old: HeightmapData = terrain.get_heightmap_data()
		var bytes_before: int = BlobCache.get_stats().live_bytes
		var start := Time.get_ticks_usec()
		terrain.set_heights(region, samples)
		edit_ms.append(ms_since(start))
		added_kib.append((BlobCache.get_stats().live_bytes - bytes_before) / 1024.0)
		start = Time.get_ticks_usec()
		terrain.update_chunks()
		redraw_ms.append(ms_since(start))
		require(terrain.get_heightmap_data().get_blob_id() != old.get_blob_id(), "a new blob")
		old = null
		await process_frame
	var medians := [median(edit_ms), median(redraw_ms), median(added_kib)]
	var label := "%d²: set_heights, update_chunks, new bytes" % resolution
	print_figure(label, "%.3f ms, %.3f ms, %.0f KiB" % medians)
