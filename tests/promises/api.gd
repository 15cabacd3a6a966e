extends RefCounted
## The script API as ClassDB has it, a line for each member.


static func listing():
	var lines = []
	for type in ClassDB.get_class_list():
		if ClassDB.class_get_api_type(type) == ClassDB.API_EXTENSION and _is_offered(type):
			var kind = "singleton" if Engine.has_singleton(type) else "class"
			lines.append("%s %s extends %s" % [type, kind, ClassDB.get_parent_class(type)])
			lines += _members(type).map(func(member): return "%s %s" % [type, member])
	for setting in ProjectSettings.get_property_list():
		if setting.name.begins_with("geodesic/"):
			var initial = ProjectSettings.property_get_revert(setting.name)
			lines.append("~setting %s = %s" % [setting.name, initial])
	for monitor in Performance.get_custom_monitor_names():
		lines.append("~monitor " + monitor)
	lines.sort()
	return lines


## Those that bear the addon's name are its own machinery.
static func _is_offered(type):
	return not type.begins_with("Geodesic")


static func _members(type):
	var lines = []
	for constant in ClassDB.class_get_integer_constant_list(type, true):
		lines.append(
			"const %s = %d" % [constant, ClassDB.class_get_integer_constant(type, constant)]
		)
	for method in ClassDB.class_get_method_list(type, true):
		var kind = "static func" if method.flags & METHOD_FLAG_STATIC else "func"
		lines.append("%s %s -> %s" % [kind, _signature(method), _type(method["return"])])
	for declared in ClassDB.class_get_signal_list(type, true):
		lines.append("signal " + _signature(declared))
	# A scene does not store a value that equals the default, so defaults are part of the promise.
	var fresh = null if Engine.has_singleton(type) else _make(type)
	for property in ClassDB.class_get_property_list(type, true):
		if property.type != TYPE_NIL:
			var line = "var %s: %s" % [property.name, _type(property)]
			var is_stored = fresh != null and property.usage & PROPERTY_USAGE_STORAGE
			lines.append(line + (" = " + var_to_str(fresh.get(property.name)) if is_stored else ""))
	if fresh is Node:
		fresh.free()
	return lines


static func _make(type):
	return ClassDB.instantiate(type) if ClassDB.can_instantiate(type) else null


static func _signature(method):
	var arguments = method.args.map(func(it): return "%s: %s" % [it.name, _type(it)])
	for index in method.default_args.size():
		var text = var_to_str(method.default_args[-1 - index])
		arguments[-1 - index] += " = " + text.replace("\n", "")
	return "%s(%s)" % [method.name, ", ".join(arguments)]


static func _type(info):
	if info.type == TYPE_NIL:
		return "Variant" if info.usage & PROPERTY_USAGE_NIL_IS_VARIANT else "void"
	if info.type == TYPE_ARRAY and info.hint == PROPERTY_HINT_ARRAY_TYPE:
		return "Array[%s]" % info.hint_string
	return info["class_name"] if info.type == TYPE_OBJECT else type_string(info.type)
