extends "res://support/window_case.gd"
## Indices from a Texture3D, which only a real renderer can read back.

const Integrator = preload("res://support/integrator.gd")

const SIZE = Vector3i(4, 3, 5)


func test_the_red_channel_is_read_as_it_is_stored():
	var field = _add_grid({index_offset = 1.0, index_scale = 0.2})
	for format in [Image.FORMAT_R8, Image.FORMAT_L8, Image.FORMAT_RGB8, Image.FORMAT_RGBA8]:
		var layers = _random_layers(format)
		field.index_texture = _texture_of(layers)
		_check_reads(field, layers, "format %d" % format)


func test_floats_are_read_whole_or_with_a_warning_that_the_renderer_cannot():
	for format in [Image.FORMAT_RF, Image.FORMAT_RH]:
		var layers = _random_layers(format)
		layers[0].set_pixel(1, 0, Color(1.5, 0, 0))
		var field = _add_grid({index_texture = _texture_of(layers), index_offset = 1.0})
		if RenderingServer.get_current_rendering_method() == "gl_compatibility":
			check("8 bits" in str(field.get_warnings()), "a warning for format %d" % format)
		else:
			_check_reads(field, layers, "format %d" % format)
		field.free()


func test_mipmaps_are_left_out():
	var layers = range(2).map(func(_z): return Image.create(2, 2, false, Image.FORMAT_R8))
	layers[0].fill(Color(0.6, 0, 0))
	layers[1].fill(Color(1, 0, 0))
	var texture = ImageTexture3D.new()
	texture.create(
		Image.FORMAT_R8, 2, 2, 2, true, layers + [layers[0].get_region(Rect2i(0, 0, 1, 1))]
	)
	_check_reads(_add_grid({index_texture = texture}), layers, "a texture with mipmaps")


func test_a_texture_takes_the_place_of_the_array_until_it_is_removed():
	var field = _add_grid({index_grid_size = Vector3i(2, 1, 1), indices = [0.0, 1.0]})
	field.index_offset = 1.0
	var expected = capture().accel_at(Vector3.ZERO)
	var layers = _random_layers(Image.FORMAT_R8)
	field.index_texture = _texture_of(layers)
	_check_reads(field, layers, "the texture")
	field.index_texture = null
	check_equal(capture().accel_at(Vector3.ZERO), expected, "the array's bend")


func test_a_changed_texture_is_read_again():
	var texture = _texture_of(_random_layers(Image.FORMAT_R8))
	var field = _add_grid({index_texture = texture, index_offset = 1.0})
	var digest = capture().get_hash()
	var layers = _random_layers(Image.FORMAT_R8)
	texture.update(layers)
	texture.emit_changed()
	_check_reads(field, layers, "the new content")
	check(capture().get_hash() != digest, "another hash")


func test_a_noise_texture_is_read_once_it_is_ready_and_whenever_it_changes():
	var noise = configure(FastNoiseLite.new(), {frequency = 0.2})
	var texture = configure(NoiseTexture3D.new(), {width = 6, height = 5, depth = 4, noise = noise})
	var field = _add_grid({index_texture = texture, index_offset = 1.0, index_scale = 0.1})
	check(capture().accel_at(Vector3.ONE).is_finite(), "a finite bend before it is ready")
	var changes = []
	texture.changed.connect(func(): changes.append(true))
	await until(func(): return changes.size() == 1, "the first noise")
	_check_reads(field, noise.get_image_3d(6, 5, 4), "the first noise")
	noise.seed = 1
	await until(func(): return changes.size() == 2, "the second noise")
	_check_reads(field, noise.get_image_3d(6, 5, 4), "the second noise")


func test_a_texture_that_is_empty_too_large_or_not_positive_gives_a_warning_and_no_bend():
	var wide = Image.create(257, 1, false, Image.FORMAT_R8)
	wide.fill(Color.WHITE)
	wide.set_pixel(128, 0, Color(0.5, 0, 0))
	var layers = _random_layers(Image.FORMAT_R8)
	layers[2].set_pixel(1, 1, Color.BLACK)
	var field = _add_grid()
	for texture in [ImageTexture3D.new(), _texture_of([wide]), _texture_of(layers)]:
		field.index_texture = texture
		check(not field.get_warnings().is_empty(), "a warning")
		check_equal(capture().accel_at(Vector3(0.004, 0, 0)), Vector3.ZERO, "the bend")


func _add_grid(properties = {}):
	var usual = {metric_model = FieldSource3D.METRIC_SAMPLED, shape_type = FieldSource3D.SHAPE_BOX}
	return add_field(usual.merged({r_outer = 1.0}).merged(properties))


func _random_layers(format):
	var layers = []
	for _z in SIZE.z:
		layers.append(Image.create(SIZE.x, SIZE.y, false, format))
		for y in SIZE.y:
			for x in SIZE.x:
				layers.back().set_pixel(x, y, Color(random.randf_range(0.1, 1.0), 0.1, 0))
	return layers


func _texture_of(layers):
	var texture = ImageTexture3D.new()
	var first = layers[0]
	texture.create(
		first.get_format(), first.get_width(), first.get_height(), layers.size(), false, layers
	)
	return texture


## Checks how ln n rises from the first sample to some others.
func _check_reads(field, layers, subject):
	check_equal(Array(field.get_warnings()), [], "the warnings for " + subject)
	var size = Vector3i(layers[0].get_width(), layers[0].get_height(), layers.size())
	var middle = func(cell):
		return (Vector3(cell) * 2.0 + Vector3.ONE) / Vector3(size) - Vector3.ONE
	var index = func(cell):
		return field.index_offset + field.index_scale * layers[cell.z].get_pixel(cell.x, cell.y).r
	var snapshot = capture()
	var first = Vector3i.ZERO
	for cell in [Vector3i(1, 0, 0), Vector3i(0, 1, 0), Vector3i(0, 0, 1), size - Vector3i.ONE]:
		var rise = Integrator.rise(snapshot, middle.call(first), middle.call(cell), 100)
		var expected = log(index.call(cell) / index.call(first))
		check_near(rise, expected, 0.0005, "ln n at %s for %s" % [cell, subject])
