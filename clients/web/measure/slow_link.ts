import type { Dial } from 'orrery-client';
import { MathUtils } from 'three';

/** Runs actions after a delay that varies, but in order, as TCP delivers. */
function lane(delayMs: number, jitterMs: number): (action: () => void) => void {
  const waiting: { time: number; action: () => void }[] = [];
  const deliver = (): void => {
    while (waiting[0] && waiting[0].time <= performance.now()) waiting.shift()?.action();
    if (waiting[0]) setTimeout(deliver, waiting[0].time - performance.now());
  };
  return (action) => {
    const delay = delayMs + jitterMs * (2 * MathUtils.seededRandom() - 1);
    if (waiting.push({ time: performance.now() + delay, action }) === 1) setTimeout(deliver, delay);
  };
}

/** Each way takes half the round trip, give or take the whole jitter. */
export function slowLink(dial: Dial, roundTripMs: number, jitterMs: number): Dial {
  return (events) => {
    const [up, down] = [lane(roundTripMs / 2, jitterMs), lane(roundTripMs / 2, jitterMs)];
    const link = dial({
      open: () => events.open(),
      message: (text) => down(() => events.message(text)),
      close: (reason) => down(() => events.close(reason)),
    });
    return { send: (text) => up(() => link.send(text)), close: () => up(() => link.close()) };
  };
}
