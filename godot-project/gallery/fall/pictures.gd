extends SceneTree
## Renders the pictures of the manual's page on relativity into a folder.
##
##     godot --headless --path godot-project --script res://gallery/fall/pictures.gd -- FOLDER

const SIZE := Vector2i(1280, 720)
const QUALITY := 0.88

var _scene: Node
var _film: FilmCamera3D


func _initialize() -> void:
	await process_frame
	_open("fall")
	var body: FreeFall3D = _scene.get_node("Hole/Body")
	var fall_to := func(radius: float) -> void:
		while body.get_radius() > radius:
			body.proper_time += 0.002
	_save("fall", [14.0, 6.0, 2.0, 0.5], fall_to)
	_open("orbit")
	_save("orbit")
	_open("torus")
	_save("torus")
	var spot: GasVolume3D = _scene.get_node("Hole/HotSpot")
	for gas: Node3D in _scene.get_node("Hole").get_children():
		gas.visible = gas == spot
	(_scene.get_node("Pivot") as Node3D).rotation.x = -0.2
	_film.fov = 22.0
	_save("hot-spot", [70.0, 105.0, 140.0, 175.0], spot.set_time)
	spot.hide()
	spot.add_sibling(
		(load("res://addons/geodesic/presets/turbulent_disk.tscn") as PackedScene).instantiate()
	)
	(_scene.get_node("Pivot") as Node3D).rotation.x = -0.15
	_film.position.z = 44.0
	_film.fov = 30.0
	(_scene.get_node("Space") as WorldEnvironment).environment.glow_enabled = true
	_save("disc")
	quit()


func _open(sample: String) -> void:
	if _scene != null:
		_scene.free()
	_scene = (load("res://gallery/%s/%s.tscn" % [sample, sample]) as PackedScene).instantiate()
	root.add_child(_scene)
	_film = root.get_camera_3d()
	_film.live = false
	_film.samples = 8


## With four `values`, the picture has a quarter for each, which `prepare` is given.
func _save(title: String, values: Array[float] = [], prepare := Callable()) -> void:
	var whole := Image.create_empty(SIZE.x, SIZE.y, false, Image.FORMAT_RGB8)
	_film.film_size = SIZE if values.is_empty() else SIZE / 2
	for index in maxi(values.size(), 1):
		if not values.is_empty():
			prepare.call(values[index])
		var part := _film.develop(_film.render_now())
		part.convert(Image.FORMAT_RGB8)
		var corner := Vector2i(index & 1, index >> 1) * _film.film_size
		whole.blit_rect(part, Rect2i(Vector2i.ZERO, _film.film_size), corner)
	whole.save_jpg(OS.get_cmdline_user_args()[0].path_join("relativity-%s.jpg" % title), QUALITY)
