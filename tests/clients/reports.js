// What the drivers of the TypeScript library and the page share: see README.md.
import { Client, tcp } from 'orrery-client/node';

const settings = JSON.parse(process.env.ORRERY_CASE);

export const report = (...words) => console.log('<', ...words);

export function join(hello) {
  const renewToken = async () => {
    report('token');
    return settings.next_token;
  };
  const recovery = { rejoin: settings.rejoin, ...('next_token' in settings && { renewToken }) };
  const who = { name: 'ada', token: settings.token };
  const client = new Client(tcp(settings.address), { ...who, ...hello }, undefined, recovery);
  client.on('welcome', ({ resumed }) => report('welcome', resumed ? 'resumed' : 'new'));
  client.on('event', ({ kind, name }) => kind === 'join' && name !== 'ada' && report('joined', name));
  client.on('status', (status) => {
    if (status !== 'closed') return;
    report('closed', client.failure.code);
    process.exit(0);
  });
  return client;
}

/** `look` gives the player's position and the words that follow `walked`, or nothing while either is unknown. */
export function reportWalks(client, look) {
  let start, walked;
  client.on('welcome', () => (start = walked = undefined));
  client.on('snapshot', () => {
    const [position, ...words] = look() ?? [];
    if (!position || walked) return;
    start ??= position;
    walked = Math.hypot(...position.map((value, axis) => value - start[axis])) > 1;
    if (walked) report('walked', ...words);
  });
}
