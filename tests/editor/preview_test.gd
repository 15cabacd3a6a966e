@tool
extends "res://editor_case.gd"


func test_the_preview_shows_the_camera_s_picture_and_follows_edits():
	await select("Hole")
	check_equal(preview().source, scene.get_node("Film"), "the camera shown")
	await _until_middle(func(color): return color.v < 0.001, "the hole's shadow")
	await screenshot("preview")
	scene.get_node("Hole").hide()
	await _until_middle(func(color): return color.r > 0.9 and color.g < 0.01, "the red wall")
	scene.get_node("Film").view = FilmCamera3D.VIEW_LENGTH
	await _until_middle(func(color): return absf(color.r - 9.0) < 0.05, "the wall's distance")
	check_equal(scene.get_node("Film").get_texture(), null, "the scene's own camera's picture")
	check(scene.get_node("Film").render_now() != null, "a tool script to get a still")


func test_the_preview_rests_when_it_is_complete_or_switched_off():
	var film = preview().film
	await live_frames(film)
	await until(func(): return film.get_stats().samples == 8, "a complete picture")
	var idle = [0]
	var drawn = [Engine.get_frames_drawn()]
	var has_rested = func():
		OS.delay_msec(10)
		idle[0] = idle[0] + 1 if Engine.get_frames_drawn() == drawn[0] else 0
		drawn[0] = Engine.get_frames_drawn()
		return idle[0] >= 25
	await until(has_rested, "the editor to stop drawing")
	preview().toggle.button_pressed = false
	await frames(2)
	check(not preview().visible and not film.live, "no preview once it is switched off")
	preview().toggle.button_pressed = true


func test_the_preview_goes_to_the_selected_camera_and_away_with_the_last():
	var second = FilmCamera3D.new()
	second.name = "Second"
	scene.add_child(second)
	second.owner = scene
	await select("Second")
	check_equal(preview().source, second, "the camera shown")
	await select("Hole")
	second.free()
	await until(func(): return preview().source == scene.get_node("Film"), "the other camera")
	scene.get_node("Film").free()
	await frames(2)
	check(not preview().visible and not preview().toggle.visible, "no preview with no camera")


func _until_middle(condition, expectation):
	var holds = func():
		var texture = preview().film.get_texture()
		var image = texture.get_image() if texture != null else null
		return image != null and condition.call(image.get_pixelv(image.get_size() / 2))
	await until(holds, expectation + " in the middle")
