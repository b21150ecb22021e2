// Which player this tab is, through reloads and changes of name.
import type { Client, Hello, Role, Welcome } from 'orrery-client';
import { element, option } from '../page.js';
import { amend, isMovingOn } from './address.js';
import { stored } from './settings.js';

const NAMES = 'Comet Nova Quasar Pulsar Vega Rigel Lyra Orion Titan Io Ceres Mira'.split(' ');
/** A page can't tell a reload from a close. This is long enough for one, and soon over after the other. */
const AWAY_SECONDS = 15;

/** What a page leaves for the next in its tab. */
interface Handover {
  /** Another token is another person. A secret for another room is just refused. */
  token?: string;
  resume?: string;
  name?: string;
}

function anyName(): string {
  return `${NAMES[Math.floor(Math.random() * NAMES.length)]} ${10 + Math.floor(Math.random() * 90)}`;
}

function nameInGame({ world, welcome }: Client): string | undefined {
  return world?.definitions.get(welcome?.entity ?? 0)?.name;
}

/** It is stored only between two pages, since a duplicated tab gets a copy of the storage. */
function takeHandover(): Handover {
  const text = stored('handover', undefined, 'sessionStorage');
  stored('handover', '', 'sessionStorage');
  return text ? (JSON.parse(text) as Handover) : {};
}

export class Identity {
  readonly hello: Hello;
  private readonly input = element<HTMLInputElement>('name');
  private chosen: string;
  /** The last name that the server was given for this player. */
  private told?: string;

  constructor() {
    const last = takeHandover();
    const [room, scenario, role, token] = ['room', 'scenario', 'role', 'token'].map(option);
    const name = (this.chosen = option('name') || last.name || stored('name') || anyName());
    const resume = token === last.token ? last.resume : undefined;
    this.hello = { room, scenario, role: role as Role, token, name, resume };
    this.told = last.name;
  }

  follow(client: Client): void {
    client.on('welcome', (welcome) => this.greet(client, welcome));
    client.on('event', ({ kind, entity }) => {
      if (kind === 'retune' && entity === client.welcome?.entity) this.showName(client);
    });
    client.on('error', ({ code, message }) => {
      if (code === 'bad_field' && message.startsWith('name:')) this.forgetChoice(client);
      this.showName(client);
    });
    this.input.onchange = () => this.rename(client, this.input.value.trim());
    this.input.onkeydown = ({ key }) => void (key === 'Enter' && this.input.blur());
    addEventListener('pagehide', () => this.leave(client));
    addEventListener('pageshow', ({ persisted }) => persisted && location.reload());
    addEventListener('popstate', () => location.reload());
  }

  private greet(client: Client, { resumed }: Welcome): void {
    if (!resumed) this.told = this.hello.name;
    this.showName(client);
    if (this.told !== this.chosen) this.tell(client);
  }

  private rename(client: Client, name: string): void {
    if (!name) return this.showName(client);
    this.chosen = name;
    stored('name', name);
    if (option('name')) amend({ name });
    this.tell(client);
  }

  private tell(client: Client): void {
    if (client.welcome?.entity && client.send({ type: 'rename', name: this.chosen })) this.told = this.chosen;
  }

  /** Or every later page would be refused for it too. */
  private forgetChoice(client: Client): void {
    if (this.told === this.chosen) this.told = nameInGame(client);
    if (stored('name') === this.chosen) stored('name', this.told ?? '');
    if (option('name') === this.chosen) amend({ name: this.told });
    this.chosen = this.told || stored('name') || anyName();
  }

  /** A token or a referee has the last word. */
  private showName(client: Client): void {
    if (document.activeElement !== this.input) this.input.value = nameInGame(client) ?? this.chosen;
  }

  private leave(client: Client): void {
    const isOver = (isMovingOn && client.status === 'open') || client.failure?.code === 'bad_resume';
    const resume = isOver ? undefined : (client.welcome?.resume ?? this.hello.resume);
    const handover: Handover = { name: this.told ?? this.chosen, token: option('token'), resume };
    stored('handover', JSON.stringify(handover), 'sessionStorage');
    client.send({ type: 'bye', grace: isOver ? 0 : AWAY_SECONDS });
  }
}
