extends "res://support/window_case.gd"
## Live frames among many overlapping fields, whose grid may be kept from one frame to the next.


func test_the_next_live_frame_shows_fields_that_moved_changed_or_went():
	var cloud = add(Node3D.new())
	for _index in 30:
		var field = add_field({position = random_vector(2.0), r_outer = 7.0, amp = 0.006}, cloud)
		configure(field, {curve_type = FieldSource3D.CURVE_POWER, curve_a = 2.0})
	var settings = {live = true, position = Vector3(0, 0, 9), view = FilmCamera3D.VIEW_POSITION}
	var film = add_film(settings)
	await live_frames(film)
	var previous = await _next_picture(film)
	for edit in [
		func(): cloud.position.x = 3.0,
		func(): cloud.propagate_call("set", ["amp", -0.006]),
		func(): cloud.free(),
	]:
		edit.call()
		var picture = await _next_picture(film)
		check(_difference(picture, previous) > 0.05, "the edit to show")
		var exact = add_film(settings.merged({field_grid = false}))
		check_near(_difference(picture, await _next_picture(exact)), 0.0, 0.02, "the difference")
		exact.free()
		previous = picture


func _next_picture(film):
	await live_frames(film)
	return film.get_texture().get_image()


func _difference(first, second):
	var apart = func(pixel): return _distance(first.get_pixelv(pixel), second.get_pixelv(pixel))
	return Picture.pixels(first).map(apart).max()
