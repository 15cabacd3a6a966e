extends "res://film/film_benchmark.gd"
## What is kept for each distinct triangle: its share of a mesh, and of that mesh's BVH.

const MOST_BYTES := 100.0
const CELLS := 700


func _measure() -> void:
	print("Memory for each distinct triangle, with normals, tangents and UVs")
	var film := ValleyFilm.new(root, random.seed)
	film.camera.render_now()
	var meshes: Dictionary[Mesh, int] = {}
	for node in film.valley.find_children("", "MeshInstance3D", false, false):
		var mesh := (node as MeshInstance3D).mesh
		if not meshes.has(mesh):
			meshes[mesh] = mesh.get_faces().size()
	var corners: int = meshes.values().reduce(func(sum: int, count: int) -> int: return sum + count)
	var valley_bytes: int = BlobCache.get_stats().live_bytes
	print_at_most("The valley, in bytes", 3.0 * valley_bytes / corners, MOST_BYTES)

	var sphere := SphereMesh.new()
	sphere.radial_segments = CELLS
	sphere.rings = CELLS
	var ball := MeshInstance3D.new()
	ball.mesh = sphere
	film.valley.add_child(ball)
	film.camera.render_now()
	var added: int = BlobCache.get_stats().live_bytes - valley_bytes
	print_at_most("A sphere of a million, in bytes", added / (2.0 * CELLS * CELLS), MOST_BYTES)
