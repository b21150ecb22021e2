extends Node3D
## A distance joint, as a straight line between its anchors. It is hidden while an end is out of view.

const Parts := preload("parts.gd")
const HEMP := Color("c9a66b")

var _entity: OrreryEntity


func _init(entity: OrreryEntity) -> void:
	_entity = entity
	Parts.add(self, {cylinder = [0.03, 1.0]}, Parts.color_of(entity.definition, HEMP), Vector3.UP / 2)


func _process(_elapsed: float) -> void:
	var from := _anchor(0, "anchor")
	var chord := _anchor(1, "other_anchor") - from
	visible = chord.is_finite() and not chord.is_zero_approx()
	if visible:
		var along := Basis(Quaternion(Vector3.UP, chord.normalized()))
		global_transform = Transform3D(along.scaled_local(Vector3(1, chord.length(), 1)), from)


func _anchor(end: int, key: String) -> Vector3:
	var id := OrreryRoom.id_of(_entity.definition.between[end])
	if id == 0:
		return _entity.position
	var held: OrreryEntity = _entity.world.entities.get(id)
	return held.transform * OrreryPicture.vector(_entity.definition.get(key, [0, 0, 0])) if held else Vector3.INF
