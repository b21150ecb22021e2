import {
  Client,
  type Entity,
  type Frame,
  type Level,
  type Role,
  type RuleEvent,
  type GameEvent,
  hasWebTransport,
  openDatagrams,
  type Welcome,
  webSocket,
} from 'orrery-client';
import type { Entities } from '../blend.js';
import type { Stage } from '../draw/stage.js';
import type { Eye } from '../eye.js';
import { fieldNotes, noticeOf, showFields } from '../fields.js';
import { FreeCamera } from '../free_camera.js';
import { announce, showGameData, showMessage, targetOf } from '../game_text.js';
import { bindKeys } from '../keys.js';
import { element, everyPicture, option, setCard, setStatus } from '../page.js';
import type { Sim } from '../sim.js';
import { bindButtons, type Binding } from './bindings.js';
import { Controls } from './controls.js';
import { announceEvent, Panel, showButtons, showCrosshair, showPrompt } from './hud.js';
import { seconds, Session, SESSION_HELLO } from './session.js';
import { bindSettings } from './settings.js';

const PANEL_MS = 500;
/** Frames go out on a timer as well as before each picture, so that slow graphics don't make them late. */
const SEND_MS = 4;
/** A player's camera starts level, which shows little of a small planet. */
const FIRST_PITCH = -0.25;

/** The game page. */
export class Game {
  client: Client;
  session?: Session;
  /** As last drawn. */
  entities: Entities = new Map();
  eye?: Eye;
  private readonly role = (option('role') ?? 'player') as Role;
  private readonly controls = new Controls(element('picture'));
  private readonly panel = new Panel();
  private spectator?: FreeCamera;
  /** Until its connection ends. */
  private welcomed?: Client;
  private bindings: Binding[] = [];
  private debug = false;

  constructor(
    private readonly sim: Sim,
    private readonly stage: Stage,
  ) {
    const name = bindSettings(this.controls, (chosen) => {
      this.client.close();
      this.client = this.join(chosen, this.client.level);
    });
    this.client = this.join(name);
    bindKeys({ KeyG: () => this.client.view({ debug: (this.debug = !this.debug) }) });
    addEventListener('pagehide', () => this.client.close());
    addEventListener('pageshow', ({ persisted }) => persisted && location.reload());
    setInterval(() => this.session?.advance(seconds()), SEND_MS);
    setInterval(() => this.panel.show(this.client, this.session), PANEL_MS);
    everyPicture((elapsed) => this.draw(elapsed));
  }

  private get self(): Entity | undefined {
    return this.entities.get(this.client.welcome?.entity ?? 0);
  }

  private join(name: string, level?: Level): Client {
    const address = new URL('.', location.href).href.replace(/^http/, 'ws');
    const [room, scenario, token] = ['room', 'scenario', 'token'].map(option);
    const playing = this.role === 'player';
    const who = { name: name || undefined, role: this.role, room, scenario, token };
    const view = { exact: playing, cameras: false, debug: this.debug };
    const client = new Client(
      webSocket(address),
      { ...who, ...view, ...SESSION_HELLO, datagrams: hasWebTransport },
      level,
    );
    this.session = new Session(this.sim, client, {
      readControls: () => this.nextFrame(),
      onEvent: (event) => this.announce(event),
      openPath: (offer, events) => openDatagrams(offer, address, events),
    });
    setStatus('Connecting…');
    client.on('status', () => this.explain(client));
    client.on('welcome', (welcome) => this.begin(client, welcome));
    client.on('message', ({ data }) => showMessage(data));
    client.on('scenario_error', (message) =>
      setCard('fault', message ? `The save was not loaded.\n${message}` : ''),
    );
    client.on('error', ({ fatal, message }) => fatal || announce(`The server refused a message: ${message}`));
    return client;
  }

  private explain({ status, failure }: Client): void {
    if (status === 'open') setStatus('');
    else this.welcomed = undefined;
    if (status === 'reconnecting') setStatus(`Connection lost: ${failure?.message}. Reconnecting…`);
    if (status === 'closed') setStatus(`Disconnected: ${failure?.message}. Reload the page to try again.`);
  }

  private begin(client: Client, welcome: Welcome): void {
    setCard('fault', ''); // one that still stands follows the welcome
    if (client === this.welcomed) announce('The scenario was saved');
    else if (client.failure)
      announce(welcome.resumed || welcome.entity === null ? 'Reconnected' : 'Reconnected as a new player');
    this.welcomed = client;
    if (!welcome.resumed) this.controls.turn.splice(0, 2, 0, FIRST_PITCH);
    const bindings = (this.bindings = bindButtons(welcome.scenario.buttons));
    showButtons(bindings);
    showCrosshair(this.role === 'player' ? bindings : []);
    this.stage.setGround(welcome.scenario);
  }

  private announce(event: GameEvent): void {
    const world = this.session?.world;
    announceEvent(event, this.client.welcome?.entity);
    if (world && event.kind === 'game') announce(noticeOf(world, event as RuleEvent));
  }

  private nextFrame(): Frame {
    return this.controls.take(this.session?.mode === 'driving', this.bindings);
  }

  private draw(elapsed: number): void {
    const { session } = this;
    if (!session?.world) return;
    this.controls.poll(elapsed);
    const entities = (this.entities = session.sample(seconds()));
    const { world, snapshot } = session;
    const { welcome } = this.client;
    const eye = (this.eye =
      this.role === 'player' ? session.eye(this.controls.turn) : this.spectatorEye(elapsed));
    if (!eye) return;
    const subject = this.self?.id;
    const target = targetOf(world, subject);
    const noteOf = fieldNotes(world, welcome?.rules, entities, snapshot);
    this.stage.draw({ world, entities, eye, elapsed, subject, target, noteOf, debug: snapshot?.debug });
    showPrompt(this.self, entities, world);
    showGameData(world, subject);
    showFields(world, welcome?.rules, snapshot?.fields, entities, subject);
    this.panel.pictures++;
  }

  private spectatorEye(elapsed: number): Eye {
    this.spectator ??= new FreeCamera(element('picture'));
    return this.spectator.fly(elapsed, this.stage.planets);
  }
}
