// Runs the program named by $ORRERY for the length of a test.
import { execFileSync, spawn } from 'node:child_process';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createConnection, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';

const program = process.env.ORRERY ?? 'build/orrery';
const children = new Set();
let files = 0;

export const scratch = mkdtempSync(join(tmpdir(), 'orrery-'));

process.on('exit', () => {
  for (const child of children) child.kill('SIGKILL');
  rmSync(scratch, { recursive: true, force: true });
});

/** Returns the path of a new file that holds the value. */
export function writeJson(value) {
  const path = join(scratch, `${++files}.json`);
  writeFileSync(path, JSON.stringify(value));
  return path;
}

export function run(...args) {
  return execFileSync(program, args, { encoding: 'utf8', stdio: 'pipe' });
}

/** Starts `serve` or `view`, on a free port unless the arguments name one. */
export async function start(...args) {
  const listen = args.includes('--listen') ? [] : ['--listen', '127.0.0.1:0'];
  const child = spawn(program, [...args, ...listen]);
  children.add(child);
  let messages = '';
  child.stderr.on('data', (text) => (messages += text));
  const closed = once(child, 'close');
  const [line] = await Promise.race([once(createInterface(child.stdout), 'line'), closed]);
  const address = /^listening on (.+)/.exec(line)?.[1];
  if (!address) throw new Error(`orrery ${args[0]} did not start: ${messages}`);
  const stop = async () => {
    child.kill();
    return (await closed)[0];
  };
  return { address, stop };
}

/** Passes connections on to `address`. `cut` drops them and refuses more until `mend`. */
export async function relay(address) {
  const [host, port] = address.split(':');
  const sockets = new Set();
  let broken = false;
  const server = createServer((near) => {
    if (broken) return near.destroy();
    const far = createConnection(port, host);
    for (const socket of [near, far]) sockets.add(socket.setNoDelay().on('error', () => {}));
    near.pipe(far).pipe(near);
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const cut = () => {
    broken = true;
    for (const socket of sockets) socket.destroy();
  };
  return { address: `127.0.0.1:${server.address().port}`, cut, mend: () => (broken = false) };
}

/**
 * Starts `serve --datagrams` with a relay on the way of its UDP. `alter(packet)` gives the packets to pass up
 * in place of one, nothing passes while `blocked`, and `rebind` gives every client a new port, as a NAT may.
 */
export async function startWithUdpRelay(...args) {
  const near = createSocket('udp4').unref();
  await once(near.bind(0, '127.0.0.1'), 'listening');
  const server = await start(
    'serve',
    ...args,
    '--datagrams',
    '--datagram-address',
    `:${near.address().port}`,
  );
  const sockets = new Map();
  const rebind = () => {
    for (const socket of sockets.values()) socket.close();
    sockets.clear();
  };
  const udp = { blocked: false, alter: (packet) => [packet], rebind };
  near.on('message', (packet, { port }) => {
    if (udp.blocked) return;
    if (!sockets.has(port)) {
      const far = createSocket('udp4').unref().bind(0, '127.0.0.1');
      sockets.set(
        port,
        far.on('message', (answer) => udp.blocked || near.send(answer, port, '127.0.0.1')),
      );
    }
    for (const each of udp.alter(packet))
      sockets.get(port).send(each, server.address.split(':')[1], '127.0.0.1');
  });
  return { ...server, udp };
}

/** The value of one series of a server's metrics. */
export async function metric(address, name) {
  const lines = (await (await fetch(`http://${address}/metrics`)).text()).split('\n');
  return Number(lines.find((line) => line.startsWith(`${name} `))?.slice(name.length) ?? 0);
}
