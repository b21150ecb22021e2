import type { Bone, Entity, PlayerDefinition } from 'orrery-client';
import {
  CapsuleGeometry,
  type Color,
  CylinderGeometry,
  Group,
  MathUtils,
  type Mesh,
  Quaternion,
  SphereGeometry,
} from 'three';
import { type Sized, vector } from '../blend.js';
import { glowMaterial } from './materials.js';
import { colorOf, type Model } from './model.js';
import { DARK, LIGHT, Parts, roundedBox, shared } from './parts.js';

const STRIDE_RADIANS_PER_METRE = 3.4;
const EASING_RATE = 13;
const BLINK_SECONDS = 3.7;

/** Of radius 1, facing -Z. */
function helmet(color: Color): Mesh {
  return new Parts()
    .add(new SphereGeometry(1, 24, 16), LIGHT)
    .add(new SphereGeometry(1, 20, 12).scale(0.8, 0.6, 0.62), 0x141a33, 0, 0, -0.46)
    .pair(new CylinderGeometry(0.3, 0.3, 0.25, 14).rotateZ(Math.PI / 2), color, 0.95, 0, 0)
    .add(new SphereGeometry(1.02, 4, 16, Math.PI / 2 - 0.22, 0.44, 0, 2.2), color)
    .add(new CylinderGeometry(0.03, 0.03, 0.7, 5), DARK, 1.02, 0.6, 0)
    .add(new SphereGeometry(0.12, 8, 6), color, 1.02, 1, 0)
    .mesh();
}

function eyePair(): Mesh {
  const eye = new CapsuleGeometry(0.1, 0.17, 4, 8).scale(1, 1, 0.5);
  return new Parts().pair(eye, 0x8ff3ff, 0.27, 0.02, -1.02).mesh(glowMaterial);
}

function torso(color: Color): Mesh {
  return new Parts()
    .add(new CapsuleGeometry(0.17, 0.1, 6, 16), color, 0, -0.08, 0)
    .add(new CylinderGeometry(0.176, 0.17, 0.045, 16), DARK, 0, -0.17, 0)
    .add(roundedBox(0.14, 0.09, 0.06, 0.02), LIGHT, 0, -0.05, -0.155)
    .add(roundedBox(0.26, 0.25, 0.13, 0.04), LIGHT, 0, -0.06, 0.2)
    .add(roundedBox(0.19, 0.1, 0.04, 0.015), color, 0, -0.02, 0.26)
    .pair(new CylinderGeometry(0.022, 0.022, 0.03, 8).rotateX(Math.PI / 2), DARK, 0.055, -0.125, 0.26)
    .mesh();
}

/** A limb hangs from its joint at the origin. */
function sleeve(color: Color): Parts {
  return new Parts().add(new CapsuleGeometry(0.052, 0.12, 4, 10), color, 0, -0.07, 0);
}

function arm(color: Color): Mesh {
  return sleeve(color)
    .add(new SphereGeometry(0.062, 10, 8), LIGHT, 0, -0.19, 0)
    .mesh();
}

function leg(color: Color): Mesh {
  return sleeve(color)
    .add(roundedBox(0.13, 0.1, 0.19, 0.04), DARK, 0, -0.21, -0.025)
    .mesh();
}

function part(build: (color: Color) => Mesh, color: Color, x = 0, y = 0): Mesh {
  return shared([build.name, color], () => build(color))
    .translateX(x)
    .translateY(y);
}

/** Bones are slimmer than the suit, so they are drawn fatter, or it would seem to deflate in a fall. */
function bonePart({ name, radius, height }: Bone, color: Color): Mesh {
  if (name === 'head') {
    const head = part(helmet, color).add(part(eyePair, color));
    head.scale.setScalar(2.1 * radius);
    return head;
  }
  const capsule = new CapsuleGeometry(1.25 * radius, Math.max(height - 2 * radius, 0), 4, 10);
  return new Parts()
    .add(capsule, name.endsWith('shin') ? DARK : name.endsWith('forearm') ? LIGHT : color)
    .mesh();
}

/** An astronaut. It is built 1 m tall and 0.3 m in radius, and scaled to the player's capsule. */
export class PlayerModel implements Model {
  readonly root = new Group();
  private readonly figure = new Group();
  private readonly ragdoll = new Group();
  private readonly arms: Mesh[];
  private readonly legs: Mesh[];
  private readonly eyes: Mesh;
  private stride = 0;
  private pace = 0;
  private airborne = 0;
  private age: number;

  constructor(private readonly definition: PlayerDefinition) {
    const color = colorOf(definition);
    this.eyes = part(eyePair, color);
    const head = part(helmet, color, 0, 0.265).add(this.eyes);
    head.scale.setScalar(0.235);
    this.arms = [-1, 1].map((side) => part(arm, color, 0.19 * side));
    this.legs = [-1, 1].map((side) => part(leg, color, 0.085 * side, -0.24));
    this.age = definition.id;
    const { radius, height } = definition.tuning;
    this.figure
      .add(head, part(torso, color), ...this.arms, ...this.legs)
      .scale.set(radius / 0.3, height, radius / 0.3);
    this.root.add(this.figure, this.ragdoll);
  }

  animate(entity: Sized, elapsed: number): void {
    this.ragdoll.visible = entity.mode === 'ragdoll';
    this.figure.visible = !this.ragdoll.visible;
    if (this.ragdoll.visible) return this.sprawl(entity);
    this.figure.scale.y = entity.height ?? this.definition.tuning.height;
    const seated = entity.mode === 'driving';
    const own = vector(entity.velocity).applyQuaternion(new Quaternion(...entity.rotation).invert());
    const speed = entity.grounded && !seated ? Math.hypot(own.x, own.z) : 0;
    this.age += elapsed;
    this.stride += Math.min(speed, 8) * STRIDE_RADIANS_PER_METRE * elapsed;
    // In a paused replay there is no time to ease in.
    const easing = elapsed > 0 ? 1 - Math.exp(-EASING_RATE * elapsed) : 1;
    this.pace = MathUtils.lerp(this.pace, Math.min(speed / 4, 1), easing);
    this.airborne = MathUtils.lerp(this.airborne, entity.grounded || seated ? 0 : 1, easing);
    this.eyes.scale.y = this.age % BLINK_SECONDS < 0.12 ? 0.15 : 1;
    this.pose(seated);
  }

  private pose(seated: boolean): void {
    const swing = Math.sin(this.stride) * this.pace + 0.5 * this.airborne;
    this.figure.rotation.x = -0.14 * this.pace;
    this.figure.position.y = 0.035 * Math.abs(Math.cos(this.stride)) * this.pace;
    [-1, 1].forEach((side, i) => {
      this.legs[i]?.rotation.set(seated ? 1.4 : 0.95 * side * swing, 0, 0);
      this.arms[i]?.rotation.set(seated ? 1.3 : -0.9 * side * swing, 0, side * (0.25 + 1.3 * this.airborne));
    });
  }

  private sprawl(entity: Entity): void {
    if (this.ragdoll.children.length === 0) {
      this.ragdoll.add(...this.definition.bones.map((bone) => bonePart(bone, colorOf(this.definition))));
    }
    // Bones are in world axes, so undo the root's turn.
    this.ragdoll.quaternion.fromArray(entity.rotation).normalize().invert();
    entity.bones?.forEach(({ position, rotation }, i) => {
      this.ragdoll.children[i]?.position.subVectors(vector(position), vector(entity.position));
      this.ragdoll.children[i]?.quaternion.fromArray(rotation);
    });
  }
}
