import type { PlanetDefinition } from 'orrery-client';
import type { Stage } from '../draw/stage.js';
import { download } from '../page.js';
import type { Sim } from '../sim.js';
import type { Moment } from './tape.js';

const RETRY_MS = 1000;

/** Keeps the stage's planets those of the moment shown, since a log may hold a change of scenario. */
export class Ground {
  private planets?: PlanetDefinition[];
  private text = '';
  private loading = false;

  constructor(
    private readonly sim: Sim,
    private readonly stage: Stage,
  ) {}

  /** If not, they are on their way. */
  isReadyFor({ tick, world }: Moment): boolean {
    const { planets, seed } = world.scenario;
    if (this.loading || planets === this.planets) return !this.loading;
    const text = JSON.stringify([seed, planets]);
    if (text === this.text) this.planets = planets;
    else void this.lay(tick, planets, text);
    return !this.loading;
  }

  private async lay(tick: number, planets: PlanetDefinition[], text: string): Promise<void> {
    this.loading = true;
    try {
      const image = await (await download(`image?tick=${tick}`)).arrayBuffer();
      this.stage.setGround(this.sim, new Uint8Array(image), planets);
      [this.planets, this.text] = [planets, text];
    } catch {
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
    this.loading = false;
  }
}
