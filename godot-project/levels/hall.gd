extends "level.gd"
## An interior with normal, ORM and emission maps, under omni and spot lights.

const ROOM := Vector3(9, 4.4, 12)

var _beam := Surfaces.planks(Color(0.45, 0.29, 0.17), 0.6, Surfaces.triplanar(1.5))
var _stone := Surfaces.blocks(
	Color(0.8, 0.77, 0.7), Vector2(2, 4), 0.5, 0.8, Surfaces.triplanar(1.4)
)
var _brass := Surfaces.worn_metal(Color(0.95, 0.75, 0.38), Color(0.25, 0.45, 0.38))


func _init() -> void:
	super()
	look(Vector3(2.0, 1.75, 4.6), Vector3(-0.7, 1.45, -3))
	lens_center = Vector3(0.5, 1.9, -0.6)
	lens_radius = 1.2
	environment.background_mode = Environment.BG_COLOR
	environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	environment.ambient_light_color = Color(0.5, 0.55, 0.7)
	environment.ambient_light_energy = 0.45
	environment.tonemap_mode = Environment.TONE_MAPPER_FILMIC
	environment.tonemap_white = 4.0
	environment.glow_enabled = true
	_add_room()
	_add_hearth(Vector3(0.4, 0, -5.6))
	_add_table(Vector3(-1.3, 0, 0.7))
	_add_shelves(Vector3(-4.25, 0, -1.9))
	_add_globe(Vector3(2.5, 0, -2.6))
	_add_lantern(Vector3(-1.3, 2.9, 0.4))
	_add_lantern(Vector3(-2.3, 2.9, -3.6))


func _add_room() -> void:
	var boards := Surfaces.planks(Color(0.68, 0.46, 0.27), 0.3, {uv1_scale = Vector3(5, 5, 1)})
	add_mesh(plane(Vector2(ROOM.x, ROOM.z)), boards, Vector3.ZERO)
	add_mesh(plane(Vector2(ROOM.x, ROOM.z)), _beam, Vector3.UP * ROOM.y, Vector3(PI, 0, 0))
	var bricks := Surfaces.blocks(Color(0.75, 0.45, 0.33), Vector2(4, 8), 0.5, 0.8)
	bricks.uv1_scale = Vector3(7, 3.2, 1)
	for side in 4:
		var turn := Vector3(0, side * PI / 2.0, 0)
		var middle := Basis.from_euler(turn) * Vector3(0, 1, -1) * ROOM / 2.0
		add_mesh(plane(Vector2(ROOM.z, ROOM.y), PlaneMesh.FACE_Z), bricks, middle, turn)
	for z: float in [-3.8, 0.0, 3.8]:
		add_mesh(box(Vector3(ROOM.x, 0.35, 0.3)), _beam, Vector3(0, ROOM.y - 0.2, z))
		for x: float in [-4.3, 4.3]:
			add_mesh(box(Vector3(0.5, ROOM.y, 0.6)), _stone, Vector3(x, ROOM.y / 2.0, z))
	var rug := material_of(
		Color.WHITE, {albedo_texture = Surfaces.texture(Surfaces.painted(_rug_at))}
	)
	add_mesh(plane(Vector2(2.8, 3.8)), rug, Vector3(0.5, 0.01, -2.4))


func _add_hearth(at: Vector3) -> void:
	for x: float in [-1.1, 1.1]:
		add_mesh(box(Vector3(0.5, 1.6, 0.9)), _stone, at + Vector3(x, 0.8, 0))
	add_mesh(box(Vector3(3.0, 0.3, 1.1)), _beam, at + Vector3.UP * 1.75)
	add_mesh(box(Vector3(2.3, 2.5, 0.7)), _stone, at + Vector3(0, 3.15, -0.05))
	var cracks := Surfaces.mottled(Color.BLACK, Color(1, 0.45, 0.1), 7.0)
	var glowing := {emission_enabled = true, emission_texture = cracks}
	var embers := material_of(
		Color(0.1, 0.07, 0.05), glowing.merged({emission_energy_multiplier = 9.0})
	)
	for i in 5:
		var turn := Vector3(0, random.randf_range(-0.6, 0.6), PI / 2.0 + 0.25 * (i - 2))
		add_mesh(cylinder(0.1, 0.1, 1.1), embers, at + Vector3(0, 0.2 + 0.04 * i, 0), turn)
	_add_lamp(at + Vector3(0, 0.8, 0.5), Color(1, 0.55, 0.22), 3.0, 7.0)
	var runes := material_of(Color(0.1, 0.12, 0.16), {emission_enabled = true, roughness = 0.4})
	runes.emission_texture = Surfaces.texture(Surfaces.painted(_sigil_at))
	runes.emission_energy_multiplier = 2.5
	add_mesh(plane(Vector2(1.2, 1.2), PlaneMesh.FACE_Z), runes, at + Vector3(0, 2.9, 0.32))


func _add_table(at: Vector3) -> void:
	add_mesh(box(Vector3(1.3, 0.1, 2.4)), _beam, at + Vector3.UP * 0.8)
	for corner: Vector2 in [Vector2(-1, -1), Vector2(-1, 1), Vector2(1, -1), Vector2(1, 1)]:
		add_mesh(cylinder(0.05, 0.08, 0.8), _beam, at + Vector3(0.5 * corner.x, 0.4, corner.y))
		var seat := at + Vector3(1.15 * corner.x, 0.46, 0.6 * corner.y)
		add_mesh(cylinder(0.25, 0.25, 0.08), _beam, seat)
		add_mesh(cylinder(0.14, 0.06, 0.44), _beam, seat + Vector3.DOWN * 0.24)
		add_mesh(
			cylinder(0.05, 0.07, 0.16), _brass, at + Vector3(0.4 * corner.x, 0.93, 0.7 * corner.y)
		)
	var glaze := material_of(Color(0.15, 0.35, 0.6), {roughness = 0.2})
	add_mesh(ball(0.2), glaze, at + Vector3.UP * 1.03)
	add_mesh(cylinder(0.06, 0.1, 0.24), glaze, at + Vector3.UP * 1.3)


func _add_shelves(at: Vector3) -> void:
	var places: Array[Transform3D] = []
	var tints: Array[Color] = []
	for shelf in 5:
		var height := 0.3 + 0.55 * shelf
		add_mesh(box(Vector3(0.5, 0.06, 3.1)), _beam, at + Vector3.UP * height)
		for book in 22:
			var size := Vector3(0.3, random.randf_range(0.26, 0.42), 0.11)
			var place := at + Vector3(0, height + size.y / 2.0, 0.13 * book - 1.4)
			places.append(Transform3D(Basis.from_scale(size), place))
			tints.append(Color.from_hsv(random.randf(), 0.85, random.randf_range(0.05, 0.25)))
	var leather := material_of(Color.WHITE, {vertex_color_use_as_albedo = true, roughness = 0.6})
	add_multimesh(box(Vector3.ONE), places, tints).material_override = leather


func _add_globe(at: Vector3) -> void:
	add_mesh(cylinder(0.45, 0.3, 1.0), _stone, at + Vector3.UP * 0.5)
	add_mesh(ball(0.42, 32), _brass, at + Vector3.UP * 1.55)
	var ring: Mesh = Surfaces.configured(TorusMesh.new(), {inner_radius = 0.52, outer_radius = 0.6})
	for tilt: float in [0.5, -1.1]:
		add_mesh(ring, _brass, at + Vector3.UP * 1.55, Vector3(0.3, 0, tilt))
	var beam := {light_color = Color(0.7, 0.85, 1), light_energy = 9.0, shadow_enabled = true}
	var spot: Node3D = add(SpotLight3D.new(), beam.merged({spot_range = 10.0, spot_angle = 26.0}))
	spot.transform = transform_at(at + Vector3(-1.6, 3.8, 2.2)).looking_at(at + Vector3.UP)


func _add_lantern(at: Vector3) -> void:
	var lit := {emission_enabled = true, emission = Color(1, 0.8, 0.5)}
	var glass := material_of(Color.BLACK, lit.merged({emission_energy_multiplier = 5.0}))
	var parts: Array[MeshInstance3D] = [
		add_mesh(ball(0.12), glass, at),
		add_mesh(cylinder(0.24, 0.03, 0.14), _brass, at + Vector3.UP * 0.16),
		add_mesh(cylinder(0.015, 0.015, 1.4), _brass, at + Vector3.UP * 0.9),
	]
	for part in parts:
		part.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
	_add_lamp(at, Color(1, 0.85, 0.62), 2.4, 9.0)


func _add_lamp(at: Vector3, color: Color, energy: float, reach: float) -> void:
	var shine := {light_color = color, light_energy = energy, shadow_enabled = true}
	add(OmniLight3D.new(), shine.merged({position = at, omni_range = reach}))


func _rug_at(uv: Vector2) -> Color:
	var out := (uv - Vector2(0.5, 0.5)).abs() * 2.0
	var edge := maxf(out.x, out.y)
	if edge > 0.78:
		return Color(0.8, 0.65, 0.35) if absf(edge - 0.88) < 0.04 else Color(0.12, 0.16, 0.32)
	return (
		Color(0.55, 0.1, 0.1)
		if fposmod((out.x + out.y) * 3.0, 1.0) < 0.7
		else Color(0.8, 0.6, 0.35)
	)


func _sigil_at(uv: Vector2) -> Color:
	var at := (uv - Vector2(0.5, 0.5)) * 2.0
	var star := absf(at.length() - 0.5 - 0.2 * cos(6.0 * at.angle()))
	var line := minf(star, minf(absf(at.length() - 0.85), absf(at.length() - 0.15)))
	return Color.BLACK.lerp(Color(0.3, 0.8, 1), smoothstep(0.05, 0.02, line))
