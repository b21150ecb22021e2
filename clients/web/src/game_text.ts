// What a referee writes on the page: game data and messages. docs/playing.md gives the convention.
import type { World } from 'orrery-client';
import { create, element, setCard } from './page.js';

const NEWS_MS = 5000;
const BANNER_MS = 2500;
const MAX_NEWS = 6;
const MAX_CHARACTERS = 2000;

let bannerTimer: ReturnType<typeof setTimeout> | undefined;

function fieldOf(data: unknown, key: string): unknown {
  return typeof data === 'object' && data !== null ? (data as Record<string, unknown>)[key] : undefined;
}

/** The string that it is or has as `text`, if any. */
function wordsOf(data: unknown): string | undefined {
  const text = fieldOf(data, 'text') ?? data;
  return typeof text === 'string' ? text.slice(0, MAX_CHARACTERS) : undefined;
}

function textOf(data: unknown): string {
  return wordsOf(data) ?? (data === null || data === undefined ? '' : (wordsOf(JSON.stringify(data)) ?? ''));
}

export function announce(text: string): void {
  if (!text) return;
  const news = element('news');
  // What happens again and again takes one line.
  for (const old of [...news.children]) if (old.textContent === text) old.remove();
  const line = news.appendChild(create('p', {}, text.slice(0, MAX_CHARACTERS)));
  if (news.childElementCount > MAX_NEWS) news.firstElementChild?.remove();
  setTimeout(() => line.remove(), NEWS_MS);
}

export function showMessage(data: unknown): void {
  if (fieldOf(data, 'banner') !== true) return announce(textOf(data));
  setCard('banner', textOf(data));
  clearTimeout(bannerTimer);
  bannerTimer = setTimeout(() => setCard('banner', ''), BANNER_MS);
}

/** Shows the room's data, and one player's or else `otherwise`. */
export function showGameData(world: World, player: number | undefined, otherwise = ''): void {
  setCard('board', textOf(world.data));
  setCard('own', wordsOf(world.definitions.get(player ?? 0)?.data) ?? otherwise.slice(0, MAX_CHARACTERS));
}

/** Whether a player's data tells it anything. */
export function isDirected(world: World, player: number): boolean {
  return (wordsOf(world.definitions.get(player)?.data) ?? targetOf(world, player)) !== undefined;
}

/** The id of the entity that a player's data names as its `target`. */
export function targetOf({ definitions }: World, player: number | undefined): number | undefined {
  const target = fieldOf(definitions.get(player ?? 0)?.data, 'target');
  if (typeof target !== 'string') return typeof target === 'number' ? target : undefined;
  // Players choose their own names, so one could otherwise pose as a checkpoint.
  return [...definitions.values()].find(({ kind, name }) => name === target && kind !== 'player')?.id;
}
