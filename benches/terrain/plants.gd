extends "res://terrain/terrain_benchmark.gd"
## Places 200,000 plants on a 4097² terrain by a rule, and films them.

const RESOLUTION := 4097
const COUNT := 200_000
const FRAMES := 21


func _measure() -> void:
	print("Plants on %d²" % RESOLUTION)
	var terrain := add_terrain(new_recipe(RESOLUTION))
	var camera := add_viewer(terrain)
	terrain.update_chunks()
	var start := Time.get_ticks_usec()
	var trees := add_trees(terrain, 0.014)
	trees.rule = TerrainRule.new()
	trees.rule.max_slope_deg = 30.0
	var count := trees.update_plants()
	var placing := ms_since(start)
	require(count >= COUNT and not trees.get_sectors().is_empty(), "enough plants, not %d" % count)
	print_target("%d placed and drawn" % count, "%.0f ms" % placing, "under 1 s", placing < 1000.0)

	var film := FilmCamera3D.new()
	film.live = false
	film.film_size = Vector2i(1280, 720)
	film.position = camera.position + Vector3.UP * 20.0
	root.add_child(film)
	_print_film(film, "a 1280×720 still, default colours")
	terrain.texture_layers = new_layers()
	terrain.paint(3, Vector3(0.0, 0.0, -60.0), 40.0, 1.0)
	_print_film(film, "the same with four texture layers")
	trees.hide()
	_print_film(film, "the same with no plants")
	terrain.texture_layers = []
	_print_film(film, "default colours with no plants")


func _print_film(film: FilmCamera3D, label: String) -> void:
	var times: Array[float] = []
	for _frame in FRAMES:
		var start := Time.get_ticks_usec()
		film.render_now()
		times.append(ms_since(start))
	var first := times[0]
	print_figure(label, "%.0f ms, the first %.0f ms" % [median(times), first])
