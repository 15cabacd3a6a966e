extends Node3D
## A live film flies through a portal, from a red world to a green one.

var _film = FilmCamera3D.new()


func _ready():
	var beyond = SubViewport.new()
	beyond.own_world_3d = true
	add_child(beyond)
	var mouths = [_add_sky_and_mouth(self, Color.RED), _add_sky_and_mouth(beyond, Color.GREEN)]
	mouths[0].other_mouth = mouths[0].get_path_to(mouths[1])
	mouths[1].other_mouth = mouths[1].get_path_to(mouths[0])
	_film.position = Vector3(0.1, 0.0, 4.1)
	_film.live = OS.get_environment("SCENARIO") != "still"
	_film.film_size = Vector2i(40, 30)
	_film.frame_rendered.connect(func(_id): push_error("a live frame was traced"))
	add_child(_film)


func _process(delta):
	_film.translate(Vector3.FORWARD * 12.0 * delta)
	# Long enough for a live frame to finish, if one was started.
	OS.delay_msec(5)
	if _film.film_size != Vector2i(40, 30) or _film.samples != 1:
		push_error("the game can see the command's settings")


func _add_sky_and_mouth(world, color):
	var backdrop = WorldEnvironment.new()
	backdrop.environment = Environment.new()
	backdrop.environment.background_mode = Environment.BG_COLOR
	backdrop.environment.background_color = color
	world.add_child(backdrop)
	var mouth = Wormhole3D.new()
	mouth.chart = Wormhole3D.CHART_PORTAL
	mouth.throat_radius = 3.0
	world.add_child(mouth)
	return mouth
