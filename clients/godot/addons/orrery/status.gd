@tool
class_name OrreryStatus
extends Label
## Says how the connection is: its transport and round trip, or why there is no play or no prediction.

@export var connection: OrreryConnection:
	set(value):
		connection = value
		update_configuration_warnings()

var _why_closed := ""


func _notification(what: int) -> void:
	if what == NOTIFICATION_READY and OrreryConnection.serving(self, connection):
		connection = OrreryConnection.serving(self, connection)
		connection.closed.connect(func(_code: String, why: String) -> void: _why_closed = why)
		set_process(true)
	elif what == NOTIFICATION_PROCESS and not Engine.is_editor_hint():
		text = _words()


func _get_configuration_warnings() -> PackedStringArray:
	return OrreryConnection.warnings_for(self, connection)


func _words() -> String:
	match connection.status:
		OrreryConnection.Status.CLOSED:
			return _why_closed
		OrreryConnection.Status.CONNECTING:
			return tr("Connecting…")
		OrreryConnection.Status.RECONNECTING:
			return tr("Reconnecting…")
	var link := "%s, %d ms" % [connection.transport, roundi(1000 * connection.round_trip)]
	match connection.prediction:
		OrreryConnection.Prediction.OTHER_REVISION:
			return link + "\n" + tr("No prediction: the server has another physics revision.")
		OrreryConnection.Prediction.FAILED:
			return link + "\n" + tr("No prediction: the server's world could not be read.")
	return link
