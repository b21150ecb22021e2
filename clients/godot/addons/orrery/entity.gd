class_name OrreryEntity
extends Node3D
## One entity of the room, which an [OrreryWorld] makes, moves and frees.
##
## It is the root of your scene if that extends this class, and otherwise its parent. Either way, a variable of
## the root's script that is named after a field of the rules follows it, from before [code]_ready[/code]; and a
## signal named after one of the game's events is emitted with the event.

## Its tuning, looks, game data or fixed place have changed.
signal definition_changed
signal mode_changed(mode: Mode)
## An event whose [code]entity[/code] is this one.
signal event_received(event: Dictionary)
signal field_changed(field: String, value: Variant)

enum Mode { NONE = -1, WALKING, DRIVING, RAGDOLL }

const Members := preload("members.gd")

var id := 0
var world: OrreryWorld
## As in the scenario, with every default: [code]name[/code], [code]shape[/code], [code]tuning[/code],
## [code]color[/code], [code]appearance[/code], [code]data[/code] and the rest.
var definition := {}
## The rules' fields, by name.
var fields: Dictionary[String, Variant] = {}
## What a player is doing.
var mode := Mode.NONE

## [code]"player"[/code], [code]"car"[/code], [code]"body"[/code], [code]"static"[/code],
## [code]"platform"[/code], [code]"zone"[/code] or [code]"joint"[/code].
var kind: String:
	get:
		return definition.get("kind", "")
## Its name in the room, or "". A player's is its own choice.
var entity_name: String:
	get:
		return definition.get("name", "")
## Whether it is this client's player.
var is_local: bool:
	get:
		return world != null and world.connection.room != null and id == world.connection.room.player_id
var velocity: Vector3:
	get:
		return vector("velocity")
## Whether a player stands on something.
var grounded: bool:
	get:
		return number("grounded") != 0.0
## The id of the car that a player sits in, or 0.
var car: int:
	get:
		return int(number("car"))

var _row := PackedFloat64Array()
var _picture: OrreryPicture
var _scene_root: Node = self


## Any number of its snapshot, such as [code]"wheels.0.load"[/code], or a player's [code]"height"[/code]; 0 if it
## has none.
func number(column: String) -> float:
	var at := _column(column)
	return _row[at] if at >= 0 else 0.0


## Any direction of its snapshot, such as [code]"up"[/code].
func vector(column: String) -> Vector3:
	var at := _column(column)
	return OrreryPicture.vector(_row, at) if at >= 0 else Vector3.ZERO


## A car's wheel in the car's axes, with X as its axle: front left, front right, rear left, rear right.
func wheel_transform(wheel: int) -> Transform3D:
	var angles := Vector3(-number("wheels.%d.spin" % wheel), -number("wheels.%d.steer" % wheel), 0)
	return Transform3D(Basis.from_euler(angles), vector("wheels.%d.hub" % wheel))


## A ragdoll's bone in the scene's axes, lying along its Y, in the order of the definition's [code]bones[/code].
func bone_transform(bone: int) -> Transform3D:
	var at := _column("bones.%d.position" % bone)
	if at < 0 or mode != Mode.RAGDOLL:
		return transform
	var turn := OrreryPicture.turn(_row, _column("bones.%d.rotation" % bone))
	return Transform3D(turn, _picture.to_scene(_row, at))


## Where a car's occupant is drawn, in the car's axes.
func seat_position(seat: int) -> Vector3:
	var tuning: Dictionary = definition.tuning
	var seats: Array = tuning.get("seats", [])
	return OrreryPicture.vector(seats[seat]) if seat < seats.size() else Vector3(0, tuning.size[1] / 2 + 0.05, 0)


func _column(column: String) -> int:
	return _picture.column(column) if _row else -1


# ---- For the world


func _place(picture: OrreryPicture) -> void:
	_picture = picture
	if id not in picture.rows:
		transform = Transform3D(OrreryPicture.turn(definition.rotation), picture.to_scene(definition.position))
		return
	_row = picture.rows[id]
	transform = Transform3D(
		OrreryPicture.turn(_row, picture.column("rotation")), picture.to_scene(_row, picture.column("position"))
	)
	var now := int(_row[picture.column("mode")]) as Mode
	if now != mode:
		mode = now
		mode_changed.emit(mode)


func _redefine(fresh: Dictionary, picture: OrreryPicture) -> void:
	var has_changed := definition != fresh
	definition = fresh
	_refresh(picture)
	if has_changed:
		definition_changed.emit()


func _refresh(picture: OrreryPicture) -> void:
	if kind in OrreryWorld.FIXED_KINDS or id in picture.rows:
		_place(picture)
	var room := world.connection.room
	for field in room.field_names(id):
		_take_field(field, room.field(field, id))


func _take_field(field: String, value: Variant) -> void:
	if field in fields and fields[field] == value:
		return
	fields[field] = value
	Members.assign(_scene_root, OrreryEntity, field, value)
	field_changed.emit(field, value)


func _take_event(event: Dictionary) -> void:
	event_received.emit(event)
	if event.kind == "game":
		Members.emit(_scene_root, OrreryEntity, event.event, event)
