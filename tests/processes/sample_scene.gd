extends "res://support/scene_case.gd"
## One scene, which a test and the process that it starts can both build.

var film


func _ready():
	random.seed = 1
	for node in add_clutter():
		node.material_override = material_of(Color(random.randf(), random.randf(), random.randf()))
	add_black_hole({name = "Hole"})
	add_field({name = "Field", position = Vector3(2, 0, 1), r_outer = 2.0})
	film = add_film({name = "Film", position = Vector3(0, 0.5, 8), film_size = Vector2i(64, 48)})
	configure(film, {view = FilmCamera3D.VIEW_POSITION, tolerance = 0.0005})
