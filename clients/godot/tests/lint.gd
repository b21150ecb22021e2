extends SceneTree
## Compiles every script with Godot's warnings as errors, those for missing types included.

const WARNINGS := "debug/gdscript/warnings/"
const OFF_BY_DEFAULT: Array[String] = ["untyped_declaration", "unsafe_property_access", "unsafe_method_access"]
const WARN := 1
const FAIL := 2
const MAX_COLUMNS := 120


func _initialize() -> void:
	for setting in ProjectSettings.get_property_list():
		var name: String = setting.name
		if name.begins_with(WARNINGS) and setting.type == TYPE_INT:
			if ProjectSettings.get_setting(name) == WARN or name.get_file() in OFF_BY_DEFAULT:
				ProjectSettings.set_setting(name, FAIL)
	ProjectSettings.set_setting(WARNINGS + "directory_rules", {})
	await ProjectSettings.settings_changed
	var paths := _scripts("res://")
	var faulty := paths.filter(func(path: String) -> bool: return not _is_clean(path))
	Engine.print_error_messages = false
	if _compiles("var untyped = 1"):
		faulty.append("the check itself, which passes an untyped variable")
	print("godot: faults in %s" % ", ".join(faulty) if faulty else "godot: %d scripts clean" % paths.size())
	quit(1 if faulty else 0)


func _scripts(folder: String) -> Array:
	var paths := []
	for file in DirAccess.get_files_at(folder):
		if file.ends_with(".gd"):
			paths.append(folder.path_join(file))
	for inner in DirAccess.get_directories_at(folder):
		paths += _scripts(folder.path_join(inner))
	return paths


func _compiles(source: String) -> bool:
	var script := GDScript.new()
	script.source_code = source
	return script.reload() == OK


func _is_clean(path: String) -> bool:
	var lines := FileAccess.get_file_as_string(path).split("\n")
	for i in lines.size():
		if lines[i].replace("\t", "    ").length() > MAX_COLUMNS:
			print("%s:%d: longer than %d columns" % [path, i + 1, MAX_COLUMNS])
			return false
	var script := load(path) as GDScript
	return script == get_script() or (script != null and script.reload(true) == OK)
