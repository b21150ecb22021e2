import type { Shape } from 'orrery-client';
import { Quaternion, type Vector3 } from 'three';
import { vector } from '../blend.js';

/** How far a shape reaches from its origin along a unit direction. A mesh is not measured. */
export function extentOf(
  { box, sphere, capsule, hull, compound }: Shape,
  direction: Vector3,
): number | undefined {
  if (box)
    return (
      (Math.abs(direction.x) * box[0] + Math.abs(direction.y) * box[1] + Math.abs(direction.z) * box[2]) / 2
    );
  if (capsule) return capsule[0] + Math.abs(direction.y) * (capsule[1] / 2 - capsule[0]);
  if (hull) return Math.max(...hull.map((point) => vector(point).dot(direction)));
  if (!compound) return sphere;
  return Math.max(
    ...compound.map(({ shape, position, rotation }) => {
      const turned = direction.clone().applyQuaternion(new Quaternion(...rotation).invert());
      return vector(position).dot(direction) + (extentOf(shape, turned) ?? 0);
    }),
  );
}
