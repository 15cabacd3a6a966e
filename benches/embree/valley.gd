extends "res://film/film_benchmark.gd"
## The valley's hit positions from the film and from peer.cpp, in one run and at the same accuracy.

var _film: ValleyFilm


func _measure() -> void:
	_film = ValleyFilm.new(root, random.seed)
	_film.camera.view = FilmCamera3D.VIEW_POSITION
	var output: Array[String] = []
	var arguments := [_write_scene(), str(ValleyFilm.THREADS)]
	var status := OS.execute(OS.get_environment("GEODESIC_EMBREE_PEER"), arguments, output)
	require(status == 0, "the peer that `cargo xtask bench embree` builds to run")
	if status != 0:
		return
	var peer: Dictionary = JSON.parse_string(output[0])
	var times := best_of([_frame.bind(false), _frame.bind(true)])
	var facts := [peer.triangles, _film.camera.get_stats().simd, peer.lanes]
	print("The valley at 1280×720, %d triangles: the film with %s, Embree with %d lanes" % facts)
	_compare("Curved rays", times[1], peer.curved_ms)
	_compare("Straight rays", times[0], peer.straight_ms)
	check_agreement("The film's curved pixels within tolerance", _film)
	print_figure("Embree's", "%.2f%%" % (100.0 * peer.agreement))
	require(peer.agreement >= LEAST_AGREEMENT, "the peer to be as accurate as the film")


func _compare(title: String, film_ms: float, peer_ms: float) -> void:
	print_figure(title + ": the film, and Embree", "%.1f ms, %.1f ms" % [film_ms, peer_ms])
	print_target("  Times as fast", "%.1f" % (peer_ms / film_ms), "over 1", film_ms < peer_ms)


func _frame(shift: int, is_curved: bool) -> float:
	_film.valley.hole.visible = is_curved
	return _film.frame_ms(shift, [_film.valley.hole])


## Returns the path of the file, which is laid out as peer.cpp says.
func _write_scene() -> String:
	var path := scratch.path_join("scene.f32")
	var file := FileAccess.open(path, FileAccess.WRITE)
	var valley := _film.valley
	var view := valley.viewpoint
	var size := ValleyFilm.SIZE
	var slope := tan(deg_to_rad(ValleyFilm.FOV_DEG / 2.0))
	var vectors := [view.origin, view.basis.x, view.basis.y, -view.basis.z, valley.hole.position]
	file.store_buffer(PackedFloat32Array([size.x, size.y, slope]).to_byte_array())
	file.store_buffer(PackedVector3Array(vectors).to_byte_array())
	file.store_buffer(PackedFloat32Array([valley.MASS, valley.REACH]).to_byte_array())
	for node: MeshInstance3D in valley.find_children("", "MeshInstance3D", false, false):
		file.store_buffer((node.transform * node.mesh.get_faces()).to_byte_array())
	return path
