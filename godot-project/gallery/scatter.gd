extends Node3D
## Stands copies of a scene on a terrain, at random places round itself.

@export var prop: PackedScene
@export var terrain: TerrainProvider3D
@export var count := 20
## Half the sides of the rectangle that they stand in.
@export var reach := Vector2(50.0, 50.0)
## Half the axes of the ellipse in its middle that they keep out of.
@export var clearing := Vector2(10.0, 10.0)
@export var sizes := Vector2(0.7, 1.4)
@export var layout_seed := 0


func _ready() -> void:
	var random := RandomNumberGenerator.new()
	random.seed = layout_seed
	for _i in count:
		var place := Vector2(random.randf_range(-1, 1), random.randf_range(-1, 1)) * reach
		if (place / clearing).length() < 1.0:
			continue
		var copy: Node3D = prop.instantiate()
		copy.position = Vector3(place.x, 0.0, place.y)
		copy.rotation.y = random.randf() * TAU
		copy.scale *= random.randf_range(sizes.x, sizes.y)
		add_child(copy)
		copy.global_position.y = terrain.get_height(copy.global_position.x, copy.global_position.z)
