import type { Entity, Pose } from 'orrery-client';
import { Quaternion, Vector3 } from 'three';
import { carried, turnBetween, vector } from '../blend.js';

/** An error falls to 1/e in this time. */
const FADE_SECONDS = 0.1;
/** A longer jump is shown as it is, since gliding would pass through things. */
const MAX_GLIDE_METRES = 8;
const NEGLIGIBLE = 1e-4;

/** Hides jumps in entities' poses by drawing each with an error that fades. */
export class Smoothing {
  private readonly errors = new Map<number, { offset: Vector3; turn: Quaternion }>();

  jump(id: number, from: Pose, to: Pose): void {
    const error = this.errors.get(id) ?? { offset: new Vector3(), turn: new Quaternion() };
    error.offset.add(vector(from.position).sub(vector(to.position)));
    error.turn.multiply(turnBetween(to, from));
    if (error.offset.length() < MAX_GLIDE_METRES) this.errors.set(id, error);
    else this.errors.delete(id);
  }

  fade(seconds: number): void {
    const kept = Math.exp(-seconds / FADE_SECONDS);
    const none = new Quaternion();
    for (const [id, { offset, turn }] of this.errors) {
      offset.multiplyScalar(kept);
      turn.slerp(none, 1 - kept);
      if (offset.length() + Math.hypot(turn.x, turn.y, turn.z) < NEGLIGIBLE) this.errors.delete(id);
    }
  }

  apply(entity: Entity): Entity {
    const error = this.errors.get(entity.id);
    return error ? carried(entity, error.offset, error.turn) : entity;
  }
}
