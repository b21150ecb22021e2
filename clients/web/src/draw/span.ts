import type { Definition, Pose, PropDefinition, Vec3, World } from 'orrery-client';
import { CylinderGeometry, Group, Mesh, MeshLambertMaterial, Quaternion, Vector3 } from 'three';
import type { Entities } from '../blend.js';
import { colorOf, type Model } from './model.js';

const PIECES = 12;
const RADIUS = 0.03;
const HEMP = 0xc9a66b;
const STEEL = 0x8a94a3;
const Y = new Vector3(0, 1, 0);

/** Whether its pose is in its definition, and not in snapshots. */
export function isFixed({ kind }: Definition): boolean {
  return kind === 'static' || kind === 'zone';
}

export function isSpan(definition: Definition): definition is PropDefinition & { type: 'distance' } {
  return definition.kind === 'joint' && definition.type === 'distance';
}

function anchorOn({ position, rotation }: Pose, offset: Vec3 = [0, 0, 0]): Vector3 {
  return new Vector3(...offset).applyQuaternion(new Quaternion(...rotation)).add(new Vector3(...position));
}

function downAt(point: Vector3, world: World): Vector3 {
  const ways = world.scenario.planets.map(({ center, radius }) => {
    const way = new Vector3(...center).sub(point);
    return { way, height: way.length() - radius };
  });
  return ways.reduce((a, b) => (b.height < a.height ? b : a)).way.normalize();
}

/** A `distance` joint, as straight pieces from one anchor to the other. A slack rope sags. */
export class SpanModel implements Model {
  readonly root = new Group();

  constructor(definition: PropDefinition) {
    const geometry = new CylinderGeometry(RADIUS, RADIUS, 1, 6).translate(0, 0.5, 0);
    const material = new MeshLambertMaterial({ color: colorOf(definition, definition.rope ? HEMP : STEEL) });
    for (let i = 0; i < PIECES; i++) this.root.add(new Mesh(geometry, material));
  }

  /** It is hidden while an end is out of view. */
  stretch(definition: PropDefinition, world: World, entities: Entities): void {
    const [from, to] = [definition.anchor, definition.other_anchor].map((offset, end) => {
      const id = definition.between?.[end];
      if (!id) return anchorOn(definition);
      const held = world.definitions.get(id);
      const pose = held && isFixed(held) ? held : entities.get(id);
      return pose && anchorOn(pose, offset);
    });
    this.root.visible = Boolean(from && to) && definition.appearance?.style !== 'hidden';
    if (!from || !to) return;
    this.root.position.copy(from);
    this.root.quaternion.identity();
    const chord = to.sub(from);
    const slack = definition.rope ? Math.max((definition.length ?? 0) ** 2 - chord.lengthSq(), 0) : 0;
    // About the depth of a parabola with the rope's length.
    const sag = downAt(from, world).multiplyScalar(0.45 * Math.sqrt(slack));
    const pointAt = (t: number): Vector3 =>
      chord
        .clone()
        .multiplyScalar(t)
        .addScaledVector(sag, 4 * t * (1 - t));
    this.root.children.forEach((piece, i) => {
      const step = pointAt((i + 1) / PIECES).sub(piece.position.copy(pointAt(i / PIECES)));
      piece.scale.y = step.length();
      piece.quaternion.setFromUnitVectors(Y, step.normalize());
    });
  }
}
