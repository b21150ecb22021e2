class_name OrreryModel
extends Node3D
## The default looks of the [OrreryEntity] above it, in its [code]color[/code]. Put one in your own scene to add
## to those looks.
##
## As on Orrery's web page, [code]appearance.label[/code] is written over it, and [code]appearance.style[/code]
## may be "hidden", "plain" or "tree".

const Parts := preload("looks/parts.gd")
const Figure := preload("looks/figure.gd")
const Car := preload("looks/car.gd")
const Rope := preload("looks/rope.gd")
const Props := preload("looks/props.gd")
const LOOKS_KEYS: Array[String] = ["shape", "tuning", "bones", "color", "appearance", "type"]

var _entity: OrreryEntity
var _looks := []


func _ready() -> void:
	var above := get_parent()
	while above and above is not OrreryEntity:
		above = above.get_parent()
	_entity = above as OrreryEntity
	if _entity and _entity.definition:
		_entity.definition_changed.connect(_build)
		_build()


func _build() -> void:
	var definition := _entity.definition
	var looks := LOOKS_KEYS.map(func(key: String) -> Variant: return definition.get(key))
	if looks == _looks:
		return
	_looks = looks
	for part in get_children(true):
		if part not in get_children():
			part.free()
	var appearance: Dictionary = definition.get("appearance", {})
	var style := str(appearance.get("style", ""))
	var body := _body(style) if style != "hidden" else null
	if body:
		add_child(body, false, INTERNAL_MODE_BACK)
	if appearance.get("label") is String:
		add_child(_label(appearance.label), false, INTERNAL_MODE_BACK)


func _body(style: String) -> Node3D:
	match _entity.kind:
		"player":
			return Figure.new(_entity)
		"car":
			return Car.new(_entity)
		"joint":
			return Rope.new(_entity) if _entity.definition.get("type") == "distance" else null
	return Props.build(_entity.definition, style) if _entity.definition.has("shape") else null


func _label(text: String) -> Label3D:
	var label := Label3D.new()
	label.text = text.left(200)
	label.billboard = BaseMaterial3D.BILLBOARD_ENABLED
	label.pixel_size = 0.012
	label.outline_size = 8
	label.visibility_range_end = 80
	label.position.y = 0.6 + (Parts.bounds(_entity.definition.shape).end.y if "shape" in _entity.definition else 0.8)
	return label
