// The client core's picture, as the entities and fields of a snapshot.
import {
  buildEntity,
  type Fields,
  type FieldValue,
  rowLength,
  type RuleField,
  type Snapshot,
  type Welcome,
  type World,
} from 'orrery-client';
import { Column, type Entities, type Sized } from '../blend.js';
import type { Core } from './core.js';

/** A predicted player also says what it stands on. */
export type Drawn = Sized & { predicted: boolean; ground?: number };

function typed({ type, count, choices }: RuleField, numbers: Float64Array): FieldValue {
  if (type === 'choice') return choices?.[numbers[0] ?? 0] ?? null;
  const items = [...numbers].map((value) =>
    type === 'bool' ? value !== 0 : type === 'entity' ? value || null : value,
  );
  return count ? items : (items[0] ?? null);
}

export class Picture {
  entities: Entities<Drawn> = new Map();
  private readonly columns: Column;
  private readonly layouts: Drawn[];
  private readonly ruleFields: RuleField[];
  /** Replaced and never edited, so that pictures can share them. */
  private readonly fields = new Map<number, Fields>();
  private rows = new Float64Array();

  constructor(
    private readonly core: Core,
    { layouts = [], rules }: Welcome,
  ) {
    this.columns = new Column(core.sim);
    this.ruleFields = rules?.fields ?? [];
    this.layouts = layouts.map((layout) => {
      const entity = buildEntity(0, layout, Array<number>(rowLength(layout)).fill(0));
      return { ...entity, predicted: false, ...(entity.kind === 'player' && { height: 0, ground: 0 }) };
    });
  }

  /** Those of the room, and of statics. */
  get otherFields(): Pick<Snapshot, 'fields' | 'statics'> {
    const isSet = (fields: Fields): boolean =>
      this.ruleFields.some(({ name, initial }) => name in fields && String(fields[name]) !== String(initial));
    const statics = [...this.fields].filter(
      ([id, fields]) => id !== 0 && !this.entities.has(id) && isSet(fields),
    );
    return { fields: this.fields.get(0), statics: statics.map(([id, fields]) => ({ id, fields })) };
  }

  /** After the core has drawn `count` rows. */
  read(count: number, { definitions }: World): void {
    const { sim, api, session } = this.core;
    const width = api.orr_core_columns();
    // A copy, since the module's memory may move when a column is looked up.
    if (this.rows.length < count * width) this.rows = new Float64Array(2 * count * width);
    this.rows.set(sim.numbers(api.orr_session_picture(session), count * width));
    this.readChanges();
    const entities: Entities<Drawn> = new Map();
    for (let start = 0; start < count * width; start += width) {
      const layout = this.layouts[this.rows[start + this.columns.of('layout').index] ?? -1];
      if (!layout) continue;
      const entity = this.columns.read(layout, this.rows, start);
      entity.name = definitions.get(entity.id)?.name;
      entity.fields = this.fields.get(entity.id);
      entities.set(entity.id, entity);
    }
    for (const id of this.entities.keys()) if (!entities.has(id)) this.fields.delete(id);
    this.entities = entities;
  }

  private readChanges(): void {
    const { sim, api, session } = this.core;
    const count = 2 * api.orr_session_change_count(session);
    const changes = new Uint32Array(api.memory.buffer, api.orr_session_changes(session) >>> 0, count);
    for (let i = 0; i < count; i += 2) {
      const [id = 0, index = 0] = changes.subarray(i);
      const field = this.ruleFields[index];
      if (!field) continue;
      const value = typed(field, sim.numbers(api.orr_session_field(session, id, index), field.count ?? 1));
      this.fields.set(id, { ...this.fields.get(id), [field.name]: value });
    }
  }
}
