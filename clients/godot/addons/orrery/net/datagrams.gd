extends RefCounted
## One try at a DTLS session. The core says when to make one, and what goes through it.

const Resolver := preload("resolver.gd")

var _core: OrreryCore
var _offer: Dictionary
var _resolver: Resolver
var _dtls := PacketPeerDTLS.new()
var _has_opened := false
var _has_ended := false


func _init(core: OrreryCore, offer: Dictionary, stream_ip: String) -> void:
	_core = core
	_offer = offer
	_resolver = Resolver.new(offer.get("host", stream_ip))


func receive(now: float) -> void:
	if _has_ended or (_resolver and not _resolver.poll()):
		return
	if _resolver:
		_dial()
	if _is_alive():
		_dtls.poll()
	if _is_up() and not _has_opened:
		_has_opened = true
		_core.open_datagrams(now, _offer.ticket)
	while _is_up() and _dtls.get_available_packet_count() > 0:
		_core.take_datagram(now, _dtls.get_packet())
		if _is_up():
			_dtls.poll()
	if not _is_alive():
		_has_ended = true
		_core.close_datagrams()


func send(now: float) -> void:
	while _is_up():
		var datagram := _core.next_datagram(now)
		if datagram.is_empty():
			return
		_dtls.put_packet(datagram)


func close() -> void:
	_dtls.disconnect_from_peer()


func _is_alive() -> bool:
	return _is_up() or _dtls.get_status() == PacketPeerDTLS.STATUS_HANDSHAKING


func _is_up() -> bool:
	return _dtls.get_status() == PacketPeerDTLS.STATUS_CONNECTED


func _dial() -> void:
	var addresses := _resolver.addresses
	_resolver = null
	var udp := PacketPeerUDP.new()
	var certificate := X509Certificate.new()
	if addresses.is_empty() or certificate.load_from_string(_offer.certificate) != OK:
		return
	if udp.connect_to_host(addresses[0], _offer.port) == OK:
		_dtls.connect_to_peer(udp, _offer.name, TLSOptions.client(certificate))
