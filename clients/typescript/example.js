import { connect } from 'orrery-client/node';

const client = await connect(process.argv[2] ?? '127.0.0.1:7777', { name: 'ada' });
client.on('event', (event) => console.log(event.kind, event.name ?? event.entity));
const walking = setInterval(() => client.input({ move: [0, 1] }), 1000 / client.welcome.tick_rate);
await client.next('snapshot', (snapshot) => snapshot.ack >= 60);
console.log('walked to', client.me.position);
clearInterval(walking);
client.close();
