extends RefCounted
## Looks a host up without holding up the game.

var addresses := PackedStringArray()

var _query := IP.RESOLVER_INVALID_ID


func _init(host: String) -> void:
	if host.is_valid_ip_address():
		addresses.append(host)
	else:
		# Godot would keep the address of a server that has since moved.
		IP.clear_cache(host)
		_query = IP.resolve_hostname_queue_item(host)


func _notification(what: int) -> void:
	if what == NOTIFICATION_PREDELETE and _query != IP.RESOLVER_INVALID_ID:
		IP.erase_resolve_item(_query)


## Whether it has finished.
func poll() -> bool:
	if _query == IP.RESOLVER_INVALID_ID:
		return true
	var status := IP.get_resolve_item_status(_query)
	if status == IP.RESOLVER_STATUS_DONE:
		addresses = PackedStringArray(IP.get_resolve_item_addresses(_query))
	return status != IP.RESOLVER_STATUS_WAITING
