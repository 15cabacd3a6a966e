extends "res://optics/optics_benchmark.gd"
## Each model's frame time, beside that of the hole without spin whose place it takes.

const FieldFactory := preload("res://optics/field_factory.gd")

const ALLOWED_RATIO := 2.0
const ALLOWED_KERR_RATIO := 4.0
const ALLOWED_FINE_RATIO := 6.0
## A model that bent less of the picture than this would be timed on straight rays.
const LEAST_BENT := 0.3


func _measure() -> void:
	open_valley()
	print_heading("Each model in the hole's place")
	var models := FieldFactory.add_to(film.valley, random.seed)
	var names := models.keys()
	var best := best_times(models.values())
	for i in names.size():
		var model: String = names[i]
		var label := "%-17s%s" % [model, accuracy_with(models[model], LEAST_BENT)]
		var ratio := best[i] / best[0]
		var value := "%4.0f ms, %5.2f " % [best[i], ratio]
		if model == FieldFactory.HOLE:
			print_figure(label, value)
		else:
			var allowed := ALLOWED_KERR_RATIO if model.begins_with("Kerr") else ALLOWED_RATIO
			allowed = ALLOWED_FINE_RATIO if model == "Fine turbulence" else allowed
			print_target(label, value, "at most %d times the hole" % allowed, ratio <= allowed)
