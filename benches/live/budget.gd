extends "res://live/live_benchmark.gd"
## The frame budget, as a scene's cost rises far above it and falls again.

const SIZE := Vector2i(960, 540)
const FRAMES := 60
## The budget, over what a live frame of the level takes at full size with one sample.
const HEADROOM := 6.0
const HEAVY_SAMPLES := 2
## Frames may take this much of the budget, and still be said to hold it.
const BUDGET_MARGIN := 1.1
const MOST_FRAMES_TO_SHRINK := 5
const MOST_FRAMES_TO_RECOVER := 30


func _measure() -> void:
	open_viewport(SIZE)
	var level := open_level("keep")
	var budget := HEADROOM * median_of(await _play(12), "render_ms")
	film.frame_budget_ms = budget
	var facts := [budget, SIZE.x, SIZE.y, THREADS]
	print("A budget of %.0f ms at %d×%d, %d threads, while a hole comes and goes" % facts)
	var hole := add_hole(level.lens_center, 3.0 * level.lens_radius)
	film.samples = HEAVY_SAMPLES
	var heavy := await _play(FRAMES)
	hole.free()
	film.samples = 1
	var light := await _play(FRAMES)

	var peak: float = heavy.map(func(picture: Dictionary) -> float: return picture.render_ms).max()
	require(peak > 2.0 * budget, "the hole to break the budget")
	var is_over := func(picture: Dictionary) -> bool:
		return picture.render_ms > BUDGET_MARGIN * budget
	var since_rise := heavy.slice(heavy.find_custom(is_over))
	var shrunk := since_rise.find_custom(
		func(picture: Dictionary) -> bool: return not is_over.call(picture)
	)
	var steady := heavy.slice(FRAMES >> 2)
	var held := median_of(steady, "render_ms") / budget
	var recovered := light.find_custom(
		func(picture: Dictionary) -> bool: return picture.resolution_scale == 1.0
	)
	print_figure("The first heavy frame, over the budget", "%.2f" % (peak / budget))
	_count("Frames until it is held", shrunk, MOST_FRAMES_TO_SHRINK)
	print_figure("Scale while heavy", "%.2f" % median_of(steady, "resolution_scale"))
	print_target(
		"Median frame, over the budget", "%.2f" % held, "0.6 to 1", held >= 0.6 and held <= 1.0
	)
	print_figure(
		"Frames over it by a tenth", "%d of %d" % [steady.filter(is_over).size(), steady.size()]
	)
	_count("Frames until it is back at full size", recovered, MOST_FRAMES_TO_RECOVER)


func _count(label: String, frames: int, most: int) -> void:
	print_target(
		label,
		str(frames) if frames >= 0 else "never",
		"at most %d" % most,
		frames in range(most + 1)
	)


func _play(frames: int) -> Array[Dictionary]:
	var pictures: Array[Dictionary] = []
	for frame in frames:
		film.translate(Vector3.RIGHT * (0.02 if frame % 2 else -0.02))
		pictures.append(await next_picture())
	return pictures
