extends "res://terrain/terrain_benchmark.gd"
## A camera and a body fly 32 km over streamed ground with texture layers and trees.
##
## The flight is at 100 m/s and 60 frames a second of the game's time. It is played four times as
## fast, so the loading thread has a quarter of the time that it has in a game.

const DISTANCE := 32_000.0
const STEP := 100.0 / 60.0
const FRAME_USEC := 4167
const HEADING := Vector3(0.8, 0.0, 0.6)
const MOST_MS := 4.0
const MOST_BYTES := 1_000_000_000
const CPU_TIME := "/proc/thread-self/schedstat"


func _measure() -> void:
	print("32 km at 100 m/s over regions of 513², seen to 2048 m")
	var streamer := TerrainStreamer3D.new()
	streamer.descriptor = new_recipe(513)
	streamer.view_distance = 2048.0
	streamer.texture_layers = new_layers()
	root.add_child(streamer)
	var trees := add_trees(streamer, 0.01)
	trees.view_distance = 600.0
	var camera := Camera3D.new()
	camera.position.y = 45.0
	root.add_child(camera)
	var body := add_probe()
	streamer.update_regions()
	trees.update_plants()
	# A frame starts with its physics.
	for _frame in 60:
		await physics_frame

	var times: Array[float] = []
	var cpu_times: Array[float] = []
	var memory: Array[float] = []
	for frame in int(DISTANCE / STEP):
		var cpu_before := _cpu_ms()
		var start := Time.get_ticks_usec()
		camera.position += HEADING * STEP
		body.position = camera.position
		await physics_frame
		times.append(ms_since(start))
		OS.delay_usec(maxi(FRAME_USEC - (Time.get_ticks_usec() - start), 100))
		cpu_times.append(_cpu_ms() - cpu_before)
		if frame % 600 == 0:
			memory.append(status_bytes("VmRSS") / 1e6)
			_require_ground(streamer, camera.position)
	_print_times("frames, by the main thread's CPU time", cpu_times)
	_print_times("frames, by the clock", times)
	var peak := status_bytes("VmHWM")
	var quarters := [memory[memory.size() >> 2], memory[memory.size() >> 1], memory[-1]]
	print_figure("resident after 8, 16 and 32 km", "%.0f, %.0f and %.0f MB" % quarters)
	var is_flat: bool = quarters[2] < 1.1 * quarters[0]
	print_target(
		"peak", "%.0f MB" % (peak / 1e6), "flat, under 1 GB", is_flat and peak < MOST_BYTES
	)


## The streamer must have kept up, or the frames would be quick for nothing.
func _require_ground(streamer: TerrainStreamer3D, place: Vector3) -> void:
	var providers := streamer.get_providers()
	var region := Vector2i((Vector2(place.x, place.z) / 512.0).round())
	require(providers.size() >= 60, "the regions in view, not %d" % providers.size())
	var under: TerrainProvider3D = providers[region]
	require(under.get_chunks()[0].level == 0, "full detail under the camera")
	require(under.get_collision_shape_count() > 0, "a collider under the body")


func _print_times(label: String, times: Array[float]) -> void:
	var typical := median(times)
	var over := times.size() - times.bsearch(MOST_MS)
	var figures := [typical, times[int(times.size() * 0.999)], times[-1], over, times.size()]
	var text := "median %.2f, 99.9%% %.2f, slowest %.2f ms; %d of %d over " % figures
	print_target(label, text, "none over %d ms" % MOST_MS, over == 0)


## It is exact just after the thread has slept. Zero where the system does not say.
func _cpu_ms() -> float:
	var file := FileAccess.open(CPU_TIME, FileAccess.READ)
	return file.get_line().get_slice(" ", 0).to_int() / 1e6 if file != null else 0.0
