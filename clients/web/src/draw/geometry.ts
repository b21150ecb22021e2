// The surface that a shape collides with.
import type { Shape } from 'orrery-client';
import {
  BoxGeometry,
  BufferGeometry,
  CapsuleGeometry,
  Quaternion,
  SphereGeometry,
  type Vector3,
} from 'three';
import { ConvexGeometry } from 'three/addons/geometries/ConvexGeometry.js';
import { mergeGeometries } from 'three/addons/utils/BufferGeometryUtils.js';
import { vector } from '../blend.js';

function compoundGeometry(parts: NonNullable<Shape['compound']>): BufferGeometry {
  return mergeGeometries(
    parts.flatMap(({ shape, position, rotation }) => {
      const part = geometryOf(shape)?.deleteAttribute('uv');
      if (!part) return [];
      return (part.index ? part.toNonIndexed() : part)
        .applyQuaternion(new Quaternion(...rotation))
        .translate(...position);
    }),
  );
}

export function geometryOf({
  box,
  sphere,
  capsule,
  hull,
  compound,
  mesh,
}: Shape): BufferGeometry | undefined {
  if (box) return new BoxGeometry(...box);
  if (sphere) return new SphereGeometry(sphere, 32, 20);
  if (capsule) return new CapsuleGeometry(capsule[0], Math.max(capsule[1] - 2 * capsule[0], 0), 8, 20);
  if (hull) return new ConvexGeometry(hull.map(vector));
  if (compound) return compoundGeometry(compound);
  if (!mesh) return undefined;
  const indexed = new BufferGeometry().setFromPoints(mesh.points.map(vector)).setIndex(mesh.triangles.flat());
  const faceted = indexed.toNonIndexed();
  faceted.computeVertexNormals();
  return faceted;
}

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
