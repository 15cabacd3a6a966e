extends SceneTree
## What the parts of terrain.gd share. It starts each with a seed and an empty scratch folder.

const MET := "[met]"
const MISSED := "[MISSED]"
const SAMPLE_BYTES := 4
const MIB := 1024.0 * 1024.0

var random := RandomNumberGenerator.new()
var scratch: String


func _initialize() -> void:
	var args := OS.get_cmdline_user_args()
	random.seed = args[0].to_int()
	scratch = args[1]
	use_disk(false)
	# The root enters the tree only after this method returns.
	await process_frame
	@warning_ignore("redundant_await")
	await _measure()
	quit()


func _measure() -> void:
	pass


func use_disk(on: bool) -> void:
	BlobCache.directory = scratch.path_join("blobs") if on else ""


## A recipe of one-metre cells that no cache has seen.
func new_recipe(resolution: int) -> HeightmapDescriptor:
	var recipe := HeightmapDescriptor.new()
	recipe.resolution = resolution
	recipe.world_size = resolution - 1
	recipe.seed = random.randi() >> 1
	return recipe


## A provider in the tree, with its heights built.
func add_terrain(recipe: HeightmapDescriptor) -> TerrainProvider3D:
	var terrain := TerrainProvider3D.new()
	terrain.descriptor = recipe
	root.add_child(terrain)
	terrain.get_height(0.0, 0.0)
	return terrain


## A camera at eye height over the terrain's centre, where it needs the most chunks.
func add_viewer(terrain: TerrainProvider3D) -> Camera3D:
	var camera := Camera3D.new()
	camera.position.y = terrain.get_height(0.0, 0.0) + 1.7
	root.add_child(camera)
	camera.make_current()
	return camera


## Milliseconds to get a heightmap from `open` and read from it. Fails unless the cache's `counter`
## shows that it came the expected way. Freeing it is not timed.
func open_ms(open: Callable, counter: String) -> float:
	var before: Dictionary = BlobCache.get_stats()
	var start := Time.get_ticks_usec()
	var data: HeightmapData = open.call()
	data.get_sample(0, 0)
	var elapsed := ms_since(start)
	var after: Dictionary = BlobCache.get_stats()
	require(before.live_blobs == 0, "no blob to be live beforehand, but %s" % before)
	require(after[counter] == before[counter] + 1, "one more of %s: %s" % [counter, after])
	require(counter == "builds" or after.builds == before.builds, "no build: %s" % after)
	return elapsed


func recipe_ms(recipe: HeightmapDescriptor, counter: String) -> float:
	return open_ms(func() -> HeightmapData: return HeightmapData.from_descriptor(recipe), counter)


func ms_since(start_usec: int) -> float:
	return (Time.get_ticks_usec() - start_usec) / 1000.0


func figure(label: String, value: String) -> void:
	print("  ", label.rpad(52), value)


func target(label: String, value: String, goal: String, is_met: bool) -> void:
	figure(label, "%s%s %s" % [value.rpad(14), MET if is_met else MISSED, goal])


## Fails the run if a figure would not mean what it says.
func require(condition: bool, expectation: String) -> void:
	if not condition:
		push_error("expected " + expectation)
