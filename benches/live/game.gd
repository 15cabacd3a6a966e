extends "res://live/live_benchmark.gd"
## Live frames of a level with a black hole in view, while the camera walks and turns: with the game
## frozen, and with its characters, coins and particles moving.

const SIZE := Vector2i(1280, 720)
const FRAMES := 64
const SETTLING := 8
## For each frame: the camera's metres and radians, and the hole's metres.
const WALK := 0.05
const TURN := 0.01
const RISE := 0.005
const MOST_RUNNING := 1.5

var _level: Node3D
var _hole: FieldSource3D
var _coins: Array[Node3D] = []


func _measure() -> void:
	print("The plaza at %d×%d, with a black hole: %d threads" % [SIZE.x, SIZE.y, THREADS])
	open_viewport(SIZE)
	film.live = false
	film.finish_in_frame = true
	_level = open_level("plaza")
	_hole = add_hole(Vector3.ZERO, 16.0)
	_hole.mass = 0.04
	_add_coins()
	_add_sparks()
	for _frame in 60:
		await process_frame

	var frozen := await _walk("Frozen", false)
	var running := await _walk("Running", true)
	var ratio := running / frozen
	var goal := "at most %s" % MOST_RUNNING
	print_target("Running over frozen", "%.2f" % ratio, goal, ratio <= MOST_RUNNING)


func _add_coins() -> void:
	var mesh := CylinderMesh.new()
	mesh.top_radius = 0.15
	mesh.bottom_radius = 0.15
	mesh.height = 0.03
	var gold: Material = _level.material_of(Color(1, 0.8, 0.2), {metallic = 1.0, roughness = 0.3})
	for _coin in 24:
		var at := Vector3(random.randf_range(-5, 5), 0.5, random.randf_range(-5, 2))
		_coins.append(_level.add_mesh(mesh, gold, at, Vector3(PI / 2.0, random.randf() * TAU, 0)))


func _add_sparks() -> void:
	var mesh := QuadMesh.new()
	mesh.size = Vector2(0.1, 0.1)
	var look := {
		shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED,
		billboard_mode = BaseMaterial3D.BILLBOARD_PARTICLES,
		transparency = BaseMaterial3D.TRANSPARENCY_ALPHA,
	}
	mesh.material = _level.material_of(Color(1, 0.6, 0.2, 0.7), look)
	var spray := {mesh = mesh, amount = 100, direction = Vector3.UP, spread = 15.0}
	spray.merge({initial_velocity_min = 3.0, initial_velocity_max = 5.0})
	_level.add(CPUParticles3D.new(), spray.merged({position = Vector3(3, 0.2, -2)}))


## Prints the figures of one walk, and returns its median frame time.
func _walk(title: String, is_running: bool) -> float:
	_level.process_mode = Node.PROCESS_MODE_INHERIT if is_running else Node.PROCESS_MODE_DISABLED
	film.live = true
	var times: Array[float] = []
	var singles: Array[Image] = []
	# The game goes on after the last live frame, so the stills are taken within that frame.
	var take_stills := func(_id: int) -> void: singles.assign(_stills())
	for frame in FRAMES:
		var start := Time.get_ticks_usec()
		_move(frame - FRAMES / 2.0, is_running)
		if frame == FRAMES - 1:
			film.frame_rendered.connect(take_stills, CONNECT_ONE_SHOT)
		await process_frame
		times.append(ms_since(start))
	film.live = false
	times = times.slice(SETTLING, -1)
	var usual := median(times)
	var slow := times[int(times.size() * 0.9)]
	var still_ms := INF
	for _still in 3:
		film.render_now()
		still_ms = minf(still_ms, film.get_stats().render_ms)
	print_figure("%s: a live frame, and a still" % title, "%.1f ms, %.1f ms" % [usual, still_ms])
	print_target("  The slowest tenth", "%.1f ms" % slow, "at most 1.5 times", slow <= 1.5 * usual)
	var errors := Vector2(_error(singles[0], singles[2]), _error(singles[1], singles[2]))
	var most := 1.25 * errors.y + 0.5
	var value := "%.2f, %.2f" % [errors.x, errors.y]
	print_target("  Their errors, of 255", value, "at most %.2f" % most, errors.x <= most)
	return usual


func _move(along: float, is_running: bool) -> void:
	var start: Transform3D = _level.viewpoint
	var moved := start.translated_local(Vector3.RIGHT * WALK * along)
	film.transform = moved.rotated_local(Vector3.UP, TURN * along)
	_hole.position = start * Vector3(0.3, 0.4, -3.0) + Vector3.UP * RISE * along
	for coin in _coins if is_running else []:
		coin.rotate_y(0.1)


## The live picture, a still, and one with 16 samples.
func _stills() -> Array[Image]:
	var images: Array[Image] = [film.get_texture().get_image(), film.render_now()]
	film.samples = 16
	images.append(film.render_now())
	film.samples = 1
	return images


## The mean difference between two pictures as they are shown, of 255.
func _error(picture: Image, truth: Image) -> float:
	return film.develop(picture).compute_image_metrics(film.develop(truth), false).mean
