@tool
class_name OrreryConnection
extends Node
## Joins a room of an Orrery server, and stays in it through dropped connections.
##
## The add-on's other nodes use the nearest one above or beside them, unless they are given another. In a
## script that extends this, a variable named after a field of the room follows it, and a signal named after one
## of the game's events is emitted with the event.

## The server has welcomed this client, and [member room] is new. It comes again after each reconnection, and
## whenever [code]serve --watch[/code] loads the scenario. If [param resumed], the player is the same one.
signal joined(resumed: bool)
## The connection was lost, and is being made again.
signal dropped(why: String)
## It has ended for good. [param code] is the server's, such as [code]"room_full"[/code]; or
## [code]"left"[/code], [code]"disconnected"[/code], [code]"bad_address"[/code] or [code]"bad_message"[/code].
signal closed(code: String, why: String)
## Any event, once and in order, as the picture reaches it. Its ids are ints, with 0 for none.
signal event_received(event: Dictionary)
## An event of the game's rules.
signal game_event(event_name: String, event: Dictionary)
## A field of the rules has changed, or is first seen. [param entity] is 0 for the room.
signal field_changed(entity: int, field: String, value: Variant)
## A referee has sent a message.
signal message_received(data: Variant)
## [member OrreryRoom.private] has changed.
signal private_changed
## [member prediction] has changed. Tell the player if it is OTHER_REVISION or FAILED.
signal prediction_changed(prediction: Prediction)
## [member transport] has changed.
signal transport_changed(transport: String)
## [member picture] is ready for this frame.
signal drawn

enum Status { CLOSED, CONNECTING, JOINED, RECONNECTING }
enum Prediction {
	LOADING = OrreryCore.PREDICTION_LOADING,
	ON = OrreryCore.PREDICTION_ON,
	OFF = OrreryCore.PREDICTION_OFF,
	OTHER_REVISION = OrreryCore.PREDICTION_OTHER_REVISION,
	FAILED = OrreryCore.PREDICTION_FAILED,
}

const Session := preload("net/session.gd")
const Lobby := preload("net/lobby.gd")
const Members := preload("members.gd")
const PROCESS_PRIORITY := -100

## HOST:PORT, with an IPv6 host in brackets.
@export var address := "127.0.0.1:7777":
	set(value):
		address = value
		update_configuration_warnings()
@export var player_name := ""
## Empty for the server's default room, or the token's.
@export var room_name := ""
## Which of the server's scenarios to make the room from, if it is new.
@export var scenario_name := ""
## Watch, with no player.
@export var spectator := false
## Call [method join] once the scene is ready.
@export var auto_join := true
## Join as a new player if the server no longer holds the one that dropped.
@export var rejoin := true

@export_group("Network")
## Move frames and snapshots to UDP whenever the server offers that and they get through.
@export var datagrams := true
@export var tls := false
## For TLS, trust this in place of the system's authorities.
@export var certificate: X509Certificate
## Metres; 0 for as far as the room allows.
@export_range(0, 1000, 1, "or_greater") var view_radius := 0.0

@export_group("Picture")
## Move the local player at once, without waiting for the server.
@export var predict := true
## Keep the camera near Godot's zero, where floats are fine enough on any planet.
@export var floating_origin := true
## For a spectator, the id of the player to look through.
@export var follow := 0:
	set(id):
		follow = id
		if _session and spectator:
			core.set_value(OrreryCore.SESSION_FOLLOW, id)
			_session.send({type = "view", follow = id})

## A join token. It is not exported, so that none is saved into a scene.
var token := ""
## Called when the server refuses the token. It may await, and returns another or [code]""[/code].
var renew_token: Callable

var status := Status.CLOSED
var prediction := Prediction.LOADING
## [code]"TCP"[/code], [code]"TLS"[/code] or [code]"DTLS"[/code]: what frames and snapshots now go by.
var transport := "TCP"
## Null until [signal joined].
var room: OrreryRoom
## Null until [method join].
var picture: OrreryPicture
## The client core, for its controls and counts. Null until [method join].
var core: OrreryCore
## Seconds.
var round_trip: float:
	get:
		return core.get_value(OrreryCore.SESSION_ROUND_TRIP) if core else 0.0

var _session: Session
var _place := []
var _retry_at := INF


## The nearest connection above or beside a node, or null.
static func near(node: Node) -> OrreryConnection:
	var parent := node.get_parent()
	if not parent or parent is OrreryConnection:
		return parent as OrreryConnection
	for sibling in parent.get_children():
		if sibling is OrreryConnection:
			return sibling as OrreryConnection
	return near(parent)


## The configuration warnings of a node that needs a connection.
static func warnings_for(node: Node, chosen: OrreryConnection) -> PackedStringArray:
	if chosen or near(node):
		return []
	return ["Put this under or beside an OrreryConnection, or set its Connection."]


## The connection that a node is to use at run time; null in the editor, or with an error if there is none.
static func serving(node: Node, chosen: OrreryConnection) -> OrreryConnection:
	if Engine.is_editor_hint():
		return null
	for warning in warnings_for(node, chosen):
		push_error("%s: %s" % [node.get_path(), warning])
	return chosen if chosen else near(node)


func _init() -> void:
	# The room goes on while the game is paused, and every other node should see this frame's picture.
	process_mode = PROCESS_MODE_ALWAYS
	process_priority = PROCESS_PRIORITY


func _notification(what: int) -> void:
	# Unlike _ready and _process, this is not replaced by a script that extends the class.
	if Engine.is_editor_hint():
		return
	match what:
		NOTIFICATION_READY:
			set_process(true)
			_auto_join.call_deferred()
		NOTIFICATION_PROCESS when _session:
			_advance(_session)
		NOTIFICATION_EXIT_TREE:
			leave()


func _get_configuration_warnings() -> PackedStringArray:
	return [] if Session.Stream.split(address) else [_bad_address()]


## Leaves any room, and connects with the properties as they now are.
func join() -> void:
	if _begin():
		_dial()


## Leaves any room, asks the server's lobby for one with a free seat, and joins that. [param settings] may have a
## [code]queue[/code], a [code]max_players[/code] and the lobby's other keys.
func quick_join(settings := {}) -> void:
	if not _begin():
		return
	var session := _session
	var lobby := Lobby.new()
	add_child(lobby, false, INTERNAL_MODE_BACK)
	var asked := settings.merged({scenario = scenario_name} if scenario_name else {})
	var found := await lobby.find(_place[0], _place[1], _tls_options(), token.strip_edges(), asked)
	if session == _session and found.get("code") == "unauthorized" and await _renews_token():
		found = await lobby.find(_place[0], _place[1], _tls_options(), token.strip_edges(), asked)
	lobby.queue_free()
	if session == _session and found.has("name"):
		room_name = found.name
		_dial()
	elif session == _session:
		_close(found.get("code", "bad_message"), found.get("message", ""))


## Leaves at once, giving up the player.
func leave() -> void:
	if _session:
		_session.send({type = "bye"})
		_close("left", "The room was left.")


## Sends any JSON value to the room's referees. It is lost unless the status is JOINED.
func send_message(data: Variant) -> void:
	if _session:
		_session.send({type = "message", data = data})


func _auto_join() -> void:
	if auto_join and not core and is_inside_tree():
		join()


func _bad_address() -> String:
	return 'The address "%s" is not HOST:PORT, such as 127.0.0.1:7777.' % address


## Starts a session, unless the address is bad.
func _begin() -> bool:
	leave()
	var origin := picture.origin if picture else PackedFloat64Array([0, 0, 0])
	_session = Session.new()
	_session.welcomed.connect(_on_welcomed)
	_session.message_arrived.connect(_on_message)
	_session.ended.connect(_on_ended)
	room = null
	core = _session.core
	core.set_value(OrreryCore.SESSION_PREDICT, float(predict))
	core.set_value(OrreryCore.SESSION_FOLLOW, follow if spectator else 0)
	picture = OrreryPicture.new(core)
	picture.origin = origin
	status = Status.CONNECTING
	_retry_at = INF
	_place = Session.Stream.split(address)
	if not _place:
		_close("bad_address", _bad_address())
	return _session != null


func _dial() -> void:
	_retry_at = INF
	_session.dial(_place[0], _place[1], _tls_options(), _hello())


func _tls_options() -> TLSOptions:
	return TLSOptions.client(certificate) if tls else null


func _renews_token() -> bool:
	if not renew_token.is_valid():
		return false
	var renewed: Variant = await renew_token.call()
	if renewed:
		token = renewed
	return true if renewed else false


func _hello() -> Dictionary:
	var hello := {
		name = player_name,
		room = room_name,
		scenario = scenario_name,
		token = token.strip_edges(),
		role = "spectator" if spectator else "",
		follow = follow if spectator else 0,
		view_radius = view_radius,
		datagrams = datagrams,
		image = predict and not spectator,
		exact = predict and not spectator,
	}
	for key: StringName in hello.keys():
		if not hello[key]:
			hello.erase(key)
	return hello


func _close(code: String, why: String) -> void:
	_session.hang_up()
	_session = null
	status = Status.CLOSED
	if code != "left" and not closed.has_connections():
		push_warning("Orrery: %s (%s)" % [why, code])
	closed.emit(code, why)


## Any listener may leave or join again, so each step first checks that the session is still the same.
func _advance(session: Session) -> void:
	if Session.clock() >= _retry_at:
		_dial()
	session.receive()
	if session == _session and room:
		picture.draw(Session.clock(), floating_origin)
	session.flush()
	while session == _session and room:
		var event := session.next_event()
		if event.is_empty():
			_announce_fields()
			_announce_link()
			break
		_announce(event)
	if session == _session and room:
		drawn.emit()


func _announce(event: Dictionary) -> void:
	event_received.emit(event)
	if event.kind == "game":
		game_event.emit(event.event, event)
		Members.emit(self, OrreryConnection, event.event, event)


func _announce_fields() -> void:
	var known := room
	var changes := core.changes()
	for i in range(0, changes.size(), 2):
		var field: String = known.rule_fields[changes[i + 1]].name
		var value: Variant = known.field(field, changes[i])
		if changes[i] == 0:
			Members.assign(self, OrreryConnection, field, value)
		field_changed.emit(changes[i], field, value)


func _announce_link() -> void:
	var predicting := int(core.get_value(OrreryCore.SESSION_PREDICTION)) as Prediction
	var carrier := "DTLS" if core.get_value(OrreryCore.SESSION_ON_DATAGRAMS) else "TLS" if tls else "TCP"
	if predicting != prediction:
		prediction = predicting
		if prediction in [Prediction.OTHER_REVISION, Prediction.FAILED]:
			push_warning("Orrery: playing on without prediction: %s" % core.error())
		prediction_changed.emit(prediction)
	if carrier != transport:
		transport = carrier
		transport_changed.emit(transport)


func _on_welcomed() -> void:
	room = _session.room
	status = Status.JOINED
	joined.emit(room.welcome.get("resumed", false))


func _on_message(message: Dictionary) -> void:
	match message.get("type"):
		"message":
			message_received.emit(message.get("data"))
		"private":
			room.private = message
			private_changed.emit()
		"error", "scenario_error" when message.get("message"):
			push_warning("Orrery: the server says: %s" % message.message)


func _on_ended(verdict: int, code: String, why: String) -> void:
	var session := _session
	if status == Status.JOINED and verdict != OrreryCore.CLOSED_STOP:
		status = Status.RECONNECTING
		dropped.emit(why)
	var is_renewed := session == _session and verdict == OrreryCore.CLOSED_NEW_TOKEN and await _renews_token()
	if session != _session:
		return
	if verdict == OrreryCore.CLOSED_RETRY:
		_retry_at = Session.clock() + core.get_value(OrreryCore.SESSION_RETRY_DELAY)
	elif is_renewed or (verdict == OrreryCore.CLOSED_JOIN_ANEW and rejoin):
		_dial()
	else:
		_close(code, why)
