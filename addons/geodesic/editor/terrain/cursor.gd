@tool
extends RefCounted
## The brush's outline on the ground. It is no node, so it is never saved, selected or filmed.

const Ground := preload("ground.gd")

const SEGMENTS := 64
## Blocked ground is marked this far around the brush, in radii, by so many marks on a side.
const MARK_REACH := 2.0
const MARKS := 40
const OUTER := Color(1.0, 0.85, 0.3)
const SHADE := Color(0.0, 0.0, 0.0, 0.35)
const INNER := Color(1.0, 0.85, 0.3, 0.45)
const BLOCKED := Color(1.0, 0.15, 0.1, 0.55)

var mesh := ImmediateMesh.new()

var _material := StandardMaterial3D.new()
var _instance := RenderingServer.instance_create()


func _init() -> void:
	_material.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	_material.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA
	_material.vertex_color_use_as_albedo = true
	_material.cull_mode = BaseMaterial3D.CULL_DISABLED
	_material.no_depth_test = true
	_material.disable_fog = true
	RenderingServer.instance_set_base(_instance, mesh.get_rid())
	RenderingServer.instance_geometry_set_cast_shadows_setting(
		_instance, RenderingServer.SHADOW_CASTING_SETTING_OFF
	)


func _notification(what: int) -> void:
	if what == NOTIFICATION_PREDELETE:
		RenderingServer.free_rid(_instance)


func hide() -> void:
	if mesh.get_surface_count() > 0:
		mesh.clear_surfaces()


## The inner ring is where the falloff starts.
func show_at(
	world: World3D, ground: Ground, center: Vector3, radius: float, falloff: float
) -> void:
	mesh.clear_surfaces()
	RenderingServer.instance_set_scenario(_instance, world.scenario)
	_add_ring(ground, center, radius * 1.04, radius * 0.03, SHADE)
	_add_ring(ground, center, radius, radius * 0.05, OUTER)
	_add_ring(ground, center, radius * maxf(1.0 - falloff, 0.03), radius * 0.05, INNER)


## The middle and the sides of a ramp.
func add_ramp(from: Vector3, to: Vector3, radius: float) -> void:
	var side := (to - from).cross(Vector3.UP).normalized() * radius
	mesh.surface_begin(Mesh.PRIMITIVE_LINES, _material)
	mesh.surface_set_color(OUTER)
	for shift: Vector3 in [-side, Vector3.ZERO, side]:
		mesh.surface_add_vertex(from + shift)
		mesh.surface_add_vertex(to + shift)
	mesh.surface_end()


func add_blocked_ground(ground: Ground, center: Vector3, radius: float) -> void:
	var step := 2.0 * MARK_REACH * radius / MARKS
	var corners := PackedVector3Array()
	for index in MARKS * MARKS:
		@warning_ignore("integer_division")
		var offset := Vector3(index % MARKS - MARKS / 2, 0.0, index / MARKS - MARKS / 2)
		var middle := center.snappedf(step) + offset * step
		if ground.is_blocked(middle.x, middle.z):
			middle = _on_ground(ground, middle)
			for corner: int in [0, 1, 2, 1, 3, 2]:
				corners.append(
					middle + Vector3((corner & 1) - 0.5, 0.0, (corner >> 1) - 0.5) * step
				)
	if not corners.is_empty():
		mesh.surface_begin(Mesh.PRIMITIVE_TRIANGLES, _material)
		mesh.surface_set_color(BLOCKED)
		for corner in corners:
			mesh.surface_add_vertex(corner)
		mesh.surface_end()


func _add_ring(ground: Ground, center: Vector3, radius: float, width: float, color: Color) -> void:
	mesh.surface_begin(Mesh.PRIMITIVE_TRIANGLE_STRIP, _material)
	mesh.surface_set_color(color)
	for index in SEGMENTS + 1:
		var outward := Vector3.RIGHT.rotated(Vector3.UP, TAU * index / SEGMENTS)
		var middle := _on_ground(ground, center + outward * radius)
		mesh.surface_add_vertex(middle + outward * width / 2.0)
		mesh.surface_add_vertex(middle - outward * width / 2.0)
	mesh.surface_end()


func _on_ground(ground: Ground, point: Vector3) -> Vector3:
	var height := ground.height_at(point.x, point.z)
	return point if is_nan(height) else Vector3(point.x, height, point.z)
