extends MeshInstance3D
## Blades of grass in a ring round the pond. Their shader stands them on the ground.
##
## They are one mesh, which the film shades faster than thousands of instances.

const CORNERS: Array[Vector2] = [Vector2(-0.05, 0), Vector2(0, 1), Vector2(0.05, 0)]

@export var count := 5000
@export var radii := Vector2(5.0, 9.0)


func _ready() -> void:
	var blades := SurfaceTool.new()
	blades.begin(Mesh.PRIMITIVE_TRIANGLES)
	blades.set_normal(Vector3.UP)
	var random := RandomNumberGenerator.new()
	random.seed = 1
	for _i in count:
		var root := Vector2.from_angle(random.randf() * TAU) * random.randf_range(radii.x, radii.y)
		var across := Vector2.from_angle(random.randf() * TAU)
		var height := random.randf_range(0.25, 0.6)
		for corner in CORNERS:
			var place := root + across * corner.x
			blades.set_uv(corner)
			blades.add_vertex(Vector3(place.x, height * corner.y, place.y))
	mesh = blades.commit()
