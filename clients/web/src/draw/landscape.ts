import type { PlanetDefinition, Scenario } from 'orrery-client';
import { Group, type Mesh, type Vector3 } from 'three';
import type { Ground, Mesher } from './mesher.js';
import { paintPatch } from './patch.js';
import { Planet } from './planet.js';

/** As in orrery_mesh.h. */
const [GROUND_BUDGET, NO_BUDGET] = [8, 0xffffffff];
/** Meshing may take this share of the time since the last picture, within these limits in milliseconds. */
const MESHING_SHARE = 0.25;
const MESHING_MS = [4, 100] as const;

/** The ground of every planet. */
export class Landscape {
  readonly group = new Group();
  planets: Planet[] = [];
  private readonly patches = new Map<number, Mesh>();
  private ground?: Ground;
  private laid?: { seed: number; planets: PlanetDefinition[] };
  private lastUpdate = 0;

  constructor(
    private readonly mesher: Mesher,
    private readonly toSun: Vector3,
  ) {}

  lay({ seed, planets }: Pick<Scenario, 'seed' | 'planets'>): void {
    const { laid } = this;
    const same =
      laid?.seed === seed &&
      (laid.planets === planets || JSON.stringify(laid.planets) === JSON.stringify(planets));
    if (!same) {
      const ground = this.mesher.ground(seed, planets);
      for (const planet of this.planets) planet.dispose();
      this.patches.clear();
      this.ground?.dispose();
      this.ground = ground;
      this.planets = planets.map((definition, index) => new Planet(definition, index, ground, this.toSun));
      this.group.add(...this.planets.map(({ group }) => group));
    }
    this.laid = { seed, planets };
  }

  update(eye: Vector3): void {
    const now = performance.now();
    const deadline =
      now + Math.min(Math.max(MESHING_SHARE * (now - this.lastUpdate), MESHING_MS[0]), MESHING_MS[1]);
    this.lastUpdate = now;
    for (const planet of this.planets) planet.lookFrom(eye);
    while (this.refine(eye) || this.planets.some((planet) => planet.growTufts(eye))) {
      if (performance.now() > deadline) break;
    }
  }

  private refine(eye: Vector3): boolean {
    const changes = this.ground?.update(eye, this.patches.size > 0 ? GROUND_BUDGET : NO_BUDGET) ?? [];
    for (const { id, planet: index, patch } of changes) {
      const planet = this.planets[index];
      if (patch && planet) {
        const mesh = paintPatch(planet, patch);
        this.patches.set(id, mesh);
        planet.group.add(mesh);
      } else {
        this.patches.get(id)?.removeFromParent().geometry.dispose();
        this.patches.delete(id);
      }
    }
    return changes.length > 0;
  }
}
