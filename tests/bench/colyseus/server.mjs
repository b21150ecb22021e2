// A Colyseus server with the least that a game needs: players who glide on a plane, with no collisions,
// cameras or recording. It sends position, velocity and rotation as 32-bit floats.
import console from "node:console";
import { Room, Server } from "@colyseus/core";
import { Encoder, schema, t } from "@colyseus/schema";
import { WebSocketTransport } from "@colyseus/ws-transport";

const TICK_RATE = 60;
const SNAPSHOT_RATE = 20;
const SPEED = 5;
const RADIUS = 200;
const FIELDS = ["x", "y", "z", "vx", "vy", "vz", "qx", "qy", "qz", "qw"];

Encoder.BUFFER_SIZE = 64 * 1024;
const Player = schema(Object.fromEntries(FIELDS.map((name) => [name, t.float32()])), "Player");
const State = schema({ players: t.map(Player) }, "State");

// The plane is bent like the top of a planet, so that every field changes as it does on one.
function glide(player, { move, heading }) {
  const [sin, cos] = [Math.sin(heading), Math.cos(heading)];
  player.vx = SPEED * (move[0] * cos + move[1] * sin);
  player.vz = SPEED * (move[0] * sin - move[1] * cos);
  player.vy = -(player.x * player.vx + player.z * player.vz) / RADIUS;
  player.x += player.vx / TICK_RATE;
  player.y += player.vy / TICK_RATE;
  player.z += player.vz / TICK_RATE;
  player.qx = player.z / (2 * RADIUS);
  player.qz = -player.x / (2 * RADIUS);
  player.qy = -Math.sin(heading / 2);
  player.qw = Math.cos(heading / 2);
}

class Match extends Room {
  maxClients = 64;
  patchRate = 1000 / SNAPSHOT_RATE;
  state = new State();
  controls = new Map();

  onCreate() {
    this.onMessage("input", (client, { move, look }) => {
      const control = this.controls.get(client.sessionId);
      control.move = move;
      control.heading += look[0];
    });
    this.setFixedTimestep(() => {
      this.state.players.forEach((player, id) => glide(player, this.controls.get(id)));
    }, TICK_RATE);
  }

  onJoin(client) {
    this.controls.set(client.sessionId, { move: [0, 0], heading: 0 });
    this.state.players.set(client.sessionId, new Player(Object.fromEntries(FIELDS.map((name) => [name, 0]))));
  }

  onLeave(client) {
    this.state.players.delete(client.sessionId);
    this.controls.delete(client.sessionId);
  }
}

const transport = new WebSocketTransport();
const server = new Server({ transport, greet: false });
server.define("match", Match);
await server.listen(0, "127.0.0.1");
console.log(`listening on 127.0.0.1:${transport.server.address().port}`);
