import type { Definition, World } from 'orrery-client';
import { create, element, setText } from '../page.js';
import type { Difference } from './difference.js';
import type { Focus } from './focus.js';
import type { Log } from './log.js';
import { Track } from './track.js';
import { changeDetector, input, Pager, setItems } from './widgets.js';

const RUN_TICKS = 40;
const ABSENT = '(absent)';

/** From /states. Its state is empty while there is no such entity. */
interface Sample {
  tick: number;
  state: Record<string, unknown>;
}

/** A field's value in each log, and what that was a tick earlier, if known. */
interface Row {
  path: string;
  values: string[];
  before: (string | undefined)[];
}

/** Each value by its path, which is spelled as `diff` does. */
function flatten(value: unknown, path = '', into = new Map<string, string>()): Map<string, string> {
  const members = typeof value === 'object' && value ? Object.entries(value) : [];
  if (path && members.length === 0) into.set(path, Object.is(value, -0) ? '-0' : JSON.stringify(value));
  for (const [key, member] of members)
    flatten(member, Array.isArray(value) ? `${path}[${key}]` : path ? `${path}.${key}` : key, into);
  return into;
}

const hasChanged = ({ values, before }: Row, side: number): boolean =>
  before[side] !== undefined && before[side] !== values[side];
const differs = ({ values }: Row): boolean => values.every(Boolean) && new Set(values).size > 1;
const isNews = (row: Row): boolean => differs(row) || row.values.some((_, side) => hasChanged(row, side));

function titleOf({ id, kind, name }: Definition): string {
  return `${name ?? kind} (${name === undefined ? '' : `${kind}, `}id ${id})`;
}

/** Every field of one entity at the present tick, in each log, and the list to choose it from. */
export class Inspector {
  private readonly tracks: Track<Sample>[];
  private readonly entityPages = new Pager('entity-pages', 50);
  private readonly fieldPages = new Pager('field-pages', 200);
  private readonly listChanged = changeDetector();
  private readonly selectionChanged = changeDetector();
  private readonly stateChanged = changeDetector();

  constructor(
    logs: Log[],
    private readonly difference: Difference | undefined,
    private readonly select: (entity: number) => void,
  ) {
    this.tracks = logs.map((log) => new Track(log, 'states', RUN_TICKS));
    const heads = logs.length > 1 ? logs.map(({ info }, i) => `${'AB'[i]}: ${info.name}`) : ['value'];
    element('field-heads').append(...['field', ...heads].map((textContent) => create('th', { textContent })));
  }

  /** `worlds` are each log's, as drawn. */
  show(focus: Focus, worlds: (World | undefined)[]): void {
    const { tick, selected, mayLoad } = focus;
    const { tracks } = this;
    this.listEntities(worlds, selected);
    for (const track of tracks) track.follow(selected);
    // From a round tick, so that stepping back does not make the program seek each time.
    for (const track of mayLoad ? tracks : []) track.want(tick - 1 - ((tick - 1) % RUN_TICKS), tick + 10);
    const isReady = tracks.every((track) => track.knows(tick) && track.knows(tick - 1));
    const filter = [input('field-filter').value, input('only-news').checked, this.fieldPages.page];
    if (!this.stateChanged(tick, isReady, ...tracks.map(({ version }) => version), ...filter)) return;
    element('state').ariaBusy = String(!isReady);
    if (isReady) this.showFields(focus);
    else setText('state-note', `Tick ${tick} is not loaded yet.`);
  }

  private listEntities(worlds: (World | undefined)[], selected: number): void {
    const text = input('entity-filter').value.toLowerCase();
    if (!this.listChanged(text, selected, this.entityPages.page, ...worlds)) return;
    const known = new Map(worlds.flatMap((world) => [...(world?.definitions ?? [])]));
    const all = [...known.values()]
      .sort((a, b) => Number(b.kind === 'player') - Number(a.kind === 'player') || a.id - b.id)
      .map((definition) => ({ id: definition.id, title: titleOf(definition) }));
    all.unshift({ id: 0, title: 'The room' });
    setText('selected', all.find(({ id }) => id === selected)?.title ?? `Entity ${selected}`);
    const found = all.filter(({ title }) => title.toLowerCase().includes(text));
    if (this.selectionChanged(selected, text))
      this.entityPages.page = Math.floor(
        found.findIndex(({ id }) => id === selected) / this.entityPages.size,
      );
    setItems(
      'entities',
      this.entityPages.slice(found).map(({ id, title }) => ({
        cells: [title],
        isCurrent: id === selected,
        choose: () => this.select(id),
      })),
    );
  }

  /** Those that `diff` names come first, as recorded: this build may not be able to make them again. */
  private rows({ tick, selected }: Focus): Row[] {
    const [now, before] = [tick, tick - 1].map((time) =>
      this.tracks.map((track) => track.at(time)).map((sample) => sample && flatten(sample.state)),
    );
    const valuesIn = (states: typeof now = [], path: string): (string | undefined)[] =>
      states.map((state) => state && (state.get(path) ?? ABSENT));
    const { tick: parted = 0, fields = [] } = this.difference ?? {};
    const named = new Map(
      fields
        .filter((field) => field.entity === selected && (tick === parted || tick === field.tick))
        .map((field) => [field.path + (tick === field.tick ? '' : ` at tick ${field.tick}`), field.values]),
    );
    const paths = [named, ...(now ?? []), ...(before ?? [])].flatMap((state) => [...(state?.keys() ?? [])]);
    return [...new Set(paths)].map((path) => ({
      path,
      values: named.get(path) ?? valuesIn(now, path).map((value) => value ?? ''),
      before: named.has(path) ? [] : valuesIn(before, path),
    }));
  }

  private showFields(focus: Focus): void {
    const text = input('field-filter').value.toLowerCase();
    const rows = this.rows(focus).filter(
      (row) => row.path.toLowerCase().includes(text) && (!input('only-news').checked || isNews(row)),
    );
    element('fields').replaceChildren(...this.fieldPages.slice(rows).map(drawRow));
    const lacks = this.tracks.flatMap((track, side) => {
      const state = track.at(focus.tick)?.state;
      const log = this.tracks.length > 1 ? `Log ${'AB'[side]}` : 'The log';
      if (!state) return `${log} lacks this tick.`;
      return Object.keys(state).length > 0 ? [] : `${log} has no such entity at this tick.`;
    });
    setText('state-note', [`At tick ${focus.tick}.`, ...lacks].join(' '));
  }
}

function drawRow(row: Row): HTMLElement {
  const line = create('tr', { className: differs(row) ? 'differs' : '' });
  const words = row.path.split(/(?=[.[])/).flatMap((word) => [create('wbr'), word]);
  line.appendChild(create('th', { scope: 'row' })).append(...words);
  row.values.forEach((textContent, side) => {
    const change = hasChanged(row, side) && { className: 'changed', title: `Was ${row.before[side]}` };
    line.append(create('td', { textContent, ...change }));
  });
  return line;
}
