extends "res://support/single_pixel_case.gd"
## Every kind of texture is read, or else named in a warning.

const CLAY = Color8(200, 100, 50)
const GREY = Color8(128, 128, 128)

var _material


func _ready():
	super()
	_material = unshaded(Color.WHITE)
	add_wall(2.0, {name = "Wall", material_override = _material})


func test_compressed_textures_are_decompressed():
	for mode in [
		Image.COMPRESS_S3TC, Image.COMPRESS_ETC2, Image.COMPRESS_BPTC, Image.COMPRESS_ASTC
	]:
		var image = Picture.blocks([[CLAY, Color.BLUE]])
		image.generate_mipmaps()
		if not check_equal(image.compress(mode), OK, "compression %d" % mode):
			continue
		_material.albedo_texture = ImageTexture.create_from_image(image)
		check_near(seen(-0.5), linear(CLAY), 0.06, "the left half in mode %d" % mode)
		check_near(seen(0.5), BLUE, 0.04, "the right half in mode %d" % mode)
		check(_material.albedo_texture.get_image().is_compressed(), "the texture to be left alone")


func test_a_normal_map_of_two_channels_gives_the_third():
	configure(
		_material, {shading_mode = BaseMaterial3D.SHADING_MODE_PER_PIXEL, normal_enabled = true}
	)
	for mode in [Image.COMPRESS_S3TC, Image.COMPRESS_ETC2]:
		var image = Picture.blocks([[Color(0.8, 0.5, 0.9)]])
		image.compress(mode, Image.COMPRESS_SOURCE_NORMAL)
		_material.normal_texture = ImageTexture.create_from_image(image)
		var normal = seen(0.1, 0.2, FilmCamera3D.VIEW_NORMAL)
		check_near(normal, Vector3(0.6, 0, 0.8), 0.03, "the normal in mode %d" % mode)


func test_an_imported_texture_is_read():
	var image = Picture.blocks([[Color.RED, Color.BLUE]])
	image.generate_mipmaps()
	image.compress(Image.COMPRESS_S3TC)
	# As the editor's importer writes it.
	var file = FileAccess.create_temp(FileAccess.WRITE, "imported", "ctex")
	file.store_string("GST2")
	for number in [1, 32, 16, 0, 0, 0, 0, 0, 0, 32 | 16 << 16, 5, image.get_format()]:
		file.store_32(number)
	file.store_buffer(image.get_data())
	file.flush()
	_material.albedo_texture = load(file.get_path_absolute())
	check_near(seen(0.5), BLUE, CLOSE, "the right half")


func test_a_portable_compressed_texture_is_read():
	var texture = PortableCompressedTexture2D.new()
	texture.create_from_image(Picture.blocks([[CLAY]]), texture.COMPRESSION_MODE_LOSSLESS)
	_material.albedo_texture = texture
	check_near(seen(), linear(CLAY), CLOSE, "the wall")


func test_only_three_or_four_8_bit_channels_are_srgb_as_in_forward_plus():
	for format in [Image.FORMAT_RGB8, Image.FORMAT_RGBA8]:
		_material.albedo_texture = texture_of([[GREY]], format)
		check_near(seen(), linear(GREY), CLOSE, "format %d" % format)
	for format in [Image.FORMAT_RGBH, Image.FORMAT_RGBE9995, Image.FORMAT_LA8, Image.FORMAT_L8]:
		_material.albedo_texture = texture_of([[GREY]], format)
		check_near(seen(), Picture.xyz(GREY), CLOSE, "format %d" % format)
	_material.albedo_texture_force_srgb = true
	check_near(seen(), linear(GREY), CLOSE, "grey that is forced to be sRGB")


func test_an_images_own_mip_levels_are_used():
	var bytes = PackedByteArray()
	for texel in 4 * 2 + 2 + 1:
		bytes.append_array([255, 0, 0] if texel < 8 else [0, 0, 255])
	var image = Image.create_from_data(4, 2, true, Image.FORMAT_RGB8, bytes)
	_material.albedo_texture = ImageTexture.create_from_image(image)
	check_near(seen(), RED, CLOSE, "the first level")
	film.size = 8.0
	check_near(seen(), BLUE, CLOSE, "the last level")
	_material.texture_filter = BaseMaterial3D.TEXTURE_FILTER_LINEAR
	check_near(seen(), RED, CLOSE, "a filter with no mipmaps")


func test_a_gradient_texture_follows_its_gradient():
	for texture in [GradientTexture1D.new(), GradientTexture2D.new()]:
		texture.gradient = configure(Gradient.new(), {colors = [Color.RED, Color.RED]})
		_material.albedo_texture = texture
		check_near(seen(), RED, CLOSE, "a new " + texture.get_class())
		await frames(1)
		texture.gradient.colors = [Color.BLUE, Color.BLUE]
		check_near(seen(), BLUE, CLOSE, "an edited " + texture.get_class())


func test_a_curve_texture_is_read():
	var curve = Curve.new()
	curve.add_point(Vector2(0.5, 0.25))
	_material.albedo_texture = configure(CurveTexture.new(), {curve = curve})
	check_near(seen(), Vector3.ONE / 4, CLOSE, "the wall")


func test_a_noise_texture_shows_once_it_is_made_and_gives_no_warning_before():
	var ramp = configure(Gradient.new(), {colors = [Color.RED, Color.RED]})
	var noise = {noise = FastNoiseLite.new(), width = 8, height = 8, color_ramp = ramp}
	_material.albedo_texture = configure(NoiseTexture2D.new(), noise)
	check_near(seen(), Vector3.ONE, CLOSE, "the wall before")
	await _material.albedo_texture.changed
	check_near(seen(), RED, CLOSE, "the wall after")


func test_an_atlas_texture_in_a_material_is_its_whole_atlas_as_in_godot():
	var atlas = texture_of([[Color.RED, Color.BLUE]])
	_material.albedo_texture = configure(AtlasTexture.new(), {atlas = atlas})
	_material.albedo_texture.region = Rect2(0, 0, 16, 16)
	check_near(seen(0.5), BLUE, CLOSE, "the right half")


func test_a_texture_with_no_picture_leaves_the_plain_colour_and_one_warning():
	_material.albedo_color = Color.GREEN
	var textures = [
		ImageTexture.new(),
		PlaceholderTexture2D.new(),
		CompressedTexture2D.new(),
		AtlasTexture.new(),
		NoiseTexture2D.new(),
		GradientTexture2D.new(),
		add_world().get_texture(),
	]
	for texture in textures:
		_material.albedo_texture = texture
		for _round in 2:
			check_near(seen(), GREEN, CLOSE, "the wall with a " + texture.get_class())
		check_logged_once(["Wall", "without its texture", texture.get_class()])


func test_the_warning_names_the_file():
	_material.albedo_texture = PlaceholderTexture2D.new()
	_material.albedo_texture.resource_path = "res://bricks.png"
	seen()
	check_logged_once(["res://bricks.png"])


func test_texels_that_are_nan_leave_the_picture_finite():
	_material.albedo_texture = texture_of([[Color(NAN, INF, -INF)]], Image.FORMAT_RGBAF)
	check(seen().is_finite(), "a finite pixel")


func test_a_texture_that_is_too_wide_is_halved():
	var image = Image.create(100_000, 2, false, Image.FORMAT_RGB8)
	image.fill_rect(Rect2i(50_000, 0, 50_000, 2), Color.RED)
	_material.albedo_texture = ImageTexture.create_from_image(image)
	check_near(seen(0.5), RED, CLOSE, "the right half")
