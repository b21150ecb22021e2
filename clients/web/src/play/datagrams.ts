// Carries the client core's datagrams. The core decides when to try, and which way each frame goes.
import type { Client, DatagramCarrier, DatagramEvents, DatagramOffer } from 'orrery-client';
import { type Core, seconds } from './core.js';

// These follow clients/core/orrery_core.h.
const ADVICE = { open: 1, reconnect: 2 };

export type OpenPath = (offer: DatagramOffer, events: DatagramEvents) => DatagramCarrier;

export class Datagrams {
  private offer?: DatagramOffer;
  private path?: DatagramCarrier;

  constructor(
    private readonly core: Core,
    private readonly client: Client,
    private readonly take: (bytes: Uint8Array) => void,
    private readonly openPath?: OpenPath,
  ) {
    client.on('datagrams', (offer) => {
      this.offer = offer;
      if (openPath) core.api.orr_session_take_offer(core.session, seconds());
    });
  }

  advance(now: number): void {
    const { api, session, sim } = this.core;
    const advice = api.orr_session_advice(session, now);
    if (advice === ADVICE.reconnect) this.client.reconnect('only datagrams get through');
    if (advice === ADVICE.open && this.offer) this.open(this.offer);
    for (let size; (size = api.orr_session_next_datagram(session, now)) > 0;) {
      this.client.traffic.sent += size;
      this.path?.send(sim.bytes(api.orr_session_output(session), size));
    }
  }

  end(): void {
    const { path } = this;
    this.path = undefined;
    path?.close();
  }

  private open(offer: DatagramOffer): void {
    const { api, session, sim } = this.core;
    this.end();
    const ifCurrent = (act: () => void): void => void (this.path === path && act());
    const path: DatagramCarrier | undefined = this.openPath?.(offer, {
      open: () =>
        ifCurrent(() =>
          sim.lend(offer.ticket, (ticket) => api.orr_session_open_datagrams(session, seconds(), ticket)),
        ),
      message: (bytes) =>
        ifCurrent(() => {
          this.client.traffic.received += bytes.length;
          this.take(bytes);
        }),
      closed: () => ifCurrent(() => api.orr_session_close_datagrams(session)),
    });
    this.path = path;
  }
}
