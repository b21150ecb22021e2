import type { Entity } from 'orrery-client';
import { IcosahedronGeometry, InstancedMesh, Matrix4, MeshLambertMaterial, Quaternion, Vector3 } from 'three';
import { type Entities, vector } from '../blend.js';

const MAX_PUFFS = 160;
const PUFF_SECONDS = 0.6;
const MAX_DISTANCE = 40;
/** Puffs a second from a wheel, for each metre a second that it slides sideways past `QUIET_SLIDE` */
const SLIDE_RATE = 6;
const QUIET_SLIDE = 1.5;
/** A landing slower than this raises none. */
const QUIET_LANDING = 5;

interface Puff {
  position: Vector3;
  velocity: Vector3;
  size: number;
  age: number;
}

/** Puffs under sliding tyres and landing feet. */
export class Dust {
  readonly mesh = new InstancedMesh(
    new IcosahedronGeometry(1, 1),
    new MeshLambertMaterial({ color: 0xd8d0c0, emissive: 0x605a50, transparent: true, opacity: 0.6 }),
    MAX_PUFFS,
  );
  private puffs: Puff[] = [];
  private before: Entities = new Map();

  constructor() {
    this.mesh.frustumCulled = false;
  }

  update(entities: Entities, eye: Vector3, elapsed: number): void {
    for (const puff of this.puffs) {
      puff.age += elapsed / PUFF_SECONDS;
      puff.position.addScaledVector(puff.velocity, elapsed * (1 - puff.age));
    }
    for (const entity of elapsed > 0 ? entities.values() : []) {
      if (entity.kind === 'body' || vector(entity.position).distanceTo(eye) > MAX_DISTANCE) continue;
      this.slide(entity, elapsed);
      this.land(entity);
    }
    this.before = entities;
    this.puffs = this.puffs.filter(({ age }) => age < 1).slice(-MAX_PUFFS);
    this.puffs.forEach(({ position, size, age }, i) => {
      const radius = size * Math.sin(Math.PI * Math.sqrt(age));
      const matrix = new Matrix4().makeScale(radius, radius, radius);
      this.mesh.setMatrixAt(i, matrix.setPosition(position.clone().sub(eye)));
    });
    this.mesh.count = this.puffs.length;
    this.mesh.instanceMatrix.needsUpdate = true;
  }

  private slide(car: Entity, elapsed: number): void {
    const sideways = new Vector3(1, 0, 0).applyQuaternion(new Quaternion(...car.rotation));
    const chance = (Math.abs(sideways.dot(vector(car.velocity))) - QUIET_SLIDE) * SLIDE_RATE * elapsed;
    for (const { contact, hub } of car.wheels ?? []) {
      if (contact && Math.random() < chance)
        this.raise(car, vector(hub).setY(hub[1] - 0.3), new Vector3().randomDirection().setY(1), 0.28);
    }
  }

  private land(player: Entity): void {
    const { grounded, up, velocity } = this.before.get(player.id) ?? player;
    if (!player.grounded || grounded || !up || -vector(velocity).dot(vector(up)) < QUIET_LANDING) return;
    for (let angle = 0; angle < 2 * Math.PI; angle += 0.7) {
      const outward = new Vector3(2.6 * Math.cos(angle), 0.3, 2.6 * Math.sin(angle));
      this.raise(player, new Vector3(0, -0.45, 0), outward, 0.1);
    }
  }

  /** The place and the velocity are in the entity's axes. */
  private raise({ position, rotation }: Entity, place: Vector3, velocity: Vector3, size: number): void {
    const turn = new Quaternion(...rotation);
    this.puffs.push({
      position: place.applyQuaternion(turn).add(vector(position)),
      velocity: velocity.applyQuaternion(turn),
      size: size * (0.6 + 0.6 * Math.random()),
      age: 0,
    });
  }
}
