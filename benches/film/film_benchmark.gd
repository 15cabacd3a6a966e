extends "res://harness/benchmark.gd"
## The base script of the benchmarks that film.gd runs.

const ValleyFilm := preload("res://valley_film.gd")

const ROUNDS := 10
const LEAST_AGREEMENT := 0.99


## The best time of each of `frames`. They take turns, so that a busy period slows them all.
## Each `frame` is given how far to move things from their places, and returns its time.
func best_of(frames: Array[Callable]) -> Array[float]:
	var best: Array[float] = []
	best.resize(frames.size())
	best.fill(INF)
	for shift in range(ROUNDS, -1, -1):
		for index in frames.size():
			best[index] = minf(best[index], frames[index].call(shift))
	return best


func check_agreement(label: String, film: ValleyFilm) -> void:
	var share := film.agreement()
	print_target(label, "%.2f%%" % (100.0 * share), "at least 99%", share >= LEAST_AGREEMENT)


func print_at_most(label: String, ratio: float, most: float) -> void:
	print_target(label, "%.2f" % ratio, "at most %s" % most, ratio <= most)
