extends "res://support/window_case.gd"
## A test that compares the film with Godot's own picture.
##
## If `GEODESIC_PICTURES` names a folder, each pair is saved there with its difference.

const ImageDiff = preload("res://support/image_diff.gd")

## The mean difference allowed unless a test says otherwise, in 8-bit steps.
const CLOSE = 0.6
## A change must alter Godot's picture this many times as much as the film differs from that.
const LEAST_EFFECT = 3.0

var screen
## While it is not live, Godot draws for it as for any camera.
var film

var _test_name
var _saved = 0


func run(method):
	_test_name = method.trim_prefix("test_")
	await super(method)


## A script of the sample project.
static func load_sample(path):
	var folder = ProjectSettings.globalize_path("res://").path_join("../godot-project")
	return load(folder.path_join(path).simplify_path())


func open_viewport(size, camera):
	screen = add_viewport(size)
	film = add_film(camera.merged({current = true, film_size = Vector2i.ZERO}), screen)


func godot_image():
	return await screenshot(screen)


func film_image():
	return film.develop(film.render_now())


## The viewport once it shows a live frame of the scene as it is now.
func live_image():
	film.live = true
	await live_frames(film)
	var image = await screenshot(screen)
	film.live = false
	return image


## Checks the mean difference of two pictures, and returns it.
func check_alike(expected, actual, bound, subject):
	var difference = ImageDiff.difference(expected, actual)
	check(
		difference <= bound, "%s to differ by at most %s, not %.2f" % [subject, bound, difference]
	)
	save_comparison(expected, actual, "%s: %.2f" % [subject, difference])
	return difference


func save_comparison(expected, actual, caption):
	var folder = OS.get_environment("GEODESIC_PICTURES")
	if not folder.is_empty():
		_saved += 1
		var file = "%s-%02d.png" % [_test_name, _saved]
		ImageDiff.with_difference(expected, actual).save_png(folder.path_join(file))
		print("  %s  %s" % [file, caption])


## Applies each set of properties to `object` in turn, and compares the pictures after each.
func check_changes(object, changes, bound = CLOSE):
	var before = await godot_image()
	for change in changes:
		configure(object, change)
		var subject = "with " + _describe(change)
		var after = await godot_image()
		var difference = check_alike(after, film_image(), bound, subject)
		var effect = ImageDiff.difference(before, after)
		check(
			effect > LEAST_EFFECT * difference and effect > 0.0,
			"the error %s, %.2f, to be well below its effect, %.2f" % [subject, difference, effect]
		)
		before = after


## Compares the shadows that `switch` turns on when it is called with true.
func check_shadows(switch, least_matched):
	var by_godot = []
	var by_film = []
	for are_on in [false, true]:
		switch.call(are_on)
		by_godot.append(await godot_image())
		by_film.append(film_image())
	var found = ImageDiff.shadows(by_godot, by_film)
	save_comparison(by_godot[1], by_film[1], "shadows: %s" % found)
	check(found.covered > 0.02, "shadows in Godot's picture, not %s" % found)
	check(found.matched >= least_matched, "%s of the shadows matched: %s" % [least_matched, found])


func _describe(change):
	var name_of = func(key): return "%s = %s" % [key, _value_text(change[key])]
	return ", ".join(change.keys().map(name_of))


func _value_text(value):
	return value.get_class() if value is Object else str(value)
