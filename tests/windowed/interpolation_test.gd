extends "res://support/window_case.gd"
## With physics interpolation on, live frames show nodes where Godot draws them.

var _mover
var _film


func _ready():
	get_tree().physics_interpolation = true
	Engine.physics_ticks_per_second = 10
	_mover = add(Node3D.new())
	_film = add_film({film_size = Vector2i.ONE, view = FilmCamera3D.VIEW_LENGTH})


func _exit_tree():
	get_tree().physics_interpolation = false
	Engine.physics_ticks_per_second = 60


func _physics_process(_delta):
	_mover.position.z -= 1.0


func test_a_moving_wall_glides_between_ticks_but_a_still_has_it_where_it_is():
	var wall = add_wall(2.0, {position = Vector3(0.1, 0.2, -3)}, _mover)
	var depths = await _depths()
	for index in range(1, depths.size()):
		check_near(depths[index] - depths[index - 1], 1.0 / 6.0, 0.01, "the step of a frame")
	check_near(_film.render_now().get_pixel(0, 0).r, -wall.global_position.z, 0.001, "a still")


func test_a_film_that_is_not_interpolated_keeps_up_with_its_parent():
	add_wall(2.0, {position = Vector3(0.1, 0.2, -3)}, _mover)
	_film.physics_interpolation_mode = Node.PHYSICS_INTERPOLATION_MODE_OFF
	_film.reparent(_mover, false)
	for distance in await _depths():
		check_near(distance, 3.0, 0.001, "the distance of the wall")


## What the film measures in each of eight frames.
func _depths():
	configure(_film, {live = true, finish_in_frame = true})
	await frames(14)
	var depths = []
	for _frame in 8:
		await frames(1)
		depths.append(_film.get_texture().get_image().get_pixel(0, 0).r)
	return depths
