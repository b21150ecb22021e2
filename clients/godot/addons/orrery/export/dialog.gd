@tool
extends AcceptDialog
## Asks where the edited scene's scenario goes, and then lists what it could not carry over.

const Exporter := preload("exporter.gd")

var _files := EditorFileDialog.new()
var _summary := Label.new()
var _list := ItemList.new()


func _init() -> void:
	title = "Export Orrery Scenario"
	var column := VBoxContainer.new()
	column.add_child(_summary)
	column.add_child(_list)
	add_child(column)
	_list.size_flags_vertical = Control.SIZE_EXPAND_FILL
	_list.auto_translate_mode = Node.AUTO_TRANSLATE_MODE_DISABLED
	_list.item_selected.connect(_select_node)
	_files.file_mode = EditorFileDialog.FILE_MODE_SAVE_FILE
	_files.title = title
	_files.access = EditorFileDialog.ACCESS_FILESYSTEM
	_files.add_filter("*.json", "Scenario")
	_files.file_selected.connect(_export)


func _ready() -> void:
	add_sibling.call_deferred(_files)


func _exit_tree() -> void:
	_files.queue_free()


func ask() -> void:
	var root := EditorInterface.get_edited_scene_root()
	if not root:
		_report("Open the scene to export first.", [])
		return
	var scene_path := root.scene_file_path if root.scene_file_path else "res://level.tscn"
	_files.current_path = ProjectSettings.globalize_path(scene_path.get_basename() + ".json")
	_files.popup_file_dialog()


func _export(path: String) -> void:
	var exporter := Exporter.new()
	var error := exporter.save(EditorInterface.get_edited_scene_root(), path)
	_report(exporter.summary(path, error), exporter.notes)


func _report(summary: String, notes: Array[Dictionary]) -> void:
	_summary.text = summary
	_list.clear()
	for note in notes:
		_list.set_item_metadata(_list.add_item("%s: %s" % [note.node, note.text]), note.node)
	_list.visible = not notes.is_empty()
	popup_centered(Vector2(800, 400) * EditorInterface.get_editor_scale() if notes else Vector2.ZERO)


func _select_node(item: int) -> void:
	var node := EditorInterface.get_edited_scene_root().get_node_or_null(_list.get_item_metadata(item))
	if node:
		EditorInterface.get_selection().clear()
		EditorInterface.get_selection().add_node(node)
