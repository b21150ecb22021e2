import type { Entity, Vec3 } from 'orrery-client';
import { vector } from '../blend.js';
import { upAt } from '../draw/planet.js';
import type { Stage } from '../draw/stage.js';
import { type Eye, playerEye } from '../eye.js';
import { FreeCamera } from '../free_camera.js';
import { element } from '../page.js';
import { eyeOption, wholeOption } from './address.js';
import type { Moment } from './tape.js';

/** A press that moves no further than this is a click, and not a drag. */
const CLICK_PIXELS = 5;

/** Looks down at a place from a few metres off. */
function eyeOn(position: Vec3, { planets }: Stage): Eye {
  const target = vector(position);
  const up = upAt(target, planets);
  const side = vector(Math.abs(up.z) < 0.9 ? [0, 0, 1] : [1, 0, 0])
    .projectOnPlane(up)
    .setLength(5)
    .addScaledVector(up, 3);
  const from = target.add(side);
  // Upright where it stands, or it would go on turning after its address was copied.
  return { position: from, forward: side.clone().negate().normalize(), up: upAt(from, planets) };
}

export function playerOptions(players: Entity[]): HTMLOptionElement[] {
  return players.map(({ id, name }) => new Option(name ?? `player ${id}`, String(id)));
}

/** Each player's camera, and the free one. */
export class Cameras {
  /** The player that is followed whenever it is there, or 0 for none. Undefined is the first to appear. */
  chosen = wholeOption('camera');
  /** The same as last drawn, so 0 while that player is away */
  subject = 0;
  private readonly list = element<HTMLSelectElement>('camera');
  private readonly free: FreeCamera;

  constructor(
    private readonly stage: Stage,
    onClick: (x: number, y: number) => void,
  ) {
    const canvas = element('picture');
    let dragged = 0;
    canvas.addEventListener('pointerdown', () => (dragged = 0));
    canvas.addEventListener('pointermove', ({ buttons, movementX, movementY }) => {
      if (buttons && (dragged += Math.hypot(movementX, movementY)) > CLICK_PIXELS) this.chosen = 0;
    });
    canvas.addEventListener('click', ({ offsetX, offsetY }) => {
      if (dragged <= CLICK_PIXELS) onClick(offsetX, offsetY);
    });
    this.free = new FreeCamera(canvas);
    this.free.eye = eyeOption();
    this.list.onchange = () => (this.chosen = Number(this.list.value));
  }

  next(): void {
    this.chosen = Number(this.list.options[(this.list.selectedIndex + 1) % this.list.length]?.value ?? 0);
  }

  setPlayers(players: Entity[]): void {
    this.list.replaceChildren(new Option('Free', '0'), ...playerOptions(players));
    this.chosen ??= players[0]?.id;
  }

  lookAt(id: number, { entities, world }: Moment): void {
    const found = entities.get(id) ?? world.definitions.get(id);
    if (!found?.position) return;
    this.chosen = found.kind === 'player' ? id : 0;
    this.free.eye = eyeOn(found.position, this.stage);
  }

  eye({ entities }: Moment, elapsed: number): Eye {
    const own = playerEye(entities.get(this.chosen ?? 0));
    this.subject = own ? (this.chosen ?? 0) : 0;
    if (this.list.value !== String(this.subject)) this.list.value = String(this.subject);
    return (this.free.eye = own ?? this.free.fly(elapsed, this.stage.planets));
  }
}
