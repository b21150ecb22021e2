// The timeline's rows. There is one for whatever the samples hold, so a game's own buttons and axes need no code.

type Value = boolean | number | (number | string)[] | Record<string, number>;

/** From /frames. It has only its tick while the player is not in the match. */
export interface Sample {
  tick: number;
  frame?: Record<string, Value>;
  footing?: Record<string, Value>;
  notes?: Record<string, Value>;
  seq?: number;
  remark?: string;
  /** Only if the remark is worth listing */
  weight?: string;
}

const GROUPS = ['frame', 'footing', 'notes'] as const;
/** A frame leaves out what is zero, and these are shown even so. */
const AT_REST: Sample = { tick: 0, frame: { move: [0, 0], look: [0, 0], jump: false } };
const TITLES: Record<string, string> = { move: 'stick' };

export interface Lane {
  group: (typeof GROUPS)[number];
  name: string;
  title: string;
  isSwitch: boolean;
  /** For each sample; none where it is off or zero */
  values: (number[] | undefined)[];
}

/** Gives each of a game's buttons and axes by its own name. */
function channels(key: string, value: Value): [string, boolean | number[]][] {
  if (key === 'buttons' && Array.isArray(value))
    return value.map((name) => [typeof name === 'string' ? name : `button ${name}`, true]);
  if (Array.isArray(value)) return [[key, value as number[]]];
  if (typeof value === 'object') return Object.entries(value).map(([name, axis]) => [name, [axis]]);
  return [[key, typeof value === 'number' ? [value] : value]];
}

export function lanesOf(samples: (Sample | undefined)[]): Lane[] {
  const lanes = new Map<string, Lane>();
  for (const group of GROUPS) {
    [AT_REST, ...samples].forEach((sample, i) => {
      for (const [key, whole] of Object.entries(sample?.[group] ?? {})) {
        for (const [name, value] of channels(key, whole)) {
          const isSwitch = typeof value === 'boolean';
          const title = (name === key && TITLES[key]) || name;
          const lane = lanes.get(`${key} ${name}`) ?? { group, name, title, isSwitch, values: [] };
          lanes.set(`${key} ${name}`, lane);
          if (i > 0 && value) lane.values[i - 1] = isSwitch ? [1] : value;
        }
      }
    });
  }
  return [...lanes.values()];
}

function svg(tag: 'svg' | 'path', attributes: Record<string, string>): SVGElement {
  const made = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return made;
}

/** The ticks at which a press of jump went wrong, and for as long as it was then held. */
function eatenJumps({ values }: Lane, samples: (Sample | undefined)[]): number[] {
  let isEaten = false;
  return samples.flatMap((sample, i) => {
    isEaten = sample?.weight === 'jump' || (isEaten && Boolean(values[i]));
    return isEaten ? i : [];
  });
}

/** A bar for each tick: of full height for a switch or a note, and else up or down from the middle. */
export function drawLane(lane: Lane, samples: (Sample | undefined)[]): SVGElement {
  const { group, name, isSwitch, values } = lane;
  const isFull = isSwitch || group === 'notes';
  const viewBox = `0 -1 ${samples.length} 2`;
  const picture = svg('svg', { class: isFull ? 'full' : '', viewBox, preserveAspectRatio: 'none' });
  const add = (look: string, bars: string[]): void =>
    picture.append(svg('path', { class: look, d: bars.join('') }));
  const full = (i: number): string => `M${i} -1h1v2h-1z`;
  const most = Math.max(0, ...values.flatMap((row) => row?.map(Math.abs) ?? []));
  // A turn has no full scale, as a stick has, and a flick would flatten all the rest.
  const height = (value: number): number =>
    name === 'look' ? Math.sign(value) * Math.sqrt(Math.abs(value) / most) : value / Math.max(most, 1);
  const bar = (value: number | undefined, i: number): string =>
    !value ? '' : isFull ? full(i) : `M${i} 0h1V${(-height(value)).toFixed(2)}h-1z`;
  add(
    'absent',
    samples.map((sample, i) => (sample?.frame ? '' : full(i))),
  );
  for (let part = 0; values.some((row) => part < (row?.length ?? 0)); part++)
    add(
      `part${part % 3}`,
      values.map((row, i) => bar(row?.[part], i)),
    );
  if (name === 'jump') add('eaten', eatenJumps(lane, samples).map(full));
  return picture;
}
