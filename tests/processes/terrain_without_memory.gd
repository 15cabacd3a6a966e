extends SceneTree
## Does each thing that makes a large terrain, after taking nearly all of a limited address space.
## For each it prints "done", its name, and whether nothing was changed.

const SIDE = 4097
const MIB = 1 << 20

var _padding = []


func _initialize():
	await process_frame
	BlobCache.directory = OS.get_cmdline_user_args()[0]
	var size = Vector2i(SIDE, SIDE)
	var samples = PackedFloat32Array()
	samples.resize(SIDE * SIDE)
	for index in range(0, samples.size(), 61):
		samples[index] = index
	var path = BlobCache.directory.path_join("large.r32")
	FileAccess.open(path, FileAccess.WRITE).store_buffer(samples.to_byte_array())
	var terrain = TerrainProvider3D.new()
	terrain.heightmap = HeightmapData.from_samples(size, samples)
	terrain.lod_distance = 16.0
	root.add_child(terrain)
	var id = terrain.heightmap.get_blob_id()
	var saved = terrain.heightmap._samples
	samples.reverse()
	var recipe = HeightmapDescriptor.new()
	recipe.resolution = SIDE
	var cells = PackedByteArray()
	cells.resize(8000 * 8000)

	_leave_free(130 * MIB)
	_report("recipe", HeightmapData.from_descriptor(recipe) == null)
	_report("file", HeightmapData.load_file(path) == null)
	_report("samples", HeightmapData.from_samples(size, samples) == null)
	terrain.set_heights(Rect2i(Vector2i.ZERO, size), samples)
	_report("edit", terrain.heightmap.get_blob_id() == id)
	_report("copy", terrain.heightmap.get_samples().is_empty())
	_report("faces", terrain.get_faces(AABB(-Vector3.ONE * 1e3, Vector3.ONE * 2e3)).is_empty())
	terrain.set_walkability(Vector2i(8000, 8000), cells)
	_report("walkability", terrain.get_walkability() == null)
	terrain.collision_enabled = true
	await _frames()
	_report("collider", true)
	var camera = Camera3D.new()
	root.add_child(camera)
	await _frames()
	_report("chunks", terrain.get_chunks().size() < 10)
	camera.free()

	_padding.clear()
	_report("afterwards", terrain.heightmap._samples == saved)
	quit()


func _frames():
	for _frame in 3:
		await process_frame


func _report(what, is_unchanged):
	printerr("done %s %s" % [what, is_unchanged])


func _leave_free(bytes):
	var limit = int(OS.get_cmdline_user_args()[1])
	while limit - _address_space() > bytes + 8 * MIB:
		var block = PackedByteArray()
		block.resize(8 * MIB - 64)
		_padding.append(block)


func _address_space():
	var status = FileAccess.open("/proc/self/status", FileAccess.READ)
	var line = ""
	while not line.begins_with("VmSize"):
		line = status.get_line()
	return line.to_int() * 1024
