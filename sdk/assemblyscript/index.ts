// All that rules written in AssemblyScript import. Declare fields at the top level, and export the hooks that
// the game needs under their own names, such as on_frame. Use `random`, as Math.random wants a clock.

import * as calls from './interface';
import { Entity, Place } from './interface';
import { Quat, Vec3 } from './math';

export * from './interface';
export * from './math';

export const ROOM: i32 = 0;
export const ALL_LAYERS: i32 = -1;
export const ZERO = new Vec3();
// For a command's vector that may be left out.
export const ABSENT = new Vec3(NaN);

// The bit of one of the scenario's `buttons`, counted from 0.
export function gameButton(index: i32): i32 {
  return 1 << (calls.FIRST_GAME_BUTTON_BIT + index);
}

// ---- Fields ----

export class NumberField {
  handle: i32;

  constructor(name: string, kinds: i32, audience: i32, initial: f64 = 0) {
    this.handle = calls.declareField(name, kinds, audience, calls.TYPE_NUMBER, 1, initial);
  }

  get(entity: i32): f64 {
    return calls.getAt(entity, this.handle, 0);
  }

  set(entity: i32, value: f64): void {
    calls.setAt(entity, this.handle, 0, value);
  }
}

// An int, a bool, an entity or a choice.
export class IntField {
  constructor(public handle: i32) {}

  static int(name: string, kinds: i32, audience: i32, initial: i32 = 0, count: i32 = 1): IntField {
    return new IntField(calls.declareField(name, kinds, audience, calls.TYPE_INT, count, initial));
  }

  static bool(name: string, kinds: i32, audience: i32): IntField {
    return new IntField(calls.declareField(name, kinds, audience, calls.TYPE_BOOL, 1, 0));
  }

  static entity(name: string, kinds: i32, audience: i32): IntField {
    return new IntField(calls.declareField(name, kinds, audience, calls.TYPE_ENTITY, 1, 0));
  }

  static choice(name: string, kinds: i32, audience: i32, choices: string): IntField {
    return new IntField(calls.declareChoice(name, kinds, audience, choices));
  }

  get(entity: i32, index: i32 = 0): i32 {
    return i32(calls.getAt(entity, this.handle, index));
  }

  set(entity: i32, value: i32, index: i32 = 0): void {
    calls.setAt(entity, this.handle, index, value);
  }

  // Gives the new value.
  increase(entity: i32, amount: i32): i32 {
    this.set(entity, this.get(entity) + amount);
    return this.get(entity);
  }
}

export class VectorField {
  handle: i32;

  constructor(name: string, kinds: i32, audience: i32) {
    this.handle = calls.declareField(name, kinds, audience, calls.TYPE_VECTOR, 3, 0);
  }

  get(entity: i32): Vec3 {
    const field = this.handle;
    return new Vec3(
      calls.getAt(entity, field, 0),
      calls.getAt(entity, field, 1),
      calls.getAt(entity, field, 2),
    );
  }

  set(entity: i32, value: Vec3): void {
    calls.setAt(entity, this.handle, 0, value.x);
    calls.setAt(entity, this.handle, 1, value.y);
    calls.setAt(entity, this.handle, 2, value.z);
  }
}

// The scenario's entity of that name.
export class Named {
  handle: i32;

  constructor(name: string) {
    this.handle = calls.declareNamed(name);
  }

  get id(): i32 {
    return i32(calls.getAt(ROOM, this.handle, 0));
  }
}

// ---- Entities and places ----

// Its `id` is 0 if there is none.
export function entityOf(id: i32): Entity {
  const entity = new Entity();
  calls.readEntity(id, entity);
  return entity;
}

export function entitiesOf(kind: i32): i32[] {
  const ids: i32[] = [];
  for (let id = calls.nextEntity(kind, 0); id != 0; id = calls.nextEntity(kind, id)) ids.push(id);
  return ids;
}

export function centerOfPlanet(planet: i32): Vec3 {
  return new Vec3(
    calls.planetCenter(planet, 0),
    calls.planetCenter(planet, 1),
    calls.planetCenter(planet, 2),
  );
}

export function upAt(planet: i32, position: Vec3): Vec3 {
  return position.sub(centerOfPlanet(planet)).unit();
}

// The point at that height over the planet's ground, straight above or below `position`.
export function aboveGround(planet: i32, position: Vec3, height: f64): Vec3 {
  const up = upAt(planet, position);
  return centerOfPlanet(planet).add(up.scale(calls.surfaceRadius(planet, up) + height));
}

function placeOf(type: i32, position: Vec3): Place {
  const place = new Place();
  place.type = type;
  place.position = position;
  return place;
}

// The next of the scenario's spawns.
export function atSpawn(): Place {
  return placeOf(calls.PLACE_ANYWHERE, ZERO);
}

export function atPosition(position: Vec3): Place {
  return placeOf(calls.PLACE_POSITION, position);
}

export function atPose(position: Vec3, rotation: Quat): Place {
  const place = placeOf(calls.PLACE_POSE, position);
  place.rotation = rotation;
  return place;
}

// Resting upright on the first planet.
export function onGround(latDeg: f64, lonDeg: f64, headingDeg: f64): Place {
  const place = placeOf(calls.PLACE_GROUND, ZERO);
  place.latDeg = latDeg;
  place.lonDeg = lonDeg;
  place.headingDeg = headingDeg;
  return place;
}

export function spawnFrom(template: i32, place: Place, velocity: Vec3 = ZERO): i32 {
  calls.draftTemplate(template);
  return calls.spawn(0, place, velocity, ZERO, 0);
}

// ---- Time, chance and events ----

export function ticksIn(seconds: f64): i32 {
  return i32(seconds * f64(calls.tickRate()) + 0.5);
}

export function tickSeconds(): f64 {
  return 1 / f64(calls.tickRate());
}

export function randomBetween(low: f64, high: f64): f64 {
  return low + (high - low) * calls.random();
}

export function announce(type: i32, entity: i32, other: i32 = 0, amount: f64 = 0): void {
  calls.emit(type, entity, other, amount, ZERO, '');
}

// Of the event that is being heard.
export function eventText(): string {
  const bytes = new StaticArray<u8>(calls.readEventText([]));
  calls.readEventText(bytes);
  return String.UTF8.decodeUnsafe(changetype<usize>(bytes), bytes.length);
}

export function printText(text: string): void {
  calls.print(text, 0, ZERO);
}

// Such as '#ff8800'.
export function setColor(entity: i32, color: string): void {
  calls.request(entity, `{"command":"set_looks","color":"${color}"}`);
}
