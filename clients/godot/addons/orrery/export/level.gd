class_name OrreryLevel
extends Node3D
## Shows an exported scene as it was authored, with its bodies moved by the server.
##
## Put it under an [OrreryWorld], with the scene as its child. Each exported node follows its entity in place of the
## model that the world would make, and is hidden while that entity is gone or out of view.

const Bodies := preload("bodies.gd")
const Ground := preload("ground.gd")
const Poses := preload("poses.gd")

## By [code]appearance.node[/code].
var _nodes: Dictionary[String, Node3D] = {}
## From each one's entity, and from each wheel's hub.
var _offsets: Dictionary[Node3D, Transform3D] = {}
var _entities: Dictionary[Node3D, OrreryEntity] = {}


func _ready() -> void:
	var world := get_parent() as OrreryWorld
	if not world or get_child_count() != 1:
		push_error("Orrery: an OrreryLevel goes under an OrreryWorld, and has the exported scene as its only child")
		return
	_adopt_under(get_child(0), world)
	world.entity_spawned.connect(_on_spawned)
	world.entity_despawned.connect(_on_despawned)
	world.entities.values().map(_on_spawned)
	# After the connection has placed the entities.
	process_priority = 1


func _process(_delta: float) -> void:
	for node in _entities:
		var entity := _entities[node]
		if entity.kind not in OrreryWorld.FIXED_KINDS:
			_place(node, entity)


## The entity that a node of the scene was exported as, with its fields and events. Null while there is none.
func entity_of(node: Node3D) -> OrreryEntity:
	return _entities.get(node)


func _adopt_under(node: Node, world: OrreryWorld) -> void:
	if node.get_meta("orrery_skip", false):
		return
	if Ground.is_player(node):
		node.queue_free()
		return
	if Bodies.kind_of(node):
		var key := "./%s" % get_child(0).get_path_to(node)
		world.scenes[key] = null
		_nodes[key] = node
		_adopt(node as Node3D)
	for child in node.get_children():
		_adopt_under(child, world)


func _adopt(node: Node3D) -> void:
	node.set_meta(&"_was_visible", node.visible)
	node.visible = node.visible and Bodies.kind_of(node) in OrreryWorld.FIXED_KINDS
	node.tree_exiting.connect(func() -> void: _entities.erase(node))
	_offsets[node] = Poses.of(node).inverse() * node.global_transform
	for wheel in Poses.wheels_of(node):
		_offsets[wheel] = Poses.of(node).inverse() * wheel.global_transform
	if node is RigidBody3D:
		(node as RigidBody3D).freeze = true
	if node is AnimatableBody3D:
		(node as AnimatableBody3D).sync_to_physics = false


func _node_for(entity: OrreryEntity) -> Node3D:
	var key: Variant = (entity.definition.get("appearance", {}) as Dictionary).get("node")
	return _nodes[key] if key is String and key in _nodes and is_instance_valid(_nodes[key]) else null


func _on_spawned(entity: OrreryEntity) -> void:
	var node := _node_for(entity)
	if not node or node in _entities:
		return
	_entities[node] = entity
	entity.definition_changed.connect(_place.bind(node, entity))
	node.visible = node.get_meta(&"_was_visible")
	_place(node, entity)


func _on_despawned(entity: OrreryEntity) -> void:
	var node := _node_for(entity)
	if node and _entities.get(node) == entity:
		_entities.erase(node)
		node.hide()


func _place(node: Node3D, entity: OrreryEntity) -> void:
	node.global_transform = entity.global_transform * _offsets[node]
	for wheel: Node3D in Poses.wheels_of(node) if entity.kind == "car" else []:
		var rest := _offsets[wheel]
		var hub := entity.wheel_transform(int(rest.origin.x > 0) + 2 * int(rest.origin.z > 0))
		wheel.global_transform = entity.global_transform * hub * Transform3D(rest.basis)
