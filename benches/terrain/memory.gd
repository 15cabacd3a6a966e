extends "res://terrain/terrain_benchmark.gd"
## What a large terrain holds while it is drawn, by the cache's count and by the system's.

const RESOLUTION := 8193
const LIMIT := 1.5


func _measure() -> void:
	print("Memory of a drawn %d² terrain with no collider" % RESOLUTION)
	use_disk(true)
	var before := status_bytes("VmRSS")
	var terrain := add_terrain(new_recipe(RESOLUTION))
	add_viewer(terrain)
	terrain.update_chunks()
	for _frame in 10:
		await process_frame
	var resident := status_bytes("VmRSS") - before
	var peak := status_bytes("VmHWM") - before
	var chunks: Array = terrain.get_chunks()
	require(chunks.any(func(chunk: Dictionary) -> bool: return chunk.level == 0), "fine chunks")
	var meshes := _mesh_bytes(chunks)

	print_figure("Samples", "%.1f MiB" % (_sample_bytes() / MIB))
	_print_against_limit("The cache's live bytes", BlobCache.get_stats().live_bytes)
	print_figure("Meshes of %d chunks, in memory only when headless" % chunks.size(), _size(meshes))
	if before == 0:
		print_figure("Resident memory", "not measured: there is no " + STATUS)
		return
	print_figure("Growth of resident memory, at its peak", _size(peak))
	print_figure("Growth of resident memory", _size(resident))
	_print_against_limit("Growth of resident memory, less the meshes", resident - meshes)


func _sample_bytes() -> float:
	return RESOLUTION * RESOLUTION * SAMPLE_BYTES


func _size(bytes: int) -> String:
	return "%.1f MiB, %.2f of the samples" % [bytes / MIB, bytes / _sample_bytes()]


func _print_against_limit(label: String, bytes: int) -> void:
	print_target(label, _size(bytes) + "  ", "at most %s" % LIMIT, bytes <= LIMIT * _sample_bytes())


## The buffers that a real renderer would move to the GPU.
func _mesh_bytes(chunks: Array) -> int:
	var bytes := 0
	for chunk: Dictionary in chunks:
		var mesh: Mesh = chunk.mesh
		var surface := RenderingServer.mesh_get_surface(mesh.get_rid(), 0)
		for buffer: String in ["vertex_data", "attribute_data", "index_data"]:
			bytes += len(surface.get(buffer, PackedByteArray()))
	return bytes
