extends "harness.gd"
## Connections: dropped, encrypted, refused, and over datagrams.


func until_transport(wanted: String) -> void:
	await until(func() -> bool: return connection.transport == wanted and status.text.begins_with(wanted), wanted)


func dropped() -> void:
	add_nodes()
	await until_predicting()
	var before := me
	var patches := planets.get_children()
	ask("cut")
	await connection.dropped
	await until(func() -> bool: return status.text == "Reconnecting…", "the status")
	ask("mend")
	await connection.joined
	await go(2)
	same(welcomes, [false, true] as Array[bool], "the welcomes")
	check(me == before, "the player keeps its node")
	check(patches.any(is_instance_valid), "the ground is kept")


func datagrams() -> void:
	add_nodes()
	await until_predicting()
	await until_transport("DTLS")
	await go(2)
	check(count(OrreryCore.SESSION_DATAGRAMS_RECEIVED) > 0, "datagrams arrive")
	ask("block")
	await until_transport("TCP")
	await moves_on_the_server()
	ask("unblock")
	await until_transport("DTLS")
	await moves_on_the_server()
	ask("readdress")
	await until_transport("TCP")
	await until_transport("DTLS")
	same(welcomes.size(), 1, "the count of welcomes")
	ask("cut")
	await connection.dropped
	ask("mend")
	await connection.joined
	await until_transport("DTLS")
	await moves_on_the_server()


func moves_on_the_server() -> void:
	events.clear()
	tap(KEY_Q)
	await until_event({kind = "button", button = "wave"})
	await until_snapshots(5)
	same(events.filter(func(event: Dictionary) -> bool: return event.kind == "button").size(), 1, "presses")


func blocked_at_first() -> void:
	add_nodes()
	await until_predicting()
	await moves_on_the_server()
	same(connection.transport, "TCP", "the transport")
	ask("unblock")
	await until_transport("DTLS")


func tls(certificate_file: String) -> void:
	var certificate := X509Certificate.new()
	certificate.load(certificate_file)
	add_nodes({tls = true, certificate = certificate, datagrams = false})
	await until_predicting()
	await go(1)
	await until_transport("TLS")
	# The reason comes just before the close.
	command("kick", {entity = me.id})
	same((await connection.closed)[0], "kicked", "the code")


func refused(settings: String, code: String, words: String) -> void:
	add_nodes(JSON.parse_string(settings))
	var closing: Array = await connection.closed
	same(closing[0], code, "the code")
	await until(func() -> bool: return words in status.text, '"%s" in "%s"' % [words, closing[1]])


func spectating() -> void:
	add_nodes({spectator = true})
	await until(func() -> bool: return world.find("crate") != null, "the crate")
	check(me == null and camera.is_position_in_frustum(Vector3.ZERO), "it sees the planet")
	command("spawn", {entity = {kind = "player", name = "bot"}})
	connection.follow = (await until_event({kind = "spawn", name = "bot"})).entity
	await until(func() -> bool: return connection.picture.has_eye, "an eye")
	check(camera.position.distance_to(world.entities[connection.follow].position) < 5, "it is behind that player")


func lobby(expired: String, valid: String) -> void:
	add_nodes({auto_join = false, token = expired, renew_token = func() -> String: return valid})
	connection.quick_join({queue = "duel", max_players = 2})
	await connection.joined
	check(connection.room.welcome.room == connection.room_name and connection.room_name != "main", "a new room")
	connection.scenario_name = "none"
	connection.quick_join()
	same((await connection.closed)[0], "no_room", "the code")


func udp_refused() -> void:
	add_nodes()
	await until_predicting()
	await until_snapshots(30)
	await moves_on_the_server()
	same(connection.transport, "TCP", "the transport")


func leaving_from_a_signal() -> void:
	add_nodes()
	connection.joined.connect(func(_resumed: bool) -> void: connection.leave(), CONNECT_ONE_SHOT)
	same((await connection.closed)[0], "left", "the code")
	connection.event_received.connect(func(_event: Dictionary) -> void: connection.join(), CONNECT_ONE_SHOT)
	connection.join()
	await until(func() -> bool: return welcomes.size() == 3, "a third welcome")
	await until_predicting()
	ask("players", 1)
	await go(1)
