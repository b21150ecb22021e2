import { create, element, setText } from '../page.js';
import type { Focus, GoTo } from './focus.js';
import { drawLane, type Lane, lanesOf, type Sample } from './lanes.js';
import type { Log } from './log.js';
import { Track } from './track.js';
import { changeDetector, setItems } from './widgets.js';

const RUN_TICKS = 300;

const NOTES: Record<string, string> = {
  late: 'Late: a frame came after its tick, so only its presses and turns counted.',
  merged: 'Merged: too many frames were waiting, so they became one.',
  held: 'Held: no frame had come in time, so the last stick and buttons went on.',
  missing: 'Missing: no frame had come in time, and nothing was held.',
};

/** One player's frames as they were applied, round the present tick, and what came of them. */
export class Timeline {
  /** The ticks that it spans */
  from = 0;
  to = -1;
  private readonly tracks: Track<Sample>[];
  private readonly span = element<HTMLSelectElement>('span');
  private lanes: (Lane & { value: HTMLElement })[] = [];
  private readonly windowChanged = changeDetector();
  private readonly tickChanged = changeDetector();

  constructor(
    logs: Log[],
    private readonly goTo: GoTo,
  ) {
    this.tracks = logs.map((log) => new Track(log, 'frames', RUN_TICKS));
    element('lanes').onpointerdown = element('lanes').onpointermove = ({ buttons, clientX }) => {
      const { left, width } = element('ruler').getBoundingClientRect();
      const tick = this.from + Math.floor(((clientX - left) / width) * (this.to - this.from + 1));
      if (buttons && tick >= this.from && tick <= this.to) goTo(tick);
    };
  }

  show({ tick, log, mayLoad }: Focus, player: number): void {
    const track = this.tracks[log.index];
    if (!track) return;
    this.frame(tick, log);
    track.follow(player);
    if (mayLoad && player) track.want(this.from, this.to);
    const isNew = this.windowChanged(track, track.version, this.from, this.to);
    if (isNew) this.showLanes(track);
    if (this.tickChanged(tick, track, track.version, this.from, this.to)) this.showTick(track, tick, player);
  }

  /** It stays put while the tick is inside, so that nothing moves from under the pointer. */
  private frame(tick: number, { info }: Log): void {
    const ticks = Number(this.span.value);
    const margin = element('lanes').matches(':hover') ? 0 : ticks / 10;
    if (this.to - this.from + 1 === ticks && tick >= this.from + margin && tick <= this.to - margin) return;
    this.from = Math.max(Math.min(tick - ticks / 2, info.last_tick + 1 - ticks), info.first_tick);
    this.to = this.from + ticks - 1;
  }

  private samples(track: Track<Sample>): (Sample | undefined)[] {
    return Array.from({ length: this.to - this.from + 1 }, (_, i) => track.at(this.from + i));
  }

  private showLanes(track: Track<Sample>): void {
    const samples = this.samples(track);
    this.lanes = lanesOf(samples).map((lane) => ({ ...lane, value: create('output') }));
    const rows = this.lanes.map((lane) => {
      const row = create('div', { className: `lane ${lane.group}`, title: NOTES[lane.name] ?? '' });
      row.dataset.name = lane.name;
      row.append(create('span', { textContent: lane.title }), lane.value, drawLane(lane, samples));
      return row;
    });
    element('lane-rows').replaceChildren(...rows);
    setText('ruler-from', String(this.from));
    setText('ruler-to', String(this.to));
  }

  private showTick(track: Track<Sample>, tick: number, player: number): void {
    const now = track.at(tick);
    for (const { values, value, isSwitch } of this.lanes) {
      const texts = isSwitch ? ['yes'] : values[tick - this.from]?.map(String);
      const shown = values[tick - this.from] ? (texts ?? []) : [];
      value.replaceChildren(...shown.map((textContent) => create('span', { textContent })));
    }
    element('lanes').style.setProperty('--now', String((tick - this.from + 0.5) / (this.to - this.from + 1)));
    element('timeline').ariaBusy = String(Boolean(player) && !track.knows(tick));
    setText('frame-note', player ? describeTick(track, tick) : 'There is no player here.');
    const listed = this.samples(track).filter((sample) => sample?.weight ?? (sample === now && now?.remark));
    setItems(
      'remarks',
      (listed as Sample[]).map((sample) => ({
        cells: [String(sample.tick), sample.remark ?? ''],
        look: `kind-${sample.weight ?? 'frames'}`,
        isCurrent: sample === now,
        choose: () => this.goTo(sample.tick),
      })),
    );
  }
}

function describeTick(track: Track<Sample>, tick: number): string {
  const now = track.at(tick);
  if (!now) return track.knows(tick) ? 'The log lacks this tick.' : 'Not loaded yet.';
  if (!now.frame) return 'This player is not in the match at this tick.';
  const notes = Object.keys(now.notes ?? {}).map((name) => NOTES[name]);
  return [now.seq && `Frame ${now.seq}.`, ...notes].filter(Boolean).join(' ');
}
