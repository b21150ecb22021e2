import { createConnection } from 'node:net';
import { createInterface } from 'node:readline';
import { Client, type Recovery } from './client.js';
import type { Hello, Level } from './messages.js';
import type { Dial } from './transport.js';

export * from './index.js';

const CLOSE_TIMEOUT_MS = 2000;

/** Dials `HOST:PORT` over TCP. An IPv6 host goes in brackets. */
export function tcp(address: string): Dial {
  const [, host, port] = /^\[?(.+?)\]?:(\d+)$/.exec(address) ?? [];
  if (!host) throw new Error(`${JSON.stringify(address)} is not HOST:PORT`);
  return (events) => {
    const socket = createConnection({ host, port: Number(port), noDelay: true }, () => events.open());
    const lines = createInterface(socket);
    let reason = `${address} closed the connection`;
    // The reader passes on the socket's errors. Text after the last newline is a message cut short.
    lines.on('error', (error: Error) => (reason = error.message || `no connection to ${address}`));
    lines.on('line', (line) => socket.readableEnded || events.message(line));
    socket.on('error', () => undefined).on('close', () => events.close(reason));
    return {
      send: (text) => socket.write(`${text}\n`),
      close: () => {
        socket.end();
        setTimeout(() => socket.destroy(), CLOSE_TIMEOUT_MS).unref();
      },
    };
  };
}

/** Joins a room over TCP. */
export async function connect(
  address: string,
  hello: Hello = {},
  level?: Level,
  recovery?: Recovery,
): Promise<Client> {
  return new Client(tcp(address), hello, level, recovery).ready();
}
