extends "level.gd"
## Alpha-scissor grass and trees in MultiMeshes, blended water and mist, sprites and labels.

const POND := Vector3(1.6, 0, -1.0)
const POND_RADIUS := 2.0

var _bark := Surfaces.planks(Color(0.42, 0.31, 0.22), 0.8)


func _init() -> void:
	super()
	look(Vector3(0, 1.8, 5.5), Vector3(0, 1.4, -3))
	lens_center = Vector3(0.8, 1.7, 0)
	lens_radius = 1.3
	var horizon := Color(0.8, 0.86, 0.88)
	var colors := {sky_horizon_color = horizon, ground_horizon_color = horizon}
	set_sky(ProceduralSkyMaterial.new(), colors.merged({sky_top_color = Color(0.3, 0.52, 0.85)}))
	var air := {fog_enabled = true, fog_density = 0.008, fog_sky_affect = 0.0}
	Surfaces.configured(environment, air.merged({fog_light_color = Color(0.7, 0.8, 0.75)}))
	var shine := {light_color = Color(1, 0.95, 0.8), light_energy = 1.2}
	add_sun(-0.85, 0.9, shine.merged({directional_shadow_max_distance = 40.0}))
	var moss := material_of(Color.WHITE, {uv1_scale = Vector3(14, 14, 1)})
	moss.albedo_texture = Surfaces.mottled(Color(0.2, 0.3, 0.1), Color(0.42, 0.52, 0.2), 8.0)
	add_mesh(plane(Vector2(80, 80)), moss, Vector3.ZERO)
	_add_grass()
	_add_trees()
	_add_pond()
	_add_sign(Vector3(-1.9, 0, 1.8))
	_add_flowers()


func _cutout(color_at: Callable) -> Material:
	var properties := {
		albedo_texture = Surfaces.texture(Surfaces.painted(color_at)),
		transparency = BaseMaterial3D.TRANSPARENCY_ALPHA_SCISSOR,
		cull_mode = BaseMaterial3D.CULL_DISABLED,
		texture_repeat = false,
		vertex_color_use_as_albedo = true,
		backlight_enabled = true,
		backlight = Color(0.4, 0.5, 0.2),
	}
	return material_of(Color.WHITE, properties)


func _add_grass() -> void:
	var cards: Array[Array] = []
	for i in 3:
		var card := plane(Vector2(0.7, 0.45), PlaneMesh.FACE_Z)
		cards.append([card, transform_at(Vector3.UP * 0.22, Vector3(0, PI * i / 3.0, 0))])
	var places: Array[Transform3D] = []
	var tints: Array[Color] = []
	while places.size() < 700:
		var at := Vector3(random.randf_range(-9, 9), 0, random.randf_range(-12, 3.5))
		if at.distance_to(POND) > POND_RADIUS + 0.3:
			places.append(random_placement(at, 0.7, 1.3))
			tints.append(Color(0.7, 0.9, 0.7).lerp(Color(1.2, 1.0, 0.6), random.randf()))
	add_multimesh(merged_mesh(cards, _cutout(_blades_at)), places, tints)


func _add_trees() -> void:
	var tree := merged_mesh(
		[[cylinder(0.28, 0.14, 4.0, 10), transform_at(Vector3.UP * 2.0)]], _bark
	)
	var cards: Array[Array] = []
	for _i in 46:
		var turn := Vector3(random.randf(), random.randf(), random.randf()) * TAU
		var out := Basis.from_euler(turn).z * random.randf_range(0.5, 1.6) * Vector3(1, 0.7, 1)
		cards.append(
			[plane(Vector2(1.7, 1.7), PlaneMesh.FACE_Z), transform_at(Vector3.UP * 4.2 + out, turn)]
		)
	merged_mesh(cards, _cutout(_leaves_at), tree)
	var places: Array[Transform3D] = [
		random_placement(Vector3(-3.6, 0, -1.5), 1, 1), random_placement(Vector3(5, 0, -2), 1, 1)
	]
	var tints: Array[Color] = [Color.WHITE, Color(2.2, 0.9, 0.4)]
	for i in 22:
		places.append(
			random_placement(Vector3(1.7 * i - 18.0, 0, random.randf_range(-20, -7)), 0.8, 1.4)
		)
		tints.append(Color(0.6, 0.85, 0.7).lerp(Color(1.6, 1.1, 0.5), random.randf()))
	add_multimesh(tree, places, tints)


func _add_pond() -> void:
	var blended := {transparency = BaseMaterial3D.TRANSPARENCY_ALPHA}
	var pebbles := Surfaces.blocks(
		Color(0.7, 0.65, 0.55), Vector2(8, 8), 0.5, 0.6, Surfaces.triplanar(2.0)
	)
	add_mesh(cylinder(POND_RADIUS, POND_RADIUS, 0.02, 32), pebbles, POND)
	var water := material_of(Color(0.1, 0.4, 0.5, 0.6), blended.merged({roughness = 0.15}))
	add_mesh(cylinder(POND_RADIUS, POND_RADIUS, 0.01, 32), water, POND + Vector3.UP * 0.1)
	var rock := material_of(Color(0.55, 0.55, 0.52))
	for i in 26:
		var at := POND + Vector3.RIGHT.rotated(Vector3.UP, TAU * i / 26.0) * POND_RADIUS
		add_mesh(ball(random.randf_range(0.18, 0.3), 8), rock, at).scale.y = 0.7
	var mist := material_of(Color(1, 1, 1, 0.45), blended)
	mist.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	mist.albedo_texture = Surfaces.texture(Surfaces.painted(_puff_at))
	for i in 4:
		add_mesh(plane(Vector2(9, 2), PlaneMesh.FACE_Z), mist, Vector3(3.5 * i - 5.0, 1, -5.0 - i))


func _add_sign(at: Vector3) -> void:
	var turn := Vector3(0, 0.35, 0)
	add_mesh(cylinder(0.05, 0.05, 1.2), _bark, at + Vector3.UP * 0.6)
	var board := add_mesh(box(Vector3(1.5, 0.5, 0.12)), _bark, at + Vector3.UP * 1.3, turn)
	var carved := {
		text = "Old Glade", font_size = 56, modulate = Color(1, 0.92, 0.7), shaded = true
	}
	add(Label3D.new(), carved.merged({position = Vector3(0, 0, 0.07)}), board)
	var hint := {text = "Fish here", font_size = 56, billboard = BaseMaterial3D.BILLBOARD_ENABLED}
	add(Label3D.new(), hint.merged({position = POND + Vector3(0.8, 0.9, 0.8)}))


func _add_flowers() -> void:
	var flower := Surfaces.texture(Surfaces.painted(_flower_at))
	var puff := Surfaces.texture(Surfaces.painted(_puff_at))
	for i in 14:
		var at := Vector3(random.randf_range(-3.5, 3.5), 0.4, random.randf_range(1.2, 3.2))
		var bloom := {texture = flower, pixel_size = 0.002, position = at, shaded = true}
		bloom.billboard = BaseMaterial3D.BILLBOARD_FIXED_Y
		bloom.alpha_cut = SpriteBase3D.ALPHA_CUT_DISCARD
		bloom.modulate = Color.from_hsv(0.8 + 0.025 * i, 0.5, 1.0)
		add(Sprite3D.new(), bloom)
		var mote := {texture = puff, pixel_size = 0.0015, modulate = Color(1, 1, 0.6)}
		mote.billboard = BaseMaterial3D.BILLBOARD_ENABLED
		add(Sprite3D.new(), mote.merged({position = at + Vector3(0, random.randf() * 2.0, -3)}))


func _blades_at(uv: Vector2) -> Color:
	var color := Color(0.55, 0.72, 0.25).lerp(Color(0.2, 0.4, 0.12), uv.y)
	for blade in 7:
		var up := (1.0 - uv.y) / (0.65 + 0.05 * (blade * 5 % 7))
		var middle := 0.5 + (blade - 3) * (0.07 + 0.08 * up * up)
		if up < 1.0 and absf(uv.x - middle) < 0.04 * (1.0 - up * up):
			return color
	return Color(color, 0.0)


func _leaves_at(uv: Vector2) -> Color:
	for leaf in 14:
		var stem := Vector2.from_angle(2.4 * leaf) * 0.1 * sqrt(leaf)
		var at := (uv - Vector2(0.5, 0.5) - stem).rotated(-2.4 * leaf) / Vector2(0.13, 0.07)
		if absf(at.y) < 1.0 - at.x * at.x:
			return Color(0.25, 0.48, 0.15).lerp(Color(0.45, 0.62, 0.2), leaf % 4 / 3.0)
	return Color(0.3, 0.5, 0.17, 0.0)


func _flower_at(uv: Vector2) -> Color:
	var at := (uv - Vector2(0.5, 0.5)) * 2.0
	if at.length() < 0.25:
		return Color(1, 0.8, 0.1)
	return Color(1, 1, 1, float(at.length() < 0.7 + 0.25 * cos(6.0 * at.angle())))


func _puff_at(uv: Vector2) -> Color:
	return Color(1, 1, 1, smoothstep(0.5, 0.05, uv.distance_to(Vector2(0.5, 0.5))))
