import type { Debug, PlanetDefinition, World } from 'orrery-client';
import { Group, NeutralToneMapping, PerspectiveCamera, Scene, Vector3, WebGLRenderer } from 'three';
import type { Entities } from '../blend.js';
import type { Eye } from '../eye.js';
import { type Sim, SimWorld } from '../sim.js';
import { Cast } from './cast.js';
import { Daylight } from './daylight.js';
import { DebugLayer } from './debug.js';
import { type Label, Labels } from './labels.js';
import { ghostMaterial } from './materials.js';
import { Planet } from './planet.js';
import { Sky } from './sky.js';

export interface Picture {
  world: World;
  entities: Entities;
  eye: Eye;
  /** The game's seconds since the last picture */
  elapsed: number;
  /** The player whose eye it is, and who needs no name */
  subject?: number;
  debug?: Debug;
  ghosts?: { world: World; entities: Entities };
}

/** Draws pictures. The camera stays at the origin and the world moves, so floats are exact near the eye at any scale. */
export class Stage {
  planets: Planet[] = [];
  private readonly renderer: WebGLRenderer;
  private readonly scene = new Scene();
  private readonly camera = new PerspectiveCamera(74, 1, 0.1, 1e10);
  private readonly worldRoot = new Group();
  private readonly daylight: Daylight;
  private readonly sky: Sky;
  private readonly cast = new Cast();
  private readonly ghosts = new Cast(ghostMaterial);
  private readonly debug = new DebugLayer();
  private readonly labels: Labels;
  private ground?: SimWorld;

  /** `plain` leaves out shadows, antialiasing and high-density pixels, for slow graphics. */
  constructor(canvas: HTMLCanvasElement, labels: HTMLElement, plain: boolean) {
    this.renderer = new WebGLRenderer({ canvas, antialias: !plain, logarithmicDepthBuffer: true });
    this.renderer.toneMapping = NeutralToneMapping;
    this.renderer.shadowMap.enabled = !plain;
    this.daylight = new Daylight(!plain);
    this.sky = new Sky(this.daylight.toSun);
    this.labels = new Labels(labels);
    this.worldRoot.add(this.cast.group, this.ghosts.group, this.debug.lines);
    this.scene.add(this.worldRoot, this.daylight.group, this.sky.mesh);
    const fit = (): void => {
      this.renderer.setDrawingBufferSize(innerWidth, innerHeight, plain ? 1 : Math.min(devicePixelRatio, 2));
      this.camera.aspect = innerWidth / innerHeight;
      this.camera.updateProjectionMatrix();
    };
    addEventListener('resize', fit);
    fit();
  }

  setGround(sim: Sim, image: Uint8Array, definitions: PlanetDefinition[]): void {
    const ground = new SimWorld(sim, image);
    for (const planet of this.planets) planet.dispose();
    this.ground?.dispose();
    this.ground = ground;
    this.planets = definitions.map((definition, index) => new Planet(definition, index, ground));
    for (const planet of this.planets) this.worldRoot.add(planet.group);
  }

  draw(picture: Picture): void {
    const { world, entities, eye, elapsed, ghosts } = picture;
    this.worldRoot.position.copy(eye.position).negate();
    this.camera.up.copy(eye.up);
    this.camera.lookAt(eye.forward);
    for (const planet of this.planets) planet.update(eye.position);
    this.daylight.update(eye);
    this.sky.update(eye.position, this.planets);
    this.cast.update(world, entities, elapsed);
    if (ghosts) this.ghosts.update(ghosts.world, ghosts.entities, elapsed);
    this.debug.update(picture.debug, entities, eye.position);
    this.renderer.render(this.scene, this.camera);
    this.labels.update(this.namesIn(picture), this.camera);
  }

  private namesIn({ world, entities, eye, subject }: Picture): Label[] {
    return [...entities.keys()].flatMap((id) => {
      const definition = world.definitions.get(id);
      const root = this.cast.rootOf(id);
      if (definition?.kind !== 'player' || !root || id === subject) return [];
      const above = new Vector3()
        .copy(eye.up)
        .multiplyScalar(definition.tuning.height / 2 + 0.15)
        .add(root.position);
      if (this.planets.some((planet) => planet.hides(eye.position, above))) return [];
      return { id, text: definition.name ?? `player ${id}`, offset: above.sub(eye.position) };
    });
  }
}
