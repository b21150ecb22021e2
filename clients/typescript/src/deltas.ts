import type { Delta, Entity, Fields, Layout, Snapshot } from './messages.js';

interface Tracked {
  layout: Layout;
  name: string | null;
  row: number[];
  trend: number[];
}

type Field = Layout['fields'][number];
type Container = Record<string | number, unknown>;

function decode({ type, scale = 1 }: Field, integer: number): number | boolean | null {
  if (type === 'bool') return integer !== 0;
  return type === 'id' ? integer || null : integer / scale;
}

function store(root: Container, path: Field['path'], value: unknown): void {
  path.reduce((container, key, depth) => {
    if (depth === path.length - 1) container[key] = value;
    else if (!Object.hasOwn(container, key)) throw new Error(`A layout's base lacks ${path.join('.')}`);
    return container[key] as Container;
  }, root);
}

export function rowLength({ fields }: Layout): number {
  return fields.reduce((sum, field) => sum + (field.count ?? 1), 0);
}

export function buildEntity(id: number, layout: Layout, row: number[], name: string | null = null): Entity {
  const entity = {
    id,
    ...(JSON.parse(JSON.stringify(layout.base)) as object),
    ...(name === null ? {} : { name }),
  };
  let next = 0;
  for (const field of layout.fields) {
    const values = row.slice(next, (next += field.count ?? 1)).map((integer) => decode(field, integer));
    store(entity, field.path, field.count === undefined ? values[0] : values);
  }
  return entity as Entity;
}

function addTo(target: number[], changes: number[]): void {
  changes.forEach((change, i) => (target[i] = (target[i] ?? 0) + change));
}

/** Rebuilds whole snapshots from one connection's deltas, which it must be given in order. */
export class DeltaReader {
  private readonly tracked = new Map<number, Tracked>();
  /** Replaced and never edited, so that snapshots can share them. */
  private readonly fields = new Map<number, Fields>();

  constructor(private readonly layouts: Layout[]) {}

  read({ reset, remove = [], update = [], add = [], unset = [], set = [], ...rest }: Delta): Snapshot {
    if (reset) this.tracked.clear();
    for (const id of remove) this.tracked.delete(id);
    for (const [id, ...changes] of update) {
      const entity = this.tracked.get(id);
      if (!entity) throw new Error(`A delta updates entity ${id}, which none added`);
      addTo(entity.trend, changes);
    }
    for (const { row, trend } of this.tracked.values()) addTo(row, trend);
    for (const [id, index, name, ...values] of add) {
      const layout = this.layouts[index];
      if (!layout) throw new Error(`A delta names layout ${index}, which the welcome lacks`);
      this.tracked.set(id, {
        layout,
        name,
        row: Array.from({ length: rowLength(layout) }, (_, i) => values[i] ?? 0),
        trend: [],
      });
    }
    const entities = [...this.tracked]
      .sort(([a], [b]) => a - b)
      .map(([id, { layout, row, name }]) => buildEntity(id, layout, row, name));
    if (reset) this.fields.clear();
    for (const id of [...remove, ...unset]) this.fields.delete(id);
    for (const [id, changes] of set) this.fields.set(id, { ...this.fields.get(id), ...changes });
    return this.withFields({ ...rest, type: 'snapshot', entities });
  }

  private withFields(snapshot: Snapshot): Snapshot {
    if (this.fields.size === 0) return snapshot;
    for (const entity of snapshot.entities) {
      if (this.fields.has(entity.id)) entity.fields = this.fields.get(entity.id);
    }
    if (this.fields.has(0)) snapshot.fields = this.fields.get(0);
    const statics = [...this.fields].filter(([id]) => id !== 0 && !this.tracked.has(id));
    if (statics.length > 0)
      snapshot.statics = statics.sort(([a], [b]) => a - b).map(([id, fields]) => ({ id, fields }));
    return snapshot;
  }
}
