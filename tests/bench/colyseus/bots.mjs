// Usage: node bots.mjs HOST:PORT COUNT
// Colyseus clients that each send 60 inputs a second. Like Orrery's load bots, most do not decode what they
// are sent. On SIGTERM it prints the rates that they reached.
import console from "node:console";
import { performance } from "node:perf_hooks";
import process from "node:process";
import { setTimeout as sleep } from "node:timers/promises";
import { Client } from "@colyseus/sdk";

const TICK_RATE = 60;
const [address, count] = [process.argv[2], Number(process.argv[3])];
let stopped = false;
process.on("SIGTERM", () => (stopped = true));

const rooms = [];
while (rooms.length < count) {
  const room = await new Client(`ws://${address}`).joinOrCreate("match");
  if (rooms.length > 0) room.serializer.patch = () => {};
  rooms.push(room);
}
let patches = 0;
for (const room of rooms) room.onStateChange(() => patches++);

const start = performance.now();
const elapsed = () => (performance.now() - start) / 1000;
let seq = 0;
while (!stopped) {
  seq++;
  rooms.forEach((room, index) => {
    const angle = index + Math.floor(seq / 75);
    room.send("input", { seq, move: [Math.sin(angle), Math.cos(angle)], look: [0.01, 0] });
  });
  await sleep(Math.max(0, (seq / TICK_RATE - elapsed()) * 1000));
}
const rates = { input_rate: seq / elapsed(), snapshot_rate: patches / count / elapsed() };
console.log(JSON.stringify({ ...rates, in_view: rooms[0].state.players.size }));
process.exit(0);
