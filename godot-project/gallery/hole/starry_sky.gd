@tool
extends "res://textures/painted_texture.gd"
## A panorama of stars, with a galaxy's dusty band across it.

## The glow is smooth, so it is painted small and enlarged before the stars go on.
const GLOW_TEXELS := Vector2i(768, 384)
const TEXELS := Vector2i(4096, 2048)
const STARS := 26_000
const GALACTIC_POLE := Vector3(0.5, 0.866, 0.0)
const VOID := Color("03040a")
const OUTSKIRTS := Color("1b2550")
const CORE := Color("8a7390")
const COOL_STAR := Color("ffcf9e")
const HOT_STAR := Color("a9c4ff")

var _clouds := FastNoiseLite.new()


func _init() -> void:
	_clouds.frequency = 3.0
	_clouds.fractal_gain = 0.62
	paint(GLOW_TEXELS, _glow_at)
	var picture := get_image()
	picture.resize(TEXELS.x, TEXELS.y, Image.INTERPOLATE_BILINEAR)
	var random := RandomNumberGenerator.new()
	random.seed = 3
	for _i in STARS:
		_add_star(picture, random)
	set_image(picture)


func _glow_at(uv: Vector2) -> Color:
	var ring := sin(uv.y * PI)
	var toward := Vector3(ring * sin(uv.x * TAU), cos(uv.y * PI), -ring * cos(uv.x * TAU))
	var cloud := _clouds.get_noise_3dv(toward)
	var latitude := toward.dot(GALACTIC_POLE) + 0.06 * cloud
	var color := VOID.lerp(OUTSKIRTS, exp(-14.0 * latitude * latitude) * (0.7 + 0.6 * cloud))
	color = color.lerp(CORE, exp(-110.0 * latitude * latitude) * (0.45 + 0.5 * cloud))
	var dust := smoothstep(-0.05, 0.4, _clouds.get_noise_3dv(-1.6 * toward))
	return color.lerp(VOID, 0.8 * dust * exp(-160.0 * latitude * latitude))


func _add_star(picture: Image, random: RandomNumberGenerator) -> void:
	var toward := Vector3(random.randfn(), random.randfn(), random.randfn()).normalized()
	if random.randf() < 0.4:
		toward = (toward - 0.85 * toward.project(GALACTIC_POLE)).normalized()
	var uv := Vector2(fposmod(atan2(toward.x, -toward.z) / TAU, 1.0), acos(toward.y) / PI)
	var centre := uv * Vector2(TEXELS)
	var fame := pow(random.randf(), 9.0)
	var color := COOL_STAR.lerp(HOT_STAR, random.randf()) * (0.3 + 1.5 * fame)
	var radius := 0.55 + 0.5 * fame
	# Texels narrow towards the poles.
	var widening := 1.0 / maxf(sin(uv.y * PI), 0.05)
	var reach := Vector2(widening, 1.0) * 2.0 * radius
	for y in range(maxi(floori(centre.y - reach.y), 0), mini(ceili(centre.y + reach.y), TEXELS.y)):
		for x in range(floori(centre.x - reach.x), ceili(centre.x + reach.x)):
			var offset := (Vector2(x + 0.5, y + 0.5) - centre) / Vector2(widening, 1.0) / radius
			var texel := Vector2i(posmod(x, TEXELS.x), y)
			picture.set_pixelv(
				texel, picture.get_pixelv(texel) + color * exp(-offset.length_squared())
			)
