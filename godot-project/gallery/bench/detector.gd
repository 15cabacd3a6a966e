extends MeshInstance3D
## A screen that counts the rays of a beam that end on it, and glows with their share.

@export var beam: RayBeam3D

var caught := 0

@onready var _count: Label3D = $Count


func _ready() -> void:
	material_override = material_override.duplicate()


func _process(_delta: float) -> void:
	caught = (
		beam.get_results().filter(func(ray: Dictionary) -> bool: return ray.node == self).size()
	)
	_count.text = "%d / %d" % [caught, beam.ray_count]
	var finish := material_override as BaseMaterial3D
	finish.emission = beam.color * (0.6 * caught / beam.ray_count)
