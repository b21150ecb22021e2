@tool
class_name OrreryWorld
extends Node3D
## Keeps an [OrreryEntity] for each entity in view, made from one of your scenes or else an [OrreryModel].
##
## Your own children of this node stay in place when the floating origin moves.

## It has come into view, or been made, and is ready.
signal entity_spawned(entity: OrreryEntity)
## It has left the view or the room, and is about to be freed.
signal entity_despawned(entity: OrreryEntity)
## The floating origin has moved everything by [param offset]. Move your nodes that are not under this one too.
signal origin_shifted(offset: Vector3)

## Their poses are in their definitions, and they are in view from anywhere.
const FIXED_KINDS: Array[String] = ["static", "zone", "joint"]

@export var connection: OrreryConnection:
	set(value):
		connection = value
		update_configuration_warnings()
## An entity gets the scene under the first of these that is a key: the [code]node[/code], [code]scene[/code] and
## [code]style[/code] of its appearance, its name unless it is a player, and its kind. With no scene, it is not drawn.
@export var scenes: Dictionary[String, PackedScene] = {}

## Those in view, by id.
var entities: Dictionary[int, OrreryEntity] = {}
## This client's player, or null.
var local_player: OrreryEntity:
	get:
		return entities.get(connection.room.player_id) if connection and connection.room else null

var _moving: Dictionary[int, OrreryEntity] = {}
var _looks: Dictionary[int, Array] = {}
var _room: OrreryRoom
var _origin := PackedFloat64Array([0, 0, 0])


func _notification(what: int) -> void:
	if what == NOTIFICATION_READY and OrreryConnection.serving(self, connection):
		connection = OrreryConnection.serving(self, connection)
		connection.event_received.connect(_on_event)
		connection.field_changed.connect(_on_field)
		connection.drawn.connect(_on_drawn)


func _get_configuration_warnings() -> PackedStringArray:
	var warnings := OrreryConnection.warnings_for(self, connection)
	if is_inside_tree() and not global_transform.is_equal_approx(Transform3D.IDENTITY):
		warnings.append("The camera and the planets expect this node at zero, unturned and unscaled.")
	return warnings


## The scenario's entity of that name, or null while it is out of view.
func find(entity_name: String) -> OrreryEntity:
	return entities.get(connection.room.find(entity_name)) if connection and connection.room else null


func _on_event(event: Dictionary) -> void:
	var id: int = event.entity
	if not _catch_up():
		return
	if id in _room.definitions:
		_update(id)
	if id in entities:
		entities[id]._take_event(event)
		if id not in _room.definitions:
			_despawn(id)


func _on_field(id: int, field: String, value: Variant) -> void:
	if id in entities:
		entities[id]._take_field(field, value)
	elif _catch_up() and id in _room.definitions:
		_update(id)
		if id in entities:
			entities[id]._take_field(field, value)


func _on_drawn() -> void:
	if not _catch_up():
		return
	var picture := connection.picture
	for id: int in _moving.keys():
		if id not in picture.rows:
			_despawn(id)
	for id in picture.rows:
		if id in entities:
			entities[id]._place(picture)
		elif id in _room.definitions:
			_update(id)
	for entity: OrreryEntity in _moving.values():
		if entity.mode == OrreryEntity.Mode.DRIVING and entity.car in entities:
			var car := entities[entity.car]
			entity.transform = car.transform.translated_local(car.seat_position(int(entity.number("seat"))))


## Follows a new origin and a new welcome, keeping the nodes that still fit. False if there is no room.
func _catch_up() -> bool:
	if not connection.room:
		return false
	if _origin != connection.picture.origin:
		_shift(connection.picture.to_scene(_origin))
	if _room != connection.room:
		_room = connection.room
		for id: int in entities.keys():
			if id not in _room.definitions:
				_despawn(id)
		for id in _room.definitions:
			_update(id)
	return true


func _shift(offset: Vector3) -> void:
	_origin = connection.picture.origin
	for child in get_children():
		var spatial := child as Node3D
		if spatial and not spatial.top_level:
			spatial.position += offset
	# Adding to a float has lost what the definition still holds.
	for id in entities:
		if id not in _moving:
			entities[id]._place(connection.picture)
	origin_shifted.emit(offset)


func _update(id: int) -> void:
	var definition := _room.definitions[id]
	var looks := [definition.kind, _scene_key(definition)]
	if id in entities and _looks[id] != looks:
		_despawn(id)
	if id not in entities:
		if definition.kind in FIXED_KINDS or id in connection.picture.rows:
			_spawn(id, looks)
	elif not is_same(entities[id].definition, definition):
		entities[id]._redefine(definition, connection.picture)


func _scene_key(definition: Dictionary) -> String:
	var appearance: Dictionary = definition.get("appearance", {})
	var own_name: Variant = null if definition.kind == "player" else definition.get("name")
	var keys := [appearance.get("node"), appearance.get("scene"), appearance.get("style")]
	for key: Variant in keys + [own_name, definition.kind]:
		if key is String and key in scenes:
			return key
	return ""


func _instantiate(key: String) -> OrreryEntity:
	var root: Node = OrreryModel.new() if key.is_empty() else scenes[key].instantiate() if scenes[key] else null
	if root is OrreryEntity:
		return root as OrreryEntity
	var entity := OrreryEntity.new()
	if root:
		entity.add_child(root)
	if root and key:
		entity._scene_root = root
	return entity


func _spawn(id: int, looks: Array) -> void:
	var entity := _instantiate(looks[1])
	entity.id = id
	entity.world = self
	entity.definition = _room.definitions[id]
	entity.name = "%s_%d" % [entity.kind, id]
	entities[id] = entity
	_looks[id] = looks
	if entity.kind not in FIXED_KINDS:
		_moving[id] = entity
	entity._refresh(connection.picture)
	add_child(entity)
	entity_spawned.emit(entity)


func _despawn(id: int) -> void:
	var entity := entities[id]
	entities.erase(id)
	_moving.erase(id)
	_looks.erase(id)
	entity_despawned.emit(entity)
	entity.hide()
	entity.queue_free()
