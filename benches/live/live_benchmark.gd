extends "res://harness/benchmark.gd"
## The base script of the benchmarks that live.gd runs.

const OtherProjects := preload("res://other_projects.gd")

## Fixed, so that figures from machines with different core counts compare.
const THREADS := 2

var viewport: SubViewport
var film: FilmCamera3D

var _frames_rendered := 0


## A live film in a world of its own. Unless `is_drawn`, Godot draws nothing, since without a GPU
## that would take the film's cores.
func open_viewport(size: Vector2i, is_drawn := false) -> void:
	if viewport != null:
		viewport.free()
	RenderingServer.render_loop_enabled = is_drawn
	viewport = SubViewport.new()
	viewport.size = size
	viewport.own_world_3d = true
	viewport.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	film = FilmCamera3D.new()
	film.fov = 60.0
	film.thread_count = THREADS
	film.frame_rendered.connect(func(_id: int) -> void: _frames_rendered += 1)
	viewport.add_child(film)
	root.add_child(viewport)


func open_level(title: String) -> Node3D:
	var level := OtherProjects.level(title)
	viewport.add_child(level)
	film.transform = level.viewpoint
	return level


func add_hole(at: Vector3, reach: float) -> FieldSource3D:
	var hole := FieldSource3D.new()
	hole.metric_model = FieldSource3D.METRIC_BLACK_HOLE
	hole.r_outer = reach
	hole.mass = 0.04 * reach
	hole.position = at
	viewport.add_child(hole)
	return hole


## Waits for the next live picture, and gives its stats. `main_ms` is the processor time of the
## process frame that took it in and started the next.
func next_picture() -> Dictionary:
	var before := _frames_rendered
	var start := 0.0
	OS.delay_msec(1)
	while _frames_rendered == before:
		start = _thread_ms()
		await process_frame
		OS.delay_msec(1)
	return film.get_stats().merged({main_ms = _thread_ms() - start})


## The time for which this thread had run when it last slept. The clock would also count its waits
## for a core. It is 0 except on Linux.
func _thread_ms() -> float:
	var file := FileAccess.open("/proc/thread-self/schedstat", FileAccess.READ)
	return 0.0 if file == null else file.get_line().get_slice(" ", 0).to_int() / 1e6


func median_of(pictures: Array[Dictionary], key: String) -> float:
	var values: Array[float] = []
	for picture in pictures:
		values.append(picture[key])
	return median(values)
