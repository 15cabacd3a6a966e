extends "res://support/blob_case.gd"
## The cache under many threads at once.

var _mutex = Mutex.new()
var _runs = []


func test_a_factory_runs_once_however_many_threads_ask():
	var blobs = await on_threads(16, func(_index): return _slow_blob(7))
	check_equal(_runs, [7], "the factory's runs")
	check_growth({builds = 1, memory_hits = 15, disk_hits = 0, live_blobs = 1}, "for 16 threads")
	for blob in blobs:
		check_equal(blob.get_bytes(), PackedByteArray([7]), "the bytes")


func test_each_factory_runs_once_under_the_worker_pool():
	var blobs = {}
	var work = func(index):
		var blob = _slow_blob(index / 50)
		_mutex.lock()
		blobs[index] = blob
		_mutex.unlock()
	WorkerThreadPool.wait_for_group_task_completion(WorkerThreadPool.add_group_task(work, 200))
	_runs.sort()
	check_equal(_runs, [0, 1, 2, 3], "the factories' runs")
	for index in 200:
		check_equal(blobs[index].get_bytes(), PackedByteArray([index / 50]), "the bytes")


func test_a_running_factory_does_not_hold_up_other_blobs():
	var started = [Semaphore.new(), Semaphore.new()]
	var meet = func(index):
		started[index].post()
		started[1 - index].wait()
		return PackedByteArray([index])
	var blobs = await on_threads(
		2, func(index): return BlobCache.get_or_build(index, meet.bind(index))
	)
	check_equal(blobs.map(func(blob): return blob.get_bytes()[0]), [0, 1], "the bytes")


func test_nested_factories_on_many_threads_share_their_inner_blob():
	var inner_blobs = []
	inner_blobs.resize(8)
	var outer = func(index):
		inner_blobs[index] = _slow_blob(100)
		return inner_blobs[index].get_bytes() + PackedByteArray([index])
	var blobs = await on_threads(
		8, func(index): return BlobCache.get_or_build(["outer", index], outer.bind(index))
	)
	check_equal(_runs, [100], "the inner factory's runs")
	for index in 8:
		check_equal(blobs[index].get_bytes(), PackedByteArray([100, index]), "the bytes")


func test_two_factories_that_ask_for_each_other_do_not_wait_for_ever():
	var started = [Semaphore.new(), Semaphore.new()]
	var ask_other = func(index):
		started[index].post()
		started[1 - index].wait()
		blob_of(1 - index, PackedByteArray())
		return PackedByteArray([index])
	await on_threads(2, func(index): return BlobCache.get_or_build(index, ask_other.bind(index)))
	check_logged_once(["factory", "same blob"])


func test_a_waiting_thread_builds_the_blob_when_the_first_factory_fails():
	var fail_first = func():
		var is_first = _record_run(0) == 1
		OS.delay_msec(30)
		return null if is_first else PackedByteArray([5])
	var blobs = await on_threads(4, func(_index): return BlobCache.get_or_build(0, fail_first))
	check_logged_once(["PackedByteArray"])
	check_equal(_count_failures(blobs), 1, "the failures")
	check_equal(_runs.size(), 2, "the factory's runs")


func test_blobs_that_are_freed_and_revived_at_once_keep_their_bytes():
	for directory in [BlobCache.directory, ""]:
		BlobCache.directory = directory
		var churn = func(thread):
			var is_intact = true
			for turn in 500:
				var bytes = PackedByteArray([(thread + turn) % 3, 42])
				var blob = blob_of(bytes[0], bytes)
				is_intact = is_intact and BlobCache.try_get(blob.get_id()).get_bytes() == bytes
			return is_intact
		check_share(await on_threads(6, churn), 1.0, "of threads with the right bytes")
		check_growth({live_blobs = 0, live_bytes = 0}, "at the end")


func test_one_put_wins_among_threads_with_different_bytes():
	var put = func(index): return BlobCache.put("prize", PackedByteArray([index]))
	var blobs = await on_threads(8, put)
	check_equal(_count_failures(blobs), 7, "the refusals")
	check_equal(messages.claim(["prize"]), 7, "the errors")
	var winner = blobs.find_custom(func(blob): return blob != null)
	blobs.clear()
	check_equal(BlobCache.try_get("prize").get_bytes()[0], winner, "the byte on disk")


func test_threads_that_ask_for_one_heightmap_make_one_build():
	var descriptor = HeightmapDescriptor.new()
	var maps = await on_threads(8, func(_index): return HeightmapData.from_descriptor(descriptor))
	check_growth({builds = 1, disk_hits = 0}, "for 8 threads")
	for map in maps:
		check_equal(map.get_blob_id(), descriptor.get_blob_id(), "the id")


## The delay gives the other threads time to arrive while the factory runs.
func _slow_blob(number):
	var factory = func():
		_record_run(number)
		OS.delay_msec(30)
		return PackedByteArray([number])
	return BlobCache.get_or_build(["slow", number], factory)


func _count_failures(blobs):
	return blobs.filter(func(blob): return blob == null).size()


func _record_run(number):
	_mutex.lock()
	_runs.append(number)
	var count = _runs.size()
	_mutex.unlock()
	return count
