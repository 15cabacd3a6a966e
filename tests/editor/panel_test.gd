@tool
extends "res://editor_case.gd"
## The scene dock, the inspector and the help.


func test_every_node_has_its_own_icon():
	var icons = _dock_items().map(func(item): return item.get_icon(0).resource_path.get_file())
	for type in addon_classes():
		if ClassDB.is_parent_class(type, "Node"):
			check(type + ".svg" in icons, "the icon of %s in the dock" % type)


func test_the_inspector_follows_the_model():
	var field = await select("Lens")
	await _until_listed(["amp", "r_inner"], ["mass", "turbulence_size", "indices"])
	field.metric_model = FieldSource3D.METRIC_BLACK_HOLE
	await _until_listed(["mass", "spin"], ["amp", "r_inner", "curve_type"])
	for path in ["Film", "Ground", "Player"]:
		await select(path)
		await screenshot("inspector-" + path)


func test_a_warning_comes_and_goes_with_another_node_s_change():
	var mouth = _dock_items().filter(func(item): return item.get_text(0) == "Mouth")[0]
	var is_warned = func():
		var tips = []
		for index in mouth.get_button_count(0):
			tips.append(mouth.get_button_tooltip_text(0, index))
		return "Show it" in " ".join(" ".join(tips).split("\n")).replace("  ", " ")
	check(not is_warned.call(), "no warning at first")
	scene.get_node("FarMouth").hide()
	await until(is_warned, "a warning that says what to do")
	await screenshot("warning")
	scene.get_node("FarMouth").show()
	await until(func(): return not is_warned.call(), "the warning to go")


func test_the_help_describes_every_class_and_member():
	check(addon_classes().size() >= 15, "the classes to be found")
	var editor = EditorInterface.get_script_editor()
	EditorInterface.set_main_screen_editor("Script")
	for type in addon_classes():
		editor.goto_help("class_name:" + type)
		await frames(4)
		var pages = controls("EditorHelp", editor).filter(func(page): return page.visible)
		var text = controls("RichTextLabel", pages[0])[0].get_parsed_text()
		check(
			("Class: " + type) in text.replace("  ", " ") or type in text.left(80),
			"the page of " + type
		)
		var gaps = RegEx.create_from_string("(.*\\n+){2}.*currently no description").search_all(
			text
		)
		check_equal(gaps.map(func(gap): return gap.get_string()), [], "what %s lacks" % type)
		check(not "[method" in text and not "[member" in text, "no broken link in " + type)
		for member in _members(type):
			check(member in text, "%s.%s on its page" % [type, member])
		await screenshot("help-" + type)


func _members(type):
	var is_property = func(it):
		return not it.usage & (PROPERTY_USAGE_GROUP | PROPERTY_USAGE_INTERNAL)
	var members = ClassDB.class_get_property_list(type, true).filter(is_property)
	members += ClassDB.class_get_method_list(type, true) + ClassDB.class_get_signal_list(type, true)
	var names = members.map(func(it): return it.name).filter(func(it): return it[0] != "_")
	return names + Array(ClassDB.class_get_integer_constant_list(type, true))


func _until_listed(shown, hidden):
	var is_right = func():
		var rows = controls("EditorProperty", EditorInterface.get_inspector())
		var names = rows.map(func(row): return String(row.get_edited_property()))
		return shown.all(names.has) and not hidden.any(names.has)
	check(await until(is_right, "the inspector to list %s" % [shown]), "no row for %s" % [hidden])


func _dock_items():
	var items = []
	var item = controls("Tree", controls("SceneTreeDock")[0]).filter(_shows_the_scene)[0].get_root()
	while item != null:
		items.append(item)
		item = item.get_next_in_tree()
	return items


func _shows_the_scene(tree):
	return tree.is_visible_in_tree() and tree.get_root() != null
