extends "res://support/window_case.gd"
## What only the GPU can draw is read back from it: viewports and MultiMeshes.

const RENDERERS = ["forward_plus"]

var _film


func _ready():
	_film = add_film({film_size = Vector2i.ONE, environment = plain_environment(Color.BLACK)})


func test_a_viewports_texture_follows_what_it_draws():
	var screen = add_viewport(Vector2i(4, 4))
	var sheet = add(ColorRect.new(), {size = Vector2(4, 4)}, screen)
	add(Sprite3D.new(), {texture = screen.get_texture(), position = Vector3(0.001, 0.002, -1)})
	for color in [Color.RED, Color.BLUE]:
		sheet.color = color
		await screenshot(screen)
		await frames(1)
		check_near(_seen(), Picture.xyz(color), 0.01, "the sprite")


func test_instances_that_are_set_one_by_one_are_drawn():
	var multimesh = configure(MultiMesh.new(), {transform_format = MultiMesh.TRANSFORM_3D})
	configure(multimesh, {mesh = BoxMesh.new(), instance_count = 2})
	add(MultiMeshInstance3D.new(), {multimesh = multimesh})
	_film.view = FilmCamera3D.VIEW_POSITION
	for z in [-3.0, -5.0]:
		multimesh.set_instance_transform(1, Transform3D(Basis.IDENTITY, Vector3(0.1, 0.2, z)))
		check_near(_seen().z, z + 0.5, 0.001, "the box")


func _seen():
	return Picture.xyz(Picture.center(_film.render_now()))
