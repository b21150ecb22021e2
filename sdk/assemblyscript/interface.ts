// Written by `make sdk` from the tables in sim/rules. Change those, and not this.

import { Quat, Vec3 } from './math';
import * as imports from './orrery_1';

const SCRATCH = memory.data(240, 8);

// Kinds of entity
export const KIND_PLAYER: i32 = 0;
export const KIND_CAR: i32 = 1;
export const KIND_BODY: i32 = 2;
export const KIND_STATIC: i32 = 3;
export const KIND_PLATFORM: i32 = 4;
export const KIND_ZONE: i32 = 5;
export const KIND_JOINT: i32 = 6;

// Audiences
export const TO_ALL: i32 = 0;
export const TO_OWNER: i32 = 1;
export const TO_REFEREES: i32 = 2;
export const TO_NOBODY: i32 = 3;

// Types of field
export const TYPE_NUMBER: i32 = 0;
export const TYPE_INT: i32 = 1;
export const TYPE_BOOL: i32 = 2;
export const TYPE_ENTITY: i32 = 3;
export const TYPE_VECTOR: i32 = 4;

// Types of event
export const EVENT_SPAWN: i32 = 0;
export const EVENT_DESPAWN: i32 = 1;
export const EVENT_TELEPORT: i32 = 2;
export const EVENT_RETUNE: i32 = 3;
export const EVENT_ZONE_ENTER: i32 = 4;
export const EVENT_ZONE_EXIT: i32 = 5;
export const EVENT_HIT: i32 = 6;
export const EVENT_CRUSHED: i32 = 7;
export const EVENT_KNOCK_DOWN: i32 = 8;
export const EVENT_GET_UP: i32 = 9;
export const EVENT_CAR_ENTER: i32 = 10;
export const EVENT_CAR_EXIT: i32 = 11;
export const EVENT_EXIT_REFUSED: i32 = 12;
export const EVENT_BUTTON: i32 = 13;
export const EVENT_JOINT_BREAK: i32 = 18;
export const EVENT_RELEASE: i32 = 19;

// Modes of a player
export const MODE_WALKING: i32 = 0;
export const MODE_DRIVING: i32 = 1;
export const MODE_RAGDOLL: i32 = 2;

// Types of place
export const PLACE_ANYWHERE: i32 = 0;
export const PLACE_POSITION: i32 = 1;
export const PLACE_POSE: i32 = 2;
export const PLACE_GROUND: i32 = 3;

// Sets of kinds, joined with |
export const FOR_ROOM: i32 = 0;
export const FOR_PLAYER: i32 = 1;
export const FOR_CAR: i32 = 2;
export const FOR_BODY: i32 = 4;
export const FOR_STATIC: i32 = 8;
export const FOR_PLATFORM: i32 = 16;
export const FOR_ZONE: i32 = 32;
export const FOR_JOINT: i32 = 64;

// Inputs
export const BUTTON_JUMP: i32 = 1;
export const BUTTON_INTERACT: i32 = 2;
export const BUTTON_HANDBRAKE: i32 = 4;
export const FIRST_GAME_BUTTON_BIT: i32 = 8;
export const MOVE_STEPS: i32 = 1000;
export const LOOK_STEPS: i32 = 100000;

export class Input {
  entity: i32 = 0;
  move: StaticArray<i32> = new StaticArray<i32>(2);
  look: StaticArray<i32> = new StaticArray<i32>(2);
  aim: StaticArray<i32> = new StaticArray<i32>(3);
  brake: i32 = 0;
  buttons: i32 = 0;
  lag: i32 = 0; // How many ticks old the world was that the player saw
  axes: StaticArray<i32> = new StaticArray<i32>(8); // The game's own, in the order of the scenario's

  load(): void {
    this.entity = load<i32>(SCRATCH, 0);
    this.move[0] = load<i32>(SCRATCH, 4);
    this.move[1] = load<i32>(SCRATCH, 8);
    this.look[0] = load<i32>(SCRATCH, 12);
    this.look[1] = load<i32>(SCRATCH, 16);
    this.aim[0] = load<i32>(SCRATCH, 20);
    this.aim[1] = load<i32>(SCRATCH, 24);
    this.aim[2] = load<i32>(SCRATCH, 28);
    this.brake = load<i32>(SCRATCH, 32);
    this.buttons = load<i32>(SCRATCH, 36);
    this.lag = load<i32>(SCRATCH, 40);
    this.axes[0] = load<i32>(SCRATCH, 44);
    this.axes[1] = load<i32>(SCRATCH, 48);
    this.axes[2] = load<i32>(SCRATCH, 52);
    this.axes[3] = load<i32>(SCRATCH, 56);
    this.axes[4] = load<i32>(SCRATCH, 60);
    this.axes[5] = load<i32>(SCRATCH, 64);
    this.axes[6] = load<i32>(SCRATCH, 68);
    this.axes[7] = load<i32>(SCRATCH, 72);
  }

  store(): void {
    store<i32>(SCRATCH, this.entity, 0);
    store<i32>(SCRATCH, this.move[0], 4);
    store<i32>(SCRATCH, this.move[1], 8);
    store<i32>(SCRATCH, this.look[0], 12);
    store<i32>(SCRATCH, this.look[1], 16);
    store<i32>(SCRATCH, this.aim[0], 20);
    store<i32>(SCRATCH, this.aim[1], 24);
    store<i32>(SCRATCH, this.aim[2], 28);
    store<i32>(SCRATCH, this.brake, 32);
    store<i32>(SCRATCH, this.buttons, 36);
    store<i32>(SCRATCH, this.lag, 40);
    store<i32>(SCRATCH, this.axes[0], 44);
    store<i32>(SCRATCH, this.axes[1], 48);
    store<i32>(SCRATCH, this.axes[2], 52);
    store<i32>(SCRATCH, this.axes[3], 56);
    store<i32>(SCRATCH, this.axes[4], 60);
    store<i32>(SCRATCH, this.axes[5], 64);
    store<i32>(SCRATCH, this.axes[6], 68);
    store<i32>(SCRATCH, this.axes[7], 72);
  }
}

export class Entity {
  id: i32 = 0; // 0 if there is no such entity
  kind: i32 = 0; // A player, a car, a body and so on
  position: Vec3 = new Vec3(); // Of its shape's centre
  rotation: Quat = new Quat(); // Its own up is +Y, and its forward -Z
  velocity: Vec3 = new Vec3(); // m/s
  angularVelocity: Vec3 = new Vec3(); // rad/s
  up: Vec3 = new Vec3(); // A player's own; for the rest, away from the nearest planet
  cameraPosition: Vec3 = new Vec3(); // Of a player
  cameraForward: Vec3 = new Vec3(); // Of a player
  cameraHeading: Vec3 = new Vec3(); // Of a player: level, the way that forward on the stick goes
  mode: i32 = 0; // Of a player: walking, driving or a ragdoll
  grounded: i32 = 0; // 1 if a player stands, or a car has a wheel on the ground
  ground: i32 = 0; // What a player stands on; 0 is a planet
  car: i32 = 0; // That a player is in
  driver: i32 = 0; // Of a car
  planet: i32 = 0; // The nearest one's index
  seat: i32 = 0; // Of a player in a car; 0 is the driver's
  carrier: i32 = 0; // What a body is attached to

  load(): void {
    this.id = load<i32>(SCRATCH, 0);
    this.kind = load<i32>(SCRATCH, 4);
    this.position.x = load<f64>(SCRATCH, 8);
    this.position.y = load<f64>(SCRATCH, 16);
    this.position.z = load<f64>(SCRATCH, 24);
    this.rotation.x = load<f64>(SCRATCH, 32);
    this.rotation.y = load<f64>(SCRATCH, 40);
    this.rotation.z = load<f64>(SCRATCH, 48);
    this.rotation.w = load<f64>(SCRATCH, 56);
    this.velocity.x = load<f64>(SCRATCH, 64);
    this.velocity.y = load<f64>(SCRATCH, 72);
    this.velocity.z = load<f64>(SCRATCH, 80);
    this.angularVelocity.x = load<f64>(SCRATCH, 88);
    this.angularVelocity.y = load<f64>(SCRATCH, 96);
    this.angularVelocity.z = load<f64>(SCRATCH, 104);
    this.up.x = load<f64>(SCRATCH, 112);
    this.up.y = load<f64>(SCRATCH, 120);
    this.up.z = load<f64>(SCRATCH, 128);
    this.cameraPosition.x = load<f64>(SCRATCH, 136);
    this.cameraPosition.y = load<f64>(SCRATCH, 144);
    this.cameraPosition.z = load<f64>(SCRATCH, 152);
    this.cameraForward.x = load<f64>(SCRATCH, 160);
    this.cameraForward.y = load<f64>(SCRATCH, 168);
    this.cameraForward.z = load<f64>(SCRATCH, 176);
    this.cameraHeading.x = load<f64>(SCRATCH, 184);
    this.cameraHeading.y = load<f64>(SCRATCH, 192);
    this.cameraHeading.z = load<f64>(SCRATCH, 200);
    this.mode = load<i32>(SCRATCH, 208);
    this.grounded = load<i32>(SCRATCH, 212);
    this.ground = load<i32>(SCRATCH, 216);
    this.car = load<i32>(SCRATCH, 220);
    this.driver = load<i32>(SCRATCH, 224);
    this.planet = load<i32>(SCRATCH, 228);
    this.seat = load<i32>(SCRATCH, 232);
    this.carrier = load<i32>(SCRATCH, 236);
  }

  store(): void {
    store<i32>(SCRATCH, this.id, 0);
    store<i32>(SCRATCH, this.kind, 4);
    store<f64>(SCRATCH, this.position.x, 8);
    store<f64>(SCRATCH, this.position.y, 16);
    store<f64>(SCRATCH, this.position.z, 24);
    store<f64>(SCRATCH, this.rotation.x, 32);
    store<f64>(SCRATCH, this.rotation.y, 40);
    store<f64>(SCRATCH, this.rotation.z, 48);
    store<f64>(SCRATCH, this.rotation.w, 56);
    store<f64>(SCRATCH, this.velocity.x, 64);
    store<f64>(SCRATCH, this.velocity.y, 72);
    store<f64>(SCRATCH, this.velocity.z, 80);
    store<f64>(SCRATCH, this.angularVelocity.x, 88);
    store<f64>(SCRATCH, this.angularVelocity.y, 96);
    store<f64>(SCRATCH, this.angularVelocity.z, 104);
    store<f64>(SCRATCH, this.up.x, 112);
    store<f64>(SCRATCH, this.up.y, 120);
    store<f64>(SCRATCH, this.up.z, 128);
    store<f64>(SCRATCH, this.cameraPosition.x, 136);
    store<f64>(SCRATCH, this.cameraPosition.y, 144);
    store<f64>(SCRATCH, this.cameraPosition.z, 152);
    store<f64>(SCRATCH, this.cameraForward.x, 160);
    store<f64>(SCRATCH, this.cameraForward.y, 168);
    store<f64>(SCRATCH, this.cameraForward.z, 176);
    store<f64>(SCRATCH, this.cameraHeading.x, 184);
    store<f64>(SCRATCH, this.cameraHeading.y, 192);
    store<f64>(SCRATCH, this.cameraHeading.z, 200);
    store<i32>(SCRATCH, this.mode, 208);
    store<i32>(SCRATCH, this.grounded, 212);
    store<i32>(SCRATCH, this.ground, 216);
    store<i32>(SCRATCH, this.car, 220);
    store<i32>(SCRATCH, this.driver, 224);
    store<i32>(SCRATCH, this.planet, 228);
    store<i32>(SCRATCH, this.seat, 232);
    store<i32>(SCRATCH, this.carrier, 236);
  }
}

export class Hit {
  entity: i32 = 0; // 0 for a planet
  planet: i32 = 0;
  distance: f64 = 0;
  position: Vec3 = new Vec3();
  normal: Vec3 = new Vec3();

  load(): void {
    this.entity = load<i32>(SCRATCH, 0);
    this.planet = load<i32>(SCRATCH, 4);
    this.distance = load<f64>(SCRATCH, 8);
    this.position.x = load<f64>(SCRATCH, 16);
    this.position.y = load<f64>(SCRATCH, 24);
    this.position.z = load<f64>(SCRATCH, 32);
    this.normal.x = load<f64>(SCRATCH, 40);
    this.normal.y = load<f64>(SCRATCH, 48);
    this.normal.z = load<f64>(SCRATCH, 56);
  }

  store(): void {
    store<i32>(SCRATCH, this.entity, 0);
    store<i32>(SCRATCH, this.planet, 4);
    store<f64>(SCRATCH, this.distance, 8);
    store<f64>(SCRATCH, this.position.x, 16);
    store<f64>(SCRATCH, this.position.y, 24);
    store<f64>(SCRATCH, this.position.z, 32);
    store<f64>(SCRATCH, this.normal.x, 40);
    store<f64>(SCRATCH, this.normal.y, 48);
    store<f64>(SCRATCH, this.normal.z, 56);
  }
}

export class Event {
  position: Vec3 = new Vec3();
  vector: Vec3 = new Vec3();
  camera: Vec3 = new Vec3(); // Of a button or release

  load(): void {
    this.position.x = load<f64>(SCRATCH, 0);
    this.position.y = load<f64>(SCRATCH, 8);
    this.position.z = load<f64>(SCRATCH, 16);
    this.vector.x = load<f64>(SCRATCH, 24);
    this.vector.y = load<f64>(SCRATCH, 32);
    this.vector.z = load<f64>(SCRATCH, 40);
    this.camera.x = load<f64>(SCRATCH, 48);
    this.camera.y = load<f64>(SCRATCH, 56);
    this.camera.z = load<f64>(SCRATCH, 64);
  }

  store(): void {
    store<f64>(SCRATCH, this.position.x, 0);
    store<f64>(SCRATCH, this.position.y, 8);
    store<f64>(SCRATCH, this.position.z, 16);
    store<f64>(SCRATCH, this.vector.x, 24);
    store<f64>(SCRATCH, this.vector.y, 32);
    store<f64>(SCRATCH, this.vector.z, 40);
    store<f64>(SCRATCH, this.camera.x, 48);
    store<f64>(SCRATCH, this.camera.y, 56);
    store<f64>(SCRATCH, this.camera.z, 64);
  }
}

export class Place {
  type: i32 = 0;
  position: Vec3 = new Vec3(); // Of the shape's centre
  rotation: Quat = new Quat(); // A quaternion, which is normalised
  planet: i32 = 0;
  latDeg: f64 = 0; // North is +Y
  lonDeg: f64 = 0; // 0 is +Z, and east from there is +X
  headingDeg: f64 = 0; // Clockwise from north
  height: f64 = 0; // Clearance above the ground
}

// Declares a field of `count` numbers for those kinds of entity, or with no kinds for the room.
export function declareField(name: string, kinds: i32, audience: i32, type: i32, count: i32, initial: f64): i32 {
  const nameBytes = String.UTF8.encode(name);
  return imports.declare_field(changetype<usize>(nameBytes), nameBytes.byteLength, kinds, audience, type, count, initial);
}

// Declares a field that is one of some words, given as "red|blue". They count from 0, where it starts.
export function declareChoice(name: string, kinds: i32, audience: i32, choices: string): i32 {
  const nameBytes = String.UTF8.encode(name);
  const choicesBytes = String.UTF8.encode(choices);
  return imports.declare_choice(changetype<usize>(nameBytes), nameBytes.byteLength, kinds, audience, changetype<usize>(choicesBytes), choicesBytes.byteLength);
}

// Declares a field of the room that holds the scenario's entity of that name. Predictors have it, and
// snapshots for players don't.
export function declareNamed(name: string): i32 {
  const nameBytes = String.UTF8.encode(name);
  return imports.declare_named(changetype<usize>(nameBytes), nameBytes.byteLength);
}

// Declares an event of the game's own, and gives its type.
export function declareEvent(name: string, audience: i32): i32 {
  const nameBytes = String.UTF8.encode(name);
  return imports.declare_event(changetype<usize>(nameBytes), nameBytes.byteLength, audience);
}

// Names one of the scenario's templates, to spawn from.
export function declareTemplate(name: string): i32 {
  const nameBytes = String.UTF8.encode(name);
  return imports.declare_template(changetype<usize>(nameBytes), nameBytes.byteLength);
}

// Names one number of a definition, such as "player.move_speed" or "shape.size[1]".
export function declareProperty(path: string): i32 {
  const pathBytes = String.UTF8.encode(path);
  return imports.declare_property(changetype<usize>(pathBytes), pathBytes.byteLength);
}

// Keeps the poses of those kinds for that many ticks, for queries of the past.
export function keepHistory(ticks: i32, kinds: i32): void {
  imports.keep_history(ticks, kinds);
}

// One number of a field. Entity 0 is the room. One that lacks the field, or is gone, has its initial value.
export function getAt(entity: i32, field: i32, index: i32): f64 {
  return imports.get_at(entity, field, index);
}

// Sets it, unless the entity is gone. A value that the field's type can't hold is a trap.
export function setAt(entity: i32, field: i32, index: i32, value: f64): void {
  imports.set_at(entity, field, index, value);
}

// Has one of the game's events happen to an entity or the room, as the tick that many from now begins. It
// replaces their timer for that event, and 0 ticks cancels it.
export function schedule(type: i32, entity: i32, ticks: i32): void {
  imports.schedule(type, entity, ticks);
}

// Of such a timer, or 0 if it is not set.
export function ticksLeft(type: i32, entity: i32): i32 {
  return imports.ticks_left(type, entity);
}

// The tick that is being made, from 1.
export function now(): f64 {
  return imports.now();
}

// Whether a client's predictor runs this hook. Leave to the server what a client can't judge, such as a hit.
export function isPredicting(): bool {
  return imports.is_predicting();
}

// Ticks a second.
export function tickRate(): i32 {
  return imports.tick_rate();
}

// The player's input for this tick.
export function readFrame(frame: Input): void {
  imports.read_frame(SCRATCH, 76);
  frame.load();
}

// Replaces it: to freeze or slow a player, or to steer a bot.
export function writeFrame(frame: Input): void {
  frame.store();
  imports.write_frame(SCRATCH, 76);
}

// Changes a player's or car's tuning for this tick alone. A player shrinks at once, and grows when there is
// room.
export function tune(entity: i32, property: i32, value: f64): void {
  imports.tune(entity, property, value);
}

// False if there is no such entity.
export function readEntity(id: i32, entity: Entity): bool {
  const result = imports.read_entity(id, SCRATCH, 240);
  entity.load();
  return result;
}

// The entity of that kind with the next id, or 0. Start after 0.
export function nextEntity(kind: i32, after: i32): i32 {
  return imports.next_entity(kind, after);
}

// Sweeps a sphere, or a ray if `radius` is 0, through the layers in `mask`. With `ticks_ago`, what the
// history holds is where it was as that tick ended.
export function cast(origin: Vec3, displacement: Vec3, radius: f64, mask: i32, ignore: i32, ticksAgo: i32, hit: Hit): bool {
  const result = imports.cast(origin.x, origin.y, origin.z, displacement.x, displacement.y, displacement.z, radius, mask, ignore, ticksAgo, SCRATCH, 64);
  hit.load();
  return result;
}

// Writes the lowest ids of what a sphere touches, 256 at most, and gives their count.
export function overlap(center: Vec3, radius: f64, mask: i32, ignore: i32, ticksAgo: i32, ids: StaticArray<i32>): i32 {
  return imports.overlap(center.x, center.y, center.z, radius, mask, ignore, ticksAgo, changetype<usize>(ids), ids.length * 4);
}

// One coordinate of it.
export function planetCenter(planet: i32, axis: i32): f64 {
  return imports.planet_center(planet, axis);
}

// From a planet's centre to its ground.
export function surfaceRadius(planet: i32, direction: Vec3): f64 {
  return imports.surface_radius(planet, direction.x, direction.y, direction.z);
}

// Applies a command at once, and gives the entity that it made or acted on. It gives 0 if that can't be done
// now: the entity is gone or in the wrong mode, the seat is taken, the world is full. A bad value is a trap.
export function command(type: i32, entity: i32, numbers: StaticArray<f64>): i32 {
  return imports.command(type, entity, changetype<usize>(numbers), numbers.length * 8);
}

// Begins the draft, the definition that `spawn` and `retune` take, as a copy of a template.
export function draftTemplate(template: i32): void {
  imports.draft_template(template);
}

// Begins it as a copy of an entity's. False if there is no such entity.
export function draftEntity(entity: i32): bool {
  return imports.draft_entity(entity);
}

// Changes one number of the draft.
export function setDraft(property: i32, value: f64): void {
  imports.set_draft(property, value);
}

// One number of an entity's definition, whatever `tune` has done, or 0 if it has none.
export function getProperty(entity: i32, property: i32): f64 {
  return imports.get_property(entity, property);
}

// The rest of the event that is being heard.
export function readEvent(event: Event): void {
  imports.read_event(SCRATCH, 72);
  event.load();
}

// Copies as much of its text as fits, and gives the whole size.
export function readEventText(text: StaticArray<u8>): i32 {
  return imports.read_event_text(changetype<usize>(text), text.length * 1);
}

// Makes one of the game's events. Its audience is told, and so is `on_event`.
export function emit(type: i32, entity: i32, other: i32, amount: f64, vector: Vec3, text: string): void {
  const textBytes = String.UTF8.encode(text);
  imports.emit(type, entity, other, amount, vector.x, vector.y, vector.z, changetype<usize>(textBytes), textBytes.byteLength);
}

// Writes a line for the developer, with the first `count` of the numbers. It changes no state.
export function print(text: string, count: i32, numbers: Vec3): void {
  const textBytes = String.UTF8.encode(text);
  imports.print(changetype<usize>(textBytes), textBytes.byteLength, count, numbers.x, numbers.y, numbers.z);
}

// Asks for one of a referee's commands that the simulation does not know, such as a colour or a kick. It is
// carried out as the tick ends, and is not predicted.
export function request(entity: i32, json: string): void {
  const jsonBytes = String.UTF8.encode(json);
  imports.request(entity, changetype<usize>(jsonBytes), jsonBytes.byteLength);
}

// From 0 up to 1. A client can work it out, so it keeps no secret.
export function random(): f64 {
  return imports.random();
}

// Of an angle.
export function sine(radians: f64): f64 {
  return imports.sine(radians);
}

// Of an angle.
export function cosine(radians: f64): f64 {
  return imports.cosine(radians);
}

// The angle of (x, y), from -π to π.
export function arcTangent(y: f64, x: f64): f64 {
  return imports.arc_tangent(y, x);
}

// Commands: each gives the entity that it made or acted on, or 0.

export function spawn(entity: i32, place: Place, velocity: Vec3, angularVelocity: Vec3, other: i32): i32 {
  return command(0, entity, [f64(place.type), place.position.x, place.position.y, place.position.z, place.rotation.x, place.rotation.y, place.rotation.z, place.rotation.w, f64(place.planet), place.latDeg, place.lonDeg, place.headingDeg, place.height, velocity.x, velocity.y, velocity.z, angularVelocity.x, angularVelocity.y, angularVelocity.z, f64(other)]);
}

export function despawn(entity: i32): i32 {
  return command(1, entity, []);
}

export function teleport(entity: i32, position: Place): i32 {
  return command(2, entity, [f64(position.type), position.position.x, position.position.y, position.position.z, position.rotation.x, position.rotation.y, position.rotation.z, position.rotation.w, f64(position.planet), position.latDeg, position.lonDeg, position.headingDeg, position.height]);
}

export function impulse(entity: i32, impulse: Vec3, point: Vec3): i32 {
  return command(3, entity, [impulse.x, impulse.y, impulse.z, point.x, point.y, point.z]);
}

export function setVelocity(entity: i32, velocity: Vec3, angularVelocity: Vec3): i32 {
  return command(4, entity, [velocity.x, velocity.y, velocity.z, angularVelocity.x, angularVelocity.y, angularVelocity.z]);
}

export function displace(entity: i32, displacement: Vec3, ticks: i32): i32 {
  return command(5, entity, [displacement.x, displacement.y, displacement.z, f64(ticks)]);
}

export function knockDown(entity: i32, impulse: Vec3, hold: bool): i32 {
  return command(6, entity, [impulse.x, impulse.y, impulse.z, f64(hold)]);
}

export function getUp(entity: i32): i32 {
  return command(7, entity, []);
}

export function seat(entity: i32, car: i32): i32 {
  return command(8, entity, [f64(car)]);
}

export function retune(entity: i32): i32 {
  return command(9, entity, []);
}

export function input(entity: i32, frame: Input): i32 {
  return command(10, entity, [f64(frame.entity), f64(frame.move[0]), f64(frame.move[1]), f64(frame.look[0]), f64(frame.look[1]), f64(frame.aim[0]), f64(frame.aim[1]), f64(frame.aim[2]), f64(frame.brake), f64(frame.buttons), f64(frame.lag), f64(frame.axes[0]), f64(frame.axes[1]), f64(frame.axes[2]), f64(frame.axes[3]), f64(frame.axes[4]), f64(frame.axes[5]), f64(frame.axes[6]), f64(frame.axes[7])]);
}

export function attach(entity: i32, to: i32, offset: Vec3, rotation: Quat): i32 {
  return command(11, entity, [f64(to), offset.x, offset.y, offset.z, rotation.x, rotation.y, rotation.z, rotation.w]);
}

export function detach(entity: i32): i32 {
  return command(12, entity, []);
}
