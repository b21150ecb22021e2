// The TypeScript library's driver: see README.md.
import { join, reportWalks } from './reports.js';

const client = join({});
client.on('snapshot', () => client.input({ move: [0, 1] }));
reportWalks(client, () => [client.me?.position]);
