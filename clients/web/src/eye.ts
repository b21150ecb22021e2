// Where the picture is taken from.
import type { Entity } from 'orrery-client';
import type { Vector3 } from 'three';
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
