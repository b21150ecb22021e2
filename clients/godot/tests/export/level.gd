extends "../harness.gd"
## Shows the scene "yard" in an OrreryLevel, against a server of its scenario.

const Scenes := preload("scenes.gd")


func follow() -> void:
	add_nodes()
	var level := OrreryLevel.new()
	var scene := Scenes.new().build("yard")
	level.add_child(scene)
	world.add_child(level)
	var crate: Node3D = scene.get_node("Crate")
	var truck: Node3D = scene.get_node("Truck")
	var wheel: Node3D = truck.get_node("Wheel0")
	await until_predicting()
	await until(func() -> bool: return crate.visible and absf(crate.position.y - 0.5) < 0.02, "the crate to land")
	same(level.entity_of(crate), world.find("Crate"), "the crate's entity")
	same(world.find("Floor").get_child_count(), 0, "the number of the floor's own models")
	check(not scene.has_node("Hero"), "the scene's own player has gone")
	await until(func() -> bool: return absf(wheel.global_position.y - 0.4) < 0.02, "the wheels to touch")
	check(truck.basis.z.z > 0.99 and absf(truck.position.z + 20) < 0.1, "the truck stands as it was placed")
	check(Vector2(wheel.position.x, wheel.position.z).distance_to(Vector2(0.9, 1.7)) < 0.01, "its wheel's corner")
	command("teleport", {entity = "Frozen", position = [7, 8, 9]})
	var frozen: Node3D = scene.get_node("Frozen")
	await until(func() -> bool: return frozen.position.is_equal_approx(Vector3(7, 8, 9)), "the static to move")
	command("despawn", {entity = "Crate"})
	await until(func() -> bool: return not crate.visible and not level.entity_of(crate), "the crate to go")
