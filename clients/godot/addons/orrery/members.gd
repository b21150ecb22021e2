extends RefCounted
## Hands the rules' fields and events to the variables and signals that a user's script declares for them.
##
## Names come from the server, so they reach nothing of Godot's or of [code]base[/code], the add-on's own
## class, and nothing private.

static var _declared: Dictionary[String, bool] = {}


static func assign(node: Node, base: Script, field: String, value: Variant) -> void:
	var member := _identifier(field)
	if not _declares(node, base, "get_script_property_list", member):
		return
	var held: Variant = node.get(member)
	if held is Array and value is Array:
		# This keeps the type of a typed array.
		var list: Array = held
		value = Array(value, list.get_typed_builtin(), &"", null)
	node.set(member, value)


static func emit(node: Node, base: Script, event_name: String, event: Dictionary) -> void:
	var member := _identifier(event_name)
	if _declares(node, base, "get_script_signal_list", member):
		node.emit_signal(member, event)


static func _identifier(name: String) -> String:
	return name.replace(" ", "_").replace("-", "_")


static func _declares(node: Node, base: Script, lister: String, member: String) -> bool:
	var script: Script = node.get_script()
	if not script or script == base or member.begins_with("_"):
		return false
	var key := "%d %s %s" % [script.get_instance_id(), lister, member]
	if key not in _declared:
		var is_ours := _extends(script, base) and _lists(base, lister, member)
		_declared[key] = _lists(script, lister, member) and not is_ours
	return _declared[key]


static func _extends(script: Script, base: Script) -> bool:
	return script and (script == base or _extends(script.get_base_script(), base))


static func _lists(script: Script, lister: String, member: String) -> bool:
	var entries: Array = script.call(lister)
	return entries.any(func(entry: Dictionary) -> bool: return entry.name == member)
