extends "res://film/film_benchmark.gd"
## How a curved frame of the valley grows with threads, instances and pixels.

const Valley := preload("res://valley.gd")

const LEAST_SPEED_UP := 1.85


func _measure() -> void:
	print("Scaling of the valley's curved hit positions")
	var films: Array[ValleyFilm] = []
	var frames: Array[Callable] = []
	for _variant in 5:
		var world := SubViewport.new()
		world.own_world_3d = true
		root.add_child(world)
		var film := ValleyFilm.new(world, random.seed)
		film.camera.view = FilmCamera3D.VIEW_POSITION
		films.append(film)
		frames.append(func(shift: int) -> float: return film.frame_ms(shift, [film.valley.hole]))
	films[1].camera.thread_count = 1
	films[2].valley.add_rings(9 * Valley.RING_COUNT)
	films[4].valley.add_rings(9 * Valley.RING_COUNT, sqrt(10.0) * Valley.RING_SPREAD)
	films[3].camera.film_size = Vector2i(ValleyFilm.SIZE * sqrt(10.0))

	var times := best_of(frames)
	print_figure("Two threads, and one", "%.1f ms, %.1f ms" % [times[0], times[1]])
	var gain := times[1] / times[0]
	print_target("Speed-up", "%.2f" % gain, "at least %s" % LEAST_SPEED_UP, gain >= LEAST_SPEED_UP)
	print_at_most("Ten times the rings, on the same ground", times[2] / times[0], 1.6)
	print_at_most("Ten times the rings, over ten times the area", times[4] / times[0], 1.6)
	print_at_most("Ten times the pixels", times[3] / times[0], 10.5)
