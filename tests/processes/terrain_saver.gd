extends SceneTree
## Raises all of a scene's terrain by 1 m and saves it, so many times.


func _initialize():
	var arguments = OS.get_cmdline_user_args()
	var terrain = load(arguments[0]).instantiate()
	var brush = TerrainBrush.new()
	brush.falloff = 0.0
	for _save in arguments[1].to_int():
		terrain.sculpt(TerrainProvider3D.SCULPT_RAISE, Vector3.ZERO, 1e4, 1.0, brush)
		var scene = PackedScene.new()
		scene.pack(terrain)
		ResourceSaver.save(scene, arguments[0])
		print("failed: ", TerrainProvider3D.has_last_save_failed())
	terrain.free()
	quit()
