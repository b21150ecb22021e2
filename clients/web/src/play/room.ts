// The menu's account of the room: its name, who is in it, and how to bring others.
import type { Definition, Welcome, World } from 'orrery-client';
import { announce } from '../game_text.js';
import { create, element, option, setCard, setText } from '../page.js';
import { go, invitation } from './address.js';
import { usesTouch } from './touch.js';

/** All of them, since definitions are sent whatever the view's limit. */
export function playersOf({ definitions }: World): Definition[] {
  return [...definitions.values()].filter(({ kind }) => kind === 'player');
}

export const nameOf = ({ id, name }: Definition): string => name ?? `player ${id}`;

/** A phone offers its apps. On plain HTTP to another machine there is only the old way to copy. */
function share(link: HTMLInputElement): void {
  if (usesTouch() && navigator.share) return void navigator.share({ url: link.value }).catch(() => undefined);
  link.select();
  if (!document.execCommand('copy')) return;
  link.blur();
  announce('The link is copied');
}

function caveatOfLink(): string {
  if (/^(127\.|localhost$|\[::1\]$)/.test(location.hostname)) return 'This link works only on this machine.';
  return option('token') ? 'It leaves out your token, so others may need their own.' : '';
}

export function showRoom({ room, scenario_name, entity }: Welcome): void {
  const [link, name] = [element<HTMLInputElement>('link'), element<HTMLInputElement>('room')];
  // A small screen has no room for it, but a spectator has nothing else to start from.
  if (element('hud').hidden)
    element<HTMLDetailsElement>('menu').open = !entity || (!usesTouch() && innerWidth > 900);
  element('hud').hidden = false;
  document.title = `${room} · Orrery`;
  setText('room-name', room);
  name.value = room;
  name.onchange = () => go({ room: name.value.trim() });
  link.value = invitation(room, option('scenario') && scenario_name);
  element('invite').onclick = () => share(link);
  setCard('link-caveat', caveatOfLink());
  setText('role', entity ? 'Watch' : 'Play');
  element('role').onclick = () => go({ role: entity ? 'spectator' : '' });
}

/** `marked` is one's own player or the one that is followed. With `pick`, each can be chosen. */
export function showPlayers(world: World, marked: number | undefined, pick?: (id: number) => void): void {
  const players = playersOf(world);
  const alone = !pick && players.length === 1;
  const count = `${players.length || 'no'} player${players.length === 1 ? '' : 's'}`;
  setText('head-count', alone ? 'only you' : count);
  element('empty').hidden = !alone && players.length > 0;
  const list = element('players');
  while (list.childElementCount > players.length) list.lastElementChild?.remove();
  players.forEach((player, i) => {
    const item = (list.children[i] as HTMLElement) ?? list.appendChild(create(pick ? 'button' : 'span', {}));
    if (item.textContent !== nameOf(player)) item.textContent = item.title = nameOf(player);
    item.classList.toggle('marked', player.id === marked);
    item.onclick = () => pick?.(player.id);
  });
}
