extends TerrainProvider3D
## Hills from a recipe, with a court levelled in the middle and the ground under a box blocked.

## Metres from the centre at which the level ground ends, and at which the hills are whole.
@export var court := Vector2(15.0, 48.0)
## Its sides must be square to the world's axes, and on whole metres to match the cells.
@export var blocked_zone: MeshInstance3D


func _ready() -> void:
	_level_court()
	_block(blocked_zone.global_transform * blocked_zone.get_aabb())


## Brings the court to the world's Y = 0. The recipe has one sample a metre.
func _level_court() -> void:
	var data := get_heightmap_data()
	var centre := Vector2i(Vector2(data.get_size()) / 2.0)
	var region := Rect2i(centre, Vector2i.ONE).grow(ceili(court.y))
	var samples: PackedFloat32Array
	for row in range(region.position.y, region.end.y):
		for column in range(region.position.x, region.end.x):
			var hilliness := smoothstep(court.x, court.y, centre.distance_to(Vector2i(column, row)))
			samples.append(lerpf(-global_position.y, data.get_sample(column, row), hilliness))
	set_heights(region, samples)


func _block(zone: AABB) -> void:
	var ground := get_aabb()
	var cells := Image.create_empty(
		roundi(ground.size.x), roundi(ground.size.z), false, Image.FORMAT_L8
	)
	var corner := (zone.position - ground.position).round()
	var size := zone.size.round()
	cells.fill_rect(Rect2(corner.x, corner.z, size.x, size.z), Color.WHITE)
	set_walkability_image(cells)
