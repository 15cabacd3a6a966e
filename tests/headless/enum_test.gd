extends "res://support/scene_case.gd"
## Godot's setters take any number for most enums, and none may make the addon panic.

const Picture = preload("res://support/picture.gd")


func test_a_bad_keep_aspect_gets_one_error_however_it_is_set():
	add_box({position = Vector3(1, 0, -3)})
	var film = add_film({name = "Film", keep_aspect = Camera3D.KEEP_WIDTH})
	film.set("keep_aspect", -1)
	check_logged_once(["Film", "keep_aspect", "from 0 to 1, not -1"])
	check_equal(film.keep_aspect, Camera3D.KEEP_WIDTH, "the old value")

	film.keep_aspect = Camera3D.KEEP_HEIGHT
	var expected = film.render_now().get_data()
	film.call("set_keep_aspect_mode", 7)
	for _again in 2:
		check(film.render_now().get_data() == expected, "the picture of the default")
	check_logged_once(["Film", "keep_aspect", "from 0 to 1, not 7"])


func test_an_image_in_a_format_newer_than_the_binding_is_refused():
	var image = Image.create_empty(2, 2, false, Image.FORMAT_MAX - 1)
	check(add_film().develop(image) == null, "no print")
	check_logged_once(["develop", "FORMAT_RGBAF"])
	check(FilmCamera3D.to_srgb(image) == null, "no conversion")
	check_logged_once(["to_srgb", "FORMAT_RGBAF"])
