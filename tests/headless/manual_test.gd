extends "res://support/blob_case.gd"
## The README and the manual: every script in them runs as it says, and every link leads somewhere.

const PRINTS_COMMENT = "  # Prints "
## In each example it replaces `print`, and records the functions that are entered.
const INSTRUMENTATION = """
var printed = []
var entered = {}
func record_print(value):
	printed.append(str(value))
"""

var _root = ProjectSettings.globalize_path("res://").path_join("..").simplify_path()


func test_every_script_example_runs_and_prints_what_it_says():
	write_file("island.r16", random_bytes(513 * 257 * 2))
	var count = 0
	for page in _pages():
		for block in _matches("(?ms)^```(?:gdscript|gd)\n(.*?)^```", _read(page)):
			count += 1
			await _run_example(block, "example %d, in %s," % [count, page.get_file()])
	check(count >= 10, "to find the examples, not %d" % count)


func test_every_link_leads_to_a_file_and_a_heading():
	for page in _pages():
		for link in _matches("\\]\\((?!https?:)([^)]+)\\)", _read(page)):
			var file = link.get_slice("#", 0)
			var target = page.get_base_dir().path_join(file) if file else page
			var subject = "%s, in %s," % [link, page.trim_prefix(_root)]
			var exists = FileAccess.file_exists(target) or DirAccess.dir_exists_absolute(target)
			if check(exists, subject + " to exist") and "#" in link:
				check(link.get_slice("#", 1) in _anchors(target), subject + " to name a heading")


func _run_example(source, subject):
	var script = GDScript.new()
	script.source_code = _instrumented(source)
	if not check_equal(script.reload(), OK, subject + " compiling"):
		return
	var node = script.new()
	add_child(node)
	var click = InputEventMouseButton.new()
	click.button_index = MOUSE_BUTTON_LEFT
	click.pressed = true
	get_viewport().push_input(click)
	if node.has_method("_rollback_tick"):
		node._rollback_tick(1.0 / 60.0, 0, true)

	var expected = _matches(PRINTS_COMMENT + "(.*)", source)
	await frames(3)
	await until(func(): return node.printed.size() >= expected.size(), subject + " to print")
	check_equal(node.printed, expected, "what %s prints" % subject)
	for function in _matches("(?m)^func (\\w+)", source):
		check(function in node.entered, "%s to reach %s" % [subject, function])
	await frames(1)
	node.free()


func _instrumented(source):
	var header = RegEx.create_from_string("(?m)^func (\\w+).*:$")
	var text = header.sub(source, '$0\n\tentered["$1"] = true', true).replace(
		"\tprint(", "\trecord_print("
	)
	for folder in ["res://maps/", "user://"]:
		text = text.replace(folder, temp_path("") + "/")
	return text + INSTRUMENTATION


func _pages():
	var pages = [_root.path_join("README.md"), _root.path_join("CHANGELOG.md")]
	var folders = [_root.path_join("docs")]
	for folder in folders:
		for child in DirAccess.get_directories_at(folder):
			folders.append(folder.path_join(child))
		for file in DirAccess.get_files_at(folder):
			if file.get_extension() == "md":
				pages.append(folder.path_join(file))
	return pages


## The names that GitHub gives a page's headings.
func _anchors(page):
	var punctuation = RegEx.create_from_string("[^\\w -]")
	return _matches("(?m)^#+ (.*)", _read(page)).map(
		func(heading): return punctuation.sub(heading, "", true).to_lower().replace(" ", "-")
	)


func _read(page):
	return FileAccess.get_file_as_string(page).replace("\r\n", "\n")


## The first group of each.
func _matches(pattern, text):
	var found = RegEx.create_from_string(pattern).search_all(text)
	return found.map(func(one): return one.get_string(1))
