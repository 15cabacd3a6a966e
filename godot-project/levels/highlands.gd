extends "level.gd"
## A terrain with a lake and woods, under a procedural sky, in fog, tone mapped.

const WATER_LEVEL := 21.0
const TREE_LINE := 38.0

var _terrain := TerrainProvider3D.new()


func _init() -> void:
	super()
	var recipe := {resolution = 257, world_size = 420.0, max_height = 64.0, frequency = 0.008}
	_terrain.descriptor = Surfaces.configured(HeightmapDescriptor.new(), recipe.merged({seed = 5}))
	_terrain.color_range = Vector2(WATER_LEVEL - 1.0, 56.0)
	_terrain.lod_distance = 4.0
	add(_terrain)
	look(Vector3(20, 46, 130), Vector3(-10, 28, 0))
	lens_center = Vector3(10, 44, 80)
	lens_radius = 14.0
	var colors := {
		sky_top_color = Color(0.22, 0.42, 0.78),
		sky_horizon_color = Color(0.85, 0.8, 0.75),
		ground_horizon_color = Color(0.85, 0.8, 0.75),
		ground_bottom_color = Color(0.2, 0.25, 0.2),
	}
	set_sky(ProceduralSkyMaterial.new(), colors)
	var air := {
		fog_enabled = true,
		fog_light_color = Color(0.68, 0.74, 0.82),
		fog_density = 0.0022,
		fog_sun_scatter = 0.15,
		fog_sky_affect = 0.15,
		tonemap_mode = Environment.TONE_MAPPER_ACES,
		tonemap_white = 6.0,
		tonemap_exposure = 0.9,
	}
	Surfaces.configured(environment, air)
	var shine := {light_color = Color(1, 0.9, 0.75), light_energy = 1.6}
	add_sun(-0.42, 1.9, shine.merged({directional_shadow_max_distance = 350.0}))
	var water := material_of(Color(0.06, 0.2, 0.28), {roughness = 0.15})
	add_mesh(plane(Vector2(420, 420)), water, Vector3.UP * WATER_LEVEL)


## The terrain answers in world coordinates, which it has only in the tree.
func _ready() -> void:
	_add_woods()
	_add_tower(Vector2(-12, 78))


func freeze_at(_seconds: float) -> void:
	_terrain.update_chunks()


func _add_woods() -> void:
	var pine := merged_mesh(
		[[cylinder(0.3, 0.2, 2.0, 6), transform_at(Vector3.UP * 0.6)]],
		material_of(Color(0.3, 0.2, 0.12))
	)
	var tiers: Array[Array] = []
	for tier in 3:
		tiers.append(
			[
				cylinder(1.8 - 0.45 * tier, 0.0, 2.8, 8),
				transform_at(Vector3.UP * (2.6 + 1.4 * tier))
			]
		)
	merged_mesh(
		tiers, material_of(Color(0.25, 0.45, 0.22), {vertex_color_use_as_albedo = true}), pine
	)
	var clumps := Surfaces.seamless_noise(6.0)
	var places: Array[Transform3D] = []
	var tints: Array[Color] = []
	for _try in 2500:
		var uv := Vector2(random.randf(), random.randf())
		var at := _ground((uv - Vector2(0.5, 0.55)) * 300.0)
		if at.y > WATER_LEVEL + 2.0 and at.y < TREE_LINE and clumps.call(uv) > 0.55:
			places.append(random_placement(at, 0.7, 1.3))
			tints.append(Color(0.6, 0.7, 0.7).lerp(Color(1.3, 1.0, 0.6), random.randf()))
	add_multimesh(pine, places, tints)


func _add_tower(where: Vector2) -> void:
	var foot := _ground(where)
	var stone := Surfaces.blocks(Color(0.85, 0.8, 0.7), Vector2(4, 8), 0.5, 0.9)
	stone.uv1_scale = Vector3(4, 5, 1)
	add_mesh(cylinder(3.2, 2.6, 16.0), stone, foot + Vector3.UP * 6.0)
	add_mesh(cylinder(2.6, 3.5, 1.5), material_of(Color(0.6, 0.56, 0.5)), foot + Vector3.UP * 14.0)
	add_mesh(cylinder(4.0, 0.0, 5.0), material_of(Color(0.6, 0.2, 0.14)), foot + Vector3.UP * 17.2)


func _ground(at: Vector2) -> Vector3:
	return Vector3(at.x, _terrain.get_height(at.x, at.y), at.y)
