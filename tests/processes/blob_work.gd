extends SceneTree
## Asks the cache in the folder named after `--` for blobs of each kind, and prints what it got.

const RECIPE_COUNT = 40


func _initialize():
	await process_frame
	var usual_directory = BlobCache.directory
	BlobCache.directory = OS.get_cmdline_user_args()[0]
	var scene = Node3D.new()
	root.add_child(scene)
	var report = {digest = work(scene), stats = BlobCache.get_stats(), directory = usual_directory}
	print("report ", JSON.stringify(report))
	quit()


## Returns a digest of the ids and the contents.
static func work(scene):
	var context = HashingContext.new()
	context.start(HashingContext.HASH_SHA256)
	for index in RECIPE_COUNT:
		var recipe = {kind = "filler", index = index, noise = FastNoiseLite.new()}
		var blob = BlobCache.get_or_build(recipe, _filler.bind(index))
		context.update(blob.get_id().to_utf8_buffer() + blob.get_bytes())

	var descriptor = HeightmapDescriptor.new()
	for noise in [null, FastNoiseLite.new()]:
		descriptor.noise = noise
		var map = HeightmapData.from_descriptor(descriptor)
		context.update(map.get_blob_id().to_utf8_buffer() + map.get_samples().to_byte_array())

	var ball = MeshInstance3D.new()
	ball.mesh = SphereMesh.new()
	scene.add_child(ball)
	var ray = SceneSnapshot.capture(scene).trace_ray(Vector3(0.1, 0.2, 3), Vector3.FORWARD)
	context.update(var_to_bytes(ray.position))
	return context.finish().hex_encode()


static func _filler(index):
	var bytes = PackedByteArray()
	bytes.resize(100_000 + index)
	bytes.fill(index)
	return bytes
