extends HTTPRequest
## One call of the server's lobby.

const SECONDS := 15.0


## The room that was found; or, with no [code]name[/code], a [code]code[/code] and a [code]message[/code].
func find(host: String, port: int, options: TLSOptions, token: String, settings: Dictionary) -> Dictionary:
	var url := "%s://%s:%d/lobby/find" % ["https" if options else "http", "[%s]" % host if ":" in host else host, port]
	var headers := PackedStringArray(["Content-Type: application/json"])
	if token:
		headers.append("Authorization: Bearer " + token)
	if options:
		set_tls_options(options)
	timeout = SECONDS
	var json := JSON.new()
	if request(url, headers, HTTPClient.METHOD_POST, JSON.stringify(settings)) == OK:
		var body: PackedByteArray = (await request_completed)[3]
		if json.parse(body.get_string_from_utf8()) == OK and json.data is Dictionary:
			return json.data
	return {code = "disconnected", message = "No lobby answers at %s, port %d." % [host, port]}
