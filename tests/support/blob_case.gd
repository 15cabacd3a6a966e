extends "res://support/process_case.gd"
## A test whose blobs go to an empty folder, so that no earlier test or run turns a miss into a hit.

## Some blobs are kept for good, so the wait for those of the last test has a limit.
const RELEASE_LIMIT_MS = 2000

static var _live_before_last_test = 0

var _marked_stats


func run(method):
	var settings = {directory = BlobCache.directory, max_disk_bytes = BlobCache.max_disk_bytes}
	BlobCache.directory = temp_path("blobs")
	_wait_for_last_test()
	mark_stats()
	await super(method)
	configure(BlobCache, settings)


## A worker may still hold a terrain that the last test freed. Its blobs must not be in the mark.
func _wait_for_last_test():
	var deadline = Time.get_ticks_msec() + RELEASE_LIMIT_MS
	while BlobCache.get_stats().live_blobs > _live_before_last_test:
		if Time.get_ticks_msec() > deadline:
			break
		OS.delay_msec(1)
	_live_before_last_test = BlobCache.get_stats().live_blobs


## The cache counts for the whole process, so tests compare its counts with those at a mark.
func mark_stats():
	_marked_stats = BlobCache.get_stats()


func growth(stat):
	return BlobCache.get_stats()[stat] - _marked_stats[stat]


func check_growth(expected, occasion):
	for stat in expected:
		check_equal(growth(stat), expected[stat], "the growth of %s %s" % [stat, occasion])


func files_on_disk():
	var folder = DirAccess.open(BlobCache.directory)
	if folder == null:
		return []
	folder.include_hidden = true
	return Array(folder.get_files())


func random_bytes(count):
	var bytes = PackedByteArray()
	for _byte in count:
		bytes.append(random.randi() & 0xFF)
	return bytes


func blob_of(recipe, bytes):
	return BlobCache.get_or_build(recipe, func(): return bytes)


## Runs `work(index)` on `count` threads that start together, and returns their results.
func on_threads(count, work):
	var gate = Semaphore.new()
	var threads = []
	for index in count:
		threads.append(Thread.new())
		threads[index].start(_after_gate.bind(gate, work.bind(index)))
	gate.post(count)
	var all_ended = func(): return not threads.any(func(thread): return thread.is_alive())
	if not await until(all_ended, "the threads to end"):
		return []
	return threads.map(func(thread): return thread.wait_to_finish())


func _after_gate(gate, work):
	gate.wait()
	return work.call()
