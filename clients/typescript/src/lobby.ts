import { OrreryError } from './client.js';

export interface RoomSettings {
  scenario?: string;
  max_players?: number;
  queue?: string;
  /** An admin may give more. */
  [key: string]: unknown;
}

export interface Room {
  /** The `room` of a hello */
  name: string;
  scenario: string;
  queue?: string;
  players: number;
  max_players: number;
  [key: string]: unknown;
}

async function post(server: string, path: string, body: object, token?: string): Promise<Room> {
  const base = server.includes('://')
    ? server.replace(/^ws/, 'http').replace(/^tls/, 'https')
    : `http://${server}`;
  const response = await fetch(new URL(path, base), {
    method: 'POST',
    headers: token ? { Authorization: `Bearer ${token}` } : {},
    body: JSON.stringify(body),
  }).catch((error: unknown) => {
    throw new OrreryError('disconnected', `${server}: ${String(error)}`);
  });
  if (response.headers.get('Content-Type') !== 'application/json')
    throw new OrreryError('bad_message', `HTTP ${response.status}: ${(await response.text()).trim()}`);
  const answer = (await response.json()) as Room & { code: string; message: string };
  if (!response.ok) throw new OrreryError(answer.code, answer.message);
  return answer;
}

/** Opens a new room. `server` is what `connect` takes. */
export function createRoom(server: string, settings: RoomSettings = {}, token?: string): Promise<Room> {
  return post(server, 'lobby/create', settings, token);
}

/** Holds a seat for a few seconds in a room that has one, or else in a new room. */
export function findRoom(
  server: string,
  settings: RoomSettings & { seats?: number } = {},
  token?: string,
): Promise<Room> {
  return post(server, 'lobby/find', settings, token);
}
