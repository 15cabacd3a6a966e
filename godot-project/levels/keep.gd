extends "level.gd"
## A castle yard of GridMap cells, with a gate, a well and towers of CSG, under a panorama.

enum Item { PAVING, TURF, WALL, BATTLEMENT, RAMP, CRATE }

const CELL := 2.0

var _stone := Surfaces.blocks(
	Color(0.82, 0.78, 0.7), Vector2(3, 6), 0.5, 0.85, Surfaces.triplanar(2.0)
)
var _wood := Surfaces.planks(Color(0.7, 0.48, 0.26), 0.6, Surfaces.triplanar(1.2))
var _tiles := material_of(Color(0.62, 0.22, 0.16), {roughness = 0.5})


func _init() -> void:
	super()
	look(Vector3(7, 6, 10.5), Vector3(-1, 2.2, -3))
	lens_center = Vector3(2, 4, 1)
	lens_radius = 2.6
	set_sky(PanoramaSkyMaterial.new(), {panorama = _clouds()})
	environment.tonemap_mode = Environment.TONE_MAPPER_REINHARDT
	environment.tonemap_white = 3.0
	environment.tonemap_exposure = 1.2
	var shine := {light_color = Color(1, 0.93, 0.8), light_energy = 1.7}
	add_sun(-0.7, -0.75, shine.merged({directional_shadow_max_distance = 50.0}))
	_lay_cells()
	_add_gate(Vector3(1, 0, -9))
	_add_well(Vector3(0, 0, 1))
	_add_tower(Vector3(-9, 0, -9))
	_add_tower(Vector3(11, 0, -9))


func _clouds() -> Texture2D:
	var noise := Surfaces.seamless_noise(5.0, 4)
	var color_at := func(uv: Vector2) -> Color:
		var height := 1.0 - 2.0 * uv.y
		if height < 0.0:
			return Color(0.75, 0.8, 0.85).lerp(
				Color(0.3, 0.36, 0.22), smoothstep(0.0, -0.05, height)
			)
		var clear := Color(0.75, 0.8, 0.85).lerp(Color(0.25, 0.45, 0.85), sqrt(height))
		return clear.lerp(Color.WHITE, smoothstep(0.5, 0.85, noise.call(uv * Vector2(3, 5))))
	return Surfaces.texture(Surfaces.painted(color_at, Vector2i(384, 192)))


func _library() -> MeshLibrary:
	var paving := Surfaces.blocks(Color(0.62, 0.6, 0.58), Vector2(5, 5), 0.4, 0.7)
	var turf := material_of(Color.WHITE, Surfaces.triplanar(5.0))
	turf.albedo_texture = Surfaces.mottled(Color(0.2, 0.36, 0.1), Color(0.45, 0.58, 0.2), 12.0)
	var merlon := box(Vector3(1.0, 0.9, 0.5))
	var ramp: Mesh = Surfaces.configured(
		PrismMesh.new(), {size = Vector3.ONE * CELL, left_to_right = 0.0}
	)
	var crates: Array[Array] = [
		[box(Vector3.ONE * 1.1), transform_at(Vector3(0.2, -0.45, 0), Vector3(0, 0.3, 0))],
		[box(Vector3.ONE * 0.7), transform_at(Vector3(0.1, 0.45, 0), Vector3(0, -0.2, 0))],
	]
	var meshes: Array[Mesh] = [
		merged_mesh([[plane(Vector2(CELL, CELL)), transform_at(Vector3.UP)]], paving),
		merged_mesh([[plane(Vector2(CELL, CELL)), transform_at(Vector3.UP)]], turf),
		merged_mesh([[box(Vector3.ONE * CELL), Transform3D.IDENTITY]], _stone),
		merged_mesh([[merlon, Transform3D.IDENTITY]], _stone),
		merged_mesh([[ramp, Transform3D.IDENTITY]], _wood),
		merged_mesh(crates, _wood),
	]
	var library := MeshLibrary.new()
	for item in meshes.size():
		library.create_item(item)
		library.set_item_mesh(item, meshes[item])
	library.set_item_mesh_transform(Item.BATTLEMENT, transform_at(Vector3(0, -0.55, -0.75)))
	return library


func _lay_cells() -> void:
	var grid: GridMap = add(GridMap.new(), {mesh_library = _library()})
	var quarter_turn := grid.get_orthogonal_index_from_basis(Basis(Vector3.UP, PI / 2.0))
	for x in range(-9, 9):
		for z in range(-12, 6):
			var is_paved := absi(x) < 2 or absi(z) < 2
			grid.set_cell_item(Vector3i(x, -1, z), Item.PAVING if is_paved else Item.TURF)
	for along in range(-4, 6):
		for y in 3:
			var item := Item.BATTLEMENT if y == 2 else Item.WALL
			grid.set_cell_item(Vector3i(-5, y, along), item, quarter_turn)
			if absi(along) > 1:
				grid.set_cell_item(Vector3i(along, y, -5), item)
	for cell: Vector3i in [Vector3i(-4, 1, -3), Vector3i(-3, 0, -3)]:
		grid.set_cell_item(cell, Item.RAMP)
	grid.set_cell_item(Vector3i(-4, 0, -3), Item.WALL)
	grid.set_cell_item(Vector3i(-4, 0, 1), Item.CRATE)
	grid.set_cell_item(Vector3i(-4, 0, 2), Item.CRATE, quarter_turn)
	grid.set_cell_item(Vector3i(3, 0, -3), Item.CRATE)


func _add_gate(at: Vector3) -> void:
	var gate := add(CSGCombiner3D.new(), {position = at})
	var cut := {operation = CSGShape3D.OPERATION_SUBTRACTION, material = _stone}
	add(
		CSGBox3D.new(),
		{size = Vector3(6, 6.4, 3), position = Vector3.UP * 3.2, material = _stone},
		gate
	)
	add(CSGBox3D.new(), cut.merged({size = Vector3(3, 5, 4)}), gate)
	var arch := {radius = 1.5, height = 4.0, sides = 24, rotation = Vector3(PI / 2.0, 0, 0)}
	add(CSGCylinder3D.new(), cut.merged(arch).merged({position = Vector3.UP * 2.5}), gate)
	for x: float in [-1.8, 0.0, 1.8]:
		add(
			CSGBox3D.new(),
			cut.merged({size = Vector3(0.4, 1, 4), position = Vector3(x, 5.2, 0)}),
			gate
		)
	var gable := PackedVector2Array([Vector2(-3.5, 0), Vector2(0, 1.8), Vector2(3.5, 0)])
	var roof := {polygon = gable, depth = 3.8, position = Vector3(0, 6.4, 1.9), material = _tiles}
	add(CSGPolygon3D.new(), roof, gate)


func _add_well(at: Vector3) -> void:
	var round_wall := {radius = 1.3, height = 1.0, sides = 20, material = _stone}
	var well := add(CSGCylinder3D.new(), round_wall.merged({position = at + Vector3.UP * 0.5}))
	var shaft := {radius = 1.0, sides = 20, position = Vector3.UP * 1.2}
	shaft.operation = CSGShape3D.OPERATION_SUBTRACTION
	shaft.material = material_of(Color(0.1, 0.25, 0.35), {roughness = 0.25})
	add(CSGCylinder3D.new(), shaft, well)
	for x: float in [-1.15, 1.15]:
		var post := {size = Vector3(0.18, 2, 0.18), position = Vector3(x, 1.3, 0), material = _wood}
		add(CSGBox3D.new(), post, well)
	var outline := PackedVector2Array(
		[Vector2(0, 0), Vector2(0, 0.9), Vector2(0.6, 0.35), Vector2(1.6, 0)]
	)
	var roof := {
		polygon = outline, mode = CSGPolygon3D.MODE_SPIN, spin_sides = 8, material = _tiles
	}
	add(CSGPolygon3D.new(), roof.merged({position = Vector3.UP * 2.3}), well)


func _add_tower(at: Vector3) -> void:
	var shaft := {radius = 2.2, height = 7.0, sides = 20, material = _stone}
	var tower := add(CSGCylinder3D.new(), shaft.merged({position = at + Vector3.UP * 3.5}))
	var cap := {radius = 2.7, height = 3.0, sides = 20, cone = true, material = _tiles}
	add(CSGCylinder3D.new(), cap.merged({position = Vector3.UP * 5.0}), tower)
	var gold := material_of(Color(1, 0.8, 0.35), {metallic = 1.0, roughness = 0.3})
	add(CSGSphere3D.new(), {radius = 0.35, position = Vector3.UP * 6.6, material = gold}, tower)
