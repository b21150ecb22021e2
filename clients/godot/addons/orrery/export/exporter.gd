@tool
class_name OrreryExporter
extends RefCounted
## Turns a scene into a scenario, and lists by node what it could not carry over.
##
## A node's metadata [code]orrery_KEY[/code] sets that key of its entity, and the root's sets the scenario's own.

const Bodies := preload("bodies.gd")
const Ground := preload("ground.gd")
const Job := preload("job.gd")
const Joints := preload("joints.gd")
const Planet := preload("scenario_planet.gd")
const Poses := preload("poses.gd")
const Routes := preload("routes.gd")
const Spawn := preload("spawn.gd")
const Writer := preload("writer.gd")

## Of the last export, each with a [code]node[/code], which is a path from the root, and a [code]text[/code].
var notes: Array[Dictionary] = []
## Nodes whose scripts were taken off so that they would not run.
var scripted: Dictionary[Node, bool] = {}

var _job: Job
var _kinds: Dictionary[Node, String] = {}


## [param root] must be in the scene tree. A path with no root is the project's.
func save(root: Node, path: String) -> Error:
	path = ProjectSettings.globalize_path(path if path.is_absolute_path() else "res://" + path)
	var text := Writer.text(_describe(root), path.get_base_dir())
	var file := FileAccess.open(path, FileAccess.WRITE)
	if not file:
		return FileAccess.get_open_error()
	return OK if file.store_string(text) else ERR_FILE_CANT_WRITE


## A line about what [method save] did.
func summary(path: String, error: Error) -> String:
	if error:
		return "%s cannot be written: %s" % [path, error_string(error)]
	return "Wrote %s. Entities: %d. Not carried over as they are: %d." % [path, _job.entities.size(), notes.size()]


func _describe(root: Node) -> Dictionary:
	_job = Job.new()
	_job.root = root
	_kinds.clear()
	var nodes: Array[Node] = []
	_list(root, nodes)
	var routes := Routes.find(_job, nodes, _kinds)
	for node in _kinds:
		_add_entities(node as Node3D, routes.get(node, {}))
	for node in nodes:
		if node is Joint3D:
			_add_joint(node as Joint3D)
		elif node not in _kinds:
			_note_if_lost(node)
	var scenario := _settings(nodes)
	scenario.merge({entities = _job.entities, meshes = _job.meshes}, true)
	var seen: Dictionary[Dictionary, bool] = {}
	for note in _job.notes:
		seen[note] = true
	notes.assign(seen.keys())
	return scenario


## Leaves out what the metadata orrery_skip marks, and finds the planets and the kinds of the entities.
func _list(node: Node, nodes: Array[Node]) -> void:
	var keys := Job.keys_of(node)
	if keys.get("skip"):
		return
	nodes.append(node)
	var kind: String = str(keys.get("kind", Bodies.kind_of(node))) if node is Node3D else ""
	if node is Planet:
		var planet := {name = _job.name_for(node)}.merged((node as Planet).describe())
		_job.planets.append(planet if node == _job.root else _with_keys(node, planet))
		if (node as Planet).terrain_height > 0 and not (node as Planet).global_basis.is_equal_approx(Basis()):
			_job.note(node, "its terrain is not turned or scaled with it")
		elif not (node as Planet).global_basis.get_scale().is_equal_approx(Vector3.ONE):
			_job.note(node, "its radius is not scaled with it")
	elif kind:
		_kinds[node] = kind
	for child in node.get_children():
		_list(child, nodes)


## For what has no game data.
func _with_keys(node: Node, made: Dictionary) -> Dictionary:
	var whole := _job.with_metadata(node, made)
	if whole.erase("data"):
		_job.note(node, "its metadata is not carried over")
	return whole


func _add_entities(node: Node3D, route: Dictionary) -> void:
	var kind := _kinds[node]
	var is_solid := node is CollisionObject3D or node is GridMap or node is CSGShape3D
	var parts: Array[Dictionary] = [{}]
	if is_solid and kind != "player":
		parts = Bodies.describe(_job, node, kind)
	var common := Ground.place(_job, node, Poses.of(node)).merged(route).merged(_looks(node, is_solid))
	for part in parts:
		var entity := {name = _job.name_for(node), kind = kind}.merged(part).merged(common)
		entity = entity if node == _job.root else _job.with_metadata(node, entity)
		_job.entity_of.get_or_add(node, entity)
		_job.entities.append(entity)
	if parts and (node.get_script() or node in scripted):
		_job.note(node, "its script does not run on the server")
	var carrier := node.get_parent()
	while carrier and carrier not in _kinds:
		carrier = carrier.get_parent()
	if parts and carrier and _kinds[carrier] in ["body", "car", "player"] and kind not in ["body", "car"]:
		_job.note(node, "stays where it is when %s moves" % _job.root.get_path_to(carrier))


## By which a client finds the node or its scene, and a colour for those that have neither.
func _looks(node: Node3D, is_solid: bool) -> Dictionary:
	var appearance := {node = "./%s" % _job.root.get_path_to(node)} if is_solid else {}
	if node.scene_file_path and node != _job.root:
		appearance.scene = node.scene_file_path.get_file().get_basename()
	var looks := {appearance = appearance} if appearance else {}
	for drawn: Node in [node, node.get_parent()] + node.get_children():
		var instance := drawn as MeshInstance3D
		var material: Variant = instance.get_active_material(0) if instance and instance.mesh else drawn.get("material")
		if material is BaseMaterial3D and not (material as BaseMaterial3D).albedo_texture:
			return looks.merged({color = (material as BaseMaterial3D).albedo_color})
	return looks


func _add_joint(joint: Joint3D) -> void:
	var keys := Joints.describe(_job, joint)
	if keys:
		_job.entities.append(_job.with_metadata(joint, {name = _job.name_for(joint), kind = "joint"}.merged(keys)))


func _note_if_lost(node: Node) -> void:
	var holder := node.get_parent()
	if node is SoftBody3D or node is PhysicalBone3D or (node is CharacterBody3D and not Ground.is_player(node)):
		_job.note(node, "is left out: Orrery has no %s" % node.get_class())
	elif (node is CollisionShape3D or node is CollisionPolygon3D) and holder is not CollisionObject3D:
		_job.note(node, "is left out: its parent is not a body or an area")
	elif (node is MeshInstance3D or node is MultiMeshInstance3D or node is CSGShape3D) and not _belongs_to_body(node):
		if node is not CSGShape3D or (node as CSGShape3D).is_root_shape():
			_job.note(node, "has no collision, so it is only drawn")
	elif node != _job.root and node is not Spawn and node is not Planet and Job.keys_of(node):
		_job.note(node, "its orrery_ metadata does nothing, since it has no orrery_kind")


## Imported meshes have their bodies as children.
func _belongs_to_body(node: Node) -> bool:
	if node.get_children().any(func(child: Node) -> bool: return child in _kinds):
		return true
	while node and node is not CollisionObject3D and node not in _kinds:
		node = node.get_parent()
	return node != null


func _settings(nodes: Array[Node]) -> Dictionary:
	var scenario := {version = 1, planets = _job.planets, player = {}}
	if _job.planets.is_empty():
		scenario.merge(Ground.flat_world(_job), true)
	var characters := nodes.filter(func(node: Node) -> bool: return Ground.is_player(node) and node not in _kinds)
	Bodies.note_one_way_layers(_job, characters)
	var starts := characters.map(_take_character.bind(scenario))
	scenario = _job.with_metadata(_job.root, scenario)
	var spawns := []
	for node in nodes:
		if node is Spawn:
			spawns.append(Ground.spawn_at(_job, node as Spawn, scenario.player))
	if spawns.is_empty() and starts.is_empty() and _job.planets.is_empty() and "planets" not in Job.keys_of(_job.root):
		starts = [] if "spawns" in scenario else [Ground.spawn_at_origin(_job, scenario)]
	return scenario.merged({spawns = spawns if spawns else starts})


## Gives players its size and layers, and returns its place.
func _take_character(character: CharacterBody3D, scenario: Dictionary) -> Dictionary:
	var holder := Ground.capsule_of(character)
	_job.note(character, "gives players only its place, layers and capsule")
	scenario.defaults = {player = Bodies.layers(character, "player")}
	if not holder:
		return Ground.spawn_at(_job, character, {})
	var capsule := holder.shape as CapsuleShape3D
	var size := Vector2(capsule.radius, capsule.height) * holder.global_basis.y.length()
	scenario.player.radius = size.x
	scenario.player.height = size.y
	var pose := Transform3D(Poses.rigid(character.global_transform).basis, holder.global_position)
	return Ground.place(_job, character, pose)
