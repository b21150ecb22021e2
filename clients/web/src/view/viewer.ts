import type { Entity } from 'orrery-client';
import { type Blender, vector } from '../blend.js';
import { upAt } from '../draw/planet.js';
import type { Stage } from '../draw/stage.js';
import { type Eye, playerEye } from '../eye.js';
import { fieldNotes, showFields } from '../fields.js';
import { FreeCamera } from '../free_camera.js';
import { showGameData, targetOf } from '../game_text.js';
import { bindKeys } from '../keys.js';
import { download, element, everyPicture, option, setPanel, setStatus, setText } from '../page.js';
import { type LogInfo, type Moment, Tape } from './tape.js';

/** The answer to /info. */
interface Info {
  logs: [LogInfo, LogInfo?];
  difference?: { tick: number; entity?: number; name?: string; part?: string; field?: string };
}

const FREE = '0';

function clockTime(seconds: number): string {
  return `${Math.floor(seconds / 60)}:${(seconds % 60).toFixed(2).padStart(5, '0')}`;
}

/** Looks down at an entity from a few metres off. */
function eyeOn({ position }: Entity, { planets }: Stage): Eye {
  const target = vector(position);
  const up = upAt(target, planets);
  const side = vector(Math.abs(up.z) < 0.9 ? [0, 0, 1] : [1, 0, 0])
    .projectOnPlane(up)
    .setLength(5)
    .addScaledVector(up, 3);
  return { position: target.add(side), forward: side.clone().negate().normalize(), up };
}

/** The replay page. */
export class Viewer {
  /** The tick that is wanted, which may lie between two. */
  tick: number;
  playing = true;
  /** As last drawn. */
  moment?: Moment;
  ghosts?: Moment;
  eye?: Eye;
  private readonly tape: Tape;
  private readonly ghostTape?: Tape;
  private readonly scrub = element<HTMLInputElement>('scrub');
  private readonly speed = element<HTMLSelectElement>('speed');
  private readonly camera = element<HTMLSelectElement>('camera');
  private readonly debug = element<HTMLInputElement>('debug');
  private readonly free = new FreeCamera(element('picture'), () => (this.camera.value = FREE));
  private cameraChoices?: string;
  /** An entity to look at once the wanted tick has come. */
  private sought?: number;

  static async open(blender: Blender, stage: Stage): Promise<Viewer> {
    const info = (await (await download('info')).json()) as Info;
    return new Viewer(blender, stage, info);
  }

  private constructor(
    blender: Blender,
    private readonly stage: Stage,
    private readonly info: Info,
  ) {
    const [log, other] = info.logs;
    this.tape = new Tape(blender, 0, log);
    this.ghostTape = other && new Tape(blender, 1, other);
    this.tick = log.first_tick;
    document.title = `${log.name} · Orrery`;
    this.bindControls();
    if (option('tick')) this.seek(Number(option('tick')) || 0);
    else this.showDifference();
    everyPicture((elapsed) => this.draw(elapsed));
  }

  private get lastTick(): number {
    return Math.max(this.tape.info.last_tick, this.ghostTape?.info.last_tick ?? 0);
  }

  private bindControls(): void {
    const step = (ticks: number) => (): void => this.seek(Math.floor(this.tick) + ticks);
    const shift = (list: HTMLSelectElement, by: number) => (): void => {
      list.selectedIndex = Math.max(Math.min(list.selectedIndex + by, list.length - 1), 0);
    };
    const toggle = (): void => this.togglePause();
    const actions = {
      back: step(-1),
      forward: step(1),
      pause: toggle,
      difference: () => this.showDifference(),
    };
    for (const [id, action] of Object.entries(actions)) element(id).onclick = action;
    bindKeys({
      Space: toggle,
      Comma: step(-1),
      Period: step(1),
      BracketLeft: shift(this.speed, -1),
      BracketRight: shift(this.speed, 1),
      KeyC: () => (this.camera.selectedIndex = (this.camera.selectedIndex + 1) % this.camera.length),
      KeyG: () => this.debug.click(),
    });
    // A control that kept the focus would also answer the keys above.
    for (const type of ['click', 'change']) {
      element('transport').addEventListener(type, ({ target }) => {
        if (target instanceof HTMLElement && target instanceof HTMLSelectElement === (type === 'change'))
          target.blur();
      });
    }
    this.scrub.oninput = () => this.seek(this.scrub.valueAsNumber);
    element('difference').hidden = !this.info.difference;
  }

  private togglePause(): void {
    if (this.playing) return this.seek(Math.floor(this.tick));
    if (this.tick >= this.lastTick) this.tick = this.tape.info.first_tick;
    this.playing = true;
  }

  private seek(tick: number): void {
    this.tick = Math.max(Math.min(Math.round(tick), this.lastTick), this.tape.info.first_tick);
    this.playing = false;
  }

  private showDifference(): void {
    if (!this.info.difference) return;
    this.seek(this.info.difference.tick);
    this.sought = this.info.difference.entity;
  }

  private draw(elapsed: number): void {
    const speed = this.playing ? Number(this.speed.value) : 0;
    const detail = { every: Math.max(speed, 1), debug: this.debug.checked };
    const moment = this.tape.at(this.tick, detail);
    const ghosts = this.ghostTape?.at(this.tick, detail);
    const ready = moment && (ghosts || !this.ghostTape);
    const played = ready ? Math.min(elapsed, 0.25) * speed : 0;
    if (ready) this.stage.setGround(moment.world.scenario);
    if (ready) this.take(moment, ghosts);
    this.showState();
    this.tick = Math.min(this.tick + played * this.tape.info.tick_rate, this.lastTick);
    if (this.tick === this.lastTick) this.playing = false;
    if (!this.moment) return;
    const { world, entities, debug, rules, fields } = this.moment;
    const subject = Number(this.camera.value);
    const eye =
      (this.eye =
      this.free.eye =
        playerEye(entities.get(subject)) ?? this.free.fly(elapsed, this.stage.planets));
    this.stage.draw({
      world,
      entities,
      eye,
      elapsed: played,
      subject,
      target: targetOf(world, subject),
      noteOf: fieldNotes(world, rules, entities, this.moment),
      debug: detail.debug ? debug : undefined,
      ghosts: this.ghosts,
    });
    showGameData(world, subject);
    showFields(world, rules, fields, entities, subject);
  }

  private take(moment: Moment, ghosts: Moment | undefined): void {
    this.moment = moment;
    this.ghosts = ghosts && { ...ghosts, entities: strays(ghosts, moment) };
    this.listCameras([...moment.entities.values()].filter(({ kind }) => kind === 'player'));
    if (this.sought === undefined) return;
    const found = moment.entities.get(this.sought);
    this.sought = undefined;
    if (found) this.camera.value = String(found.kind === 'player' ? found.id : FREE);
    if (found) this.free.eye = eyeOn(found, this.stage);
  }

  /** Keeps the choice while that player is there, and follows the first player to appear. */
  private listCameras(players: Entity[]): void {
    const choices = players.map(({ id }) => id).join();
    if (choices === this.cameraChoices) return;
    const ids = players.map(({ id }) => String(id));
    const chosen = this.cameraChoices ? this.camera.value : ids[0];
    this.cameraChoices = choices;
    const options = players.map(({ id, name }) => new Option(name ?? `player ${id}`, String(id)));
    this.camera.replaceChildren(new Option('Free', FREE), ...options);
    this.camera.value = chosen !== undefined && ids.includes(chosen) ? chosen : FREE;
  }

  private showState(): void {
    const { first_tick, tick_rate } = this.tape.info;
    const { difference } = this.info;
    const tick = Math.floor(this.tick);
    Object.assign(this.scrub, { min: first_tick, max: this.lastTick, value: tick });
    setText('pause', this.playing ? 'Pause' : 'Play');
    setText('time', `tick ${tick} of ${this.lastTick} · ${clockTime(tick / tick_rate)}`);
    setStatus(this.tape.problem || this.ghostTape?.problem || (this.moment ? '' : 'Loading…'));
    setPanel({
      ...logRows('log', this.tape, this.moment),
      ...logRows('ghost', this.ghostTape, this.ghosts),
      'first difference': this.ghostTape && describeDifference(difference),
    });
  }
}

/** Ghosts that are exactly where their twins are would only tint them. */
function strays(ghosts: Moment, { entities }: Moment): Moment['entities'] {
  const place = (entity?: Entity): string => [entity?.position, entity?.rotation, entity?.mode].join();
  return new Map([...ghosts.entities].filter(([id, ghost]) => place(ghost) !== place(entities.get(id))));
}

function logRows(title: string, tape?: Tape, moment?: Moment): Record<string, string | undefined> {
  return {
    [title]: tape && `${tape.info.name}${tape.info.other_revision ? ' (other physics: not exact)' : ''}`,
    [`${title} hash`]: moment?.hash,
    [`${title} recorded`]: moment?.logged_hash && `${moment.logged_hash}, which differs`,
  };
}

function describeDifference(difference: Info['difference']): string {
  if (!difference) return 'none';
  const { tick, entity, name, part, field } = difference;
  return [`tick ${tick}`, name || (entity && `entity ${entity}`), part, field].filter(Boolean).join(' · ');
}
