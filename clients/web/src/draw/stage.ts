import type { Debug, Definition, Scenario, World } from 'orrery-client';
import {
  Group,
  MathUtils,
  NeutralToneMapping,
  PerspectiveCamera,
  Raycaster,
  Scene,
  Vector2,
  Vector3,
  WebGLRenderer,
} from 'three';
import type { Entities } from '../blend.js';
import type { Eye } from '../eye.js';
import type { Sim } from '../sim.js';
import { Cast } from './cast.js';
import { Daylight } from './daylight.js';
import { DebugLayer } from './debug.js';
import { Dust } from './dust.js';
import { extentOf } from './extent.js';
import { type Label, Labels } from './labels.js';
import { Landscape } from './landscape.js';
import { ghostMaterial } from './materials.js';
import { Mesher } from './mesher.js';
import { Outline, pick } from './pick.js';
import { type Planet, upAt } from './planet.js';
import { ambient } from './shading.js';
import { Sky } from './sky.js';
import { beacon } from './zone.js';

/** The share of its height by which the picture is framed lower, since a level camera has its player at the very foot. */
const LENS_SHIFT = 0.07;
/** The field of view. An upright phone gets a taller one, to keep some width. */
const HEIGHT_DEGREES = 70;
const NARROWEST_DEGREES = 52;

export interface Picture {
  world: World;
  entities: Entities;
  eye: Eye;
  /** The game's seconds since the last picture */
  elapsed: number;
  /** The player whose eye it is, and who needs no name */
  subject?: number;
  /** The entity to show the way to, or a place, which gets a marker but no beacon */
  target?: number | Vector3;
  /** The entity to outline */
  selected?: number;
  /** A line to go under an entity's name */
  noteOf?: (id: number) => string;
  debug?: Debug;
  ghosts?: { world: World; entities: Entities };
}

/** Draws pictures. The camera stays at the origin and the world moves, so floats are exact near the eye at any scale. */
export class Stage {
  private readonly renderer: WebGLRenderer;
  private readonly scene = new Scene();
  private readonly camera = new PerspectiveCamera(HEIGHT_DEGREES, 1, 0.1, 1e10);
  private readonly worldRoot = new Group();
  private readonly daylight: Daylight;
  private readonly sky: Sky;
  private readonly cast: Cast;
  private readonly ghosts: Cast;
  private readonly debug = new DebugLayer();
  private readonly dust = new Dust();
  private readonly beacon = beacon();
  private readonly labels: Labels;
  private readonly landscape: Landscape;
  private readonly outline = new Outline();

  /** `plain` leaves out shadows, antialiasing and high-density pixels, for slow graphics. */
  constructor(sim: Sim, canvas: HTMLCanvasElement, labels: HTMLElement, plain: boolean) {
    this.renderer = new WebGLRenderer({ canvas, antialias: !plain, logarithmicDepthBuffer: true });
    this.renderer.toneMapping = NeutralToneMapping;
    this.renderer.shadowMap.enabled = !plain;
    this.daylight = new Daylight(!plain);
    this.sky = new Sky(this.daylight.toSun);
    const mesher = new Mesher(sim);
    this.landscape = new Landscape(mesher, this.daylight.toSun);
    this.cast = new Cast(mesher);
    this.ghosts = new Cast(mesher, ghostMaterial);
    this.labels = new Labels(labels, this.camera);
    this.worldRoot.add(
      this.landscape.group,
      this.outline.lines,
      this.cast.group,
      this.ghosts.group,
      this.debug.lines,
      this.beacon,
    );
    this.scene.add(this.worldRoot, this.daylight.group, this.sky.mesh, this.dust.mesh);
    const fit = (): void => {
      const [width, height] = [Math.max(canvas.clientWidth, 1), Math.max(canvas.clientHeight, 1)];
      this.renderer.setDrawingBufferSize(width, height, plain ? 1 : Math.min(devicePixelRatio, 2));
      const tangent = (Math.tan((NARROWEST_DEGREES / 2) * MathUtils.DEG2RAD) * height) / width;
      this.camera.fov = Math.max(HEIGHT_DEGREES, 2 * Math.atan(tangent) * MathUtils.RAD2DEG);
      this.camera.setViewOffset(width, height, 0, LENS_SHIFT * height, width, height);
    };
    new ResizeObserver(fit).observe(canvas);
    fit();
  }

  get planets(): Planet[] {
    return this.landscape.planets;
  }

  /** It costs little if the planets are those that it has. */
  setGround(scenario: Scenario): void {
    this.landscape.lay(scenario);
  }

  /** The entity that was last drawn at a point of the canvas, in CSS pixels. */
  pick(x: number, y: number): number | undefined {
    const { clientWidth, clientHeight } = this.renderer.domElement;
    const ray = new Raycaster();
    ray.setFromCamera(new Vector2((2 * x) / clientWidth - 1, 1 - (2 * y) / clientHeight), this.camera);
    return pick(ray, [{ root: this.landscape.group }, ...this.cast.pickables()]);
  }

  draw(picture: Picture): void {
    const { world, entities, eye, elapsed, ghosts } = picture;
    ambient.time.value += elapsed;
    this.worldRoot.position.copy(eye.position).negate();
    this.camera.up.copy(eye.up);
    this.camera.lookAt(eye.forward);
    this.landscape.update(eye.position);
    this.daylight.update(eye);
    this.sky.update(eye.position, this.planets);
    this.cast.update(world, entities, elapsed);
    this.cast.clearAround(eye.position, entities);
    this.outline.update(this.cast.rootOf(picture.selected ?? 0));
    this.dust.update(entities, eye.position, elapsed);
    if (ghosts) this.ghosts.update(ghosts.world, ghosts.entities, elapsed);
    this.debug.update(picture.debug, entities, eye.position);
    const marker = this.markTarget(picture);
    this.renderer.render(this.scene, this.camera);
    this.labels.update(this.labelsIn(picture));
    this.labels.mark(marker);
  }

  private hidden(eye: Eye, point: Vector3): boolean {
    return this.planets.some((planet) => planet.hides(eye.position, point));
  }

  private labelsIn({ world, entities, eye, subject, noteOf }: Picture): Label[] {
    const labels: Label[] = [];
    for (const [id, definition] of world.definitions) {
      if (subject && (id === subject || id === entities.get(subject)?.car) && !definition.appearance?.label)
        continue;
      const note = noteOf?.(id);
      const name = id === subject ? undefined : labelOf(definition);
      const text = name && note ? `${name}\n${note}` : (name ?? note);
      const root = text && this.cast.rootOf(id);
      if (!root) continue;
      const above = root.position.clone().addScaledVector(eye.up, labelHeight(definition));
      if (!this.hidden(eye, above)) labels.push({ text, offset: above.sub(eye.position) });
    }
    return labels;
  }

  /** Puts the beacon on the target, and returns its marker, which shows the way round a planet rather than through. */
  private markTarget({ target, eye, subject }: Picture): Label | undefined {
    const place = target instanceof Vector3 ? target : this.cast.rootOf(target ?? 0)?.position;
    this.beacon.visible = place !== undefined && place !== target;
    if (!place) return undefined;
    this.beacon.position.copy(place);
    this.beacon.quaternion.setFromUnitVectors(new Vector3(0, 1, 0), upAt(place, this.planets));
    const offset = place.clone().sub(eye.position);
    const text = `${place.distanceTo(this.cast.rootOf(subject ?? 0)?.position ?? eye.position).toFixed(0)} m`;
    const planet = this.planets.find((one) => one.hides(eye.position, place));
    return { text, offset: planet ? toHorizon(planet, eye, offset) : offset };
  }
}

/** From the eye to the point of a planet's outline that is nearest to this way. */
function toHorizon({ center, radius }: Planet, eye: Eye, way: Vector3): Vector3 {
  const down = center.clone().sub(eye.position);
  const sine = Math.min(radius / down.length(), 1);
  const aside = way.clone().projectOnPlane(down).setLength(sine);
  return aside.add(down.setLength(Math.sqrt(1 - sine * sine))).setLength(way.length());
}

function labelOf({ id, kind, name, appearance }: Definition): string | undefined {
  if (typeof appearance?.label === 'string') return appearance.label;
  return kind === 'player' ? (name ?? `player ${id}`) : undefined;
}

function labelHeight(definition: Definition): number {
  if (definition.kind === 'player') return definition.tuning.height / 2 + 0.15;
  return (extentOf(definition.shape ?? {}, new Vector3(0, 1, 0)) ?? 0.5) + 0.6;
}
