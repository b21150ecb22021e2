import { create, describe, element, setText } from '../page.js';
import type { Log } from './log.js';
import { input } from './widgets.js';

/** The ticks that were typed or marked. An end that was not is shown in grey as `fallback`'s. */
export function clipRange(fallback: [number, number]): [number, number] {
  const end = (id: string, tick: number): number => {
    input(id).placeholder = String(tick);
    return input(id).value ? input(id).valueAsNumber : tick;
  };
  return [end('clip-from', fallback[0]), end('clip-to', fallback[1])];
}

async function save(log: Log, [from, to]: [number, number]): Promise<string> {
  if (from > to) throw new Error('its start is after its end');
  const response = await fetch(log.address('clip', { from, to }));
  if (!response.ok) throw new Error(await response.text());
  const [, ending, first] = /ticks(-(\d+).*)/.exec(response.headers.get('Content-Disposition') ?? '') ?? [];
  const download = log.info.name.replace(/(\.\w+)?(\.zst)?$/, '') + ending;
  const href = URL.createObjectURL(await response.blob());
  create('a', { href, download }).click();
  URL.revokeObjectURL(href);
  const early = `It starts at the keyframe before, since tick ${from} can't be made exactly.`;
  return `Saved ${download}. ${Number(first) < from ? early : ''}`;
}

export async function saveClip(log: Log, range: [number, number]): Promise<void> {
  const button = element('save-clip');
  if (button.ariaDisabled === 'true') return;
  button.ariaDisabled = 'true';
  setText('done', 'Cutting the clip…');
  setText('done', await save(log, range).catch((error) => `No clip was saved: ${describe(error)}`));
  button.ariaDisabled = 'false';
}
