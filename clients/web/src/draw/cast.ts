import type { Definition, Entity, Pose, World } from 'orrery-client';
import {
  type BufferGeometry,
  Group,
  LineSegments,
  type Material,
  Mesh,
  type Object3D,
  type Vector3,
} from 'three';
import type { Entities } from '../blend.js';
import { CarModel, seatOf } from './car.js';
import type { Mesher } from './mesher.js';
import type { Model } from './model.js';
import type { Pickable } from './pick.js';
import { PlayerModel } from './player.js';
import { propModel } from './props.js';
import { isFixed, isSpan, SpanModel } from './span.js';

function modelOf(definition: Definition, mesher: Mesher): Model {
  if (definition.kind === 'player') return new PlayerModel(definition);
  if (isSpan(definition)) return new SpanModel(definition);
  return definition.kind === 'car' ? new CarModel(definition, mesher) : propModel(definition, mesher);
}

/** Game data and poses change nothing in a model. */
function looksOf({
  kind,
  shape,
  tuning,
  color,
  appearance,
  gravity,
  launch,
  boost,
  rope,
}: Definition): unknown[] {
  return [kind, shape, tuning, color, appearance, gravity, launch, boost, rope];
}

function discard(root: Object3D): void {
  root.removeFromParent().traverse((part) => {
    if (part instanceof Mesh || part instanceof LineSegments) (part.geometry as BufferGeometry).dispose();
  });
}

function place(object: Object3D, { position, rotation }: Pose): void {
  object.position.fromArray(position);
  object.quaternion.fromArray(rotation).normalize();
}

/** A model for each entity that is shown, made when it is first needed. */
export class Cast {
  readonly group = new Group();
  private readonly members = new Map<number, { model: Model; definition: Definition }>();

  /** With a `disguise`, only what is in `entities` is drawn, all in that material. */
  constructor(
    private readonly mesher: Mesher,
    private readonly disguise?: Material,
  ) {}

  update(world: World, entities: Entities, elapsed: number): void {
    const shown = new Set<number>();
    for (const [id, definition] of world.definitions) {
      const entity = entities.get(id);
      const fixed = !this.disguise && (isFixed(definition) || isSpan(definition));
      if (!entity && !fixed) continue;
      shown.add(id);
      this.show(definition, entity, elapsed);
      const model = this.members.get(id)?.model;
      if (model instanceof SpanModel && isSpan(definition)) model.stretch(definition, world, entities);
    }
    for (const [id, { model }] of this.members) {
      if (!shown.has(id) && this.members.delete(id)) discard(model.root);
    }
    for (const { id, mode, car, seat } of entities.values()) {
      if (mode === 'driving' && car) this.seat(id, car, seat ?? 0);
    }
  }

  /** Hides players that would fill the picture, as when a wall pushes the camera up to one. */
  clearAround(eye: Vector3, entities: Entities): void {
    for (const id of entities.keys()) {
      const { model, definition } = this.members.get(id) ?? {};
      if (model && definition?.kind === 'player')
        model.root.visible = model.root.position.distanceTo(eye) > 0.7 * definition.tuning.height;
    }
  }

  rootOf(id: number): Object3D | undefined {
    return this.members.get(id)?.model.root;
  }

  pickables(): Pickable[] {
    return [...this.members].map(([id, { model, definition }]) => ({
      id,
      root: model.root,
      isZone: definition.kind === 'zone',
    }));
  }

  private show(definition: Definition, entity: Entity | undefined, elapsed: number): void {
    const model = this.modelFor(definition);
    place(model.root, entity ?? definition);
    if (entity) model.animate?.(entity, elapsed);
    if (!this.disguise) return;
    model.root.traverse((part) => {
      if (part instanceof Mesh) Object.assign(part, { material: this.disguise, castShadow: false });
    });
  }

  private modelFor(definition: Definition): Model {
    const known = this.members.get(definition.id);
    if (known?.definition === definition) return known.model;
    const same = known && JSON.stringify(looksOf(known.definition)) === JSON.stringify(looksOf(definition));
    if (known && !same) discard(known.model.root);
    const model = same ? known.model : modelOf(definition, this.mesher);
    this.members.set(definition.id, { model, definition });
    this.group.add(model.root);
    return model;
  }

  private seat(id: number, carId: number, seat: number): void {
    const car = this.members.get(carId);
    const player = this.rootOf(id);
    if (!player || car?.definition.kind !== 'car') return;
    const { position, quaternion } = car.model.root;
    player.position.copy(seatOf(car.definition, seat).applyQuaternion(quaternion).add(position));
    player.quaternion.copy(quaternion);
  }
}
