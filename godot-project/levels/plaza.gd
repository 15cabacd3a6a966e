extends "level.gd"
## Skinned glTF characters with blend shapes, dancing under a physical sky.

const DancerModel := preload("dancer_model.gd")

var _players: Array[AnimationPlayer] = []


func _init() -> void:
	super()
	look(Vector3(0.7, 1.6, 3.3), Vector3(0, 1.25, 0))
	lens_center = Vector3(1.0, 1.6, -0.3)
	lens_radius = 0.9
	set_sky(
		PhysicalSkyMaterial.new(), {ground_color = Color(0.35, 0.3, 0.22), energy_multiplier = 3.0}
	)
	environment.tonemap_mode = Environment.TONE_MAPPER_AGX
	var shine := {light_color = Color(1, 0.94, 0.84), light_energy = 1.6}
	add_sun(-0.6, -0.8, shine.merged({directional_shadow_max_distance = 30.0}))
	_add_square()
	var glb := DancerModel.new().to_glb()
	for place: Vector3 in [Vector3(-0.3, 0.2, 0), Vector3(-2.6, 0, -1.8), Vector3(2.0, 0, -2.6)]:
		_add_dancer(glb, place)


func _ready() -> void:
	_play_from(0.0)


func freeze_at(seconds: float) -> void:
	_play_from(seconds)
	for player in _players:
		player.pause()


func _play_from(seconds: float) -> void:
	for i in _players.size():
		_players[i].play(DancerModel.CLIP)
		_players[i].seek(fmod(seconds + 0.7 * i, DancerModel.CLIP_SECONDS), true)


func _add_dancer(glb: PackedByteArray, at: Vector3) -> void:
	var document := GLTFDocument.new()
	var state := GLTFState.new()
	document.append_from_buffer(glb, "", state)
	var dancer := add(document.generate_scene(state), {position = at})
	var player: AnimationPlayer = dancer.find_children("*", "AnimationPlayer")[0]
	player.get_animation(DancerModel.CLIP).loop_mode = Animation.LOOP_LINEAR
	_players.append(player)


func _add_square() -> void:
	var paving := Surfaces.blocks(Color(0.85, 0.72, 0.55), Vector2(4, 4), 0.0, 0.6)
	paving.uv1_scale = Vector3(16, 16, 1)
	add_mesh(plane(Vector2(40, 40)), paving, Vector3.ZERO)
	var veins := Surfaces.mottled(Color(0.62, 0.6, 0.58), Color(0.98, 0.96, 0.9), 5.0)
	var marble := material_of(Color.WHITE, {albedo_texture = veins, roughness = 0.4})
	add_mesh(cylinder(1.15, 1.1, 0.2, 40), marble, Vector3(-0.3, 0.1, 0))
	var hedge := material_of(Color.WHITE, Surfaces.triplanar(1.5))
	hedge.albedo_texture = Surfaces.mottled(Color(0.05, 0.2, 0.05), Color(0.35, 0.55, 0.15), 16.0)
	for i in 18:
		var turn := Vector3(0, TAU * i / 18.0, 0)
		var foot := Basis.from_euler(turn) * Vector3(0, 0, -7)
		add_mesh(box(Vector3(0.7, 0.3, 0.7)), marble, foot + Vector3.UP * 0.15, turn)
		add_mesh(cylinder(0.26, 0.21, 3.2), marble, foot + Vector3.UP * 1.9)
		add_mesh(
			box(Vector3(2.55, 0.4, 0.6)), marble, foot + Vector3.UP * (3.7 + 0.002 * (i % 2)), turn
		)
		add_mesh(box(Vector3(4.0, 1.5, 1.0)), hedge, foot * 1.5 + Vector3.UP * 0.75, turn)
