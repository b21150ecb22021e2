import type { GameEvent, Level, Scenario, SparseDefinition, Welcome } from './messages.js';

/** Puts back what the server leaves out for a client that has its level. */
export class LevelReader {
  private readonly entities: Map<number, SparseDefinition>;

  constructor(readonly level: Level) {
    this.entities = new Map(level.scenario.entities.map((entity) => [entity.id, entity]));
  }

  /** Makes the welcome's `scenario` whole. Returns nothing if the server knows no levels, and sent it whole. */
  static read(welcome: Welcome, held?: Level): LevelReader | undefined {
    if (!welcome.level) return undefined;
    const { digest, removed, scenario } = welcome.level;
    const level = scenario ? { digest, scenario } : held;
    if (level?.digest !== digest) throw new Error('the welcome names a level that this client lacks');
    const reader = new LevelReader(level);
    welcome.scenario = reader.merge(welcome.scenario, removed);
    return reader;
  }

  complete({ definition }: Pick<GameEvent, 'definition'>): void {
    const shape = definition && this.entities.get(definition.id)?.shape;
    if (shape) definition.shape ??= shape;
  }

  private merge(changes: Scenario, removed: number[]): Scenario {
    const entities = new Map(this.entities);
    for (const id of removed) entities.delete(id);
    for (const definition of changes.entities) {
      this.complete({ definition });
      entities.set(definition.id, definition);
    }
    return { ...this.level.scenario, ...changes, entities: [...entities.values()] };
  }
}
