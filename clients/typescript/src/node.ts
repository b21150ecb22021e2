import { createConnection, isIP } from 'node:net';
import { createInterface } from 'node:readline';
import { connect as connectSecurely, type ConnectionOptions } from 'node:tls';
import { Client, type Recovery } from './client.js';
import type { Hello, Level } from './messages.js';
import type { Dial } from './transport.js';

export * from './index.js';

const CLOSE_TIMEOUT_MS = 2000;

/** Dials `HOST:PORT`, or `tls://HOST:PORT`. An IPv6 host goes in brackets. `tls`, such as `{ca}`, implies the second. */
export function tcp(address: string, tls?: ConnectionOptions): Dial {
  const [, scheme, host, port] = /^(tls:\/\/)?\[?(.+?)\]?:(\d+)$/.exec(address) ?? [];
  if (!host) throw new Error(`${JSON.stringify(address)} is not HOST:PORT`);
  return (events) => {
    const to = { host, port: Number(port) };
    const open = (): void => events.open();
    const socket =
      scheme || tls
        ? connectSecurely({ ...to, servername: isIP(host) ? undefined : host, ...tls }, open)
        : createConnection(to, open);
    socket.setNoDelay();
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

/** Joins a room over TCP, or over TLS with the system's authorities. */
export async function connect(
  address: string,
  hello: Hello = {},
  level?: Level,
  recovery?: Recovery,
): Promise<Client> {
  return new Client(tcp(address), hello, level, recovery).ready();
}
