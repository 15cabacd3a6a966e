extends RefCounted
## Builds the island's plants and rocks, with colours in their vertices.

const TRUNK := Color(0.42, 0.33, 0.24)
const FROND := Color(0.27, 0.45, 0.14)
const LEAVES := Color(0.17, 0.33, 0.12)
const BLADE := Color(0.55, 0.58, 0.25)
const STONE := Color(0.47, 0.44, 0.41)

var _random := RandomNumberGenerator.new()
var _noise := FastNoiseLite.new()
var _material := StandardMaterial3D.new()
var _surface: SurfaceTool


func _init() -> void:
	_noise.frequency = 0.7
	_material.vertex_color_use_as_albedo = true
	_material.vertex_color_is_srgb = true
	_material.cull_mode = BaseMaterial3D.CULL_DISABLED
	_material.roughness = 0.8


## Each frond has so many pairs of leaves.
func palm(leaves: int) -> ArrayMesh:
	_begin()
	var spine := func(along: float) -> Vector3: return Vector3(1.8 * along * along, 9.0 * along, 0)
	_add_trunk(spine, Vector2(0.24, 0.13), 6)
	var top: Vector3 = spine.call(1.0)
	for frond in 17:
		var outward := Vector3.RIGHT.rotated(Vector3.UP, frond * 2.4)
		var lift := 0.4 + 0.26 * frond
		var rib := func(along: float) -> Vector3:
			return top + outward * 3.9 * along + Vector3.UP * (lift - 3.0 * along) * along
		var color := FROND.lerp(BLADE, _random.randf() * 0.45)
		for leaf in leaves:
			var along := (leaf + 0.5) / leaves
			var length := 0.25 + 0.75 * sin(PI * along)
			for side: float in [-1.0, 1.0]:
				var reach := outward.cross(Vector3.UP) * side + outward * 0.4 + Vector3.DOWN * 0.55
				var tip: Vector3 = rib.call(along) + reach * length
				_add_triangle(
					[rib.call(along - 0.6 / leaves), rib.call(along + 0.6 / leaves), tip], color
				)
	return _end()


## Its crown is so many balls of leaves.
func tree(balls: int, rings: int) -> ArrayMesh:
	_begin()
	_add_trunk(
		func(along: float) -> Vector3: return Vector3.UP * 4.5 * along, Vector2(0.3, 0.18), 1
	)
	for ball in balls:
		var place := Vector3.RIGHT.rotated(Vector3.UP, ball * 2.4) * 2.3 * sqrt(float(ball) / balls)
		place.y = 6.4 - 0.45 * place.length_squared()
		var size := Vector3(1.0, 0.8, 1.0) * 3.6 / pow(balls, 0.36)
		_add_ball(place, size, rings, LEAVES.lerp(FROND, _random.randf()))
	return _end()


func grass() -> ArrayMesh:
	_begin()
	for blade in 14:
		var outward := Vector3.RIGHT.rotated(Vector3.UP, blade * 2.4)
		var foot := outward * 0.12 * _random.randf()
		var tip := (
			foot + outward * _random.randf() * 0.4 + Vector3.UP * _random.randf_range(0.3, 0.7)
		)
		var side := outward.cross(Vector3.UP) * 0.02
		_add_triangle([foot - side, foot + side, tip], BLADE.lerp(FROND, _random.randf() * 0.6))
	return _end()


func rock() -> ArrayMesh:
	_begin()
	_add_ball(Vector3.UP * 0.2, Vector3(1.0, 0.65, 0.8), 5, STONE)
	return _end()


func _begin() -> void:
	_random.seed = 1
	_surface = SurfaceTool.new()
	_surface.begin(Mesh.PRIMITIVE_TRIANGLES)
	_surface.set_material(_material)


func _end() -> ArrayMesh:
	_surface.generate_normals()
	_surface.index()
	return _surface.commit()


func _add_triangle(corners: Array[Vector3], color: Color) -> void:
	_surface.set_smooth_group(-1)
	_surface.set_color(color)
	for corner in corners:
		_surface.add_vertex(corner)


## `radii` are those at the foot and at the top.
func _add_trunk(spine: Callable, radii: Vector2, segments: int) -> void:
	var corner := func(ring: int, side: int) -> Vector3:
		var along := float(ring) / segments
		var outward := Vector3.RIGHT.rotated(Vector3.UP, TAU * side / 6.0)
		return spine.call(along) + outward * lerpf(radii.x, radii.y, along)
	for ring in segments:
		for side in 6:
			var across: Array[Vector3] = [corner.call(ring + 1, side), corner.call(ring, side + 1)]
			var color := TRUNK.darkened(0.12 * (ring % 2))
			_add_triangle([corner.call(ring, side), across[0], across[1]], color)
			_add_triangle([across[1], across[0], corner.call(ring + 1, side + 1)], color)


func _add_ball(center: Vector3, size: Vector3, rings: int, color: Color) -> void:
	var sphere := SphereMesh.new()
	sphere.rings = rings
	sphere.radial_segments = rings + 3
	var faces := sphere.get_faces()
	for first in range(0, faces.size(), 3):
		var corners: Array[Vector3] = []
		for corner in faces.slice(first, first + 3):
			var bump := 2.0 + _noise.get_noise_3dv(corner * 3.0 + center)
			corners.append(center + corner * size * bump)
		_add_triangle(corners, color.darkened(_random.randf() * 0.15))
