@tool
extends RefCounted
## What the parts of one export share: the scenario so far, still in Godot's types, and the notes.

const Writer := preload("writer.gd")
const KEY_PREFIX := "orrery_"
const MAX_NAME_BYTES := 110

var root: Node
var planets: Array[Dictionary] = []
var entities: Array[Dictionary] = []
var meshes: Dictionary[String, Dictionary] = {}
var notes: Array[Dictionary] = []
## The first entity of each node that has any.
var entity_of: Dictionary[Node, Dictionary] = {}
## Each static shape's, in the scene's axes.
var static_bounds: Array[AABB] = []
## The height of the lowest point of anything else.
var lowest_mover := INF
## The level ground that a WorldBoundaryShape3D makes: its height, and its body's surface.
var boundary := {}

var _names: Dictionary[String, int] = {}
var _mesh_names: Dictionary[PackedVector3Array, String] = {}


func note(node: Node, text: String) -> void:
	notes.append({node = str(root.get_path_to(node)), text = text})


## Notes each of these properties that the node has changed.
func note_changed(node: Node, properties: Array[String], object: Object = node) -> void:
	for property in properties:
		if object.get(property) != ClassDB.class_get_property_default_value(object.get_class(), property):
			note(node, "%s is not carried over" % property)


## The node's own name, unless that is taken.
func name_for(node: Node) -> String:
	var stem := str(keys_of(node).get("name", node.name))
	while stem.to_utf8_buffer().size() > MAX_NAME_BYTES:
		stem = stem.left(-1)
	var name := stem
	while name in _names:
		_names[stem] += 1
		name = "%s_%d" % [stem, _names[stem]]
	_names[name] = 1
	return name


## The key in `meshes` of these triangles, whose corners come three by three.
func mesh_for(corners: PackedVector3Array) -> String:
	if corners in _mesh_names:
		return _mesh_names[corners]
	var indices: Dictionary[Vector3, int] = {}
	var triangles: Array[Vector3i] = []
	for first in range(0, corners.size(), 3):
		var triangle := Vector3i()
		for i in 3:
			triangle[i] = indices.get_or_add(corners[first + i], indices.size())
		triangles.append(triangle)
	var name := "mesh_%d" % (meshes.size() + 1)
	meshes[name] = {points = indices.keys(), triangles = triangles}
	_mesh_names[corners] = name
	return name


## What the metadata "orrery_KEY" sets.
static func keys_of(node: Node) -> Dictionary:
	var keys := {}
	for name in node.get_meta_list():
		if name.begins_with(KEY_PREFIX):
			keys[name.trim_prefix(KEY_PREFIX)] = node.get_meta(name)
	return keys


## The rest of its metadata, but for the editor's own.
static func data_of(node: Node) -> Dictionary:
	var data := {}
	for name in node.get_meta_list():
		if not name.begins_with(KEY_PREFIX) and not name.begins_with("_"):
			data[str(name)] = node.get_meta(name)
	return data


## Dictionaries merge key by key, and all else is replaced.
static func overlay(base: Dictionary, changes: Dictionary) -> Dictionary:
	var merged := base.duplicate()
	for key: Variant in changes:
		var both := merged.get(key) is Dictionary and changes[key] is Dictionary and str(key) != "shape"
		merged[key] = overlay(merged[key], changes[key]) if both else changes[key]
	return merged


## A node's metadata, as far as JSON can hold it, laid over what was made of the node.
func with_metadata(node: Node, made: Dictionary) -> Dictionary:
	var keys := keys_of(node)
	var data := data_of(node)
	for values: Dictionary in [keys, data]:
		for key: String in values.keys():
			if not Writer.can_write(values[key]):
				note(node, "the metadata \"%s\" has no form in JSON" % key)
				values.erase(key)
	for key: String in ["name", "on_ground", "skip"]:
		keys.erase(key)
	return overlay(overlay(made, {data = data} if data else {}), keys)
