export interface Link {
  send(text: string): void;
  /** Closes after what has been sent. */
  close(): void;
}

export interface LinkEvents {
  open(): void;
  message(text: string): void;
  close(reason: string): void;
}

/** Starts a connection that carries whole messages. No event may be called before it returns. */
export type Dial = (events: LinkEvents) => Link;

/** Dials a `ws://` or `wss://` address with the global WebSocket: in browsers, and in Node 22 or later. */
export function webSocket(url: string): Dial {
  return (events) => {
    const socket = new WebSocket(url);
    socket.onopen = () => events.open();
    socket.onmessage = ({ data }: MessageEvent<string>) => events.message(data);
    socket.onclose = ({ reason }) => events.close(reason || `no connection to ${url}`);
    return socket;
  };
}
