extends MeshInstance3D
## Draws the path of a falling body, and follows changes to how it starts.

const TURNS := 7.0

@export var body: FreeFall3D

var _velocity := Vector3.INF


func _ready() -> void:
	_draw_path()


func _process(_delta: float) -> void:
	if body.start_velocity != _velocity:
		body.proper_time = 0.0
		_draw_path()


func _draw_path() -> void:
	_velocity = body.start_velocity
	var arrays := []
	arrays.resize(Mesh.ARRAY_MAX)
	arrays[Mesh.ARRAY_VERTEX] = body.get_path_points(TURNS)
	var line := ArrayMesh.new()
	line.add_surface_from_arrays(Mesh.PRIMITIVE_LINE_STRIP, arrays)
	mesh = line
