import { Client, type Recovery } from './client.js';
import type { Hello, Level } from './messages.js';
import { webSocket } from './transport.js';

export * from './client.js';
export * from './datagrams.js';
export * from './deltas.js';
export * from './image.js';
export * from './lobby.js';
export type * from './messages.js';
export * from './transport.js';
export * from './world.js';

/** Joins a room over WebSocket. */
export async function connect(
  url: string,
  hello: Hello = {},
  level?: Level,
  recovery?: Recovery,
): Promise<Client> {
  return new Client(webSocket(url), hello, level, recovery).ready();
}
