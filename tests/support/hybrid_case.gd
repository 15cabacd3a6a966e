extends "res://support/comparison_case.gd"
## A lens in front of a wall of colours, to compare a hybrid film with Godot and a whole film.
##
## Everything is unshaded, so that the three renderers and the film agree on it.

const SIZE = Vector2i(160, 120)
const LENS_RADIUS = 1.6

var environment
var lens
var wall


func open_scene(parent = null):
	if parent == null:
		open_viewport(SIZE, {fov = 50.0, position = Vector3(0, 0, 7)})
		parent = screen
	environment = plain_environment(Color(0.3, 0.4, 0.6))
	add(WorldEnvironment.new(), {environment = environment}, parent)
	var hues = configure(unshaded(Color.WHITE), {albedo_texture = _hues()})
	wall = add_wall(22.0, {position = Vector3(0, 0, -4), material_override = hues}, parent)
	var bend = {metric_model = FieldSource3D.METRIC_ATTRACT, amp = 0.3, r_outer = LENS_RADIUS}
	lens = add_field(bend.merged({position = Vector3(0.7, 0.3, 0)}), parent)


func go_hybrid(properties = {}):
	configure(film, properties.merged({hybrid = true, live = true}))


## The viewport once it shows a live frame of the scene as it is now. The film stays live.
func settled_image():
	await live_frames(film, 2)
	return await screenshot(screen)


## The next frame that is drawn.
func next_godot_image():
	await RenderingServer.frame_post_draw
	return screen.get_texture().get_image()


## The pixels whose rays pass the lens's centre at between `least` and `most` of its radius.
func pixels_between(least, most):
	var chosen = []
	for y in screen.size.y:
		for x in screen.size.x:
			var point = Vector2(x + 0.5, y + 0.5)
			var to_lens = lens.global_position - film.project_ray_origin(point)
			var miss = to_lens.cross(film.project_ray_normal(point)).length() / lens.r_outer
			if miss >= least and miss < most:
				chosen.append(Vector2i(x, y))
	return chosen


## Checks the mean difference over some pixels.
func check_pixels(expected, actual, pixels, bound, subject):
	var gap = ImageDiff.mean(ImageDiff.gaps(expected, actual, pixels))
	save_comparison(expected, actual, "%s: %.2f" % [subject, gap])
	check(gap <= bound, "%s to differ by at most %s, not %.2f" % [subject, bound, gap])


func check_identical(expected, actual, subject):
	check_alike(expected, actual, 0.0, subject)


## The pixels that are nearly this colour.
func pixels_of(image, color):
	var is_near = func(pixel): return Picture.xyz(image.get_pixelv(pixel) - color).length() < 0.2
	return Picture.pixels(image).filter(is_near)


## Smooth, so that a shift shows in proportion to its size, and never near a pure colour.
func _hues():
	var image = Image.create_empty(128, 128, false, Image.FORMAT_RGB8)
	for pixel in Picture.pixels(image):
		var wave = Vector2(sin(pixel.x * TAU / 16.0), sin(pixel.y * TAU / 16.0))
		image.set_pixelv(pixel, Color(0.55 + 0.3 * wave.x, 0.55 + 0.3 * wave.y, 0.5))
	image.generate_mipmaps()
	return ImageTexture.create_from_image(image)
