import {
  Client,
  type Entity,
  type GameEvent,
  hasWebTransport,
  openDatagrams,
  type RuleEvent,
  type Welcome,
  webSocket,
  type World,
} from 'orrery-client';
import type { Entities } from '../blend.js';
import type { Stage } from '../draw/stage.js';
import type { Eye } from '../eye.js';
import { fieldNotes, noticeOf, showFields } from '../fields.js';
import { announce, isDirected, showGameData, showMessage, targetOf } from '../game_text.js';
import { bindKeys } from '../keys.js';
import { element, everyPicture, option, setCard, setStatus } from '../page.js';
import type { Sim } from '../sim.js';
import { Controls } from './controls.js';
import { type Direction, Guide } from './guide.js';
import { announceEvent, Panel, showPrediction, showPrompt } from './hud.js';
import { Identity } from './identity.js';
import { askForToken, checkScenario, explainFailure } from './refusal.js';
import { showPlayers, showRoom } from './room.js';
import { seconds, Session, SESSION_HELLO } from './session.js';
import { bindSettings } from './settings.js';
import { Spectator } from './spectator.js';
import { detectTouch, usesTouch } from './touch.js';

const MENU_MS = 500;
/** Frames go out on a timer as well as before each picture, so that slow graphics don't make them late. */
const SEND_MS = 4;
/** A player's camera starts level, which shows little of a small planet. */
const FIRST_PITCH = -0.25;

function connect(address: string): Client {
  const identity = new Identity();
  const view = { exact: option('role') !== 'spectator', cameras: false };
  const hello = { ...identity.hello, ...view, ...SESSION_HELLO, datagrams: hasWebTransport };
  let refusal = '';
  const recovery = { rejoin: option('rejoin') !== 'false', renewToken: () => askForToken(refusal) };
  const client = new Client(webSocket(address), hello, undefined, recovery);
  client.on('error', ({ fatal, message }) => {
    if (fatal) refusal = message;
    else announce(`The server refused that: ${message}`);
  });
  identity.follow(client);
  return client;
}

/** The game page. */
export class Game {
  readonly client: Client;
  readonly session: Session;
  /** As last drawn. */
  entities: Entities = new Map();
  eye?: Eye;
  private readonly controls = new Controls(element('picture'));
  private readonly panel = new Panel();
  private spectator?: Spectator;
  private guide?: Guide;
  /** Until its connection ends. */
  private welcomed = false;
  private debug = false;

  constructor(
    sim: Sim,
    private readonly stage: Stage,
  ) {
    const address = new URL('.', location.href).href.replace(/^http/, 'ws');
    const client = (this.client = connect(address));
    this.session = new Session(sim, client, {
      readControls: () => this.controls.take(this.session.mode === 'driving'),
      onEvent: (event) => this.announce(event),
      openPath: (offer, events) => openDatagrams(offer, address, events),
    });
    setStatus('Connecting…');
    client.on('status', () => this.explain(client));
    client.on('welcome', (welcome) => this.begin(welcome));
    client.on('message', ({ data }) => showMessage(data));
    client.on('scenario_error', (message) =>
      setCard('fault', message ? `The save was not loaded.\n${message}` : ''),
    );
    detectTouch();
    bindSettings(this.controls);
    bindKeys({ KeyG: () => client.view({ debug: (this.debug = !this.debug) }) });
    setInterval(() => this.session.advance(seconds()), SEND_MS);
    setInterval(() => this.showMenu(), MENU_MS);
    everyPicture((elapsed) => this.draw(elapsed));
  }

  private explain({ status, failure }: Client): void {
    if (status === 'open') setStatus('');
    else this.welcomed = false;
    if (status === 'reconnecting') setStatus(`Connection lost: ${failure?.message}. Reconnecting…`);
    if (status === 'closed' && failure) void explainFailure(failure);
  }

  private begin(welcome: Welcome): void {
    const { client, controls } = this;
    const isFirst = !this.guide;
    if (isFirst) checkScenario(welcome);
    if (isFirst && usesTouch()) announce('Drag the world to look around');
    if (this.welcomed) announce('The scenario was saved');
    else if (!isFirst)
      announce(welcome.resumed || !welcome.entity ? 'Reconnected' : 'Reconnected as a new player');
    this.welcomed = true;
    if (!welcome.resumed) controls.turn.splice(0, 2, 0, FIRST_PITCH);
    if (welcome.entity) controls.bind(welcome.scenario);
    else this.spectator ??= new Spectator(client, controls.stick);
    if (client.world) this.takeGuide(new Guide(client.world));
    showRoom(welcome);
    this.showMenu();
    this.stage.setGround(welcome.scenario);
  }

  private takeGuide(guide: Guide): void {
    this.guide = guide;
    setCard('fault', guide.fault); // a fault in the last save follows the welcome
    element('guiding').hidden = guide.isEmpty;
    for (const name of guide.unknownNames()) console.warn(`appearance.guide: nothing is named "${name}"`);
  }

  private announce(event: GameEvent): void {
    const { world } = this.session;
    announceEvent(event, this.client.welcome?.entity);
    if (world && event.kind === 'game') announce(noticeOf(world, event as RuleEvent));
  }

  private showMenu(): void {
    const { spectator, client, session } = this;
    const marked = client.welcome?.entity ?? spectator?.followed;
    if (client.world) showPlayers(client.world, marked, spectator && ((id) => spectator.pick(id)));
    showPrediction(session);
    this.panel.show(client, session);
  }

  private draw(elapsed: number): void {
    const { session, spectator, stage } = this;
    if (!session.world) return;
    this.controls.poll(elapsed);
    const entities = (this.entities = session.sample(seconds()));
    const { world, snapshot } = session;
    const { welcome } = this.client;
    const eye = (this.eye =
      spectator?.eye(elapsed, entities, stage.planets) ?? session.eye(this.controls.turn));
    if (!eye) return;
    const self = entities.get(welcome?.entity ?? 0);
    const subject = self?.id ?? spectator?.followed;
    const direction = self && this.directionFor(self, world);
    const target = targetOf(world, subject) ?? direction?.target;
    const noteOf = fieldNotes(world, welcome?.rules, entities, snapshot);
    stage.draw({ world, entities, eye, elapsed, subject, target, noteOf, debug: snapshot?.debug });
    if (self) showPrompt(self, entities, world);
    showGameData(world, subject, direction?.text);
    showFields(world, welcome?.rules, snapshot?.fields, entities, subject);
    this.panel.pictures++;
  }

  /** A referee's word to the player comes first, and a driver has other things to do. */
  private directionFor({ id, mode, position }: Entity, world: World): Direction | undefined {
    const wanted = element<HTMLInputElement>('guided').checked && mode !== 'driving';
    return wanted && !isDirected(world, id) ? this.guide?.directionAt(position, this.entities) : undefined;
  }
}
