// Any game's fields and events as text, from nothing but the description of its rules.
import type { Entity, Fields, FieldValue, RuleEvent, RuleField, Rules, World } from 'orrery-client';
import type { Entities } from './blend.js';
import { setRows } from './page.js';

const MAX_ITEMS = 8;
const MAX_NOTED_FIELDS = 3;

/** A snapshot, or a moment of a replay. */
export interface FieldSource {
  fields?: Fields;
  statics?: { id: number; fields: Fields }[];
}

export const words = (name: string): string => name.replaceAll('_', ' ');

function nameOf({ definitions }: World, id: number): string {
  const known = definitions.get(id);
  return known?.name ?? `${known?.kind ?? 'entity'} ${id}`;
}

function textOf(world: World, field: RuleField, value: FieldValue): string {
  if (Array.isArray(value)) {
    const items = value.slice(0, MAX_ITEMS).map((item) => textOf(world, field, item));
    return [...items, ...(value.length > MAX_ITEMS ? ['…'] : [])].join(', ');
  }
  if (value === null) return 'none';
  if (typeof value === 'boolean') return value ? 'yes' : 'no';
  if (typeof value === 'string') return value;
  return field.type === 'entity' ? nameOf(world, value) : String(Number(value.toFixed(2)));
}

/** Those in `fields` that are news, in the order in which the rules declared them. */
function present({ fields: declared }: Rules, fields: Fields = {}): [RuleField, FieldValue][] {
  return declared
    .filter(({ name, named }) => !named && Object.hasOwn(fields, name))
    .map((field) => [field, fields[field.name] ?? null]);
}

/** Shows the room's fields, and a player's with its car's. */
export function showFields(
  world: World,
  rules: Rules | undefined,
  room: Fields | undefined,
  entities: Entities,
  player: number | undefined,
): void {
  const rows = (fields: Fields | undefined, prefix = ''): [string, string][] =>
    (rules ? present(rules, fields) : []).map(([field, value]) => [
      prefix + words(field.name),
      textOf(world, field, value),
    ]);
  const own = entities.get(player ?? 0);
  const car = entities.get(own?.car ?? 0);
  setRows('room-fields', rows(room));
  setRows('own-fields', [...rows(own?.fields), ...rows(car?.fields, 'car ')]);
}

/** Gives the line over an entity: a player's choices, such as its team, and any single value that has changed. */
export function fieldNotes(
  world: World,
  rules: Rules | undefined,
  entities: Entities,
  { statics = [] }: FieldSource = {},
): (id: number) => string {
  const fixed = new Map<number, Pick<Entity, 'fields'> & Partial<Entity>>(
    statics.map((one) => [one.id, one]),
  );
  return (id) => {
    const holder = entities.get(id) ?? fixed.get(id);
    if (!rules || !holder?.fields) return '';
    const tells = ([{ count, type, initial, audience }, value]: [RuleField, FieldValue]): boolean =>
      audience === 'all' && !count && (value !== initial || (type === 'choice' && holder.kind === 'player'));
    return present(rules, holder.fields)
      .filter(tells)
      .slice(0, MAX_NOTED_FIELDS)
      .map(([field, value]) => {
        if (field.type === 'choice') return textOf(world, field, value);
        return value === true ? words(field.name) : `${words(field.name)} ${textOf(world, field, value)}`;
      })
      .join(' · ');
  };
}

/** Its own text, or else who did what to whom, and how much. */
export function noticeOf(world: World, event: RuleEvent): string {
  const { entity, other, amount } = event;
  const parts = [
    entity && `${event.name ?? nameOf(world, entity)}:`,
    words(event.event),
    other && (event.other_name ?? nameOf(world, other)),
    amount && `(${Number(amount.toFixed(2))})`,
  ];
  return event.text || parts.filter(Boolean).join(' ');
}
