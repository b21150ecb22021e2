import type { Client, Debug, Frame, GameEvent, Mode, Snapshot, Welcome, World } from 'orrery-client';
import { Vector3 } from 'three';
import { type Entities, MODES } from '../blend.js';
import type { Eye } from '../eye.js';
import type { Sim } from '../sim.js';
import { Core, Malformed, seconds } from './core.js';
import { Datagrams, type OpenPath } from './datagrams.js';
import { type Drawn, Picture } from './picture.js';

export { seconds };

// These follow clients/core/orrery_core.h.
const PREDICTING = ['loading', 'on', 'off', 'other_revision', 'failed'] as const;
const DUE_CHANGE = 1;

/** What a session needs in its client's hello, beside `exact` for a player. */
export const SESSION_HELLO = { image: 'level', compact: true } as const;

export interface Host {
  /** Asked once for each frame. */
  readControls: () => Frame;
  /** Told each event when the picture shows it. */
  onEvent?: (event: GameEvent) => void;
  /** Told when a snapshot has been taken. */
  onSnapshot?: () => void;
  /** For a client whose hello asks for `datagrams`. */
  openPath?: OpenPath;
}

/** A client's game, on the client core. Make it before the welcome; it lasts across reconnections. It has no DOM. */
export class Session {
  readonly core: Core;
  /** The client's world, but in step with the picture. */
  world?: World;
  private picture?: Picture;
  private readonly datagrams: Datagrams;
  private readonly events: GameEvent[] = [];
  private connected = false;
  private newest: { hash: string; debug?: Debug } = { hash: '' };

  constructor(
    sim: Sim,
    private readonly client: Client,
    private readonly host: Host,
  ) {
    const core = (this.core = new Core(sim));
    core.set('pingInterval', 0);
    const takeMessage = this.guard(
      (message: string | Uint8Array) => core.takeMessage(message) && this.tookCompact(),
    );
    this.datagrams = new Datagrams(core, client, takeMessage, host.openPath);
    client.on('text', takeMessage);
    client.on(
      'welcome',
      this.guard((welcome) => this.begin(welcome)),
    );
    client.on(
      'scenery',
      this.guard((scenery) => core.takeScenery(scenery, client.level?.digest ?? '')),
    );
    client.on(
      'event',
      this.guard((event) => this.takeEvent(event)),
    );
    client.on(
      'delta',
      this.guard((delta) => {
        core.takeDelta(delta);
        this.took(delta);
      }),
    );
    client.on('status', (status) => status === 'open' || this.end());
  }

  get predicting(): (typeof PREDICTING)[number] {
    return PREDICTING[this.core.get('prediction')] ?? 'failed';
  }

  get transport(): 'stream' | 'datagrams' {
    return this.core.get('onDatagrams') ? 'datagrams' : 'stream';
  }

  /** The player's newest, for choosing its controls. */
  get mode(): Mode | undefined {
    return MODES[this.core.get('mode')];
  }

  /** The player in the last sample, if it was predicted. */
  get own(): Drawn | undefined {
    const own = this.picture?.entities.get(this.client.welcome?.entity ?? 0);
    return own?.predicted ? own : undefined;
  }

  /** `last` is in metres. */
  get corrections(): { count: number; last: number } {
    return { count: this.core.get('corrections'), last: this.core.get('lastCorrection') };
  }

  /** The newest, but for its entities. Its fields are those of the last picture. */
  get snapshot():
    (Pick<Snapshot, 'tick' | 'hash' | 'debug' | 'fields' | 'statics'> & { late: number }) | undefined {
    if (this.core.get('snapshots') === 0) return undefined;
    const [tick, late] = [this.core.get('serverTick'), this.core.get('lateFrames')];
    return { tick, late, ...this.newest, ...this.picture?.otherFields };
  }

  /** Sends and predicts the frames that are due. Call it more often than the tick rate. */
  advance(now: number): void {
    const { core, client } = this;
    const { api, session, sim } = core;
    while (client.welcome && api.orr_session_due(session, now) > 0)
      core.step(this.host.readControls(), client.welcome.scenario);
    for (let size; (size = api.orr_session_next_message(session)) > 0;)
      client.sendText(sim.text(api.orr_session_output(session), size - 1));
    this.datagrams.advance(now);
    for (let due; (due = api.orr_session_next_event(session));) {
      const event = this.events.shift()!;
      if (due === DUE_CHANGE) this.world?.apply(event);
      this.host.onEvent?.(event);
    }
  }

  /** Everything that moves, as it should be drawn now. */
  sample(now: number): Entities<Drawn> {
    this.advance(now);
    if (!this.picture || !this.world) return new Map();
    this.picture.read(this.core.api.orr_session_draw(this.core.session, now), this.world);
    return this.picture.entities;
  }

  /** The player's view in the last sample, swung by a turn that no frame has taken yet. */
  eye([right, up]: [number, number]): Eye | undefined {
    const { api, session, sim } = this.core;
    api.orr_session_turn(session, right, up);
    const at = api.orr_session_eye(session);
    api.orr_session_turn(session, -right, -up);
    if (!at) return undefined;
    const part = (first: number): Vector3 => new Vector3().fromArray(sim.numbers(at, 9), first);
    return { position: part(0), forward: part(3), up: part(6) };
  }

  private guard<T>(take: (value: T) => unknown): (value: T) => void {
    return (value) => {
      try {
        take(value);
      } catch (error) {
        if (!(error instanceof Malformed)) throw error;
        this.client.refuse(error.message);
      }
    };
  }

  private begin(welcome: Welcome): void {
    this.core.takeWelcome(welcome, this.connected ? 0 : this.client.roundTrip);
    this.connected = true;
    this.world = this.client.world?.copy();
    this.picture = new Picture(this.core, welcome);
    for (const id of this.world?.definitions.keys() ?? []) this.tellHeight(id);
  }

  private end(): void {
    const { api, session, sim } = this.core;
    this.connected = false;
    this.datagrams.end();
    api.orr_session_closed(session, seconds(), sim.name(''));
  }

  private tellHeight(id: number): void {
    const definition = this.client.world?.definitions.get(id);
    if (definition?.kind === 'player')
      this.core.api.orr_session_take_height(this.core.session, id, definition.tuning.height);
  }

  private takeEvent(event: GameEvent): void {
    if (this.core.takeEvent(event)) this.events.push(event);
    if (event.definition && event.entity) this.tellHeight(event.entity);
  }

  private tookCompact(): void {
    const { core } = this;
    const hash = [core.get('hashHigh'), core.get('hashLow')].map((half) =>
      half.toString(16).padStart(8, '0'),
    );
    const extra = core.sim.text(core.api.orr_session_extra(core.session));
    this.took({
      hash: hash.join(''),
      debug: extra ? (JSON.parse(extra) as { debug?: Debug }).debug : undefined,
    });
  }

  private took({ hash, debug }: { hash: string; debug?: Debug }): void {
    this.newest = { hash, debug };
    this.host.onSnapshot?.();
    // A hidden tab's timers all but stop, and the server would take its player for gone.
    this.advance(seconds());
  }
}
