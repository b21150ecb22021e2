import type { CarDefinition, Entity } from 'orrery-client';
import {
  BoxGeometry,
  type Color,
  CylinderGeometry,
  ExtrudeGeometry,
  Group,
  type Mesh,
  Shape,
  TorusGeometry,
  Vector2,
  Vector3,
} from 'three';
import { glowMaterial } from './materials.js';
import type { Mesher } from './mesher.js';
import { colorOf, type Model } from './model.js';
import { DARK, LIGHT, Parts, roundedBox, shared } from './parts.js';

const STEEL = 0x9aa3b5;
const SPRING = 0xffc53d;

/** A side view, as (z, y) in the unit chassis, drawn out to a width. */
function slab(width: number, outline: [number, number][]): ExtrudeGeometry {
  const shape = new Shape(outline.map(([z, y]) => new Vector2(z, y)));
  const options = { depth: width, bevelSize: 0.012, bevelThickness: 0.03, bevelSegments: 2 };
  return new ExtrudeGeometry(shape, options).translate(0, 0, -width / 2).rotateY(-Math.PI / 2);
}

/** An open buggy that fills a chassis of 1 × 1 × 1, with its nose toward -Z. */
function bodywork(color: Color): Mesh {
  const hood: [number, number][] = [
    [-0.48, -0.3],
    [-0.48, 0.02],
    [-0.36, 0.28],
    [-0.11, 0.5],
    [-0.08, -0.3],
  ];
  const tail: [number, number][] = [
    [0.15, -0.3],
    [0.17, 0.5],
    [0.4, 0.42],
    [0.48, 0.15],
    [0.47, -0.3],
  ];
  const sill: [number, number][] = [
    [-0.18, -0.42],
    [-0.15, 0.15],
    [0.15, 0.3],
    [0.19, -0.42],
  ];
  return new Parts()
    .add(new BoxGeometry(0.56, 0.3, 0.94), DARK, 0, -0.35, 0)
    .add(slab(0.54, hood), color)
    .add(slab(0.54, tail), color)
    .add(slab(0.08, hood), LIGHT, 0, 0.012, -0.002)
    .add(slab(0.08, tail), LIGHT, 0, 0.012, 0.002)
    .pair(slab(0.15, sill), color, 0.37, 0, 0)
    .add(new BoxGeometry(0.92, 0.2, 0.035), DARK, 0, -0.3, -0.485)
    .add(new BoxGeometry(0.92, 0.2, 0.035), DARK, 0, -0.3, 0.485)
    .pair(new BoxGeometry(0.025, 0.5, 0.04), DARK, 0.2, 0.6, 0.43)
    .add(new BoxGeometry(0.86, 0.06, 0.1), color, 0, 0.86, 0.44)
    .pair(new BoxGeometry(0.02, 0.26, 0.115), LIGHT, 0.43, 0.86, 0.44)
    .mesh();
}

function lamps(): Mesh {
  return new Parts()
    .pair(new BoxGeometry(0.13, 0.16, 0.02), 0xfff6c8, 0.19, -0.06, -0.487)
    .pair(new BoxGeometry(0.15, 0.14, 0.02), 0xff3030, 0.18, 0.04, 0.483)
    .mesh(glowMaterial);
}

function cockpit(size: Vector3): Mesh {
  const parts = new Parts().add(roundedBox(0.55, 0.55, 0.12, 0.05), DARK, 0, size.y * 0.3, size.z * 0.135);
  const at = (x: number, y: number, z: number): Vector3 =>
    new Vector3(x * size.x, size.y / 2 + y, z * size.z);
  for (const side of [-1, 1]) {
    const top = at(0.2 * side, 0.62, 0.17);
    parts
      .tube(at(0.28 * side, -0.1, 0.15), top, 0.035, STEEL)
      .tube(top, at(0.24 * side, -0.1, 0.34), 0.03, STEEL);
  }
  parts.tube(at(-0.2, 0.62, 0.17), at(0.2, 0.62, 0.17), 0.035, STEEL);
  return parts
    .add(new TorusGeometry(0.15, 0.025, 6, 16).rotateX(-0.4), DARK, ...at(0, 0.05, -0.06).toArray())
    .mesh();
}

function buggy(size: Vector3, color: Color): Group {
  const shell = shared(['shell', color], () => new Group().add(bodywork(color), lamps()));
  shell.scale.copy(size);
  return new Group().add(
    shell,
    shared(['cockpit', size], () => cockpit(size)),
  );
}

/** Its axle is X. Tread and spokes make its spin plain to see. */
function wheel(radius: number): Mesh {
  const width = 0.85 * radius;
  const disc = (share: number, length: number): CylinderGeometry =>
    new CylinderGeometry(share * radius, share * radius, length, 20).rotateZ(Math.PI / 2);
  const parts = new Parts()
    .add(disc(0.95, width), 0x22242c)
    .add(disc(0.58, width * 1.04), LIGHT)
    .add(disc(0.16, width * 1.2), SPRING);
  for (let i = 0; i < 12; i++) {
    const block = new BoxGeometry(width * 0.55, radius * 0.12, radius * 0.3);
    parts.add(
      block.translate(width * (i % 2 ? 0.25 : -0.25), radius * 0.93, 0).rotateX((i * Math.PI) / 6),
      0x33363f,
    );
    if (i % 4 > 0) continue;
    const slot = new BoxGeometry(width * 1.08, radius * 0.26, radius * 0.26);
    parts.add(slot.translate(0, radius * 0.36, 0).rotateX((i * Math.PI) / 6), DARK);
  }
  return parts.mesh();
}

/** A coil over a damper, from the origin to 1 along Z. */
function spring(): Mesh {
  const parts = new Parts().tube(new Vector3(), new Vector3(0, 0, 1), 0.028, STEEL);
  for (let turn = 1; turn <= 5; turn++)
    parts.add(new TorusGeometry(0.06, 0.018, 5, 10).scale(1, 1, 2), SPRING, 0, 0, turn / 7);
  return parts.mesh();
}

/** Where a seated player's centre is drawn, in the chassis's axes. */
export function seatOf({ tuning }: CarDefinition, seat: number): Vector3 {
  const offset = tuning.seats?.[seat];
  if (offset) return new Vector3(...offset);
  return new Vector3(0, tuning.size[1] / 2 + 0.05, tuning.size[2] * 0.04);
}

export class CarModel implements Model {
  readonly root = new Group();
  private readonly corners: { wheel: Mesh; spring: Mesh }[];
  private readonly size: Vector3;

  constructor(definition: CarDefinition, mesher: Mesher) {
    const color = colorOf(definition);
    const radius = definition.tuning.wheel_radius;
    this.size = new Vector3(...definition.tuning.size);
    const chassis = definition.shape?.compound && mesher.shape(definition.shape).geometry;
    this.corners = [0, 1, 2, 3].map(() => ({
      wheel: shared(['wheel', radius], () => wheel(radius)),
      spring: shared(['spring'], spring),
    }));
    this.root.add(
      chassis ? new Parts().add(chassis, color).mesh() : buggy(this.size, color),
      ...this.corners.flatMap((corner) => [corner.wheel, corner.spring]),
    );
  }

  animate({ wheels = [] }: Entity): void {
    wheels.forEach(({ hub, steer, spin }, i) => {
      const corner = this.corners[i];
      if (!corner) return;
      corner.wheel.position.fromArray(hub);
      corner.wheel.rotation.set(-spin, -steer, 0, 'YXZ');
      const mount = corner.spring.position.set(
        Math.sign(hub[0]) * 0.28 * this.size.x,
        0.3 * this.size.y,
        hub[2],
      );
      const along = corner.wheel.position.clone().sub(mount);
      corner.spring.scale.z = along.length();
      corner.spring.quaternion.setFromUnitVectors(new Vector3(0, 0, 1), along.normalize());
    });
  }
}
