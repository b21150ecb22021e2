@tool
## Godot's values as a scenario's JSON, with a line for each entity so that changes are easy to review.

const SCALARS: Array[int] = [TYPE_NIL, TYPE_BOOL, TYPE_INT, TYPE_STRING, TYPE_STRING_NAME, TYPE_NODE_PATH, TYPE_COLOR]
const VECTOR_SIZES: Dictionary[int, int] = {
	TYPE_VECTOR2: 2, TYPE_VECTOR2I: 2, TYPE_VECTOR3: 3, TYPE_VECTOR3I: 3, TYPE_VECTOR4: 4, TYPE_VECTOR4I: 4,
	TYPE_QUATERNION: 4
}
## The keys whose text may name a file that the server reads.
const FILE_KEYS: Array[String] = ["rules", "module", "height_map", "file", "mesh", "hull"]
const OPAQUE_KEYS: Array[String] = ["data", "appearance"]


static func can_write(value: Variant) -> bool:
	if value is Dictionary:
		return can_write((value as Dictionary).values())
	if typeof(value) >= TYPE_ARRAY:
		return Array(value).all(can_write)
	return is_finite(value) if value is float else typeof(value) in SCALARS or typeof(value) in VECTOR_SIZES


## Paths in the project are written from [param folder], where the scenario will be.
static func text(scenario: Dictionary, folder: String) -> String:
	var lines := PackedStringArray()
	var plain: Dictionary = _plain(scenario, folder)
	for key: String in plain:
		lines.append("  %s: %s" % [JSON.stringify(key), _member(key, plain[key])])
	return "{\n%s\n}\n" % ",\n".join(lines)


static func _member(key: String, value: Variant) -> String:
	if key not in ["planets", "spawns", "entities", "meshes"] or not value:
		return JSON.stringify(value, "", false)
	var lines := PackedStringArray()
	for item: Variant in value:
		var named := ": " + JSON.stringify(value[item], "", false) if value is Dictionary else ""
		lines.append("    " + JSON.stringify(item, "", false) + named)
	return ("{\n%s\n  }" if value is Dictionary else "[\n%s\n  ]") % ",\n".join(lines)


static func _plain(value: Variant, folder: String) -> Variant:
	if typeof(value) in VECTOR_SIZES:
		var numbers := []
		for i in VECTOR_SIZES[typeof(value)]:
			numbers.append(_short(value[i], -7) if value[i] is float else value[i])
		return numbers
	if value is Dictionary:
		var object := {}
		for key: Variant in value:
			var is_file: bool = folder and str(key) in FILE_KEYS and value[key] is String
			var inner := "" if str(key) in OPAQUE_KEYS else folder
			object[str(key)] = _path_from(folder, value[key]) if is_file else _plain(value[key], inner)
		return object
	if typeof(value) >= TYPE_ARRAY:
		return Array(value).map(_plain.bind(folder))
	if value is Color:
		return "#" + (value as Color).to_html(false)
	return _short(value, -45) if value is float and Vector2(value, 0).x == value else value


## To the seven digits that a 32-bit float has, so that 0.1 stays 0.1, and no finer than that power of ten.
static func _short(number: float, finest: int) -> Variant:
	if number != roundf(number):
		number = snappedf(number, pow(10, maxf(floorf(log(absf(number)) / log(10)) - 6, finest)))
	if number == roundf(number) and absf(number) < 1e15:
		return int(number)
	return number


static func _path_from(folder: String, path: String) -> String:
	path = ResourceUID.ensure_path(path)
	if not path.begins_with("res://"):
		return path
	var here := folder.simplify_path().split("/", false)
	var there := ProjectSettings.globalize_path(path).simplify_path().split("/", false)
	var shared := 0
	while shared < mini(here.size(), there.size() - 1) and here[shared] == there[shared]:
		shared += 1
	# On Windows, two drives have no way between them.
	if shared == 0 and there[0].ends_with(":"):
		return "/".join(there)
	return "../".repeat(here.size() - shared) + "/".join(there.slice(shared))
