@tool
extends EditorPlugin
## A plugin that opens the demo in the editor, and reports each node's configuration warnings.


func _enter_tree() -> void:
	await EditorInterface.get_resource_filesystem().filesystem_changed
	EditorInterface.open_scene_from_path(ProjectSettings.get_setting("application/run/main_scene"))
	while not EditorInterface.get_edited_scene_root():
		await get_tree().process_frame
	var demo := EditorInterface.get_edited_scene_root() as OrreryConnection
	for i in 5:
		await get_tree().process_frame
	var report := {has_joined = demo.core != null, as_saved = _warnings(demo)}
	demo.address = "ws://somewhere/"
	(demo.get_node("World") as OrreryWorld).position.x = 1
	(demo.get_node("Player") as OrreryPlayer).actions["jump"] = &"hop"
	report.spoiled = _warnings(demo)
	var lone := OrreryCamera.new()
	report.lone = _warnings(lone)
	lone.free()
	print("< ", JSON.stringify(report))


func _warnings(node: Node) -> Array:
	var warnings: Array = node.call("_get_configuration_warnings") if node.get_script() else []
	for child in node.get_children():
		warnings += _warnings(child)
	return warnings
