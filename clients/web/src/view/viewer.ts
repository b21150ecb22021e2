import type { Entity } from 'orrery-client';
import { MathUtils } from 'three';
import type { Blender } from '../blend.js';
import { ambient } from '../draw/shading.js';
import type { Stage } from '../draw/stage.js';
import type { Eye } from '../eye.js';
import { fieldNotes, showFields } from '../fields.js';
import { showGameData, targetOf } from '../game_text.js';
import { bindKeys } from '../keys.js';
import { element, everyPicture, setStatus, setText } from '../page.js';
import { Address, eyeText, wholeOption } from './address.js';
import { Cameras } from './cameras.js';
import { Log } from './log.js';
import { noticesAt } from './notices.js';
import { fetchInfo, type Info, Panels } from './panels.js';
import { type Moment, Tape } from './tape.js';
import { changeDetector, input, shareKeys } from './widgets.js';

/** Faster than this, the timeline and the inspector could not be read, and would only slow the picture. */
const READABLE_SPEED = 2;

function clockTime(seconds: number): string {
  return `${Math.floor(seconds / 60)}:${(seconds % 60).toFixed(2).padStart(5, '0')}`;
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
  private readonly logs: [Log, ...Log[]];
  private readonly tapes: Tape[];
  /** The ticks that either log has */
  private readonly first: number;
  private readonly last: number;
  private readonly cameras: Cameras;
  private readonly panels: Panels;
  private readonly speed = element<HTMLSelectElement>('speed');
  private readonly playersChanged = changeDetector();
  /** An entity to look at once the wanted tick has come. */
  private sought?: number;
  private strays?: Moment;

  static async open(blender: Blender, stage: Stage): Promise<Viewer> {
    return new Viewer(blender, stage, await fetchInfo());
  }

  private constructor(
    blender: Blender,
    private readonly stage: Stage,
    info: Info,
  ) {
    this.logs = info.logs.map((log, index) => new Log(index, log)) as [Log, ...Log[]];
    this.tapes = this.logs.map((log) => new Tape(blender, log));
    this.first = Math.min(...info.logs.map(({ first_tick }) => first_tick));
    this.last = Math.max(...info.logs.map(({ last_tick }) => last_tick));
    this.tick = this.logs[0].info.first_tick;
    document.title = `${this.logs[0].info.name} · Orrery`;
    const place = (tick: number): string =>
      `${100 * MathUtils.clamp((tick - this.first) / (this.last - this.first || 1), 0, 1)}%`;
    this.panels = new Panels(this.logs, info, (tick, entity) => this.seek(tick, entity), place);
    this.cameras = new Cameras(stage, (x, y) => (this.panels.selected = stage.pick(x, y) ?? 0));
    this.bindControls(new Address(() => this.addressState()));
    const tick = wholeOption('tick');
    if (tick !== undefined) this.seek(tick);
    else if (info.difference) this.seek(info.difference.tick, info.difference.fields[0]?.entity);
    everyPicture((elapsed) => this.draw(elapsed));
  }

  /** Pauses at a tick. Given an entity, it selects that and looks at it. */
  seek(tick: number, entity?: number): void {
    this.tick = MathUtils.clamp(Math.round(tick), this.first, this.last);
    this.playing = false;
    this.sought = entity;
    this.panels.selected = entity ?? this.panels.selected;
  }

  private bindControls(address: Address): void {
    const step = (ticks: number) => (): void => this.seek(Math.floor(this.tick) + ticks);
    const shift = (by: number) => (): void => {
      this.speed.selectedIndex = MathUtils.clamp(this.speed.selectedIndex + by, 0, this.speed.length - 1);
    };
    bindKeys({
      Space: (element('pause').onclick = () => this.togglePause()),
      Comma: (element('back').onclick = step(-1)),
      Period: (element('forward').onclick = step(1)),
      KeyL: (element('copy').onclick = () => void address.copy()),
      BracketLeft: shift(-1),
      BracketRight: shift(1),
      KeyC: () => this.cameras.next(),
      KeyG: () => input('debug').click(),
    });
    shareKeys();
    Object.assign(input('scrub'), { min: this.first, max: this.last });
    input('scrub').oninput = () => this.seek(input('scrub').valueAsNumber);
  }

  private togglePause(): void {
    if (this.playing) return this.seek(Math.floor(this.tick));
    if (this.tick >= this.last) this.tick = this.first;
    this.playing = true;
  }

  private addressState(): Record<string, string | number | undefined> | undefined {
    const { eye, cameras, panels } = this;
    return (
      eye && {
        tick: Math.floor(this.tick),
        camera: cameras.chosen ?? 0,
        eye: cameras.subject ? undefined : eyeText(eye),
        select: panels.selected,
        player: panels.player === panels.selected ? undefined : panels.player,
      }
    );
  }

  private draw(elapsed: number): void {
    const speed = this.playing ? Number(this.speed.value) : 0;
    const tick = Math.floor(this.tick);
    const detail = { every: Math.max(speed, 1), debug: input('debug').checked };
    // The first log stands still where it has no tick, and the second is then left out.
    const tapes = this.tapes.filter(({ log }) => log.index === 0 || log.has(tick));
    const moments = tapes.map((tape) => tape.at(this.tick, detail));
    const [moment, ghosts] = moments;
    const ready = moment !== undefined && moments.every(Boolean);
    const played = ready ? Math.min(elapsed, 0.25) * speed : 0;
    if (ready && (moment !== this.moment || ghosts !== this.ghosts || this.sought)) this.take(moment, ghosts);
    this.showState(tick, ready);
    this.panels.show(tick, ready && speed <= READABLE_SPEED, [this.moment, this.ghosts]);
    this.tick = Math.min(this.tick + played * this.logs[0].info.tick_rate, this.last);
    if (this.tick === this.last) this.playing = false;
    if (this.moment) this.drawScene(this.moment, elapsed, played);
  }

  private drawScene(moment: Moment, elapsed: number, played: number): void {
    const { world, entities, debug, rules, fields } = moment;
    const eye = (this.eye = this.cameras.eye(moment, elapsed));
    const { subject } = this.cameras;
    const { selected } = this.panels;
    // So that the clouds are where they were for whoever copied the address.
    if (!played) ambient.time.value = moment.tick / this.logs[0].info.tick_rate;
    this.stage.draw({
      world,
      entities,
      eye,
      elapsed: played,
      subject,
      selected: selected === subject ? undefined : selected,
      target: targetOf(world, subject),
      noteOf: fieldNotes(world, rules, entities, moment),
      debug: input('debug').checked ? debug : undefined,
      ghosts: this.strays,
    });
    showGameData(world, subject);
    showFields(world, rules, fields, entities, subject);
  }

  private take(moment: Moment, ghosts: Moment | undefined): void {
    [this.moment, this.ghosts] = [moment, ghosts];
    this.strays = ghosts && { ...ghosts, entities: strays(ghosts, moment) };
    this.stage.setGround(moment.world.scenario);
    const players = [...moment.entities.values()].filter(({ kind }) => kind === 'player');
    if (this.playersChanged(...players.flatMap(({ id, name }) => [id, name]))) {
      this.cameras.setPlayers(players);
      this.panels.setPlayers(players);
    }
    if (this.sought) this.cameras.lookAt(this.sought, moment);
    this.sought = undefined;
  }

  private showState(tick: number, ready: boolean): void {
    const seeking = `Seeking tick ${tick}…${this.moment ? ` This is still tick ${this.moment.tick}.` : ''}`;
    const problem = this.logs.find(({ problem }) => problem)?.problem;
    input('scrub').valueAsNumber = tick;
    setText('pause', this.playing ? 'Pause' : 'Play');
    setText('time', `tick ${tick} of ${this.last} · ${clockTime(tick / this.logs[0].info.tick_rate)}`);
    setStatus(problem ?? (ready ? noticesAt(this.logs, tick).join('\n') : seeking));
    element('scene').ariaBusy = String(!ready);
    element('scene').classList.toggle('held', !this.logs[0].has(tick));
  }
}

/** Ghosts that are exactly where their twins are would only tint them. */
function strays(ghosts: Moment, { entities }: Moment): Moment['entities'] {
  const place = (entity?: Entity): string => [entity?.position, entity?.rotation, entity?.mode].join();
  return new Map([...ghosts.entities].filter(([id, ghost]) => place(ghost) !== place(entities.get(id))));
}
