// Entities between two known states.
import type { Entity, Pose, Vec3, Wheel } from 'orrery-client';
import { MathUtils, Quaternion, Vector3 } from 'three';

/** A player's height goes with its pose, since the centre of one that crouches drops in the same tick. */
export type Sized = Entity & { height?: number };
export type Entities<E extends Entity = Sized> = Map<number, E>;

export const vector = (value: Vec3): Vector3 => new Vector3(...value);

export function byId(entities: Entity[]): Entities {
  return new Map(entities.map((entity) => [entity.id, entity]));
}

function mix(a: Vec3, b: Vec3, share: number): Vec3 {
  return vector(a).lerp(vector(b), share).toArray();
}

function mixPose(a: Pose, b: Pose, share: number): Pose {
  const { x, y, z, w } = new Quaternion(...a.rotation)
    .slerp(new Quaternion(...b.rotation), share)
    .normalize();
  return { position: mix(a.position, b.position, share), rotation: [x, y, z, w] };
}

function mixWheel(a: Wheel, b: Wheel, share: number): Wheel {
  const turned = MathUtils.euclideanModulo(b.spin - a.spin + Math.PI, 2 * Math.PI) - Math.PI;
  return {
    ...b,
    hub: mix(a.hub, b.hub, share),
    steer: MathUtils.lerp(a.steer, b.steer, share),
    spin: a.spin + turned * share,
  };
}

/** Whether it went farther than its speed explains, as in a teleport or a change of seat. */
function jumped(a: Entity, b: Entity, seconds: number): boolean {
  const speed = Math.max(Math.hypot(...a.velocity), Math.hypot(...b.velocity));
  return (
    a.mode !== b.mode || vector(a.position).distanceTo(vector(b.position)) > 1 + (2 * speed + 20) * seconds
  );
}

function mixEntity<E extends Sized>(a: E, b: E, share: number): E {
  const mixed = { ...b, ...mixPose(a, b, share), velocity: mix(a.velocity, b.velocity, share) };
  if (a.height && b.height) mixed.height = MathUtils.lerp(a.height, b.height, Math.min(share, 1));
  if (a.up && b.up) mixed.up = mix(a.up, b.up, share);
  if (a.camera && b.camera) {
    const position = mix(a.camera.position, b.camera.position, share);
    mixed.camera = { position, forward: mix(a.camera.forward, b.camera.forward, share) };
  }
  mixed.wheels = b.wheels?.map((wheel, i) => mixWheel(a.wheels?.[i] ?? wheel, wheel, share));
  mixed.bones = b.bones?.map((bone, i) => mixPose(a.bones?.[i] ?? bone, bone, share));
  return mixed;
}

/** The entities of `to`, a `share` of the way from where they were `seconds` earlier. */
export function blend<E extends Sized>(
  from: Entities<E>,
  to: Entities<E>,
  share: number,
  seconds: number,
): Entities<E> {
  const blended: Entities<E> = new Map();
  for (const [id, b] of to) {
    const a = from.get(id) ?? b;
    const still = a === b || (a.asleep && b.asleep);
    blended.set(id, still || jumped(a, b, seconds) ? b : mixEntity(a, b, share));
  }
  return blended;
}

/** The entity shifted by `offset`, with its bones and camera, and turned about its centre. */
export function carried<E extends Entity>(entity: E, offset: Vector3, turn: Quaternion): E {
  const shift = <P extends { position: Vec3 }>(part: P): P => {
    return { ...part, position: vector(part.position).add(offset).toArray() };
  };
  const { x, y, z, w } = new Quaternion(...entity.rotation).premultiply(turn);
  const camera = entity.camera && shift(entity.camera);
  return { ...shift(entity), rotation: [x, y, z, w], camera, bones: entity.bones?.map(shift) };
}

export function turnBetween(from: Pose, to: Pose): Quaternion {
  return new Quaternion(...to.rotation).multiply(new Quaternion(...from.rotation).invert()).normalize();
}

/** The entity as it would be if it were fixed to something that went from one pose to another. */
export function moved<E extends Entity>(entity: E, from: Pose, to: Pose): E {
  const turn = turnBetween(from, to);
  const arm = vector(entity.position).sub(vector(from.position));
  return carried(
    entity,
    arm.applyQuaternion(turn).add(vector(to.position)).sub(vector(entity.position)),
    turn,
  );
}
