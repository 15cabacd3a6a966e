extends "res://optics/optics_benchmark.gd"
## A Luneburg lens from a formula, beside the built-in one.

const FieldFactory := preload("res://optics/field_factory.gd")

const RADIUS := FieldFactory.LENS_RADIUS


func _measure() -> void:
	root.disable_3d = true
	open_valley()
	print_heading("A Luneburg lens")
	var built_in := FieldFactory.field(FieldSource3D.METRIC_LUNEBURG, RADIUS)
	var formula := FieldFactory.field(FieldSource3D.METRIC_FORMULA, RADIUS)
	formula.index_formula = "sqrt(2.0 - dot(POSITION, POSITION) / %f)" % (RADIUS * RADIUS)
	for lens: FieldSource3D in [built_in, formula]:
		lens.hide()
		lens.position = film.valley.hole.position
		film.valley.add_child(lens)
	var times := best_times([built_in, formula])
	print_figure("Built in", "%.1f ms, %s" % [times[0], accuracy_with(built_in, 0.3)])
	print_figure("From a formula", "%.1f ms, %s" % [times[1], accuracy_with(formula, 0.3)])
	var ratio := times[1] / times[0]
	print_target("  over the built-in one's time", "%.2f" % ratio, "at most 2", ratio <= 2.0)
	formula.show()
	var picture := film.camera.render_now()
	formula.hide()
	built_in.show()
	var share := film.share_allowed(film.errors_of(picture))
	var label := "  within tolerance of the built-in one's rays"
	print_target(label, "%.2f%%" % (100.0 * share), "at least 99%", share >= 0.99)
