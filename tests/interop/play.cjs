// Usage: play.cjs URL [CA_FILE]. Joins with npm's ws, and prints the snapshot that acknowledges its frame.
const { readFileSync } = require("node:fs");
const WebSocket = require("ws");

const [url, authority] = process.argv.slice(2);
const origin = url.replace(/^ws/, "http");
const socket = new WebSocket(url, { origin, ca: authority && readFileSync(authority) });
const send = (message) => socket.send(JSON.stringify(message));

socket.on("open", () => send({ type: "hello", protocol: 1, name: "博" }));
socket.on("close", (code) => process.exit(code === 1000 ? 0 : 1));
socket.on("message", (text) => {
    const message = JSON.parse(text);
    if (message.type === "welcome") socket.ping();
    if (message.ack === 1) {
        console.log(String(text));
        socket.close(1000);
    }
});
socket.on("pong", () => send({ type: "input", seq: 1, move: [0, 1] }));
