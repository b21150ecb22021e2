@tool
class_name OrreryPlanets
extends Node3D
## Draws the ground of every planet, finest near the viewport's camera.
##
## In a patch's mesh, UV is in metres, and UV2 is the share of the terrain's height and 1 - cos(slope).

## The ground has all the detail that the camera calls for.
signal settled

const Feed := preload("net/feed.gd")
const GROUND := preload("looks/ground.gdshader")
const COLORS: Array[Color] = [Color("6fae5a"), Color("c4c2dc"), Color("dd9058"), Color("5fb8b4")]
const FIRST_BUDGET := 256
const TERRAIN_KEYS: Array[String] = ["height", "cell_size", "seed", "octaves", "wavelength", "roughness"]

@export var connection: OrreryConnection:
	set(value):
		connection = value
		update_configuration_warnings()
## By a planet's name, or its index as text. The others are painted in their [code]color[/code].
@export var materials: Dictionary[String, Material] = {}
## How many patches may be meshed in a frame. The first frame of a scenario takes more.
@export_range(8, 256) var budget := OrreryCore.GROUND_BUDGET

var _ground: OrreryGround
var _room: OrreryRoom
var _source := []
var _materials: Array[Material] = []
var _patches: Dictionary[int, MeshInstance3D] = {}
var _places: Dictionary[int, PackedFloat64Array] = {}
var _origin := PackedFloat64Array()
var _is_settled := false


func _notification(what: int) -> void:
	if what == NOTIFICATION_READY and OrreryConnection.serving(self, connection):
		connection = OrreryConnection.serving(self, connection)
		# By then a camera has been moved, wherever it is in the tree.
		connection.drawn.connect(_on_drawn, CONNECT_DEFERRED)


func _get_configuration_warnings() -> PackedStringArray:
	return OrreryConnection.warnings_for(self, connection)


## The point of a planet's ground that is under or over a point of the scene. Call it once the ground is drawn.
func ground_at(point: Vector3, planet := 0) -> Vector3:
	var center: Array = _room.scenario.planets[planet].center
	var way := connection.picture.to_world(point)
	for axis in 3:
		way[axis] -= center[axis]
	var share := _ground.radius(planet, way[0], way[1], way[2]) / sqrt(way[0] ** 2 + way[1] ** 2 + way[2] ** 2)
	for axis in 3:
		way[axis] = center[axis] + share * way[axis]
	return connection.picture.to_scene(way)


func _on_drawn() -> void:
	if not connection.room or not is_inside_tree() or not (connection.picture.has_eye or connection.spectator):
		return
	if _room != connection.room:
		_room = connection.room
		_load([_room.scenario.get("seed", 0), _room.scenario.planets])
	var picture := connection.picture
	if _origin != picture.origin:
		_origin = picture.origin
		for id in _patches:
			_patches[id].position = picture.to_scene(_places[id])
	var camera := get_viewport().get_camera_3d()
	var eye := picture.to_world(camera.global_position if camera else picture.eye.origin)
	var changes := _ground.update(eye[0], eye[1], eye[2], budget if _patches else FIRST_BUDGET)
	for change in changes:
		_apply(change)
	if changes == 0 and not _is_settled:
		settled.emit()
	_is_settled = changes == 0


func _load(source: Array) -> void:
	if source == _source:
		return
	_source = source
	for id: int in _patches.keys():
		_remove(id)
	_materials.clear()
	_ground = OrreryGround.new()
	_ground.begin(source[0])
	for planet: Dictionary in source[1]:
		var refusal := _add_planet(planet)
		if refusal:
			push_error("Orrery: planet %d cannot be drawn: %s" % [_materials.size(), refusal])
			return
		_materials.append(_material_of(planet, _materials.size()))


func _add_planet(planet: Dictionary) -> String:
	var numbers := PackedFloat64Array(planet.center + [planet.radius])
	var terrain: Dictionary = planet.get("terrain", {})
	var height_map: Dictionary = terrain.get("height_map", {})
	if terrain.get("type", "none") != "none":
		for key in TERRAIN_KEYS:
			numbers.append(terrain.get(key, 0))
		numbers.append(height_map.get("columns", 0))
	return _ground.add_planet(numbers, Feed.bytes(height_map.get("samples", "")))


func _material_of(planet: Dictionary, index: int) -> Material:
	var chosen: Material = materials.get(planet.get("name", ""), materials.get(str(index)))
	if chosen:
		return chosen
	var painted := ShaderMaterial.new()
	painted.shader = GROUND
	painted.set_shader_parameter("color", Color.from_string(planet.get("color", ""), COLORS[index % COLORS.size()]))
	return painted


func _apply(change: int) -> void:
	var id := _ground.patch(change)
	var arrays := _ground.arrays(change)
	if arrays.is_empty():
		_remove(id)
		return
	var mesh := ArrayMesh.new()
	mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays)
	var patch := MeshInstance3D.new()
	patch.mesh = mesh
	patch.material_override = _materials[_ground.planet(change)]
	patch.top_level = true
	_places[id] = _ground.position(change)
	patch.position = connection.picture.to_scene(_places[id])
	_patches[id] = patch
	add_child(patch)


func _remove(id: int) -> void:
	if id in _patches:
		_patches[id].free()
	_patches.erase(id)
	_places.erase(id)
