import type { DatagramOffer } from './messages.js';

/** Past this many, the browser is not sending, and what waits would only go stale. */
const MAX_UNSENT = 8;

export interface DatagramEvents {
  open(): void;
  message(bytes: Uint8Array): void;
  /** It failed or ended, other than by `close`. */
  closed(reason: string): void;
}

export interface DatagramCarrier {
  /** Copies the bytes. They are dropped unless it is open. */
  send(bytes: Uint8Array): void;
  close(): void;
}

/** Later drafts have this in place of `writable`. */
type Duplex = WebTransportDatagramDuplexStream & { createWritable?(): WritableStream<Uint8Array> };

/** Browsers have WebTransport only for pages from `https://` or from this machine. */
export const hasWebTransport = typeof WebTransport === 'function';

/** A browser tries only one address of a name. Tries take turns with these until one has opened. */
const loopback = { hosts: ['127.0.0.1', '[::1]'], tries: 0, opened: '' };

function hostFor({ host }: DatagramOffer, streamUrl: string): string {
  const name = host?.includes(':') ? `[${host}]` : (host ?? new URL(streamUrl).hostname);
  return name === 'localhost' ? loopback.opened || loopback.hosts[loopback.tries++ % 2]! : name;
}

/** Makes one try at a WebTransport session, which carries bytes as they are. No event is called before it returns. */
export function openDatagrams(
  offer: DatagramOffer,
  streamUrl: string,
  events: DatagramEvents,
): DatagramCarrier {
  let session: WebTransport | undefined;
  let writer: WritableStreamDefaultWriter<Uint8Array> | undefined;
  let unsent = 0;
  let isClosed = false;

  const carry = async (): Promise<void> => {
    const host = hostFor(offer, streamUrl);
    const value = Uint8Array.from(offer.sha256.match(/../g) ?? [], (digits) => parseInt(digits, 16));
    session = new WebTransport(`https://${host}:${offer.port}/datagrams?ticket=${offer.ticket}`, {
      serverCertificateHashes: [{ algorithm: 'sha-256', value }],
    });
    session.closed.catch(() => undefined);
    await session.ready;
    if (isClosed) return;
    if (loopback.hosts.includes(host)) loopback.opened = host;
    const duplex: Duplex = session.datagrams;
    const reader = (duplex.readable as ReadableStream<Uint8Array>).getReader();
    writer = (duplex.createWritable?.() ?? duplex.writable).getWriter();
    events.open();
    for (let next; (next = await reader.read()).value && !isClosed;) events.message(next.value);
  };
  const close = (): void => {
    if (!isClosed) session?.close();
    isClosed = true;
    writer = undefined;
  };
  const end = (reason: unknown): void => {
    if (isClosed) return;
    close();
    events.closed(String(reason));
  };
  const sent = (): void => void unsent--;

  carry().then(() => end('the server ended the session'), end);
  return {
    send(bytes) {
      if (!writer || unsent >= MAX_UNSENT) return;
      unsent++;
      writer.write(bytes.slice()).then(sent, sent);
    },
    close,
  };
}
