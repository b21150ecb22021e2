import type { Definition, GameEvent, Scenario, SparseDefinition } from './messages.js';

/** What a room holds, kept up to date by its events. A definition that changes is replaced, never edited. */
export class World {
  readonly definitions = new Map<number, Definition>();
  /** The room's game data. */
  data: unknown;

  constructor(readonly scenario: Scenario) {
    this.data = scenario.data ?? null;
    for (const entity of scenario.entities) this.define(entity);
  }

  apply({ kind, entity, definition, data }: GameEvent): void {
    const known = entity === null ? undefined : this.definitions.get(entity);
    if (kind === 'despawn') {
      if (known) this.definitions.delete(known.id);
    } else if (kind === 'data') {
      if (known) this.definitions.set(known.id, { ...known, data });
      else if (entity === null) this.data = data;
    } else if (definition) {
      const kept = known && { position: known.position, rotation: known.rotation, data: known.data };
      this.define({ ...kept, ...definition });
    }
  }

  /** A world that later events to this one leave alone. */
  copy(): World {
    const copy = new World({ ...this.scenario, data: this.data, entities: [] });
    for (const [id, definition] of this.definitions) copy.definitions.set(id, definition);
    return copy;
  }

  private define(entity: SparseDefinition): void {
    const { player, camera, car, defaults, meshes } = this.scenario;
    const { bones, ...walking } = player;
    const whole = { ...defaults[entity.kind], ...entity };
    if (typeof whole.shape?.mesh === 'string') whole.shape = { mesh: meshes?.[whole.shape.mesh] };
    if (entity.kind === 'car') whole.tuning = { ...car, ...entity.tuning };
    if (entity.kind === 'player') {
      whole.tuning = { ...walking, ...entity.tuning };
      whole.camera = { ...camera, ...entity.camera };
      whole.bones ??= bones;
    }
    this.definitions.set(entity.id, whole as Definition);
  }
}
