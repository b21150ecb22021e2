class_name OrreryRoom
extends RefCounted
## What a room holds, as of the picture being drawn. Numbers that came as JSON are all floats.

## The server's last welcome.
var welcome: Dictionary
## The keys of the scenario file, with every default.
var scenario: Dictionary
## Every entity's definition by id, in view or not, with the scenario's defaults filled in.
var definitions: Dictionary[int, Dictionary] = {}
## The room's game data.
var data: Variant
## What a referee has told this player alone: [code]data[/code], [code]team[/code] and [code]team_data[/code].
var private: Dictionary
## The id of the local player, or 0 for a spectator.
var player_id := 0
## The descriptions of the rules' fields.
var rule_fields: Array = []

var _core: OrreryCore
var _level_entities: Dictionary[int, Dictionary] = {}
var _field_indices: Dictionary[String, int] = {}


func _init(core: OrreryCore, message: Dictionary, level_scenario: Dictionary) -> void:
	_core = core
	welcome = message
	scenario = level_scenario.merged(message.scenario, true)
	data = scenario.get("data")
	private = message.private if message.get("private") else {}
	player_id = id_of(message.get("entity"))
	if message.has("rules"):
		rule_fields = message.rules.fields
	for index in rule_fields.size():
		_field_indices[rule_fields[index].name] = index
	for entity: Dictionary in level_scenario.get("entities", []):
		_level_entities[id_of(entity.id)] = entity
		_define(entity)
	for id: int in message.level.removed if message.has("level") else []:
		definitions.erase(id)
	for entity: Dictionary in message.scenario.entities:
		_define(entity)
	scenario.erase("entities")


## An id from JSON, where none is null, as an int, where none is 0.
static func id_of(value: Variant) -> int:
	return int(value) if value is float or value is int else 0


## The id of the scenario's entity of that name, or 0. Players choose their own names, so they don't count.
func find(name: String) -> int:
	for id in definitions:
		if definitions[id].get("name") == name and definitions[id].kind != "player":
			return id
	return 0


## The value of one of the rules' fields, of the room unless an entity is given; null if there is no such
## field. A choice is a [String], a vector a [Vector3], an entity an id, and a list an [Array].
func field(name: String, entity := 0) -> Variant:
	var index := field_index(name)
	if index < 0:
		return null
	var about: Dictionary = rule_fields[index]
	var numbers := _core.field(entity, index)
	if numbers.is_empty():
		return null
	if about.type == "vector":
		return Vector3(numbers[0], numbers[1], numbers[2])
	var values := Array(numbers).map(_typed.bind(about))
	return values if about.has("count") else values[0]


## Its place in [member rule_fields], or -1.
func field_index(name: String) -> int:
	return _field_indices.get(name, -1)


## The names of the fields that this client is told of an entity, or with 0 of the room.
func field_names(entity := 0) -> PackedStringArray:
	var kind: String = definitions[entity].kind if entity in definitions else "room"
	var is_own := entity != 0 and entity == player_id
	var names := PackedStringArray()
	for about: Dictionary in rule_fields:
		if kind in about.kinds and (about.audience == "all" or (about.audience == "owner" and is_own)):
			names.append(about.name)
	return names


## Brings the definitions and data up to an event. The connection calls it.
func apply(event: Dictionary) -> void:
	var id: int = event.entity
	if event.kind == "despawn":
		definitions.erase(id)
	elif event.kind == "data" and id == 0:
		data = event.data
	elif event.kind == "data" and id in definitions:
		definitions[id] = definitions[id].merged({data = event.data}, true)
	elif event.has("definition"):
		var definition: Dictionary = event.definition
		var kept := {}
		for key: String in ["position", "rotation", "data"]:
			if id in definitions and key in definitions[id]:
				kept[key] = definitions[id][key]
		_define(definition.merged(kept))


static func _typed(number: float, about: Dictionary) -> Variant:
	match about.type:
		"bool":
			return number != 0.0
		"int", "entity":
			return int(number)
		"choice":
			return about.choices[int(number)]
	return number


static func _filled(block: Dictionary, defaults: Dictionary) -> Dictionary:
	return block.merged(defaults)


func _define(entity: Dictionary) -> void:
	var id := id_of(entity.id)
	var defaults: Dictionary = scenario.get("defaults", {})
	var whole := _filled(entity, defaults.get(entity.kind, {}))
	whole.id = id
	if not whole.has("shape") and id in _level_entities and _level_entities[id].has("shape"):
		whole.shape = _level_entities[id].shape
	var shape: Dictionary = whole.get("shape", {})
	if shape.get("mesh") is String:
		whole.shape = {mesh = scenario.meshes[shape.mesh]}
	if whole.kind in ["player", "car"]:
		whole.tuning = _filled(entity.get("tuning", {}), scenario[whole.kind])
	if whole.kind == "player":
		whole.camera = _filled(entity.get("camera", {}), scenario.camera)
		whole.bones = entity.get("bones", scenario.player.bones)
	definitions[id] = whole
