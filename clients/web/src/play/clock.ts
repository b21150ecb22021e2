import { MathUtils } from 'three';

const WINDOW_SECONDS = 5;
/** Samples this far past the median are stalls, which would be wrong to plan for. */
const MAX_JITTER_SECONDS = 0.25;
const JUMP_SECONDS = 0.3;
/** The share by which the clock may run fast or slow: toward safety, and back from it. */
const URGENT_SLEW = 0.2;
const RELAXED_SLEW = 0.03;

/**
 * Turns local seconds into server ticks: ticks = seconds × rate + offset. It eases the offset toward the safest of those
 * recently asked for: the highest if it must stay `ahead` of the server, the lowest if `behind`.
 */
export class PacedClock {
  offset = NaN;
  private samples: { time: number; offset: number }[] = [];
  private target = NaN;
  private lastRead = 0;
  private readonly safer: number;

  constructor(
    private readonly rate: number,
    side: 'ahead' | 'behind',
  ) {
    this.safer = side === 'ahead' ? 1 : -1;
  }

  ask(now: number, offset: number): void {
    this.samples = [...this.samples.filter(({ time }) => time > now - WINDOW_SECONDS), { time: now, offset }];
    const sorted = this.samples.map((sample) => this.safer * sample.offset).sort((a, b) => a - b);
    const limit = (sorted[(sorted.length - 1) >> 1] ?? NaN) + MAX_JITTER_SECONDS * this.rate;
    this.target = this.safer * Math.max(...sorted.filter((sample) => sample <= limit));
  }

  /** Forgets what was asked, and goes straight to this offset. */
  restart(now: number, offset: number): void {
    this.samples = [];
    this.ask(now, (this.offset = offset));
  }

  read(now: number): number {
    const elapsed = Math.max(now - this.lastRead, 0) * this.rate;
    const error = this.safer * (this.target - this.offset);
    this.lastRead = Math.max(now, this.lastRead);
    if (Math.abs(error) < JUMP_SECONDS * this.rate) {
      this.offset += this.safer * MathUtils.clamp(error, -RELAXED_SLEW * elapsed, URGENT_SLEW * elapsed);
    } else {
      this.offset = this.target;
    }
    return now * this.rate + this.offset;
  }
}
