extends RefCounted
## One connection that carries a message a line, over TCP or TLS. No call waits.
##
## It is not a WebSocket because [WebSocketPeer] drops what arrives together with a close, and so a
## server's reason for closing.

enum State { RESOLVING, DIALLING, SHAKING_HANDS, OPEN, CLOSED }

const Resolver := preload("resolver.gd")
const DEFAULT_PORT := 7777
const MAX_LINE_BYTES := 256 << 20
const NEWLINE := 10

var state := State.RESOLVING
## Why it closed.
var failure := ""
## The address that it reached.
var ip := ""

var _host := ""
var _port := DEFAULT_PORT
var _options: TLSOptions
var _resolver: Resolver
var _untried := PackedStringArray()
var _tcp := StreamPeerTCP.new()
var _tls: StreamPeerTLS
var _inbox := PackedByteArray()
var _outbox := PackedByteArray()


## The host and the port, or nothing if that is no address.
static func split(address: String) -> Array:
	var form := RegEx.create_from_string(r"^(?:\[([0-9a-fA-F:.]+)\]|([\w.-]+))(?::(\d{1,5}))?$")
	var found := form.search(address.strip_edges())
	if not found:
		return []
	var port := found.get_string(3).to_int() if found.get_string(3) else DEFAULT_PORT
	return [found.get_string(1) + found.get_string(2), port] if port > 0 and port < 65536 else []


func _init(host: String, port: int, options: TLSOptions) -> void:
	_host = host
	_port = port
	_options = options
	_resolver = Resolver.new(host)


## Goes on with connecting, and returns the lines that have arrived, even if it has since closed.
func poll() -> Array[PackedByteArray]:
	if state == State.RESOLVING and _resolver.poll():
		_untried = _resolver.addresses
		_dial("No address was found for %s." % _host)
	if state == State.DIALLING:
		_poll_dialling()
	if state == State.SHAKING_HANDS:
		_poll_handshake()
	var scanned := _inbox.size()
	if state == State.OPEN:
		_read()
	return _take_lines(scanned)


## Holds a line for [method flush].
func send(line: PackedByteArray) -> void:
	_outbox.append_array(line)


func flush() -> void:
	if state == State.OPEN and not _outbox.is_empty():
		# A failure shows on reading, after the server's last words.
		var error_and_count := _peer().put_partial_data(_outbox)
		_outbox = _outbox.slice(error_and_count[1])


func close(why: String) -> void:
	if state == State.CLOSED:
		return
	state = State.CLOSED
	failure = why
	if _tls:
		_tls.disconnect_from_stream()
	_tcp.disconnect_from_host()


func _peer() -> StreamPeer:
	return _tls as StreamPeer if _tls else _tcp as StreamPeer


func _dial(if_none_is_left: String) -> void:
	if _untried.is_empty():
		close(if_none_is_left)
		return
	ip = _untried[0]
	_untried.remove_at(0)
	_tcp = StreamPeerTCP.new()
	_tcp.connect_to_host(ip, _port)
	state = State.DIALLING


func _poll_dialling() -> void:
	_tcp.poll()
	if _tcp.get_status() == StreamPeerTCP.STATUS_CONNECTING:
		return
	if _tcp.get_status() != StreamPeerTCP.STATUS_CONNECTED:
		_dial("No server answers at %s, port %d." % [_host, _port])
		return
	_tcp.set_no_delay(true)
	state = State.SHAKING_HANDS if _options else State.OPEN
	if _options:
		_tls = StreamPeerTLS.new()
		_tls.connect_to_stream(_tcp, _host, _options)


func _poll_handshake() -> void:
	if _tls.get_status() == StreamPeerTLS.STATUS_HANDSHAKING:
		_tls.poll()
	if _tls.get_status() == StreamPeerTLS.STATUS_CONNECTED:
		state = State.OPEN
	elif _tls.get_status() != StreamPeerTLS.STATUS_HANDSHAKING:
		close("%s has no TLS, or its certificate is not trusted for that name." % _host)


func _is_up() -> bool:
	if not _tls:
		return _tcp.poll() == OK and _tcp.get_status() == StreamPeerTCP.STATUS_CONNECTED
	if _tls.get_status() == StreamPeerTLS.STATUS_CONNECTED:
		_tls.poll()
	return _tls.get_status() == StreamPeerTLS.STATUS_CONNECTED


func _read() -> void:
	while _is_up():
		var count := _peer().get_available_bytes()
		if count <= 0:
			return
		var error_and_bytes := _peer().get_data(count)
		if error_and_bytes[0] != OK:
			break
		_inbox.append_array(error_and_bytes[1])
		if _inbox.size() > MAX_LINE_BYTES:
			close("The server sent a message of over %s." % String.humanize_size(MAX_LINE_BYTES))
			return
	close("The connection was lost.")


func _take_lines(scanned: int) -> Array[PackedByteArray]:
	var lines: Array[PackedByteArray] = []
	var start := 0
	var end := _inbox.find(NEWLINE, scanned)
	while end >= 0:
		lines.append(_inbox.slice(start, end))
		start = end + 1
		end = _inbox.find(NEWLINE, start)
	if start > 0:
		_inbox = _inbox.slice(start)
	return lines
