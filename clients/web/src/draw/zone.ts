// Zones, drawn by what they do, and the beacon on a player's target.
import type { PropDefinition, Vec3 } from 'orrery-client';
import {
  BoxGeometry,
  type BufferGeometry,
  Color,
  CylinderGeometry,
  DoubleSide,
  EdgesGeometry,
  FrontSide,
  Group,
  LineBasicMaterial,
  LineSegments,
  type Material,
  Mesh,
  MeshBasicMaterial,
  type Object3D,
  PlaneGeometry,
  Vector3,
} from 'three';
import { vector } from '../blend.js';
import { colorOf } from './model.js';
import { DARK, LIGHT, Parts, roundedBox } from './parts.js';
import { shaded } from './shading.js';

const ZONE = 0x58e0ff;
const BEACON = 0xffd23d;
const BEACON_HEIGHT = 80;
const UP = new Vector3(0, 1, 0);

/** Denser at its outline, with bands that travel along `flow`. It thins out near the eye, which often passes through. */
function veil(color: Color, opacity: number, flow: Vector3): Material {
  return shaded(
    new MeshBasicMaterial({ color, opacity, transparent: true, depthWrite: false, side: DoubleSide }),
    {
      uniforms: { flow: { value: flow } },
      vertex: 'facing = mat3(modelMatrix) * normal;',
      fragmentHead: 'uniform vec3 flow;',
      paint: `
      float outline = 1.0 - abs(dot(normalize(facing), normalize(ray)));
      float band = length(flow) * pow(0.5 + 0.5 * sin(9.0 * dot(spot, flow) - 7.0 * time), 4.0);
      diffuseColor.a *= (0.5 + 2.5 * outline * outline * outline + 1.2 * band) * smoothstep(0.3, 2.5, length(ray));
      diffuseColor.rgb += 0.3 * outline * outline * outline;`,
    },
  );
}

/** Three chevrons that point along `flow`. */
function arrow(color: Color, flow: Vector3, size: number): Mesh {
  const parts = new Parts();
  for (const i of [-1, 0, 1]) {
    for (const side of [-1, 1]) {
      const bar = new BoxGeometry(0.42, 0.1, 0.1).translate(-0.16 * side, 0, 0).rotateZ(0.7 * side);
      parts.add(bar, color.clone().lerp(new Color(LIGHT), 0.3 + 0.3 * i), 0, 0.1 + 0.24 * i, 0);
    }
  }
  const mesh = parts.mesh();
  mesh.quaternion.setFromUnitVectors(UP, flow);
  mesh.scale.setScalar(size);
  return mesh;
}

/** An arch to pass through along Z. Its posts go below the box, to meet a curved ground. */
function gate([width, height]: Vec3, color: Color): Object3D {
  const squares = Math.min(Math.max(Math.round(width / 0.45), 1), 200);
  const side = width / squares;
  const frame = new Parts()
    .pair(new CylinderGeometry(0.2, 0.26, height + 2.3, 12), color, width / 2, -0.85, 0)
    .add(roundedBox(width + 0.7, 0.3, 0.5, 0.12), color, 0, height / 2 + 0.3, 0);
  for (let i = 0; i < 2 * squares; i++) {
    const [column, row] = [i >> 1, i & 1];
    const [x, y] = [(column + 0.5) * side - width / 2, height / 2 - 0.05 - 0.4 * row];
    frame.add(new BoxGeometry(side, 0.4, 0.06), (column + row) % 2 ? DARK : LIGHT, x, y, 0);
  }
  return new Group().add(frame.mesh(), new Mesh(new PlaneGeometry(width, height), veil(color, 0.12, UP)));
}

export function zoneModel(definition: PropDefinition, geometry: BufferGeometry): Object3D {
  const { appearance, shape, launch = [0, 0, 0], boost = [0, 0, 0], gravity = 'unchanged' } = definition;
  const color = colorOf(definition, ZONE);
  if (appearance?.style === 'gate' && shape?.box) return gate(shape.box, color);
  const flow = vector(launch.some(Boolean) ? launch : boost).normalize();
  // Gravity zones are large, and one lives inside them, so they are faint unless they have a colour of their own.
  const faint = gravity !== 'unchanged' && !definition.color;
  const mesh = new Mesh(geometry, veil(color, faint ? 0.04 : 0.24, flow));
  if (faint) mesh.material.side = FrontSide;
  const lines = new LineBasicMaterial({ color, transparent: true, opacity: faint ? 0.25 : 0.9 });
  const root = new Group().add(mesh, new LineSegments(new EdgesGeometry(geometry, 30), lines));
  geometry.computeBoundingSphere();
  return flow.lengthSq() > 0 ? root.add(arrow(color, flow, geometry.boundingSphere?.radius ?? 1)) : root;
}

/** A pillar of light along +Y, tall enough to show over a horizon. */
export function beacon(): Mesh {
  const pillar = new CylinderGeometry(0.9, 0.3, BEACON_HEIGHT, 16, 1, true).translate(
    0,
    BEACON_HEIGHT / 2,
    0,
  );
  const material = new MeshBasicMaterial({
    color: BEACON,
    transparent: true,
    depthWrite: false,
    toneMapped: false,
  });
  const paint = `
    diffuseColor.a *= (0.75 + 0.15 * sin(spot.y - 5.0 * time)) * (1.0 - spot.y / ${BEACON_HEIGHT}.0)
      * smoothstep(0.0, 2.0, spot.y) * smoothstep(2.0, 8.0, length(ray));`;
  return new Mesh(pillar, shaded(material, { paint }));
}
