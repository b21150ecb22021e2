extends "harness.gd"
## The demo project, played with keys.


func open() -> void:
	var scene: PackedScene = load(ProjectSettings.get_setting("application/run/main_scene"))
	adopt(scene.instantiate() as OrreryConnection)
	await until_predicting()
	await until(func() -> bool: return me.grounded, "standing")


func choose(game: String) -> void:
	(connection.get_node("Screen/Games/" + game) as Button).pressed.emit()
	await connection.joined


## With the default world's one planet at zero.
func walk_to(goal: Node3D, metres: float) -> void:
	key(KEY_W)
	while me.position.distance_to(goal.position) > metres:
		var way := camera.to_local(goal.position)
		player.turn(0.2 * atan2(way.x, -way.z), 0)
		await process_frame
	key(KEY_W, false)


func default_world() -> void:
	await open()
	await go(1)
	check(me.position.distance_to(planets.ground_at(me.position)) < 0.7, "the ground is drawn under its feet")
	check(camera.is_position_in_frustum(me.position), "the camera shows the player")

	tap(KEY_SPACE)
	await until(func() -> bool: return me.position.distance_to(planets.ground_at(me.position)) > 1.5, "a jump")
	await until(func() -> bool: return me.grounded, "a landing")

	var car := world.find("red_car")
	await walk_to(car, 2.8)
	tap(KEY_E)
	await until_event({kind = "car_enter", entity = me.id, car = car.id})
	await until(func() -> bool: return me.mode == OrreryEntity.Mode.DRIVING and me.car == car.id, "a seat")
	var wheel := car.wheel_transform(0)
	check(wheel.origin.x < 0 and wheel.origin.z < 0, "the first wheel is front left")
	await go(5)
	check(car.velocity.dot(-car.basis.z) > 1, "the car goes forward")
	check(not car.wheel_transform(0).basis.is_equal_approx(wheel.basis), "its wheels turn")
	check(me.position.distance_to(car.position) < 1, "its driver is in it")
	await until(func() -> bool: return status.text.begins_with("DTLS"), "datagrams")


func car_ball() -> void:
	await open()
	await choose("CarBall")
	await until(func() -> bool: return me and me.car in world.entities, "a car")
	check(world.find("ball") != null and world.find("red_car") == null, "the pitch has replaced the world")
	same(world.find("red_goal").scene_file_path, "res://demo/gate.tscn", "a goal's scene")
	check(me.fields.team in ["red", "blue"], "it has a team")

	var banner: Label = connection.get_node("%Banner")
	await until(func() -> bool: return banner.text == "Go!", "the whistle")
	await until(func() -> bool: return connection.get("phase") == "play", "play")
	check((connection.get_node("%Score") as Label).text.begins_with("Red 0 : 0 Blue"), "the score is shown")
	key(KEY_SHIFT)
	key(KEY_W)
	var car := world.entities[me.car]
	await until(func() -> bool: return (car.get_node("Flame") as Node3D).visible and car.fields.boost < 0.9, "boost")
	await go(5)

	await choose("Default")
	await until(func() -> bool: return world.find("red_car") and not world.find("ball"), "the default world again")
