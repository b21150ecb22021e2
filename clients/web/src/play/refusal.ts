// Plain words, and a way on, for a player who did not get what the address asked for.
import type { OrreryError, Welcome } from 'orrery-client';
import { create, element, option, setCard, setStatus } from '../page.js';
import { amend, anyRoom, go, type Options } from './address.js';

interface Notice {
  title: string;
  detail: string;
  /** By their labels */
  ways: Record<string, () => void>;
  /** A line to type in */
  ask?: { label: string; answer: (text: string) => void };
}

const MAIN_ROOM = { room: '', scenario: '' };

const to = (changes: Options) => (): void => go(changes);
const sentence = (text: string): string => `${text.charAt(0).toUpperCase()}${text.slice(1)}.`;

function show({ title, detail, ways, ask }: Notice): void {
  const [form, input] = [element('notice'), element<HTMLInputElement>('answer')];
  setStatus('');
  setCard('notice-title', title);
  setCard('notice-detail', detail);
  setCard('question', ask?.label ?? '');
  element('asking').hidden = !ask;
  input.value = '';
  form.onsubmit = (event) => {
    event.preventDefault();
    ask?.answer(input.value.trim());
  };
  element('ways').replaceChildren(
    ...Object.entries(ways).map(([label, onclick]) => create('button', { type: 'button', onclick }, label)),
  );
  form.hidden = false;
  document.exitPointerLock?.();
}

function dismiss(): void {
  element('notice').hidden = true;
}

/** `answer` gets the token, also out of a whole link. */
function tokenNotice(reason: string, answer: (token: string) => void): Notice {
  const given = option('token');
  const title = reason.includes('expired') ? 'Your token has expired' : 'Your token was not accepted';
  return {
    title: given ? title : 'You need a token to join',
    detail: `${sentence(reason)} Ask whoever runs this game for a new link.`,
    ask: { label: 'Token or link', answer: (text) => answer(/[#?&]token=([^&#]*)/.exec(text)?.[1] ?? text) },
    ways: given ? { 'Join as a guest': to({ token: '' }) } : {},
  };
}

export function askForToken(reason: string): Promise<string> {
  return new Promise((resolve) => {
    show(
      tokenNotice(reason, (token) => {
        if (token) amend({ token });
        dismiss();
        setStatus('Connecting…');
        resolve(token);
      }),
    );
  });
}

/** A server may keep the list to its admins. */
async function scenarioWays(): Promise<Notice['ways']> {
  const { scenarios = [] } = await fetch('rooms')
    .then((response) => response.json() as Promise<{ scenarios?: string[] }>)
    .catch(() => ({ scenarios: [] }));
  return Object.fromEntries(scenarios.map((scenario) => [`Play ${scenario}`, to({ scenario })]));
}

async function noticeOf({ code, message }: OrreryError): Promise<Notice> {
  const detail = sentence(message);
  const home = { 'Go to the main room': to(MAIN_ROOM) };
  const again = { 'Try again': to({}) };
  if (code === 'unauthorized') return tokenNotice(message, (token) => go({ token }));
  if (code === 'no_room' && message.includes('no such scenario')) {
    const title = `This server has no scenario named “${option('scenario')}”`;
    return { title, detail: '', ways: { ...(await scenarioWays()), ...home } };
  }
  if (code === 'no_room' || code === 'bad_room') {
    const title = `There is no room named “${option('room')}”`;
    const ask = { label: 'Room', answer: (room: string) => go({ room }) };
    return { title, detail: code === 'bad_room' ? detail : '', ask, ways: home };
  }
  if (code === 'room_full') {
    const watch = option('role') !== 'spectator' && { Watch: to({ role: 'spectator' }) };
    const ways = { ...again, ...watch, 'Open a new room': to({ room: anyRoom() }) };
    return { title: 'This room is full', detail, ways };
  }
  if (code === 'bad_field') {
    const ways = { 'Leave it out': to({ [message.split(':')[0] ?? '']: '' }) };
    return { title: 'A setting in the address is wrong', detail, ways };
  }
  if (code === 'kicked') return { title: 'You were removed from the game', detail, ways: again };
  if (code === 'room_closed') return { title: 'This room has closed', detail, ways: { ...again, ...home } };
  return { title: 'You are not connected', detail, ways: again };
}

export async function explainFailure(failure: OrreryError): Promise<void> {
  if (failure.code !== 'closed') show(await noticeOf(failure));
}

/** A room that was open already ignores the scenario that was asked for. */
export function checkScenario({ room, scenario_name: actual }: Welcome): void {
  const asked = option('scenario');
  if (!asked || !actual || asked === actual) return;
  const stay = (): void => {
    amend({ scenario: '' });
    dismiss();
  };
  show({
    title: `This room is not playing “${asked}”`,
    detail: `Room ${room} was open already, with the scenario “${actual}”.`,
    ways: { 'Open a new room for it': to({ room: anyRoom() }), 'Stay here': stay },
  });
}
