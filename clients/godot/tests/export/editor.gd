@tool
extends EditorPlugin
## Opens level.tscn in the editor, exports it through the Tools menu, and prints the list that the dialog shows.


func _ready() -> void:
	while EditorInterface.get_resource_filesystem().is_scanning() or not EditorInterface.get_edited_scene_root():
		await get_tree().process_frame
		if not EditorInterface.get_resource_filesystem().is_scanning():
			EditorInterface.open_scene_from_path("res://level.tscn")
	await get_tree().process_frame
	var base := EditorInterface.get_base_control()
	for menu: PopupMenu in base.find_children("*", "PopupMenu", true, false):
		for item in menu.item_count:
			if menu.get_item_text(item).begins_with("Export Orrery"):
				menu.index_pressed.emit(item)
	var files := _shown(base) as EditorFileDialog
	files.get_ok_button().pressed.emit()
	await get_tree().process_frame
	var list := _shown(base).find_children("*", "ItemList", true, false)[0] as ItemList
	for item in list.item_count:
		print("- ", list.get_item_text(item))
	list.item_selected.emit(0)
	get_tree().quit(0 if EditorInterface.get_selection().get_selected_nodes() else 1)


func _shown(base: Control) -> Window:
	for window: Window in base.find_children("*", "Window", false, false):
		if window.visible and window.title.contains("Orrery"):
			return window
	return null
