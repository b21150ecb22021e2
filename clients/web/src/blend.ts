// Entities as the client core's rows of numbers, and between two known states.
import type { Entity, Vec3 } from 'orrery-client';
import { Vector3 } from 'three';
import type { Sim } from './sim.js';

/** A player's height goes with its pose, since the centre of one that crouches drops in the same tick. */
export type Sized = Entity & { height?: number };
export type Entities<E extends Entity = Sized> = Map<number, E>;

export const vector = (value: Vec3): Vector3 => new Vector3(...value);

export function byId(entities: Entity[]): Entities {
  return new Map(entities.map((entity) => [entity.id, entity]));
}

// In the order of the core's numbers for them.
const KINDS = ['player', 'car', 'body', 'static', 'platform', 'zone', 'joint'];
export const MODES = ['walking', 'driving', 'ragdoll'] as const;

/** Where one member of an entity is in a row. It is -1 for an object, and for what the core does not know. */
export class Column {
  readonly index: number;
  private readonly members = new Map<string, Column>();

  constructor(
    private readonly sim: Sim,
    private readonly path = '',
  ) {
    this.index = sim.lend(path, (name) => sim.exports.orr_core_column(name));
  }

  of(key: string): Column {
    let member = this.members.get(key);
    if (!member)
      this.members.set(key, (member = new Column(this.sim, this.path ? `${this.path}.${key}` : key)));
    return member;
  }

  /** A copy of `like`, with the numbers of the row that starts at `start`. */
  read<T>(like: T, rows: Float64Array, start: number): T {
    if (typeof like === 'string' || like === undefined || this.path === 'fields') return like;
    const at = start + this.index;
    if (this.index >= 0) {
      if (Array.isArray(like)) return like.map((_, i) => rows[at + i]) as T;
      return (typeof like === 'boolean' ? rows[at] !== 0 : like === null ? rows[at] || null : rows[at]) as T;
    }
    if (typeof like !== 'object' || like === null) return like;
    const copy = (Array.isArray(like) ? [] : {}) as T;
    for (const key in like) copy[key] = this.of(key).read(like[key], rows, start);
    return copy;
  }

  write(value: unknown, row: Float64Array): void {
    if (this.index < 0) {
      if (typeof value !== 'object' || value === null || this.path === 'fields') return;
      for (const [key, member] of Object.entries(value)) this.of(key).write(member, row);
    } else if (Array.isArray(value)) {
      row.set(value as number[], this.index);
    } else if (typeof value === 'string') {
      row[this.index] = (this.path === 'kind' ? KINDS : MODES).findIndex((name) => name === value);
    } else {
      row[this.index] = Number(value ?? 0);
    }
  }
}

/** Interpolates as the client core does, for a timeline that is not a session's. */
export class Blender {
  private readonly columns: Column;
  private readonly width: number;
  private readonly rows: number;

  constructor(private readonly sim: Sim) {
    this.columns = new Column(sim);
    this.width = sim.exports.orr_core_columns();
    this.rows = sim.allocate(3 * this.width * Float64Array.BYTES_PER_ELEMENT);
  }

  /** The entities of `to`, a `share` of the way from where they were `seconds` earlier. */
  blend<E extends Sized>(from: Entities<E>, to: Entities<E>, share: number, seconds: number): Entities<E> {
    const blended: Entities<E> = new Map();
    for (const [id, b] of to) {
      const a = from.get(id) ?? b;
      blended.set(id, a === b || (a.asleep && b.asleep) ? b : this.mix(a, b, share, seconds));
    }
    return blended;
  }

  private mix<E extends Sized>(a: E, b: E, share: number, seconds: number): E {
    const { sim, columns, width } = this;
    const address = (row: number): number => this.rows + row * width * Float64Array.BYTES_PER_ELEMENT;
    // The rows are put together outside the module, whose memory may move when a column is looked up.
    const rows = new Float64Array(2 * width);
    columns.write(a, rows.subarray(0, width));
    columns.write(b, rows.subarray(width));
    sim.numbers(this.rows, 2 * width).set(rows);
    sim.exports.orr_core_blend(address(0), address(1), share, seconds, address(2));
    rows.set(sim.numbers(address(2), width));
    return columns.read(b, rows, 0);
  }
}
