extends "res://harness/benchmark.gd"
## The base script of the benchmarks that optics.gd runs.

const ValleyFilm := preload("res://valley_film.gd")

const FRAMES_A_TURN := 2

var film: ValleyFilm
## Each case takes one turn a round, so that a busy period of the machine slows them all.
var rounds := 4

var _straight: Image


## Makes `film`, in the position view and with the valley's hole hidden.
func open_valley(size := ValleyFilm.SIZE) -> void:
	film = ValleyFilm.new(root, random.seed)
	film.camera.view = FilmCamera3D.VIEW_POSITION
	film.camera.film_size = size
	film.valley.hole.visible = false
	_straight = film.camera.render_now()


func print_heading(subject: String) -> void:
	var size := film.camera.film_size
	var facts := [subject, size.x, size.y, ValleyFilm.THREADS, rounds * FRAMES_A_TURN]
	print("%s: hit positions at %d×%d, %d threads, best of %d" % facts)


## The best frame time with each of these hidden nodes shown in turn, and moving with `others`.
func best_times(cases: Array[Node3D], others: Array[Node3D] = []) -> Array[float]:
	var best: Array[float] = []
	best.resize(cases.size())
	best.fill(INF)
	for _round in rounds:
		for i in cases.size():
			var movers: Array[Node3D] = others.duplicate()
			movers.append(cases[i])
			cases[i].show()
			best[i] = minf(best[i], turn_ms(movers))
			cases[i].hide()
	return best


## The best of a few frames, after one that reads whatever has just been shown.
func turn_ms(movers: Array[Node3D]) -> float:
	film.frame_ms(0, movers)
	var best := INF
	for shift in range(1, FRAMES_A_TURN + 1):
		best = minf(best, film.frame_ms(shift, movers))
	return best


## The share of the picture that the fields now shown move by more than the allowed error.
func bent_share() -> float:
	return 1.0 - film.share_allowed(film.errors_of(_straight))


## How much of the picture is bent and how much is right, with this hidden node shown.
func accuracy_with(fields: Node3D, least_bent := 0.0) -> String:
	fields.show()
	var shares := [100.0 * bent_share(), 100.0 * film.agreement()]
	fields.hide()
	require(shares[0] >= 100.0 * least_bent, "more than %.0f%% of the picture to bend" % shares[0])
	return "%3.0f%% bent, %6.2f%% agree" % shares


## An empty, hidden node of the valley.
func add_group() -> Node3D:
	var group := Node3D.new()
	group.hide()
	film.valley.add_child(group)
	return group


## A random place over the valley, between two heights above its ground.
func place_over_ground(lowest: float, highest: float) -> Vector3:
	var spread := film.valley.RING_SPREAD
	var x := random.randf_range(-spread, spread)
	var z := random.randf_range(-spread, spread)
	return Vector3(x, film.valley.height(x, z) + random.randf_range(lowest, highest), z)
