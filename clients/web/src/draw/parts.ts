import {
  type BufferGeometry,
  Color,
  type ColorRepresentation,
  CylinderGeometry,
  Float32BufferAttribute,
  type Material,
  Mesh,
  type Object3D,
  Quaternion,
  Vector3,
} from 'three';
import { RoundedBoxGeometry } from 'three/addons/geometries/RoundedBoxGeometry.js';
import { mergeGeometries } from 'three/addons/utils/BufferGeometryUtils.js';
import { paintMaterial } from './materials.js';

export const DARK = 0x252a3a;
export const LIGHT = 0xf2f0ea;
const MAX_ORIGINALS = 1024;

const originals = new Map<string, Object3D>();

/** Gathers coloured shapes into one mesh, which costs one draw call. */
export class Parts {
  private readonly geometries: BufferGeometry[] = [];

  add(shape: BufferGeometry, color: ColorRepresentation, x = 0, y = 0, z = 0): this {
    const geometry = (shape.index ? shape.toNonIndexed() : shape).deleteAttribute('uv').translate(x, y, z);
    const colors = new Float32BufferAttribute(3 * geometry.getAttribute('position').count, 3);
    const { r, g, b } = new Color(color);
    for (let i = 0; i < colors.count; i++) colors.setXYZ(i, r, g, b);
    this.geometries.push(geometry.setAttribute('color', colors));
    return this;
  }

  /** Adds the shape at `x` and at `-x`. */
  pair(shape: BufferGeometry, color: ColorRepresentation, x: number, y: number, z: number): this {
    return this.add(shape.clone(), color, -x, y, z).add(shape, color, x, y, z);
  }

  tube(from: Vector3, to: Vector3, radius: number, color: ColorRepresentation): this {
    const along = to.clone().sub(from);
    const shape = new CylinderGeometry(radius, radius, along.length() + radius, 8);
    shape.applyQuaternion(new Quaternion().setFromUnitVectors(new Vector3(0, 1, 0), along.normalize()));
    return this.add(shape, color, ...from.clone().lerp(to, 0.5).toArray());
  }

  mesh(material: Material = paintMaterial): Mesh {
    const mesh = new Mesh(mergeGeometries(this.geometries), material);
    mesh.castShadow = mesh.receiveShadow = true;
    return mesh;
  }
}

export function roundedBox(width: number, height: number, depth: number, radius: number): BufferGeometry {
  return new RoundedBoxGeometry(width, height, depth, 2, radius);
}

/** A copy of what `build` gave for this key. Copies share their geometry, so a crowd is quick to make. */
export function shared<T extends Object3D>(key: unknown[], build: () => T): T {
  const text = JSON.stringify(key);
  if (originals.size >= MAX_ORIGINALS) originals.clear();
  const original = originals.get(text) ?? build();
  originals.set(text, original);
  return original.clone() as T;
}
