extends SceneTree
## Runs every `test_*` method of the scripts named after `--`, each in a fresh world.
##
##     godot --headless --fixed-fps 60 --path tests --script res://runner.gd \
##         -- res://headless/field_test.gd [part of a test's name]
##
## Prints `ok NAME`, `FAIL NAME: why` or `skip NAME: why` for each test, then `runner finished`.
## Godot exits with 0 after a script error, so a run without that last line has failed.

const MessageLog = preload("res://support/message_log.gd")

## Wall-clock time after which a test that is still waiting counts as hung.
const TIME_LIMIT_MS = 120_000

var _messages = MessageLog.new()
var _failed = false
var _previous_world


func _initialize():
	OS.add_logger(_messages)
	# The root enters the tree only after this method returns.
	await process_frame
	var paths = []
	var name_part = "test_"
	for argument in OS.get_cmdline_user_args():
		if argument.ends_with(".gd"):
			paths.append(argument)
		else:
			name_part = argument
	if paths.is_empty():
		_fail("runner", "name a test script after --")
	for path in paths:
		await _run_script(path, name_part)
	OS.remove_logger(_messages)
	print("runner finished")
	quit(1 if _failed else 0)


func _run_script(path, name_part):
	var script = load(path)
	var load_problems = _messages.take_unexpected()
	if script == null or not script.can_instantiate() or not load_problems.is_empty():
		_fail(path, "does not load cleanly: " + "; ".join(load_problems))
		return
	var names = script.get_script_method_list().map(func(method): return method.name)
	names = names.filter(func(name): return name.begins_with("test_") and name_part in name)
	if names.is_empty():
		_fail(path, "has no test to run")
	for name in names:
		await _run_test(script, name)


func _run_test(script, name):
	_reset_world()
	var orphans_before = Node.get_orphan_node_ids().size()
	var test = script.new()
	test.name = "Test"
	test.messages = _messages
	root.add_child(test)

	test.run(name)
	var deadline = Time.get_ticks_msec() + TIME_LIMIT_MS
	while not test.finished and Time.get_ticks_msec() < deadline:
		await process_frame
	var problems = test.failures.duplicate()
	var skip_reason = test.skip_reason
	if not test.finished:
		problems.append("did not finish")
	elif test.check_count == 0 and skip_reason.is_empty():
		problems.append("checks nothing")

	# A test may end inside a signal of one of its own nodes, which cannot be freed from there.
	await process_frame
	test.free()
	await process_frame
	problems = _messages.take_unexpected() + problems
	if Node.get_orphan_node_ids().size() > orphans_before:
		problems.append("leaks a node")

	if not problems.is_empty():
		_fail(name, _summarise(problems))
	elif not skip_reason.is_empty():
		print("skip %s: %s" % [name, skip_reason])
	else:
		print("ok %s" % name)


func _reset_world():
	# The viewport lets go of its old world before it detaches from it, so keep that alive.
	_previous_world = root.world_3d
	root.world_3d = World3D.new()
	# Looked up by name, so that a missing addon is reported as a failure and not as a hang.
	if Engine.has_singleton("FrameSnapshotBus"):
		Engine.get_singleton("FrameSnapshotBus").clear()


func _summarise(problems):
	var shown = problems.slice(0, 4)
	if problems.size() > shown.size():
		shown.append("and %d more" % (problems.size() - shown.size()))
	return "; ".join(shown)


func _fail(name, why):
	_failed = true
	print("FAIL %s: %s" % [name, why.replace("\n", " ")])
