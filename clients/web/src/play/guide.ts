// A scenario's directions for a newcomer, in its `appearance.guide`. They go by where the player is and nothing
// else, so they are still right after a fall, a teleport or a reload. It has no DOM.
import type { Vec3, World } from 'orrery-client';
import type { Vector3 } from 'three';
import { type Entities, vector } from '../blend.js';

const MAX_STEPS = 256;

/** A planet's or an entity's name, or a position. */
type Place = string | Vec3;

interface Step {
  near: Place;
  within: number;
  text: string;
  target?: Place;
}

export interface Direction {
  text: string;
  target?: Vector3;
}

function isPlace(place: unknown): boolean {
  return (
    typeof place === 'string' || (Array.isArray(place) && place.length === 3 && place.every(Number.isFinite))
  );
}

function faultOf(step: unknown): string | undefined {
  const { near, within, text, target, ...others } = { ...(step as Partial<Step>) };
  const [stray] = Object.keys(others);
  if (stray) return `has the unknown key "${stray}"`;
  if (!isPlace(near)) return 'needs "near", a name or a position';
  if (typeof within !== 'number' || within <= 0) return 'needs "within", a distance in metres';
  if (typeof text !== 'string') return 'needs "text"';
  return target === undefined || isPlace(target) ? undefined : 'needs a name or a position as its "target"';
}

/** Where everything with a name is. Players choose their own names, so they are left out. */
function landmarks(world: World, entities: Entities): Map<string, Vec3> {
  const places = new Map<string, Vec3>();
  for (const { name, center } of world.scenario.planets) if (name) places.set(name, center);
  for (const { id, kind, name, position } of world.definitions.values())
    if (name && kind !== 'player') places.set(name, entities.get(id)?.position ?? position);
  return places;
}

export class Guide {
  /** Why it can't be followed; empty if it can. */
  readonly fault: string = '';
  private readonly steps: Step[] = [];

  constructor(private readonly world: World) {
    const steps = world.scenario.appearance?.guide ?? [];
    if (!Array.isArray(steps) || steps.length > MAX_STEPS) {
      this.fault = `appearance.guide must be a list of at most ${MAX_STEPS} steps`;
      return;
    }
    const faulty = steps.findIndex(faultOf);
    if (faulty >= 0) this.fault = `appearance.guide[${faulty}] ${faultOf(steps[faulty])}`;
    else this.steps = steps as Step[];
  }

  get isEmpty(): boolean {
    return this.steps.length === 0;
  }

  /** The names that nothing has now: mistakes, unless they come and go with the game. */
  unknownNames(): string[] {
    const places = landmarks(this.world, new Map());
    const used = this.steps.flatMap(({ near, target }) => [near, target]);
    return [...new Set(used.filter((place) => typeof place === 'string'))].filter(
      (name) => !places.has(name),
    );
  }

  /** Of the first step that is near this position. */
  directionAt(position: Vec3, entities: Entities): Direction | undefined {
    if (this.isEmpty) return undefined;
    const places = landmarks(this.world, entities);
    const find = (place?: Place): Vector3 | undefined => {
      const found = typeof place === 'string' ? places.get(place) : place;
      return found && vector(found);
    };
    const here = vector(position);
    const step = this.steps.find(({ near, within }) => (find(near)?.distanceTo(here) ?? Infinity) <= within);
    return step && { text: step.text, target: find(step.target) };
  }
}
