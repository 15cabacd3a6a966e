extends "res://support/window_case.gd"
## `develop` makes of a picture's light what Forward+ makes of it.

const RENDERERS = ["forward_plus"]

## Odd, so that the glow's levels are not exact halves. The last still has two texels a side.
const SIZE = Vector2i(283, 259)

## In 8-bit steps: over the whole picture, and at the worst pixel.
const MEAN = 0.5
const WORST = 3.0

var _screen
var _film
var _light


func test_exposure_and_each_tone_mapper():
	for mapper in 5:
		await _compare({tonemap_mode = mapper})
		await _compare({tonemap_mode = mapper, tonemap_exposure = 1.7, tonemap_white = 6.0})
		await _compare({tonemap_mode = mapper, tonemap_exposure = 0.3, tonemap_white = 0.5})
	var agx = {tonemap_mode = Environment.TONE_MAPPER_AGX}
	await _compare(agx.merged({tonemap_agx_white = 4.0, tonemap_agx_contrast = 1.7}))
	await _compare(agx.merged({tonemap_agx_white = 1.0, tonemap_agx_contrast = 1.0}))


func test_a_live_film_is_tone_mapped_on_screen_as_it_is_developed():
	_set_up()
	configure(_film, {live = true, film_size = SIZE})
	for mapper in 5:
		await _compare({tonemap_mode = mapper, tonemap_exposure = 1.7, tonemap_white = 6.0})
		await _compare({tonemap_mode = mapper, tonemap_exposure = 0.3, tonemap_agx_contrast = 1.7})


func test_each_glow_blend_under_each_tone_mapper():
	for blend in 5:
		for mapper in 5:
			var glow = {glow_enabled = true, glow_blend_mode = blend, glow_intensity = 0.8}
			await _compare(
				glow.merged({tonemap_mode = mapper, tonemap_white = 3.0, glow_mix = 0.3})
			)


func test_each_glow_level():
	for level in 7:
		await _compare(_glow_alone(_levels(func(each): return 1.0 if each == level else 0.0)))
	var all = _levels(func(each): return 0.5 + each)
	await _compare(_glow_alone(all.merged({glow_normalized = true})))


func test_each_glow_setting():
	for settings in [
		{glow_strength = 1.3},
		{glow_bloom = 0.4},
		{glow_hdr_threshold = 0.3, glow_hdr_scale = 0.5},
		{glow_hdr_luminance_cap = 1.5},
		{glow_hdr_luminance_cap = 100.0, glow_intensity = 0.1},
		{tonemap_exposure = 0.4},
		{glow_map = ImageTexture.create_from_image(_noise(7, 5)), glow_map_strength = 0.7},
	]:
		await _compare(_glow_alone(settings))


func test_glow_that_is_enlarged_linearly():
	var setting = "rendering/environment/glow/upscale_mode"
	ProjectSettings.set_setting(setting, 0)
	RenderingServer.environment_glow_set_use_bicubic_upscale(false)
	await _compare({glow_enabled = true})
	ProjectSettings.set_setting(setting, 1)
	RenderingServer.environment_glow_set_use_bicubic_upscale(true)


func test_each_adjustment():
	var gradient = configure(Gradient.new(), {colors = [Color.NAVY_BLUE, Color.ORANGE]})
	gradient.add_point(0.4, Color.SEA_GREEN)
	var falling = Curve.new()
	falling.add_point(Vector2(0.0, 0.9))
	falling.add_point(Vector2(1.0, 0.2))
	var curves = configure(CurveXYZTexture.new(), {curve_x = falling, curve_z = falling})
	var cube = ImageTexture3D.new()
	cube.create(Image.FORMAT_RGB8, 3, 4, 2, false, [_noise(3, 4), _noise(3, 4)])
	for settings in [
		{adjustment_brightness = 1.6},
		{adjustment_contrast = 0.7},
		{adjustment_contrast = 1.3, adjustment_brightness = 0.5},
		{adjustment_saturation = 0.2},
		{adjustment_saturation = 1.8},
		{adjustment_color_correction = configure(GradientTexture1D.new(), {gradient = gradient})},
		{adjustment_color_correction = ImageTexture.create_from_image(_noise(4, 3))},
		{adjustment_color_correction = curves},
		{adjustment_color_correction = configure(CurveTexture.new(), {curve = falling})},
		{adjustment_color_correction = cube, adjustment_contrast = 0.9},
	]:
		for mapper in [Environment.TONE_MAPPER_LINEAR, Environment.TONE_MAPPER_AGX]:
			await _compare(settings.merged({adjustment_enabled = true, tonemap_mode = mapper}))


func _levels(weight_of):
	var settings = {}
	for level in 7:
		settings["glow_levels/%d" % (level + 1)] = weight_of.call(level)
	return settings


func _glow_alone(settings):
	var blend = Environment.GLOW_BLEND_MODE_REPLACE
	return settings.merged({glow_enabled = true, glow_blend_mode = blend, glow_intensity = 0.6})


func _noise(width, height):
	var image = Image.create(width, height, false, Image.FORMAT_RGB8)
	for y in height:
		for x in width:
			image.set_pixel(x, y, Color(random.randf(), random.randf(), random.randf()))
	return image


## Every hue from dark to bright, with a lamp, a lamp in the corner and a speck. One texel a pixel.
func _set_up():
	_light = Image.create(SIZE.x, SIZE.y, false, Image.FORMAT_RGBAF)
	for y in SIZE.y:
		for x in SIZE.x:
			var hue = Color.from_hsv(3.0 * y / SIZE.y, 1.0 - float(y) / SIZE.y, 1.0)
			_light.set_pixel(x, y, Color(hue * 0.002 * pow(2000.0, float(x) / SIZE.x), 1.0))
	_light.fill_rect(Rect2i(40, 50, 14, 9), Color(30, 12, 3))
	_light.fill_rect(Rect2i(0, SIZE.y - 3, 5, 3), Color(2, 9, 20))
	# Any brighter, and it leaks into its neighbours when Godot samples its own frame.
	_light.set_pixel(70, 100, Color(60, 60, 60))

	var material = unshaded(Color.WHITE)
	material.albedo_texture = ImageTexture.create_from_image(_light)
	material.texture_filter = BaseMaterial3D.TEXTURE_FILTER_NEAREST
	_screen = add_viewport(SIZE)
	var quad = configure(QuadMesh.new(), {size = Vector2(SIZE), material = material})
	add_mesh(quad, {position = Vector3.FORWARD}, _screen)
	_film = add_film({projection = Camera3D.PROJECTION_ORTHOGONAL, size = SIZE.y}, _screen)


func _compare(settings):
	if _screen == null:
		_set_up()
	_film.environment = configure(Environment.new(), settings)
	if _film.live:
		await live_frames(_film, 3)
	var shown = await screenshot(_screen)
	shown.convert(Image.FORMAT_RGB8)
	var metrics = _film.develop(_light).compute_image_metrics(shown, false)
	# Godot's mean takes in alpha, which never differs.
	var mean = metrics.mean * 4.0 / 3.0
	var near = mean <= MEAN and metrics.max <= WORST
	check(near, "%s to agree, not differ by %.2f and up to %d" % [settings, mean, metrics.max])
