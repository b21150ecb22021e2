import type { Client } from 'orrery-client';
import type { Entities } from '../blend.js';
import type { Planet } from '../draw/planet.js';
import { type Eye, playerEye } from '../eye.js';
import { FreeCamera } from '../free_camera.js';
import { bindKeys } from '../keys.js';
import { element, setCard } from '../page.js';
import { nameOf, playersOf } from './room.js';
import { type Stick, touchButton, usesTouch } from './touch.js';

/** Metres. A spectator sees whatever is nearest, however far that is. */
const VIEW_RADIUS = 1e9;
const RECENTER_MS = 500;

/** Looks through a player's camera, or flies a free one. */
export class Spectator {
  followed?: number;
  private readonly free = new FreeCamera(element('picture'), () => this.follow(undefined));

  constructor(
    private readonly client: Client,
    private readonly stick: Stick,
  ) {
    document.body.classList.add('watching');
    bindKeys({ KeyC: () => this.followNext() });
    element('thumb').replaceChildren(
      touchButton('next player', 'KeyC'),
      touchButton('up', 'KeyE'),
      touchButton('faster', 'ShiftLeft'),
      touchButton('down', 'KeyQ'),
    );
    client.view({ view_radius: VIEW_RADIUS });
    setInterval(() => this.followed || this.recenter(), RECENTER_MS);
  }

  /** The server then centres the view there, so it need not be in view now. */
  follow(player: number | undefined): void {
    if (player === this.followed) return;
    this.followed = player;
    if (player) this.client.view({ follow: player });
    else this.recenter();
  }

  /** Choosing the same player again lets go. */
  pick(player: number): void {
    this.follow(player === this.followed ? undefined : player);
    if (usesTouch()) element<HTMLDetailsElement>('menu').open = false;
  }

  eye(elapsed: number, entities: Entities, planets: Planet[]): Eye {
    const player = this.client.world?.definitions.get(this.followed ?? 0);
    const before = this.free.eye?.position.clone();
    const flown = this.free.fly(elapsed, planets, this.stick.value);
    if (!player || !before?.equals(flown.position)) this.follow(undefined);
    setCard('prompt', player ? `Following ${nameOf(player)}` : '');
    return (this.free.eye = playerEye(entities.get(this.followed ?? 0)) ?? flown);
  }

  private followNext(): void {
    const ids = this.client.world ? playersOf(this.client.world).map(({ id }) => id) : [];
    this.follow(ids[(ids.indexOf(this.followed ?? 0) + 1) % ids.length]);
  }

  private recenter(): void {
    this.client.view({ center: this.free.eye?.position.toArray() });
  }
}
