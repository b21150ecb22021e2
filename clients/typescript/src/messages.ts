// The protocol's messages, as docs/protocol.md in Orrery's source defines them.

export type Vec3 = [number, number, number];
/** `[x, y, z, w]` */
export type Quat = [number, number, number, number];
export type Role = 'player' | 'spectator' | 'referee';
export type Mode = 'walking' | 'driving' | 'ragdoll';
export type Kind = 'player' | 'car' | 'body' | 'static' | 'platform' | 'zone' | 'joint';

export interface Pose {
  position: Vec3;
  rotation: Quat;
}

/** What a client is sent. */
export interface View {
  snapshots?: boolean;
  cameras?: boolean;
  view_radius?: number;
  view_limit?: number;
  follow?: number;
  center?: Vec3;
  far_events?: boolean;
  exact?: boolean;
  debug?: boolean;
  releases?: boolean;
  /** Referees only */
  inputs?: boolean;
}

export interface Hello extends View {
  name?: string;
  room?: string;
  scenario?: string;
  token?: string;
  role?: Role;
  resume?: string;
  since?: number;
  /** On unless false. Either way, listeners get whole snapshots. */
  deltas?: boolean;
  /** With `level`, the client emits `scenery` in place of `image`. */
  image?: boolean | 'level';
  /** For a referee: lockstep waits for it before each tick. See `Client.onTurn`. */
  turns?: boolean;
  /** Snapshots come as `compact` bytes, which the client core reads, and there is no `snapshot`. */
  compact?: boolean;
  /** With `compact`: asks for an offer, which `openDatagrams` takes. */
  datagrams?: boolean;
}

export interface DatagramOffer {
  type: 'datagrams';
  host?: string;
  port: number;
  ticket: string;
  max_bytes: number;
  name: string;
  sha256: string;
  certificate: string;
}

/** One tick's controls. A missing field is zero or false. */
export interface Frame {
  tick?: number;
  /** The tick that the player was looking at. `Client.input` makes it the newest snapshot's, if the rules keep a history. */
  seen?: number;
  /** `[right, forward]`; in a car, `[steer right, throttle]` */
  move?: [number, number];
  /** `[turn right, look up]`, in radians */
  look?: [number, number];
  aim?: Vec3;
  brake?: number;
  jump?: boolean;
  interact?: boolean;
  handbrake?: boolean;
  buttons?: string[];
  /** The scenario's, each -1 to 1 */
  axes?: Record<string, number> | number[];
}

/** A choice is a string, an entity its id or null, and a vector a list. */
export type FieldValue = number | boolean | string | null | (number | boolean | null)[];
/** What a game's rules declare and show this client, by name. */
export type Fields = Record<string, FieldValue>;
export type Audience = 'all' | 'owner' | 'referees' | 'nobody';

export interface RuleField {
  name: string;
  type: 'number' | 'int' | 'bool' | 'entity' | 'vector' | 'choice';
  kinds: (Kind | 'room')[];
  audience: Audience;
  /** It is how the rules know the scenario's entity of this name. */
  named?: boolean;
  /** Only of a list */
  count?: number;
  choices?: string[];
  initial: FieldValue;
}

export interface Rules {
  hash: string;
  history_ticks: number;
  fields: RuleField[];
  events: { name: string; audience: Audience }[];
}

// Written by `make fields`.
export interface Wheel {
  contact: boolean; // Whether it touches anything
  compression: number; // From full droop
  load: number; // The force that presses it down
  force: [number, number]; // The tyre's `[forward, right]` on the car
  steer: number; // Its angle to the right
  spin: number; // Its angle, rolling forward
  hub: Vec3; // In the chassis's axes
}
export interface BonePose {
  position: Vec3; // Of its centre
  rotation: Quat; // It lies along its own Y
}
export interface Camera {
  position: Vec3; // Where it is
  forward: Vec3; // Where it looks
}
export interface Entity {
  id: number;
  kind: Kind;
  name?: string;
  fields?: Fields;
  position: Vec3; // Of its centre, or a ragdoll's pelvis
  rotation: Quat; // From its own axes to the world's
  velocity: Vec3; // Of the same point as `position`
  angular_velocity?: Vec3; // In world axes
  asleep?: boolean; // Whether it is at rest, and not simulated
  driver?: number | null; // The player in its first seat
  carrier?: number | null; // What it is attached to
  wheels?: Wheel[]; // Front left, front right, rear left, rear right
  mode?: Mode; // What it is doing
  grounded?: boolean; // Whether it stands on something
  up?: Vec3; // Its own up, which follows gravity
  car?: number | null; // The car that it sits in
  seat?: number; // An index of that car's `seats`; 0 is the driver's
  bones?: BonePose[]; // In the order of its definition's
  camera?: Camera; // Unless the client declines `cameras`
}
// End of what `make fields` writes.

export interface Shape {
  box?: Vec3;
  sphere?: number;
  capsule?: [number, number];
  hull?: Vec3[];
  /** Convex parts, each placed in the entity's own axes. */
  compound?: { shape: Shape; position: Vec3; rotation: Quat }[];
  mesh?: Mesh;
}

export interface Mesh {
  points: Vec3[];
  triangles: Vec3[];
}

export interface PlayerTuning {
  radius: number;
  height: number;
  move_speed: number;
  [key: string]: unknown;
}

export interface CarTuning {
  size: Vec3;
  wheel_radius: number;
  /** In the chassis's axes, the driver's first. With none, it has one seat. */
  seats?: Vec3[];
  [key: string]: unknown;
}

export interface CameraTuning {
  min_pitch_deg: number;
  max_pitch_deg: number;
  [key: string]: unknown;
}

export interface Bone {
  name: string;
  radius: number;
  height: number;
}

interface Described extends Pose {
  id: number;
  name?: string;
  color?: string;
  appearance?: Record<string, unknown>;
  data?: unknown;
  [key: string]: unknown;
}

export interface PlayerDefinition extends Described {
  kind: 'player';
  tuning: PlayerTuning;
  camera: CameraTuning;
  bones: Bone[];
}

export interface CarDefinition extends Described {
  kind: 'car';
  /** Its chassis, if that is a compound and not the box of its tuning's `size`. */
  shape?: Shape;
  tuning: CarTuning;
}

export interface PropDefinition extends Described {
  kind: Exclude<Kind, 'player' | 'car'>;
  shape?: Shape;
  /** A zone's effects, in its own axes */
  gravity?: 'unchanged' | 'point' | 'direction' | 'axis' | 'none';
  launch?: Vec3;
  boost?: Vec3;
  /** A joint's ends; null is the world. */
  between?: [number | null, number | null];
  type?: 'ball' | 'hinge' | 'fixed' | 'slider' | 'distance';
  /** A distance's. A length of 0 is the one that it was made with. */
  length?: number;
  rope?: boolean;
  anchor?: Vec3;
  other_anchor?: Vec3;
}

/** What an entity is, with its defaults filled in. Only a static's or a zone's pose is kept up to date. */
export type Definition = PlayerDefinition | CarDefinition | PropDefinition;

/** A definition as it is sent: only what differs from the scenario's defaults. */
export interface SparseDefinition extends Described {
  kind: Kind;
  /** A mesh may be a key of the scenario's `meshes`. */
  shape?: Omit<Shape, 'mesh'> & { mesh?: Mesh | string };
  tuning?: object;
  camera?: object;
  bones?: Bone[];
}

export interface PlanetDefinition {
  name?: string;
  center: Vec3;
  radius: number;
  gravity: number;
  color?: string;
  terrain?: { height: number; [key: string]: unknown };
}

export interface Scenario {
  tick_rate: number;
  seed: number;
  buttons?: string[];
  axes?: string[];
  appearance?: Record<string, unknown>;
  data?: unknown;
  planets: PlanetDefinition[];
  meshes?: Record<string, Mesh>;
  player: PlayerTuning & { bones: Bone[] };
  camera: CameraTuning;
  car: CarTuning;
  defaults: Partial<Record<Kind, object>>;
  entities: SparseDefinition[];
}

/** A scenario's world at tick 0. Any client may be given one that another was sent. */
export interface Level {
  digest: string;
  scenario: Scenario;
  /** For `orr_create_level_predictor`, once it has come */
  image?: Uint8Array;
}

export interface Layout {
  base: object;
  fields: { path: (string | number)[]; type: 'number' | 'bool' | 'id'; scale?: number; count?: number }[];
}

/** What only this player, or only its team, is told. */
export interface Private {
  data: unknown;
  team: string | null;
  team_data: unknown;
}

export interface Player {
  entity: number;
  subject: string | number | null;
  claims: Record<string, unknown> | null;
  team: string | null;
  data: unknown;
}

/** For referees: the players that have changed, and every team's data if any has. */
export interface Roster {
  players: Player[];
  teams?: Record<string, unknown>;
}

export interface Welcome {
  type: 'welcome';
  protocol: number;
  physics: number;
  room: string;
  scenario_name?: string;
  role: Role;
  entity: number | null;
  resume?: string;
  grace?: number;
  resumed: boolean;
  tick: number;
  tick_rate: number;
  snapshot_rate: number;
  lockstep: boolean;
  event_seq: number;
  missed: number;
  /** A `Client` has made it whole, whatever `level` says. */
  scenario: Scenario;
  level?: { digest: string; removed: number[]; scenario?: Scenario };
  layouts?: Layout[];
  rules?: Rules;
  private?: Private;
  roster?: Roster;
}

export interface GameEvent extends Partial<Pose> {
  seq: number;
  tick: number;
  kind: string;
  entity: number | null;
  name?: string;
  definition?: SparseDefinition;
  /** Of a `button` or `release` */
  camera?: Vec3;
  data?: unknown;
  [key: string]: unknown;
}

/** One that a game's rules made. */
export interface RuleEvent extends GameEvent {
  kind: 'game';
  /** Which it is: `name` is its entity's */
  event: string;
  other: number | null;
  other_name?: string;
  amount: number;
  vector: Vec3;
  text: string;
}

export interface Pace {
  queue: number;
  late: number;
  merged: number;
  repeated: number;
  lead?: number;
}

export interface DebugWheel {
  car: number;
  wheel: number;
  contact: boolean;
  ray_origin: Vec3;
  ray_end: Vec3;
  normal: Vec3;
  forward: Vec3;
  load: number;
  force: [number, number];
  grip: number;
}

export interface Debug {
  contacts: { a: number; b: number; position: Vec3; normal: Vec3; depth: number; impulse: number }[];
  wheels: DebugWheel[];
}

export interface Snapshot {
  type: 'snapshot';
  tick: number;
  hash: string;
  ack: number;
  ack_tick: number;
  pace?: Pace;
  entities: Entity[];
  /** The room's */
  fields?: Fields;
  /** Those with a field that is not at its initial value */
  statics?: { id: number; fields: Fields }[];
  events: GameEvent[];
  inputs?: (Frame & { entity: number })[];
  /** Base64: see `fromBase64` */
  exact?: string;
  debug?: Debug;
}

export interface Delta extends Omit<Snapshot, 'type' | 'entities' | 'fields' | 'statics'> {
  type: 'delta';
  reset?: boolean;
  remove?: number[];
  update?: [id: number, ...changes: number[]][];
  add?: [id: number, layout: number, name: string | null, ...row: number[]][];
  unset?: number[];
  set?: [id: number, changes: Fields][];
}

export interface ImagePart {
  type: 'image';
  tick: number;
  size: number;
  offset: number;
  data: string;
  level?: string;
}

export interface SceneryMessage {
  type: 'scenery';
  tick: number;
  level?: string;
  data: string;
}

export interface GameMessage {
  type: 'message';
  tick: number;
  from?: number | null;
  data: unknown;
}

export interface Result {
  type: 'result';
  id: number;
  ok: boolean;
  tick?: number;
  [key: string]: unknown;
}

export interface Refusal {
  type: 'error';
  code: string;
  message: string;
  fatal?: boolean;
}

export type ServerMessage =
  | Welcome
  | Snapshot
  | Delta
  | ImagePart
  | SceneryMessage
  | GameMessage
  | Result
  | Refusal
  | DatagramOffer
  | { type: 'compact'; data: string }
  | { type: 'scenario_error'; message: string | null }
  | { type: 'events'; events: GameEvent[] }
  | ({ type: 'private' } & Private)
  | ({ type: 'roster' } & Roster)
  | { type: 'turn'; tick: number }
  | { type: 'pong'; id: number; tick: number };
