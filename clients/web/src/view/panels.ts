import type { Entity } from 'orrery-client';
import { bindKeys } from '../keys.js';
import { create, download, element, setRows, setText } from '../page.js';
import { wholeOption } from './address.js';
import { playerOptions } from './cameras.js';
import { clipRange, saveClip } from './clip.js';
import { type Difference, showDifference } from './difference.js';
import type { Focus, GoTo } from './focus.js';
import { Inspector } from './inspector.js';
import type { Log, LogInfo } from './log.js';
import { Marks } from './marks.js';
import { warningsOf } from './notices.js';
import type { Moment } from './tape.js';
import { Timeline } from './timeline.js';
import { changeDetector, input } from './widgets.js';

/** The answer to /info. */
export interface Info {
  logs: LogInfo[];
  mark_kinds: string[];
  difference?: Difference;
  compared_in_part: boolean;
}

const POLL_MS = 500;

export async function fetchInfo(): Promise<Info> {
  return (await (await download('info')).json()) as Info;
}

/** All that stands round the picture and explains it. */
export class Panels {
  /** 0 is the room. Undefined is the first player to appear. */
  selected = wholeOption('select');
  /** Whose timeline is shown: the last player that was selected */
  player = wholeOption('player');
  private focus?: Focus;
  private readonly timeline: Timeline;
  private readonly inspector: Inspector;
  private readonly marks: Marks;
  private readonly players = element<HTMLSelectElement>('player');
  private readonly warningsChanged = changeDetector();

  /** `place` says how far along the bar a tick is. */
  constructor(
    private readonly logs: [Log, ...Log[]],
    info: Info,
    goTo: GoTo,
    private readonly place: (tick: number) => string,
  ) {
    this.timeline = new Timeline(logs, goTo);
    this.inspector = new Inspector(logs, info.difference, (entity) => (this.selected = entity));
    this.marks = new Marks(info.mark_kinds, goTo, place);
    this.players.onchange = () => (this.selected = Number(this.players.value));
    document.body.classList.toggle('two-logs', logs.length > 1);
    if (logs.length > 1) showDifference(info.difference, info.compared_in_part, goTo);
    const actions: [string, string, (focus: Focus) => unknown][] = [
      ['previous-mark', 'KeyP', (focus) => this.marks.skip(focus, 'previous')],
      ['next-mark', 'KeyN', (focus) => this.marks.skip(focus, 'next')],
      ['look', 'KeyF', ({ tick, selected }) => goTo(tick, selected)],
      ['clip-start', 'KeyI', ({ tick }) => (input('clip-from').valueAsNumber = tick)],
      ['clip-end', 'KeyO', ({ tick }) => (input('clip-to').valueAsNumber = tick)],
      ['save-clip', 'KeyK', ({ log }) => saveClip(log, this.clipRange(log))],
    ];
    for (const [id, key, action] of actions)
      bindKeys({ [key]: (element(id).onclick = () => void (this.focus && action(this.focus))) });
    void this.followReading();
  }

  setPlayers(players: Entity[]): void {
    this.players.replaceChildren(...playerOptions(players));
    this.player ??= players[0]?.id;
    this.selected ??= this.player;
  }

  /** `moments` are each log's, as drawn. */
  show(tick: number, mayLoad: boolean, moments: (Moment | undefined)[]): void {
    const log = this.logs[Number(input('side').value)] ?? this.logs[0];
    const focus = (this.focus = { tick, log, selected: this.selected ?? 0, mayLoad });
    if (moments[log.index]?.entities.get(focus.selected)?.kind === 'player') this.player = focus.selected;
    if (this.players.value !== String(this.player)) this.players.value = String(this.player);
    this.timeline.show(focus, this.player ?? 0);
    this.inspector.show(
      focus,
      moments.map((moment) => moment?.world),
    );
    this.marks.show(focus);
    const [from, to] = this.clipRange(log).map(this.place);
    Object.assign(element('bar-clip').style, { left: from, right: `calc(100% - ${to})` });
    this.showWarnings();
    setRows(
      'hashes',
      moments.flatMap((moment, side) => hashRows(side ? 'ghost' : 'log', moment)),
    );
  }

  private clipRange({ info }: Log): [number, number] {
    return clipRange([this.timeline.from, Math.min(this.timeline.to, info.last_tick)]);
  }

  private showWarnings(): void {
    const text = warningsOf(this.logs).join('\n');
    if (!this.warningsChanged(text)) return;
    setText('warnings', text);
    const gaps = this.logs.flatMap(({ damage, info }) => [
      ...damage,
      { after: -Infinity, resumes: info.first_tick },
      { after: info.last_tick, resumes: Infinity },
    ]);
    element('bar-gaps').replaceChildren(
      ...gaps.map(({ after, resumes }) => {
        const gap = create('i');
        Object.assign(gap.style, { left: this.place(after), right: `calc(100% - ${this.place(resumes)})` });
        return gap;
      }),
    );
  }

  /** The program reads each log through once, which takes a while for a long one. */
  private async followReading(): Promise<void> {
    while (this.logs.some(({ info }) => !info.is_read)) {
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
      const info = await fetchInfo().catch(() => undefined);
      for (const log of this.logs) log.info = info?.logs[log.index] ?? log.info;
    }
  }
}

function hashRows(title: string, moment: Moment | undefined): [string, string][] {
  if (!moment) return [];
  const rows: [string, string][] = [[`${title} hash`, moment.hash]];
  if (moment.logged_hash) rows.push([`${title} recorded`, `${moment.logged_hash}, which differs`]);
  return rows;
}
