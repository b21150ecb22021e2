// Where the picture is taken from.
import type { CameraTuning, Entity } from 'orrery-client';
import { MathUtils, Quaternion, Vector3 } from 'three';
import { vector } from './blend.js';

export interface Eye {
  position: Vector3;
  forward: Vector3;
  up: Vector3;
}

export function playerEye(player: Entity | undefined): Eye | undefined {
  if (!player?.camera || !player.up) return undefined;
  const { position, forward } = player.camera;
  return {
    position: vector(position),
    forward: vector(forward).normalize(),
    up: vector(player.up).normalize(),
  };
}

export function pitchOf({ forward, up }: Eye): number {
  return Math.asin(MathUtils.clamp(forward.dot(up), -1, 1));
}

/** Swings the eye about `pivot`: to the right by `turn`, and to `pitch` as far as the limits allow. */
export function swing(eye: Eye, pivot: Vector3, turn: number, pitch: number, limits: CameraTuning): void {
  const allowed = MathUtils.clamp(
    pitch,
    limits.min_pitch_deg * MathUtils.DEG2RAD,
    limits.max_pitch_deg * MathUtils.DEG2RAD,
  );
  const right = eye.forward.clone().cross(eye.up).normalize();
  const rotation = new Quaternion().setFromAxisAngle(eye.up, -turn);
  rotation.multiply(new Quaternion().setFromAxisAngle(right, allowed - pitchOf(eye)));
  eye.forward.applyQuaternion(rotation).normalize();
  eye.position.sub(pivot).applyQuaternion(rotation).add(pivot);
}
