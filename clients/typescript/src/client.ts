import { DeltaReader } from './deltas.js';
import { fromBase64, ImageReader, type Scenery, type WorldImage } from './image.js';
import { LevelReader } from './level.js';
import type * as wire from './messages.js';
import type { Dial, Link } from './transport.js';
import { World } from './world.js';

const PING_MS = 1000;
/** Silence is counted in pings rather than by the clock, so that a suspended tab doesn't blame the server. */
const MAX_SILENT_PINGS = 6;
const FIRST_RETRY_MS = 200;
const LONGEST_RETRY_MS = 3000;
/** Fatal errors that trying again can cure. */
const PASSING = new Set(['too_slow', 'timeout', 'shutting_down', 'server_full', 'too_many_joins']);

const NOTHING_PRIVATE: wire.Private = Object.freeze({ data: null, team: null, team_data: null });

export type Status = 'connecting' | 'open' | 'reconnecting' | 'closed';

export interface ClientEvents {
  /** After each connection, and each save under `serve --watch`; `resumed` says whether the player kept its entity. */
  welcome: wire.Welcome;
  /** After its events. */
  snapshot: wire.Snapshot;
  /** Each once and in order, across reconnections too. */
  event: wire.GameEvent;
  /** The events that the game's rules made, each straight after its `event`. */
  game: wire.RuleEvent;
  image: WorldImage;
  /** Before the snapshot whose `exact` needs it. */
  scenery: Scenery;
  message: wire.GameMessage;
  private: wire.Private;
  /** Why the last save under `serve --watch` was not taken, or null once it is mended. */
  scenario_error: string | null;
  /** For a host of the client core: each message before it is parsed, and each delta as it came, after its `snapshot`. */
  text: string;
  delta: wire.Delta;
  datagrams: wire.DatagramOffer;
  error: wire.Refusal;
  status: Status;
}

/** `code` is one of the protocol's error codes, `disconnected`, `bad_message` or `closed`. */
export class OrreryError extends Error {
  override readonly name = 'OrreryError';

  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

/** What to do when the server refuses a hello. */
export interface Recovery {
  /** Whether to join as a new player if a resume is refused. On unless false. */
  rejoin?: boolean;
  /** Asked for another token if the server refuses this one. With none, or if it throws, the client closes. */
  renewToken?: () => string | undefined | Promise<string | undefined>;
}

type Listeners = { [K in keyof ClientEvents]?: Set<(value: ClientEvents[K]) => void> };

/** A member of a room. Once welcomed, it reconnects and resumes by itself until it is closed or turned away. */
export class Client {
  status: Status = 'connecting';
  /** Why the last connection ended. */
  failure?: OrreryError;
  welcome?: wire.Welcome;
  world?: World;
  snapshot?: wire.Snapshot;
  private: wire.Private = NOTHING_PRIVATE;
  /** For a referee: those with a token, a team or private data, by entity; and the teams' data. */
  readonly players = new Map<number, wire.Player>();
  teams: Record<string, unknown> = {};
  /** With `turns`, each tick waits for this and for any promise that it returns. */
  onTurn?: (tick: number) => unknown;
  /** In seconds. */
  roundTrip = 0;
  /** Characters of JSON, which are bytes but for text outside ASCII. */
  readonly traffic = { received: 0, sent: 0 };

  private readonly hello: wire.Hello;
  private readonly listeners: Listeners = {};
  private readonly requests = new Map<number, (answer: wire.Result | OrreryError) => void>();
  private readonly images = new ImageReader();
  private readonly heartbeat = setInterval(() => this.beat(), PING_MS);
  private deltas = new DeltaReader([]);
  private levelReader?: LevelReader;
  private link?: Link;
  private retry?: ReturnType<typeof setTimeout>;
  private retryMs = FIRST_RETRY_MS;
  private silentPings = 0;
  private helloTime = 0;
  private lastSeq = 0;
  private lastRequest = 0;
  private askedForToken = false;

  constructor(
    private readonly dial: Dial,
    hello: wire.Hello = {},
    /** The newest that it has, which a server with the same one does not send again. */
    public level?: wire.Level,
    private readonly recovery: Recovery = {},
  ) {
    this.hello = { deltas: true, ...hello };
    try {
      this.connect();
    } catch (error) {
      clearInterval(this.heartbeat);
      throw error;
    }
  }

  /** The client's own entity in the newest snapshot. */
  get me(): wire.Entity | undefined {
    return this.snapshot?.entities.find(({ id }) => id === this.welcome?.entity);
  }

  /** Returns a function that stops listening. */
  on<K extends keyof ClientEvents>(type: K, listener: (value: ClientEvents[K]) => void): () => void {
    const listeners = (this.listeners[type] ??= new Set<never>()) as Set<typeof listener>;
    listeners.add(listener);
    return () => listeners.delete(listener);
  }

  /** The next value that `accept` takes. Rejects if the client closes first. */
  next<K extends keyof ClientEvents>(
    type: K,
    accept: (value: ClientEvents[K]) => boolean = () => true,
  ): Promise<ClientEvents[K]> {
    const stops: (() => void)[] = [];
    return new Promise<ClientEvents[K]>((resolve, reject) => {
      const check = (): void => void (this.status === 'closed' && reject(this.failure!));
      stops.push(
        this.on(type, (value) => accept(value) && resolve(value)),
        this.on('status', check),
      );
      check();
    }).finally(() => stops.forEach((stop) => stop()));
  }

  /** Waits until the client has been welcomed. */
  async ready(): Promise<this> {
    if (this.status !== 'open') await this.next('welcome');
    return this;
  }

  /** Sends any message. It is dropped, and the answer is false, unless the client is open. */
  send(message: { type: string; [key: string]: unknown }): boolean {
    if (this.status === 'open') this.write(message);
    return this.status === 'open';
  }

  /** The same, for a message that is JSON already. */
  sendText(text: string): boolean {
    if (this.status === 'open') this.writeText(text);
    return this.status === 'open';
  }

  /** Gives up the connection as dead, and resumes on another. */
  reconnect(reason: string): void {
    if (this.link) this.end(new OrreryError('disconnected', reason), true);
  }

  /** Closes with `bad_message`, for a host that can't read what the server has sent. */
  refuse(reason: string): void {
    this.end(new OrreryError('bad_message', `the server's message is malformed: ${reason}`), false);
  }

  /** Sends a frame and returns its `seq`. */
  input(frame: wire.Frame): number {
    const seen = this.welcome?.rules?.history_ticks ? (frame.seen ?? this.snapshot?.tick) : undefined;
    this.send({ type: 'input', seq: ++this.lastSeq, ...frame, seen });
    return this.lastSeq;
  }

  /** Changes what the client is sent, on this connection and later ones. */
  view(view: wire.View): void {
    if (view.follow !== undefined) delete this.hello.center;
    if (view.center) delete this.hello.follow;
    Object.assign(this.hello, view);
    this.send({ type: 'view', ...view });
  }

  /** Asks for `scenery` from the level on, as `image: 'level'` in the hello does. */
  requestScenery(): boolean {
    return this.send({ type: 'image', ...this.imageHeld });
  }

  /** Sends a referee's command or query. Rejects if the connection ends before the answer. */
  request(message: { type: 'command' | 'query'; [key: string]: unknown }): Promise<wire.Result> {
    return new Promise((resolve, reject) => {
      const id = ++this.lastRequest;
      if (this.welcome?.role !== 'referee') throw new OrreryError('not_allowed', 'only a referee may ask');
      if (!this.send({ ...message, id })) throw new OrreryError('disconnected', 'the client is not open');
      this.requests.set(id, (answer) => (answer instanceof OrreryError ? reject(answer) : resolve(answer)));
    });
  }

  /** Leaves the room at once, with no grace period. */
  close(): void {
    if (this.status === 'closed') return;
    this.send({ type: 'bye' });
    this.end(new OrreryError('closed', 'the client was closed'), false);
  }

  private get imageHeld(): { have_image: string } {
    return { have_image: this.level?.image ? this.level.digest : '' };
  }

  private emit<K extends keyof ClientEvents>(type: K, value: ClientEvents[K]): void {
    for (const listener of [...(this.listeners[type] ?? [])]) listener(value);
  }

  private write(message: object): void {
    this.writeText(JSON.stringify(message));
  }

  private writeText(text: string): void {
    this.traffic.sent += text.length;
    this.link?.send(text);
  }

  private connect(): void {
    this.silentPings = 0;
    const link = this.dial({
      open: () => {
        if (this.link !== link) return;
        this.helloTime = performance.now();
        const image = this.hello.image === 'level' && { image: true, ...this.imageHeld };
        const have_level = this.level?.digest ?? '';
        this.write({ type: 'hello', protocol: 1, ...this.hello, ...image, have_level });
      },
      message: (text) => this.link === link && this.receive(text),
      close: (reason) => this.link === link && this.end(new OrreryError('disconnected', reason), true),
    });
    this.link = link;
  }

  private end(failure: OrreryError, passing: boolean): void {
    this.link?.close();
    this.link = undefined;
    this.failure = failure;
    for (const answer of this.requests.values()) answer(failure);
    this.requests.clear();
    clearTimeout(this.retry);
    if (passing && this.welcome) {
      // The spread keeps a room's clients from all coming back in the same instant.
      this.retry = setTimeout(() => this.connect(), this.retryMs * (0.5 + Math.random() / 2));
      this.retryMs = Math.min(2 * this.retryMs, LONGEST_RETRY_MS);
      this.status = 'reconnecting';
    } else {
      clearInterval(this.heartbeat);
      this.status = 'closed';
    }
    this.emit('status', this.status);
  }

  private beat(): void {
    // A welcome can be many megabytes, so it gets longer.
    const patience = this.status === 'open' ? MAX_SILENT_PINGS : 5 * MAX_SILENT_PINGS;
    if (this.link && ++this.silentPings > patience)
      this.end(new OrreryError('timeout', 'the server is silent'), true);
    this.send({ type: 'ping', id: performance.now(), round_trip: this.roundTrip });
  }

  private receive(text: string): void {
    this.silentPings = 0;
    this.traffic.received += text.length;
    const { link } = this;
    this.emit('text', text);
    if (this.link !== link) return;
    let message: wire.ServerMessage;
    let delta: wire.Delta | undefined;
    try {
      message = JSON.parse(text) as wire.ServerMessage;
      if (message.type === 'delta') message = this.deltas.read((delta = message));
      if (message.type === 'welcome') this.levelReader = LevelReader.read(message, this.level);
    } catch (error) {
      return this.refuse(String(error));
    }
    this.handle(message);
    if (delta && this.link === link) this.emit('delta', delta);
  }

  private handle(message: wire.ServerMessage): void {
    switch (message.type) {
      case 'welcome':
        return this.greet(message);
      case 'snapshot':
        this.snapshot = message;
        this.report(message.events);
        return this.emit('snapshot', message);
      case 'events':
        return this.report(message.events);
      case 'image':
        return this.takeImagePart(message);
      case 'scenery': {
        const image = message.level ? this.level?.image : undefined;
        return this.emit('scenery', { tick: message.tick, bytes: fromBase64(message.data), image });
      }
      case 'pong':
        this.roundTrip = (performance.now() - message.id) / 1000;
        return;
      case 'message':
        return this.emit('message', message);
      case 'private':
        this.private = message;
        return this.emit('private', message);
      case 'scenario_error':
        return this.emit('scenario_error', message.message);
      case 'datagrams':
        return this.emit('datagrams', message);
      case 'roster':
        return this.takeRoster(message);
      case 'turn':
        return void this.takeTurn(message.tick);
      case 'result':
        this.requests.get(message.id)?.(message);
        return void this.requests.delete(message.id);
      case 'error':
        return this.refused(message);
    }
  }

  private greet(welcome: wire.Welcome): void {
    if (this.status !== 'open') this.roundTrip = (performance.now() - this.helloTime) / 1000;
    this.retryMs = FIRST_RETRY_MS;
    this.askedForToken = false;
    this.welcome = welcome;
    this.level = this.levelReader?.level;
    this.world = new World(welcome.scenario);
    this.snapshot = undefined;
    this.private = welcome.private ?? NOTHING_PRIVATE;
    this.players.clear();
    this.takeRoster(welcome.roster ?? { players: [] });
    this.deltas = new DeltaReader(welcome.layouts ?? []);
    this.hello.resume = welcome.resume;
    this.hello.since = Math.min(this.hello.since ?? Infinity, welcome.event_seq);
    this.status = 'open';
    this.emit('welcome', welcome);
    this.emit('status', this.status);
  }

  private takeRoster({ players, teams }: wire.Roster): void {
    for (const player of players) this.players.set(player.entity, player);
    this.teams = teams ?? this.teams;
  }

  private async takeTurn(tick: number): Promise<void> {
    const link = this.link;
    try {
      await this.onTurn?.(tick);
    } finally {
      if (this.link === link) this.send({ type: 'done', tick });
    }
  }

  private takeImagePart(part: wire.ImagePart): void {
    const image = this.images.read(part);
    if (!image) return;
    if (!part.level) this.emit('image', image);
    else if (part.level === this.level?.digest) this.level.image = image.bytes;
  }

  private report(events: wire.GameEvent[]): void {
    for (const event of events) {
      this.hello.since = event.seq;
      this.levelReader?.complete(event);
      // Older events are news of changes that the welcome already showed.
      if (event.seq > (this.welcome?.event_seq ?? 0)) this.world?.apply(event);
      this.emit('event', event);
      if (event.kind === 'game') this.emit('game', event as wire.RuleEvent);
    }
    // Only now, since a player's `leave` follows its `despawn`.
    for (const { kind, entity } of events) if (kind === 'despawn' && entity) this.players.delete(entity);
  }

  private refused(refusal: wire.Refusal): void {
    this.emit('error', refusal);
    if (!refusal.fatal || !this.link) return;
    const failure = new OrreryError(refusal.code, refusal.message);
    if (refusal.code === 'bad_resume' && this.recovery.rejoin !== false && this.hello.resume) {
      this.hello.resume = this.hello.since = undefined;
      this.link.close();
      this.connect();
    } else if (refusal.code === 'unauthorized' && this.recovery.renewToken && !this.askedForToken) {
      void this.renewToken(failure);
    } else {
      this.end(failure, PASSING.has(refusal.code));
    }
  }

  private async renewToken(failure: OrreryError): Promise<void> {
    this.askedForToken = true;
    this.link?.close();
    this.link = undefined;
    const token = await Promise.resolve()
      .then(this.recovery.renewToken)
      .catch((error: unknown) => void (failure.cause = error));
    if (this.status === 'closed') return;
    if (!token) return this.end(failure, false);
    this.hello.token = token;
    this.connect();
  }
}
