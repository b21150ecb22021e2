@tool
extends EditorPlugin
## The editor's part of the add-on. The nodes work without it.

const ExportDialog := preload("export/dialog.gd")
const EXPORT_ITEM := "Export Orrery Scenario..."

var _dialog: ExportDialog


func _enter_tree() -> void:
	_dialog = ExportDialog.new()
	EditorInterface.get_base_control().add_child(_dialog)
	add_tool_menu_item(EXPORT_ITEM, _dialog.ask)


func _exit_tree() -> void:
	remove_tool_menu_item(EXPORT_ITEM)
	_dialog.queue_free()
