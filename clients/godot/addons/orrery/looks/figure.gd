extends Node3D
## A player: an astronaut, built 1 m tall and 0.3 m in radius and scaled to its capsule; or its ragdoll's bones.

const Parts := preload("parts.gd")
const STRIDE_RADIANS_PER_METRE := 3.4
const EASING_RATE := 13.0
const LIMBS_MOVE_WITHIN_HEIGHTS := 50.0

var _entity: OrreryEntity
var _color: Color
var _suit := Node3D.new()
var _ragdoll := Node3D.new()
var _arms: Array[Node3D] = []
var _legs: Array[Node3D] = []
var _stride := 0.0
var _pace := 0.0
var _airborne := 0.0


func _init(entity: OrreryEntity) -> void:
	_entity = entity
	_color = Parts.color_of(entity.definition)
	add_child(_suit)
	add_child(_ragdoll)
	Parts.add(_suit, {capsule = [0.17, 0.44]}, _color, Vector3(0, -0.08, 0))
	Parts.add(_suit, {box = [0.24, 0.24, 0.12]}, Parts.LIGHT, Vector3(0, -0.05, 0.19))
	Parts.add(_suit, {sphere = 0.225}, Parts.LIGHT, Vector3(0, 0.275, 0))
	Parts.add(_suit, {capsule = [0.1, 0.32]}, Parts.DARK, Vector3(0, 0.28, -0.155)).rotation.z = PI / 2
	Parts.add(_suit, {cylinder = [0.07, 0.48]}, _color, Vector3(0, 0.275, 0)).rotation.z = PI / 2
	for side: float in [-1, 1]:
		_arms.append(_limb(Vector3(0.19 * side, 0.02, 0), Parts.LIGHT))
		_legs.append(_limb(Vector3(0.085 * side, -0.24, 0), Parts.DARK))


func _process(elapsed: float) -> void:
	var tuning: Dictionary = _entity.definition.tuning
	var camera := get_viewport().get_camera_3d()
	var distance := camera.global_position.distance_to(global_position) if camera else INF
	# A wall may push the camera up to the player, who would then fill the picture.
	visible = distance > 0.7 * tuning.height
	_ragdoll.visible = _entity.mode == OrreryEntity.Mode.RAGDOLL
	_suit.visible = not _ragdoll.visible
	if _ragdoll.visible:
		_sprawl()
		return
	var height := _entity.number("height")
	_suit.scale = Vector3(tuning.radius / 0.3, height if height > 0 else tuning.height, tuning.radius / 0.3)
	if distance < LIMBS_MOVE_WITHIN_HEIGHTS * tuning.height:
		_move_limbs(elapsed)


func _limb(joint: Vector3, tip: Color) -> Node3D:
	var limb := Node3D.new()
	limb.position = joint
	Parts.add(limb, {capsule = [0.052, 0.23]}, _color, Vector3(0, -0.07, 0))
	Parts.add(limb, {sphere = 0.068}, tip, Vector3(0, -0.19, 0))
	_suit.add_child(limb)
	return limb


func _move_limbs(elapsed: float) -> void:
	var is_seated := _entity.mode == OrreryEntity.Mode.DRIVING
	var grounded := _entity.grounded and not is_seated
	var speed := _entity.velocity.slide(_entity.basis.y.normalized()).length() if grounded else 0.0
	var easing := 1 - exp(-EASING_RATE * elapsed)
	_stride += minf(speed, 8) * STRIDE_RADIANS_PER_METRE * elapsed
	_pace = lerpf(_pace, minf(speed / 4, 1), easing)
	_airborne = lerpf(_airborne, float(not grounded and not is_seated), easing)
	var swing := sin(_stride) * _pace + 0.5 * _airborne
	for i in 2:
		var side := 2 * i - 1
		_legs[i].rotation.x = 1.4 if is_seated else 0.95 * side * swing
		_arms[i].rotation = Vector3(1.3 if is_seated else -0.9 * side * swing, 0, side * (0.25 + 1.3 * _airborne))


func _sprawl() -> void:
	if _ragdoll.get_child_count() == 0:
		for bone: Dictionary in _entity.definition.bones:
			var is_head: bool = bone.name == "head"
			var shape := {sphere = 2 * bone.radius} if is_head else {capsule = [bone.radius, bone.height]}
			Parts.add(_ragdoll, shape, Parts.LIGHT if is_head else _color)
	for i in _ragdoll.get_child_count():
		(_ragdoll.get_child(i) as Node3D).global_transform = _entity.bone_transform(i)
