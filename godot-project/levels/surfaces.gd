extends RefCounted
## Textures painted by code, and materials made of them. All of them tile, and have mipmaps.

const SIDE := 128


static func configured(object: Object, properties: Dictionary) -> Variant:
	for key: String in properties:
		assert(key in object, "%s has no property %s" % [object.get_class(), key])
		object.set(key, properties[key])
	return object


## `color_at` takes the UV of a texel's centre.
static func painted(color_at: Callable, size := Vector2i(SIDE, SIDE)) -> Image:
	var image := Image.create_empty(size.x, size.y, false, Image.FORMAT_RGBA8)
	for y in size.y:
		for x in size.x:
			image.set_pixel(x, y, color_at.call(Vector2(x + 0.5, y + 0.5) / Vector2(size)))
	return image


static func texture(image: Image) -> ImageTexture:
	image.fix_alpha_edges()
	image.generate_mipmaps()
	return ImageTexture.create_from_image(image)


## Seamless noise from 0 to 1, as a function of UV.
static func seamless_noise(cycles: float, noise_seed := 0) -> Callable:
	var noise: Noise = configured(
		FastNoiseLite.new(), {seed = noise_seed, frequency = cycles / SIDE}
	)
	var image := noise.get_seamless_image(SIDE, SIDE)
	return func(uv: Vector2) -> float: return image.get_pixelv(uv.posmod(1.0) * (SIDE - 0.001)).r


## A material with albedo, normal and ORM maps. `texel_at` gives the `color`, `height`, `roughness`
## and perhaps `metallic` at a UV.
static func orm_material(texel_at: Callable, properties: Dictionary) -> ORMMaterial3D:
	var maps: Array[Image] = []
	for _map in 3:
		maps.append(Image.create_empty(SIDE, SIDE, false, Image.FORMAT_RGB8))
	for y in SIDE:
		for x in SIDE:
			var texel: Dictionary = texel_at.call(Vector2(x + 0.5, y + 0.5) / SIDE)
			var occlusion := lerpf(0.45, 1.0, texel.height)
			maps[0].set_pixel(x, y, texel.color)
			maps[1].set_pixel(x, y, Color(texel.height, texel.height, texel.height))
			maps[2].set_pixel(x, y, Color(occlusion, texel.roughness, texel.get("metallic", 0.0)))
	maps[1].bump_map_to_normal_map(2.0)
	var textures := {
		albedo_texture = texture(maps[0]),
		normal_texture = texture(maps[1]),
		orm_texture = texture(maps[2]),
		normal_enabled = true,
		ao_enabled = true,
	}
	return configured(ORMMaterial3D.new(), textures.merged(properties))


## Blocks in rows, each shifted by `stagger` of a block from the one above.
static func blocks(
	color: Color, count: Vector2, stagger: float, roughness: float, properties: Dictionary = {}
) -> ORMMaterial3D:
	var speckle := seamless_noise(14.0)
	var texel_at := func(uv: Vector2) -> Dictionary:
		var at := uv * count
		at.x = fposmod(at.x + stagger * floorf(at.y), count.x)
		var inset := (Vector2(0.5, 0.5) - (at.posmod(1.0) - Vector2(0.5, 0.5)).abs()) / count
		var face := smoothstep(0.003, 0.02, minf(inset.x, inset.y))
		var wear: float = speckle.call(uv)
		var tone := 0.7 + 0.003 * (hash(Vector2i(at)) % 100) + 0.25 * (wear - 0.5)
		return {
			color = (color * 0.35 + Color(0.1, 0.1, 0.1)).lerp(color * tone, face),
			height = face * (0.75 + 0.25 * wear),
			roughness = lerpf(1.0, roughness + 0.2 * (wear - 0.5), face),
		}
	return orm_material(texel_at, properties)


static func planks(color: Color, roughness: float, properties: Dictionary = {}) -> ORMMaterial3D:
	var fibre := seamless_noise(4.0, 1)
	var texel_at := func(uv: Vector2) -> Dictionary:
		var plank := int(uv.x * 6.0)
		var face := smoothstep(0.0, 0.07, 0.5 - absf(fposmod(uv.x * 6.0, 1.0) - 0.5))
		face *= smoothstep(0.0, 0.012, absf(fposmod(uv.y + 0.37 * plank, 1.0) - 0.5))
		var streak: float = fibre.call(Vector2(uv.x * 7.0, uv.y + 0.3 * plank))
		var tone := 0.62 + 0.002 * (hash(plank) % 100) + 0.3 * streak
		return {
			color = color * tone * lerpf(0.35, 1.0, face),
			height = face * (0.88 + 0.12 * streak),
			roughness = lerpf(1.0, roughness + 0.2 * streak, face),
		}
	return orm_material(texel_at, properties)


## Metal that has tarnished in patches.
static func worn_metal(color: Color, tarnish: Color) -> ORMMaterial3D:
	var patches := seamless_noise(5.0, 2)
	var texel_at := func(uv: Vector2) -> Dictionary:
		var dull := smoothstep(0.6, 0.8, patches.call(uv))
		return {
			color = color.lerp(tarnish, dull),
			height = 0.9 + 0.1 * dull,
			roughness = lerpf(0.35, 0.85, dull),
			metallic = 0.9 * (1.0 - dull),
		}
	return orm_material(texel_at, {})


static func mottled(dark: Color, light: Color, cycles: float) -> ImageTexture:
	var noise := seamless_noise(cycles, 3)
	return texture(painted(func(uv: Vector2) -> Color: return dark.lerp(light, noise.call(uv))))


## The properties that lay a material on any mesh, one tile to `metres`.
static func triplanar(metres: float) -> Dictionary:
	return {
		uv1_triplanar = true,
		uv1_world_triplanar = true,
		uv1_triplanar_sharpness = 8.0,
		uv1_scale = Vector3.ONE / metres,
	}
