// Bodies, statics, platforms and zones.
import type { PropDefinition, Shape, Vec3 } from 'orrery-client';
import {
  BoxGeometry,
  BufferGeometry,
  CapsuleGeometry,
  type Color,
  DoubleSide,
  EdgesGeometry,
  Group,
  LineBasicMaterial,
  LineSegments,
  Mesh,
  MeshBasicMaterial,
  type Object3D,
  SphereGeometry,
  Vector3,
} from 'three';
import { ConvexGeometry } from 'three/addons/geometries/ConvexGeometry.js';
import { vector } from '../blend.js';
import { tiledMaterial } from './materials.js';
import { colorOf, type Model } from './model.js';
import { LIGHT, Parts } from './parts.js';

const WOODS = [0xd9a05b, 0xcf9250, 0xe2b06c];
const STONE = 0xf0e4cc;
const PLATFORM = 0xffb02e;
const ZONE = 0x58e0ff;

function geometryOf({ box, sphere, capsule, hull, mesh }: Shape): BufferGeometry | undefined {
  if (box) return new BoxGeometry(...box);
  if (sphere) return new SphereGeometry(sphere, 32, 20);
  if (capsule) return new CapsuleGeometry(capsule[0], Math.max(capsule[1] - 2 * capsule[0], 0), 8, 20);
  if (hull) return new ConvexGeometry(hull.map(vector));
  if (!mesh) return undefined;
  const indexed = new BufferGeometry().setFromPoints(mesh.points.map(vector)).setIndex(mesh.triangles.flat());
  const faceted = indexed.toNonIndexed();
  faceted.computeVertexNormals();
  return faceted;
}

/** Sunken panels in a frame of twelve battens. */
function crate(size: Vec3, color: Color): Mesh {
  const batten = 0.13 * Math.min(...size);
  const parts = new Parts().add(
    new BoxGeometry(
      ...vector(size)
        .subScalar(batten / 2)
        .toArray(),
    ),
    color,
  );
  const frame = color.clone().multiplyScalar(0.62);
  const reach = vector(size).subScalar(batten).multiplyScalar(0.5);
  size.forEach((length, axis) => {
    const bar = new Vector3().setScalar(batten).setComponent(axis, length - (axis ? 2 * batten : 0));
    for (const corner of [0, 1, 2, 3]) {
      const signs = new Vector3().setComponent((axis + 1) % 3, corner & 1 ? 1 : -1);
      const place = signs.setComponent((axis + 2) % 3, corner & 2 ? 1 : -1).multiply(reach);
      parts.add(new BoxGeometry(...bar.toArray()), frame, ...place.toArray());
    }
  });
  return parts.mesh();
}

/** Striped, so that it is seen to roll. */
function ball(radius: number, color: Color): Mesh {
  const parts = new Parts();
  for (let i = 0; i < 6; i++) {
    parts.add(new SphereGeometry(radius, 4, 16, (i * Math.PI) / 3, Math.PI / 3), i % 2 ? LIGHT : color);
  }
  return parts.mesh();
}

function zone(geometry: BufferGeometry, color: Color): Object3D {
  const veil = new MeshBasicMaterial({
    color,
    transparent: true,
    opacity: 0.13,
    depthWrite: false,
    side: DoubleSide,
  });
  const edges = new LineSegments(new EdgesGeometry(geometry, 30), new LineBasicMaterial({ color }));
  return new Group().add(new Mesh(geometry, veil), edges);
}

function build(definition: PropDefinition): Object3D {
  const { kind, id, shape = {} } = definition;
  if (kind === 'body' && shape.box) return crate(shape.box, colorOf(definition, WOODS[id % WOODS.length]));
  if (kind === 'body' && shape.sphere) return ball(shape.sphere, colorOf(definition));
  const geometry = geometryOf(shape);
  if (geometry && kind === 'zone') return zone(geometry, colorOf(definition, ZONE));
  if (geometry && kind === 'body') return new Parts().add(geometry, colorOf(definition)).mesh();
  if (!geometry || (kind !== 'static' && kind !== 'platform')) return new Group();
  return new Parts()
    .add(geometry, colorOf(definition, kind === 'static' ? STONE : PLATFORM))
    .mesh(tiledMaterial);
}

export function propModel(definition: PropDefinition): Model {
  return { root: build(definition) };
}
