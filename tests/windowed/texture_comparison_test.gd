extends "res://support/shading_case.gd"
## Textures are placed, decoded and filtered as in Forward+.

const RENDERERS = ["forward_plus"]
## Each mip level of a chart has one of these colours.
const LEVELS = [
	Color.RED, Color.GREEN, Color.BLUE, Color.YELLOW, Color.CYAN, Color.MAGENTA, Color.WHITE
]


func test_scale_offset_and_repeat():
	open_shading_scene()
	var changes = [
		{albedo_texture = texture_of(noise_image())},
		{uv1_scale = Vector3(3, 2, 1)},
		{uv1_offset = Vector3(-0.7, -0.35, 0)},
		{texture_repeat = false},
	]
	await check_changes(material, changes)


func test_the_filters_on_magnified_texels():
	var image = noise_image()
	image.resize(8, 8)
	open_shading_scene(
		{albedo_texture = texture_of(image), texture_filter = BaseMaterial3D.TEXTURE_FILTER_LINEAR}
	)
	var changes = [
		{texture_filter = BaseMaterial3D.TEXTURE_FILTER_NEAREST},
		{texture_filter = BaseMaterial3D.TEXTURE_FILTER_LINEAR},
	]
	await check_changes(material, changes)


func test_the_filters_on_a_receding_floor():
	open_shading_scene({albedo_texture = texture_of(noise_image()), uv1_scale = Vector3(6, 6, 1)})
	film.look_at_from_position(Vector3(0, 0.8, 5), Vector3(0, 0, 2))
	var changes = [
		{texture_filter = BaseMaterial3D.TEXTURE_FILTER_LINEAR},
		{texture_filter = BaseMaterial3D.TEXTURE_FILTER_LINEAR_WITH_MIPMAPS},
		{texture_filter = BaseMaterial3D.TEXTURE_FILTER_NEAREST_WITH_MIPMAPS},
		{texture_filter = BaseMaterial3D.TEXTURE_FILTER_LINEAR_WITH_MIPMAPS_ANISOTROPIC},
	]
	await check_changes(material, changes, 1.5)


func test_the_same_mip_levels_are_chosen():
	open_shading_scene({shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED})
	var bytes = PackedByteArray()
	for level in LEVELS.size():
		bytes.append_array(Picture.blocks([[LEVELS[level]]], 64 >> level).get_data())
	var chart = texture_of(Image.create_from_data(64, 64, true, Image.FORMAT_RGB8, bytes))
	var changes = [
		{albedo_texture = chart, uv1_scale = Vector3(6, 6, 1)}, {uv1_scale = Vector3(20, 3, 1)}
	]
	await check_changes(material, changes, 6.0)


func test_a_texture_without_mipmaps_is_not_blurred():
	open_shading_scene({uv1_scale = Vector3(6, 6, 1)})
	var image = noise_image()
	image.clear_mipmaps()
	await check_changes(material, [{albedo_texture = texture_of(image)}], 1.5)


func test_plain_formats():
	open_shading_scene()
	var formats = [
		Image.FORMAT_L8,
		Image.FORMAT_RGBH,
		Image.FORMAT_RG8,
		Image.FORMAT_RGB565,
		Image.FORMAT_RGBE9995,
		Image.FORMAT_R8,
		Image.FORMAT_RGBAF
	]
	for format in formats:
		var image = noise_image()
		image.convert(format)
		await check_changes(
			material, [{albedo_texture = texture_of(image), resource_name = "format %d" % format}]
		)


func test_compressed_formats():
	open_shading_scene()
	var modes = [Image.COMPRESS_S3TC, Image.COMPRESS_BPTC, Image.COMPRESS_ETC2, Image.COMPRESS_ASTC]
	for mode in modes:
		var image = noise_image(3.0 + mode)
		# A build of Godot may lack an encoder, and a driver a format.
		messages.tolerate_engine()
		if image.compress(mode, Image.COMPRESS_SOURCE_SRGB) == OK:
			await check_changes(
				material, [{albedo_texture = texture_of(image), resource_name = "mode %d" % mode}]
			)


func test_a_compressed_normal_map():
	open_shading_scene({normal_enabled = true})
	var image = normal_map().get_image()
	check_equal(
		image.compress(Image.COMPRESS_S3TC, Image.COMPRESS_SOURCE_NORMAL), OK, "the encoder"
	)
	await check_changes(material, [{normal_texture = texture_of(image)}])


func test_textures_that_godot_makes():
	open_shading_scene()
	var gradient = configure(Gradient.new(), {colors = PackedColorArray([Color.RED, Color.CYAN])})
	var radial = {gradient = gradient, fill = GradientTexture2D.FILL_RADIAL}
	var noise = configure(
		NoiseTexture2D.new(), {width = 64, height = 64, noise = FastNoiseLite.new()}
	)
	await noise.changed
	var portable = PortableCompressedTexture2D.new()
	portable.create_from_image(noise_image(), PortableCompressedTexture2D.COMPRESSION_MODE_LOSSLESS)
	var textures = [configure(GradientTexture2D.new(), radial), noise, portable]
	await check_changes(material, textures.map(func(texture): return {albedo_texture = texture}))
