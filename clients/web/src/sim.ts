// The simulation, compiled to WebAssembly. The other half of this file is ../wasm/glue.c.
import {
  buildEntity,
  type Fields,
  type FieldValue,
  type Frame,
  type Layout,
  rowLength,
  type RuleField,
  type Welcome,
} from 'orrery-client';
import type { Sized } from './blend.js';

interface Exports {
  memory: WebAssembly.Memory;
  __wasm_call_ctors(): void;
  malloc(size: number): number;
  free(address: number): void;
  orr_import_scenery(world: number, bytes: number, size: number, error: number): number;
  orr_create_level_predictor(image: number, size: number, player: number, error: number): number;
  orr_reload_predictor(predictor: number, image: number, size: number, error: number): number;
  orr_reconcile(
    predictor: number,
    ack: number,
    exact: number,
    size: number,
    correction: 0,
    error: number,
  ): number;
  orr_destroy_predictor(predictor: number): void;
  orr_predicted_world(predictor: number): number;
  orr_get_values(world: number, entity: number, field: number, values: number): void;
  web_numbers(): number;
  web_error(): number;
  web_error_reason(): number;
  web_predict(predictor: number, seq: number, ...input: number[]): void;

  web_list(world: number, kind: number): number;
  web_read_entity(world: number, id: number): number;
}

// These follow sim/orrery.h.
const MOVING_KINDS = Object.values({ player: 0, car: 1, body: 2, platform: 4 });
const ORR_STALE = 6;
const FIRST_GAME_BUTTON_BIT = 8;
export const MOVE_STEPS = 1000;
export const LOOK_STEPS = 100000;

/** A predicted entity; a player also says what it stands on. */
export type Predicted = Sized & { ground?: number };

/** Rounds as the server does: halves away from zero. */
export function toSteps(value: number, steps: number): number {
  return Math.sign(value) * Math.round(Math.abs(value) * steps);
}

/** As a snapshot has it. */
function typed({ type, count, choices }: RuleField, numbers: Float64Array): FieldValue {
  if (type === 'choice') return choices?.[numbers[0] ?? 0] ?? null;
  const items = [...numbers].map((value) =>
    type === 'bool' ? value !== 0 : type === 'entity' ? value || null : value,
  );
  return count ? items : (items[0] ?? null);
}

export class Sim {
  private constructor(readonly exports: Exports) {
    exports.__wasm_call_ctors();
  }

  static async load(wasm: BufferSource): Promise<Sim> {
    // The simulation does no I/O; only a failed assertion would write.
    const fail = (): never => {
      throw new Error('An assertion failed in the simulation');
    };
    const wasi_snapshot_preview1 = { fd_write: fail, fd_seek: fail, fd_close: fail };
    const { instance } = await WebAssembly.instantiate(wasm, { wasi_snapshot_preview1 });
    return new Sim(instance.exports as unknown as Exports);
  }

  /** Calls `use` with a copy of the bytes in the module's memory. */
  lend(bytes: Uint8Array, use: (address: number, size: number) => number): number {
    const address = this.exports.malloc(bytes.length) >>> 0;
    if (!address) throw new Error('The world does not fit in memory');
    new Uint8Array(this.exports.memory.buffer).set(bytes, address);
    const result = use(address, bytes.length);
    this.exports.free(address);
    return result;
  }

  /** Throws the reason for which the last call was refused. */
  refuse(what: string): never {
    const text = new Uint8Array(this.exports.memory.buffer, this.exports.web_error_reason());
    throw new Error(`${what} ${new TextDecoder().decode(text.subarray(0, text.indexOf(0)))}`);
  }
}

/** An orr_predictor that starts from a level's image. */
export class Predictor {
  private readonly api: Exports;
  private readonly predictor: number;
  private readonly layouts: Layout[];

  constructor(
    private readonly sim: Sim,
    image: Uint8Array,
    private readonly welcome: Welcome,
  ) {
    const { entity, layouts = [] } = welcome;
    this.layouts = layouts.map(({ base, fields }) => ({
      base,
      fields: fields.map((f) => ({ ...f, scale: 1 })),
    }));
    const api = (this.api = sim.exports);
    this.predictor = sim.lend(image, (at, size) =>
      api.orr_create_level_predictor(at, size, entity ?? 0, api.web_error()),
    );
    if (!this.predictor) sim.refuse("The world's image");
  }

  reload(image: Uint8Array): void {
    const { api, predictor, sim } = this;
    const status = sim.lend(image, (at, size) =>
      api.orr_reload_predictor(predictor, at, size, api.web_error()),
    );
    if (status !== 0) sim.refuse("The world's image");
  }

  /** False if it has to start from the level again. */
  importScenery(bytes: Uint8Array): boolean {
    const { api, predictor, sim } = this;
    const status = sim.lend(bytes, (at, size) =>
      api.orr_import_scenery(api.orr_predicted_world(predictor), at, size, api.web_error()),
    );
    if (status !== 0 && status !== ORR_STALE) sim.refuse('The scenery');
    return status === 0;
  }

  predict(tick: number, frame: Frame): void {
    const { move = [0, 0], look = [0, 0], brake = 0, jump, interact, handbrake, seen } = frame;
    const { scenario, rules } = this.welcome;
    let buttons = (jump ? 1 : 0) | (interact ? 2 : 0) | (handbrake ? 4 : 0);
    scenario.buttons?.forEach((name, i) => {
      if (frame.buttons?.includes(name)) buttons |= 1 << (FIRST_GAME_BUTTON_BIT + i);
    });
    const lag = seen ? Math.min(Math.max(tick - seen, 0), rules?.history_ticks ?? 0) : 0;
    const sticks = move.map((value) => toSteps(value, MOVE_STEPS));
    const turns = look.map((value) => toSteps(value, LOOK_STEPS));
    this.api.web_predict(this.predictor, tick, ...sticks, ...turns, toSteps(brake, MOVE_STEPS), buttons, lag);
  }

  /** False if it has to start from the level again. */
  reconcile(ack: number, exact: Uint8Array): boolean {
    const { api, predictor, sim } = this;
    const status = sim.lend(exact, (at, size) =>
      api.orr_reconcile(predictor, ack, at, size, 0, api.web_error()),
    );
    if (status !== 0 && status !== ORR_STALE) sim.refuse("The player's exact state");
    return status === 0;
  }

  /** Everything that moves in the predicted present. */
  entities(): Map<number, Predicted> {
    const world = this.api.orr_predicted_world(this.predictor);
    const entities = new Map<number, Predicted>();
    for (const kind of MOVING_KINDS) {
      const list = this.api.web_list(world, kind);
      const ids = new Uint32Array(this.api.memory.buffer, list);
      for (const id of ids.subarray(0, ids.indexOf(0))) {
        const count = this.api.web_read_entity(world, id);
        const [index = 0, ground, height, ...row] = new Float64Array(
          this.api.memory.buffer,
          this.api.web_numbers(),
          count,
        );
        const layout = this.layouts[index];
        if (!layout || rowLength(layout) !== row.length)
          throw new Error('The server has changed: reload the page');
        const entity: Predicted = { ...buildEntity(id, layout, row), ground, height };
        entities.set(id, entity);
      }
    }
    const own = this.welcome.rules && entities.get(this.welcome.entity ?? 0);
    for (const entity of own ? [own, entities.get(own.car ?? 0)] : []) {
      if (entity) entity.fields = this.ownFields(world, entity);
    }
    return entities;
  }

  dispose(): void {
    this.api.orr_destroy_predictor(this.predictor);
  }

  private ownFields(world: number, { id, kind }: Predicted): Fields {
    const { api } = this;
    const entries = (this.welcome.rules?.fields ?? []).flatMap((field, index): [string, FieldValue][] => {
      if (!field.kinds.includes(kind) || !['all', 'owner'].includes(field.audience)) return [];
      api.orr_get_values(world, id, index, api.web_numbers());
      return [
        [field.name, typed(field, new Float64Array(api.memory.buffer, api.web_numbers(), field.count ?? 1))],
      ];
    });
    return Object.fromEntries(entries);
  }
}
