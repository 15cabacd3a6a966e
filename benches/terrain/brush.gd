extends "res://terrain/terrain_benchmark.gd"
## Dabs of 64 cells under the camera, on a drawn 4097² terrain with layers and a collider.

const RESOLUTION := 4097
const RADIUS := 32.0
const DABS := 101
const MOST_MS := 4.0
const MOST_BYTES := 1_000_000

var _terrain: TerrainProvider3D
var _camera: Camera3D
var _probe: RigidBody3D


func _measure() -> void:
	var engine: String = ProjectSettings.get_setting_with_override("physics/3d/physics_engine")
	print("A dab of 64 cells on %d², median of %d frames, %s" % [RESOLUTION, DABS, engine])
	_terrain = add_terrain(new_recipe(RESOLUTION))
	_terrain.texture_layers = new_layers()
	_terrain.collision_enabled = true
	_camera = add_viewer(_terrain)
	_probe = add_probe()
	_terrain.update_chunks()
	await _measure_bytes()
	await _measure_dabs(
		"raise, each on new ground", _sculpt.bind(TerrainProvider3D.SCULPT_RAISE), true
	)
	await _measure_dabs("raise", _sculpt.bind(TerrainProvider3D.SCULPT_RAISE))
	await _measure_dabs("smooth", _sculpt.bind(TerrainProvider3D.SCULPT_SMOOTH))
	await _measure_dabs("noise", _sculpt.bind(TerrainProvider3D.SCULPT_NOISE))
	await _measure_dabs("paint", func(at: Vector3) -> void: _terrain.paint(3, at, RADIUS, 0.3))
	_terrain.collision_distance = 96.0
	await _measure_dabs("raise, shapes near bodies", _sculpt.bind(TerrainProvider3D.SCULPT_RAISE))


func _sculpt(at: Vector3, tool: int) -> void:
	_terrain.sculpt(tool, at, RADIUS, 0.3)


## The time is that of the whole frame, so it has the meshes, the collider and the physics step.
func _measure_dabs(label: String, dab: Callable, is_on_new_ground := false) -> void:
	var times: Array[float] = []
	for index in DABS:
		if is_on_new_ground:
			_camera.position.x = (DABS - 1 - index) % 10 * 400.0 - 1600.0
			_camera.position.z = floorf((DABS - 1 - index) / 10.0) * 384.0 - 1920.0
			_probe.position = Vector3(_camera.position.x, 200.0, _camera.position.z)
			_terrain.update_chunks()
		for _frame in 20:
			await process_frame
		var before := _terrain.save_state()
		var start := Time.get_ticks_usec()
		dab.call(
			(
				_camera.position
				+ Vector3(random.randf_range(-64.0, 64.0), 0.0, random.randf_range(-64.0, 64.0))
			)
		)
		await process_frame
		times.append(ms_since(start))
		require(_terrain.save_state() != before, "a change")
	var typical := median(times)
	var figures := "%.2f ms, slowest %.2f " % [typical, times[-1]]
	print_target(label, figures, "under %d ms" % MOST_MS, typical < MOST_MS)


## The dab is on a corner of four tiles.
func _measure_bytes() -> void:
	var held: Array[Resource] = []
	var growth: Array[int] = []
	for _index in 2:
		held.append_array([_terrain.get_heightmap_data(), _terrain.layer_paint])
		var before: Array[int] = [BlobCache.get_stats().live_bytes, _saved_bytes()]
		_terrain.sculpt(TerrainProvider3D.SCULPT_NOISE, Vector3.ZERO, RADIUS, 1.0)
		_terrain.paint(3, Vector3.ZERO, RADIUS, 0.5)
		await process_frame
		growth = [BlobCache.get_stats().live_bytes - before[0], _saved_bytes() - before[1]]
	for index in 2:
		var label: String = ["undo step, heights and paint", "growth on disk"][index]
		var is_met := growth[index] > 0 and growth[index] < MOST_BYTES
		print_target(label, "%.0f kB" % (growth[index] / 1000.0), "under 1 MB", is_met)


func _saved_bytes() -> int:
	var scene := PackedScene.new()
	scene.pack(_terrain)
	var path := scratch.path_join("level.tscn")
	require(ResourceSaver.save(scene, path) == OK, "the scene to be saved")
	var bytes := FileAccess.get_file_as_bytes(path).size()
	var folder := scratch.path_join("level_terrain")
	if DirAccess.dir_exists_absolute(folder):
		for file in DirAccess.get_files_at(folder):
			bytes += FileAccess.get_file_as_bytes(folder.path_join(file)).size()
	return bytes
