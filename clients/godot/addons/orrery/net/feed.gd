extends RefCounted
## Hands the server's JSON to the core, which parses none. Each call is false for a malformed message.


static func welcome(core: OrreryCore, now: float, message: Dictionary, round_trip: float) -> bool:
	var rules: Dictionary = message.get("rules", {})
	core.begin_welcome()
	for block: Dictionary in [message, rules]:
		for key: String in block:
			if block[key] is float or block[key] is bool:
				core.welcome_value(key, float(block[key]))
	for layout: Dictionary in message.get("layouts", []):
		var base: Dictionary = layout.base
		core.add_layout(base.kind, base.get("mode", ""))
		for field: Dictionary in layout.fields:
			core.add_layout_field(_dotted(field.path), field.get("scale", 1), field.get("count", 1))
	for field: Dictionary in rules.get("fields", []):
		var initial := _numbers(field, field.get("initial"))
		core.add_rule_field(" ".join(field.kinds), field.audience, field.get("count", 1), initial[0])
	return core.end_welcome(now, round_trip) == 0


## Only servers without the compact form send these.
static func delta(core: OrreryCore, now: float, message: Dictionary, room: OrreryRoom) -> bool:
	core.begin_delta(message.tick, message.get("reset", false))
	for id: int in message.get("remove", []):
		core.delta_remove(id)
	for entry: Array in message.get("update", []):
		core.delta_update(entry)
	for entry: Array in message.get("add", []):
		entry[2] = 0
		core.delta_add(entry)
	for id: int in message.get("unset", []):
		core.delta_unset(id)
	for entry: Array in message.get("set", []):
		for name: String in entry[1]:
			var index := room.field_index(name)
			if index >= 0:
				core.delta_set(entry[0], index, _numbers(room.rule_fields[index], entry[1][name]))
	for key: String in message.get("pace", {}):
		core.delta_pace(key, message.pace[key])
	return core.end_delta(now, bytes(message.get("exact", ""))) == 0


static func image(core: OrreryCore, message: Dictionary) -> bool:
	# An image with no level is from release 0.1.0, whose physics the core lacks.
	if not message.has("level"):
		return true
	return core.take_image(message.level, message.size, message.offset, bytes(message.data)) >= 0


static func scenery(core: OrreryCore, now: float, message: Dictionary) -> bool:
	return core.take_scenery(now, message.tick, message.get("level", ""), bytes(message.data)) >= 0


static func bytes(base64: String) -> PackedByteArray:
	return Marshalls.base64_to_raw(base64) if base64 else PackedByteArray()


static func _dotted(path: Array) -> String:
	var steps := PackedStringArray()
	for step: Variant in path:
		steps.append(str(int(step) if step is float else step))
	return ".".join(steps)


static func _numbers(field: Dictionary, value: Variant) -> PackedFloat64Array:
	var choices: Array = field.get("choices", [])
	var numbers := PackedFloat64Array()
	for item: Variant in value if value is Array else [value]:
		if item is String:
			numbers.append(choices.find(item))
		else:
			numbers.append(0.0 if item == null else float(item))
	return numbers
