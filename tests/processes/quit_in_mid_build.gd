extends SceneTree
## Quits while two large recipes are being built, one of which calls into the engine.


func _initialize():
	await process_frame
	BlobCache.directory = OS.get_cmdline_user_args()[0]
	var terrains = []
	for noise in [null, FastNoiseLite.new()]:
		var descriptor = HeightmapDescriptor.new()
		descriptor.resolution = 4097
		descriptor.octaves = 16
		descriptor.noise = noise
		terrains.append(TerrainProvider3D.new())
		terrains[-1].descriptor = descriptor
		root.add_child(terrains[-1])
	for _frame in 3:
		OS.delay_msec(5)
		await process_frame
	if terrains.all(func(terrain): return terrain.is_building()):
		print("quitting in mid-build")
	quit()
