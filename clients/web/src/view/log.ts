import { describe, download } from '../page.js';

/** The ticks between the two can't be made. */
export interface Damage {
  after: number;
  resumes: number;
  why: string;
}

/** One entry of `logs` in the answer to /info. */
export interface LogInfo {
  name: string;
  first_tick: number;
  last_tick: number;
  tick_rate: number;
  other_revision: boolean;
  earlier_revision: boolean;
  complete: boolean;
  source?: string;
  /** How far the program has read it, and what it has found by then */
  read_to: number;
  is_read: boolean;
  damage: Damage[];
  warnings: string[];
}

const RETRY_MS = 1000;

/** Which ticks a log has, and the way to ask about it. */
export class Log {
  /** Why the last answer did not come. */
  problem = '';
  /** Met by a seek, which may be ahead of the program's reading. */
  private readonly met: Damage[] = [];

  constructor(
    readonly index: number,
    public info: LogInfo,
  ) {}

  get damage(): Damage[] {
    const { damage } = this.info;
    return [...damage, ...this.met.filter((one) => !damage.some(({ after }) => after === one.after))];
  }

  damageAt(tick: number): Damage | undefined {
    const holds = ({ after, resumes }: Damage): boolean => after < tick && tick < resumes;
    return this.info.damage.find(holds) ?? this.met.find(holds);
  }

  /** The tick itself if the log has it, and else the last one before it, or the very first. */
  nearest(tick: number): number {
    const held = Math.max(Math.min(tick, this.info.last_tick), this.info.first_tick);
    const damage = this.damageAt(held);
    return damage ? damage.after : held;
  }

  has(tick: number): boolean {
    return this.nearest(tick) === tick;
  }

  /** The first and last of the unbroken run of ticks that has this one. */
  runAround(tick: number): [number, number] {
    const { damage, info } = this;
    return [
      Math.max(info.first_tick, ...damage.map(({ resumes }) => resumes).filter((first) => first <= tick)),
      Math.min(info.last_tick, ...damage.map(({ after }) => after).filter((last) => last >= tick)),
    ];
  }

  address(route: string, query: Record<string, string | number>): string {
    const pairs = Object.entries({ log: this.index, ...query }).map(([key, value]) => [key, String(value)]);
    return `${route}?${new URLSearchParams(pairs).toString()}`;
  }

  /** Undefined if it met damage, which is then known, or failed. Either way, ask again. */
  async ask<T>(route: string, query: Record<string, string | number>): Promise<T | undefined> {
    try {
      const response = await download(this.address(route, query));
      const answer = (await response.json()) as T & { error?: string; damage?: Damage };
      const { error, damage } = answer;
      if (damage && !this.damageAt(damage.after + 1)) this.met.push(damage);
      else if (error) throw new Error(error);
      this.problem = '';
      return damage ? undefined : answer;
    } catch (error) {
      this.problem = `No more of ${this.info.name} could be loaded: ${describe(error)}`;
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      return undefined;
    }
  }
}
