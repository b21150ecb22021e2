// The TypeScript library's driver: see README.md.
import { Client, tcp } from 'orrery-client/node';

const settings = JSON.parse(process.env.ORRERY_CASE);
const report = (...words) => console.log('<', ...words);

async function renewToken() {
  report('token');
  return settings.next_token;
}

const recovery = { rejoin: settings.rejoin, ...('next_token' in settings && { renewToken }) };
const client = new Client(tcp(settings.address), { name: 'ada', token: settings.token }, undefined, recovery);
let start, walked;

client.on('welcome', ({ resumed }) => {
  report('welcome', resumed ? 'resumed' : 'new');
  start = walked = undefined;
});
client.on('event', ({ kind, name }) => kind === 'join' && name !== 'ada' && report('joined', name));
client.on('snapshot', () => {
  client.input({ move: [0, 1] });
  start ??= client.me.position;
  if (walked) return;
  walked = Math.hypot(...client.me.position.map((value, axis) => value - start[axis])) > 1;
  if (walked) report('walked');
});
client.on('status', (status) => status === 'closed' && report('closed', client.failure.code));
