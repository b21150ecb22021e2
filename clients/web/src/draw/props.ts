// Bodies, statics, platforms and zones.
import type { PropDefinition, Shape, Vec3 } from 'orrery-client';
import {
  BoxGeometry,
  Color,
  CylinderGeometry,
  Group,
  IcosahedronGeometry,
  LOD,
  type Material,
  type Mesh,
  type Object3D,
  SphereGeometry,
  Vector3,
} from 'three';
import { RoundedBoxGeometry } from 'three/addons/geometries/RoundedBoxGeometry.js';
import { vector } from '../blend.js';
import { matteMaterial, tiledMaterial } from './materials.js';
import { MESH_LEVELS, type Mesher } from './mesher.js';
import { colorOf, type Model } from './model.js';
import { LIGHT, Parts, shared } from './parts.js';
import { zoneModel } from './zone.js';

const WOODS = [0xeab670, 0xe0a662, 0xf2c684];
const STONE = 0xf0e4cc;
const PLATFORM = 0xffb02e;
const BARK = 0x8a5a3a;
const LEAVES = 0x3f9f4f;
/** A mesh with fewer triangles gets no coarser level. */
const FEW_TRIANGLES = 600;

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
  return parts.mesh(matteMaterial);
}

/** Striped, so that it is seen to roll. */
function ball(radius: number, color: Color): Mesh {
  const parts = new Parts();
  for (let i = 0; i < 6; i++) {
    parts.add(new SphereGeometry(radius, 4, 16, (i * Math.PI) / 3, Math.PI / 3), i % 2 ? LIGHT : color);
  }
  return parts.mesh();
}

/** Darker sides and bright edges keep steps apart in any light. */
function block(size: Vec3, color: Color): Mesh {
  const bevel = Math.min(0.04, 0.1 * Math.min(...size));
  const mesh = new Parts().add(new RoundedBoxGeometry(...size, 1, bevel), color).mesh(tiledMaterial);
  const [normals, colors] = [mesh.geometry.getAttribute('normal'), mesh.geometry.getAttribute('color')];
  for (let i = 0; i < normals.count; i++) {
    const lean = new Vector3().fromBufferAttribute(normals, i).toArray().map(Math.abs);
    const { r, g, b } = color
      .clone()
      .multiplyScalar(Math.max(...lean) < 0.99 ? 1.5 : 0.75 + 0.4 * (lean[1] ?? 0));
    colors.setXYZ(i, r, g, b);
  }
  return mesh;
}

/** The capsule is the trunk, and all that is solid. */
function tree([radius, height]: [number, number], leaves: Color): Mesh {
  const parts = new Parts().add(new CylinderGeometry(0.8 * radius, 1.15 * radius, height, 9), BARK);
  const crown = 0.3 * height;
  for (let i = 0; i < 6; i++) {
    const [out, size, rise] = i === 0 ? [0, 1, 0.75] : [0.8, 0.6 + 0.07 * (i % 3), 0.2 + 0.25 * (i % 2)];
    const clump = new IcosahedronGeometry(size * crown, 1).translate(
      out * crown,
      height / 2 + rise * crown,
      0,
    );
    clump.rotateY(1.26 * i).computeVertexNormals();
    parts.add(clump, leaves.clone().multiplyScalar(0.75 + 0.6 * rise));
  }
  return parts.mesh(matteMaterial);
}

/** The looks of the commonest shapes, which are worth sharing. */
function primitive(definition: PropDefinition, solid: Color): Mesh | undefined {
  const { kind, id, appearance, shape: { box, sphere, capsule } = {} } = definition;
  const made = <S>(build: (size: S, color: Color) => Mesh, size: S, color: Color): Mesh =>
    shared([build.name, size, color], () => build(size, color));
  if (appearance?.style === 'tree' && capsule) return made(tree, capsule, colorOf(definition, LEAVES));
  if (kind !== 'body') return box && appearance?.style !== 'plain' ? made(block, box, solid) : undefined;
  if (box) return made(crate, box, colorOf(definition, WOODS[id % WOODS.length]));
  return sphere ? made(ball, sphere, solid) : undefined;
}

function withLevels(mesher: Mesher, shape: Shape, color: Color, material: Material): LOD {
  const levels = new LOD();
  for (let level = 0, last = Infinity; level < MESH_LEVELS && last > FEW_TRIANGLES; level++) {
    const { geometry, distance } = mesher.shape(shape, level);
    const triangles = (geometry.index?.count ?? 0) / 3;
    if (triangles === last) continue;
    last = triangles;
    // The distance is to the surface, and three.js measures to the origin.
    geometry.computeBoundingSphere();
    const reach = (geometry.boundingSphere?.center.length() ?? 0) + (geometry.boundingSphere?.radius ?? 0);
    levels.addLevel(new Parts().add(geometry, color).mesh(material), level && distance + reach, 0.1);
  }
  return levels;
}

function build(definition: PropDefinition, mesher: Mesher): Object3D | undefined {
  const { kind, appearance, shape } = definition;
  if (!shape || appearance?.style === 'hidden') return undefined;
  const color = colorOf(definition, kind === 'body' ? undefined : kind === 'static' ? STONE : PLATFORM);
  const common = kind !== 'zone' && primitive(definition, color);
  if (common) return common;
  if (kind === 'zone') return zoneModel(definition, mesher.shape(shape).geometry);
  const plain = kind === 'body' || appearance?.style === 'plain';
  return withLevels(mesher, shape, color, plain ? matteMaterial : tiledMaterial);
}

export function propModel(definition: PropDefinition, mesher: Mesher): Model {
  return { root: build(definition, mesher) ?? new Group() };
}
