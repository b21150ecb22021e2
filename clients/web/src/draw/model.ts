import type { Definition, Entity } from 'orrery-client';
import { Color, type Object3D } from 'three';

/** How one entity is drawn. The cast places `root` at the entity's pose. */
export interface Model {
  readonly root: Object3D;
  /** Moves its parts; `elapsed` is the game's seconds since the last call. */
  animate?(entity: Entity, elapsed: number): void;
}

const PALETTE = [0xff6b4a, 0x3fa9f5, 0xffc53d, 0xa06bf0, 0x20c9a6, 0xff6fae, 0x5468ff, 0xff9430];

/** The scenario's colour for it, or else `fallback`, or else one picked by its id. */
export function colorOf({ id, color }: Definition, fallback?: number): Color {
  return new Color(color ?? fallback ?? PALETTE[id % PALETTE.length]);
}
