// One session of the client core, in the protocol's types.
import {
  type Delta,
  type FieldValue,
  type Frame,
  fromBase64,
  type GameEvent,
  type RuleField,
  type Scenario,
  type Scenery,
  type Welcome,
} from 'orrery-client';
import type { Sim } from '../sim.js';

// These follow clients/core/orrery_core.h.
const KEYS = {
  pingInterval: 1,
  smoothing: 3,
  prediction: 32,
  mode: 34,
  serverTick: 35,
  snapshots: 38,
  corrections: 39,
  lastCorrection: 40,
  lateFrames: 41,
  frames: 42,
  hashHigh: 48,
  hashLow: 49,
  onDatagrams: 50,
  repeatedTicks: 52,
};
const CONTROLS = { move: 0, brake: 2, aim: 6, buttons: 16, axes: 32 };

export const seconds = (): number => performance.now() / 1000;

function toNumbers(value: FieldValue, { choices }: RuleField): number[] {
  return [value]
    .flat()
    .map((item) => (typeof item === 'string' ? (choices?.indexOf(item) ?? 0) : Number(item)));
}

/** The server has sent something that the core refuses. */
export class Malformed extends Error {}

export class Core {
  readonly api: Sim['exports'];
  readonly session: number;
  private ruleFields: RuleField[] = [];

  constructor(readonly sim: Sim) {
    this.api = sim.exports;
    this.session = this.api.orr_session_create();
    if (!this.session) throw new Error('The world does not fit in memory');
  }

  get error(): string {
    return this.sim.text(this.api.orr_session_error(this.session));
  }

  get(key: keyof typeof KEYS): number {
    return this.api.orr_session_get(this.session, KEYS[key]);
  }

  set(key: keyof typeof KEYS, value: number): void {
    this.check(this.api.orr_session_set(this.session, KEYS[key], value));
  }

  takeWelcome(welcome: Welcome, roundTrip: number): void {
    const { api, session, sim } = this;
    api.orr_session_begin_welcome(session);
    for (const [key, value] of Object.entries({ ...welcome, ...welcome.rules }))
      if (typeof value === 'number' || typeof value === 'boolean')
        api.orr_session_welcome_value(session, sim.name(key), Number(value));
    for (const { base, fields } of welcome.layouts ?? []) {
      const { kind = '', mode = '' } = base as { kind?: string; mode?: string };
      api.orr_session_add_layout(session, sim.name(kind), sim.name(mode));
      for (const { path, scale = 1, count = 1 } of fields)
        api.orr_session_add_layout_field(session, sim.name(path.join('.')), scale, count);
    }
    this.ruleFields = welcome.rules?.fields ?? [];
    for (const field of this.ruleFields) {
      const [kinds, audience] = [sim.name(field.kinds.join(' ')), sim.name(field.audience)];
      const [initial = 0] = toNumbers(field.initial, field);
      api.orr_session_add_rule_field(session, kinds, audience, field.count ?? 1, initial);
    }
    this.check(api.orr_session_end_welcome(session, seconds(), roundTrip));
  }

  /** `digest` is of the level that the client holds. */
  takeScenery({ tick, bytes, image }: Scenery, digest: string): void {
    const { api, session, sim } = this;
    const level = sim.name(image ? digest : '');
    if (image && digest !== sim.text(api.orr_session_level_digest(session)))
      this.check(
        sim.lend(image, (at, size) => api.orr_session_take_image(session, level, size, 0, at, size)),
      );
    this.check(
      sim.lend(bytes, (at, size) => api.orr_session_take_scenery(session, seconds(), tick, level, at, size)),
    );
  }

  /** Whether it gave a new snapshot. */
  takeMessage(message: string | Uint8Array): boolean {
    const { api, session, sim } = this;
    const take = typeof message === 'string' ? 'orr_session_take_message' : 'orr_session_take_datagram';
    return this.check(sim.lend(message, (at, size) => api[take](session, seconds(), at, size))) === 2;
  }

  takeDelta({
    tick,
    reset,
    remove = [],
    update = [],
    add = [],
    unset = [],
    set = [],
    pace,
    exact,
  }: Delta): void {
    const { api, session, sim } = this;
    api.orr_session_begin_delta(session, tick, Number(reset ?? false));
    for (const id of remove) api.orr_session_delta_remove(session, id);
    for (const entry of update)
      sim.lend(entry, (at, count) => api.orr_session_delta_update(session, at, count));
    for (const [id, layout, , ...row] of add)
      sim.lend([id, layout, 0, ...row], (at, count) => api.orr_session_delta_add(session, at, count));
    for (const id of unset) api.orr_session_delta_unset(session, id);
    for (const [id, changes] of set) {
      this.ruleFields.forEach((field, index) => {
        if (!Object.hasOwn(changes, field.name)) return;
        const numbers = toNumbers(changes[field.name] ?? null, field);
        sim.lend(numbers, (at, count) => api.orr_session_delta_set(session, id, index, at, count));
      });
    }
    for (const [key, value] of Object.entries<number>({ ...pace }))
      api.orr_session_delta_pace(session, sim.name(key), value);
    this.check(
      sim.lend(fromBase64(exact ?? ''), (at, size) =>
        api.orr_session_end_delta(session, seconds(), at, size),
      ),
    );
  }

  /** Whether it is new. */
  takeEvent({ seq, tick, kind, entity }: GameEvent): boolean {
    const { api, session, sim } = this;
    return (
      this.check(api.orr_session_take_event(session, seconds(), seq, tick, sim.name(kind), entity ?? 0)) > 0
    );
  }

  /** Makes the frame that is due. */
  step(frame: Frame, { buttons = [], axes = [] }: Scenario): void {
    const { move = [0, 0], look = [0, 0], aim = [0, 0, 0], axes: given = [] } = frame;
    const control = (first: number, values: (number | boolean | undefined)[]): void =>
      values.forEach((value, i) => this.api.orr_session_control(this.session, first + i, Number(value ?? 0)));
    control(CONTROLS.move, move);
    control(CONTROLS.brake, [frame.brake, frame.jump, frame.interact, frame.handbrake]);
    control(CONTROLS.aim, aim);
    control(
      CONTROLS.buttons,
      buttons.map((name) => frame.buttons?.includes(name)),
    );
    control(
      CONTROLS.axes,
      axes.map((name, i) => (Array.isArray(given) ? given[i] : given[name])),
    );
    this.api.orr_session_turn(this.session, ...look);
    this.api.orr_session_step(this.session);
  }

  private check(result: number): number {
    if (result < 0) throw new Malformed(this.error);
    return result;
  }
}
