@tool
extends EditorPlugin
## Runs the tests in the editor, prints what tests/runner.gd prints, and closes the window.

const SCRIPTS = ["gizmo_test", "preview_test", "panel_test", "terrain_test", "reload_test"]


func _ready():
	await get_tree().process_frame
	var files = EditorInterface.get_resource_filesystem()
	while files.is_scanning() or files.get_filesystem().get_file_count() == 0:
		await get_tree().process_frame
	for _frame in 30:
		await get_tree().process_frame
	for script_name in SCRIPTS:
		var script = load("res://%s.gd" % script_name)
		for method in script.get_script_method_list():
			if method.name.begins_with("test_"):
				await _run(script, method.name)
	print("runner finished")
	var editor = EditorInterface.get_base_control().get_parent()
	editor.notification.call_deferred(NOTIFICATION_WM_CLOSE_REQUEST)


func _run(script, method):
	var test = script.new()
	add_child(test)
	await test.open_scene()
	await test.run(method)
	if test.check_count == 0:
		test.failures.append("checks nothing")
	var problems = "; ".join(test.failures)
	print("ok " + method if problems.is_empty() else "FAIL %s: %s" % [method, problems])
	# Or closing the editor would ask what to do with the changes.
	EditorInterface.save_scene_as(test.scene.scene_file_path, false)
	test.free()
