extends RefCounted
## One stay in a room, over as many connections as it takes. It carries messages to and from the core.

signal welcomed
signal message_arrived(message: Dictionary)
## The connection has ended. [param verdict] is one of the core's CLOSED constants.
signal ended(verdict: int, code: String, why: String)

const Stream := preload("stream.gd")
const Datagrams := preload("datagrams.gd")
const Feed := preload("feed.gd")
const PROTOCOL := 1
const MAX_DIALLING_SECONDS := 15.0
## The server may be slow to make a room, and the link to bring its level.
const MAX_WELCOME_SECONDS := 60.0

var core := OrreryCore.new()
var room: OrreryRoom

# The events that the picture has not reached, as a queue of two stacks.
var _due_next: Array[Dictionary] = []
var _due_later: Array[Dictionary] = []
var _stream: Stream
var _datagrams: Datagrams
var _offer := {}
var _level := {digest = "", scenario = {}}
var _resume := ""
var _hello := {}
var _give_up_at := 0.0
var _hello_sent_at := 0.0
var _is_welcome := false
var _fatal := {}


static func clock() -> float:
	return Time.get_ticks_usec() / 1e6


func dial(host: String, port: int, options: TLSOptions, hello: Dictionary) -> void:
	_stream = Stream.new(host, port, options)
	_give_up_at = clock() + MAX_DIALLING_SECONDS
	_fatal = {}
	_hello = hello.merged({
		type = "hello",
		protocol = PROTOCOL,
		deltas = true,
		compact = true,
		cameras = false,
		have_level = _level.digest,
		have_image = core.level_digest(),
	})
	if _resume:
		_hello.merge({resume = _resume, room = room.welcome.room}, true)
	if core.get_value(OrreryCore.SESSION_SINCE) >= 0:
		_hello.since = int(core.get_value(OrreryCore.SESSION_SINCE))


func receive() -> void:
	if not _stream:
		return
	var stream := _stream
	for line in stream.poll():
		if _stream == stream and not _take_line(line):
			_fatal = {code = "bad_message"}
			stream.close("What answers is no Orrery server, or has sent a malformed message.")
			break
	if _datagrams:
		_datagrams.receive(clock())
	if _stream == stream:
		_tend()


func send(message: Dictionary) -> void:
	if _is_welcome:
		_write(message)


func flush() -> void:
	if not _stream:
		return
	var line := core.next_message()
	while not line.is_empty():
		_stream.send(line)
		line = core.next_message()
	_stream.flush()
	if _datagrams:
		_datagrams.send(clock())


## The next event that the picture has reached, applied to the room; or nothing.
func next_event() -> Dictionary:
	var due := core.next_event()
	if due == OrreryCore.DUE_NOTHING:
		return {}
	if _due_next.is_empty():
		_due_later.reverse()
		_due_next = _due_later
		_due_later = []
	var event: Dictionary = _due_next.pop_back()
	if due == OrreryCore.DUE_CHANGE:
		room.apply(event)
	return event


func hang_up() -> void:
	if _stream:
		_stream.flush()
		_stream.close("")
	if _datagrams:
		_datagrams.close()
	_stream = null
	_datagrams = null
	_is_welcome = false


func _write(message: Dictionary) -> void:
	_stream.send((JSON.stringify(message, "", false, true) + "\n").to_utf8_buffer())


func _tend() -> void:
	var now := clock()
	if _hello and _stream.state == Stream.State.OPEN:
		_write(_hello)
		_hello = {}
		_hello_sent_at = now
		_give_up_at = now + MAX_WELCOME_SECONDS
	var advice := core.advice(now) if _is_welcome else OrreryCore.ADVICE_NONE
	if advice == OrreryCore.ADVICE_OPEN:
		if _datagrams:
			_datagrams.close()
			core.close_datagrams()
		_datagrams = Datagrams.new(core, _offer, _stream.ip)
	if advice == OrreryCore.ADVICE_RECONNECT or (not _is_welcome and now > _give_up_at):
		_stream.close("The server does not answer.")
	if _stream.state == Stream.State.CLOSED:
		_end()


func _end() -> void:
	var why: String = _fatal.get("message", _stream.failure)
	var code: String = _fatal.get("code", "")
	hang_up()
	var verdict := core.closed(clock(), code)
	if verdict == OrreryCore.CLOSED_JOIN_ANEW:
		_resume = ""
	ended.emit(verdict, code if code else "disconnected", why)


func _take_line(line: PackedByteArray) -> bool:
	var now := clock()
	var taken := core.take_message(now, line)
	if taken != 0:
		return taken > 0
	var json := JSON.new()
	if json.parse(line.get_string_from_utf8()) != OK or json.data is not Dictionary:
		return false
	var message: Dictionary = json.data
	return _take(now, message) if _is_welcome or message.get("type") in ["welcome", "error"] else false


func _take(now: float, message: Dictionary) -> bool:
	match message.get("type"):
		"welcome":
			return _take_welcome(now, message)
		"delta":
			return _take_events(now, message.get("events", [])) and Feed.delta(core, now, message, room)
		"image":
			return Feed.image(core, message)
		"scenery":
			return Feed.scenery(core, now, message)
		"events":
			return _take_events(now, message.events)
		"pong":
			core.take_pong(now, message.id)
		"datagrams":
			_offer = message
			core.take_offer(now)
		"error" when message.get("fatal"):
			_fatal = message
		_:
			message_arrived.emit(message)
	return true


func _take_welcome(now: float, message: Dictionary) -> bool:
	if not Feed.welcome(core, now, message, 0.0 if _is_welcome else now - _hello_sent_at):
		return false
	var level: Dictionary = message.get("level", {digest = "", scenario = {}})
	if level.has("scenario"):
		_level = level
	if level.digest != _level.digest:
		return false
	room = OrreryRoom.new(core, message, _level.scenario)
	for id in room.definitions:
		_take_height(id, room.definitions[id])
	_resume = message.resume if message.get("resume") else ""
	_is_welcome = true
	welcomed.emit()
	return true


func _take_events(now: float, events: Array) -> bool:
	for event: Dictionary in events:
		for key: String in ["entity", "other", "zone", "car", "platform"]:
			if key in event:
				event[key] = OrreryRoom.id_of(event[key])
		var taken := core.take_event(now, event.seq, event.tick, event.kind, event.entity)
		if taken < 0:
			return false
		if taken > 0:
			_due_later.append(event)
			_take_height(event.entity, event.get("definition", {}))
	return true


func _take_height(id: int, definition: Dictionary) -> void:
	if definition.get("kind") == "player":
		var tuning: Dictionary = definition.get("tuning", {})
		core.take_height(id, tuning.get("height", room.scenario.player.height))
