extends "res://optics/optics_benchmark.gd"
## Each model's errors: the film's against `trace_rays`, and `trace_ray`'s against a closed form.

const FieldFactory := preload("res://optics/field_factory.gd")
const ClosedForms := preload("res://optics/closed_forms.gd")


func _measure() -> void:
	print("trace_ray against closed forms: the greatest error of %d rays" % ClosedForms.RAYS)
	var errors := ClosedForms.new(root).errors()
	for form: String in errors:
		require(is_finite(errors[form]), "the rays to end as they should in " + form)
		print_figure(form, _scientific(errors[form]))

	open_valley()
	var facts := [film.camera.tolerance, film.checked_pixels]
	print("The film at a tolerance of %s against trace_rays: %d pixels of the valley" % facts)
	print_figure("", "median   99th percentile")
	var models := FieldFactory.add_to(film.valley, random.seed)
	for model in models:
		models[model].show()
		var sorted := film.errors_of(film.camera.render_now())
		models[model].hide()
		var middle := _scientific(sorted[sorted.size() >> 1])
		print_figure(model, middle.rpad(9) + _scientific(sorted[floori(0.99 * sorted.size())]))


func _scientific(value: float) -> String:
	if value == 0.0 or not is_finite(value):
		return str(value)
	var exponent := floori(log(value) / log(10.0))
	return "%.1fe%d" % [value / pow(10.0, exponent), exponent]
