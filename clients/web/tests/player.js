// Usage: node player.js URL SECONDS [stream]
// Walks the real page in Chromium, and prints how it went as a line of JSON. With `stream` it has no WebTransport.
import { fileURLToPath } from 'node:url';
import { launch } from './browser.js';

const LONGEST_WAIT_FOR_DATAGRAMS_MS = 20_000;
const SETTLE_SECONDS = 3;

/** Runs in the page. It draws nothing, since drawing in software would be all that was measured. */
function prepare(streamOnly) {
  window.requestAnimationFrame = () => 0;
  if (streamOnly) delete window.WebTransport;
}

/** Runs in the page. */
async function measure(seconds) {
  const { session, client } = window.orrery;
  const count = () => ({
    frames: session.core.get('frames'),
    late: session.core.get('lateFrames'),
    snapshots: session.core.get('snapshots'),
    corrections: session.corrections.count,
    bytes: client.traffic.received,
  });
  const [before, times, { onSnapshot }] = [count(), [], session.host];
  let onDatagrams = 0;
  session.host.onSnapshot = () => {
    times.push(performance.now());
    onDatagrams += session.transport === 'datagrams';
  };
  await new Promise((resolve) => setTimeout(resolve, 1000 * seconds));
  session.host.onSnapshot = onSnapshot;
  const gaps = times.slice(1).map((time, i) => time - times[i]);
  gaps.sort((a, b) => a - b);
  return {
    transport: session.transport,
    ...Object.fromEntries(Object.entries(count()).map(([name, value]) => [name, value - before[name]])),
    snapshots_by_datagram: onDatagrams,
    gap_p99_ms: gaps[Math.ceil(0.99 * gaps.length) - 1] ?? null,
  };
}

/** Opens the page, and has its player walk in circles. */
export async function walk(browser, url, streamOnly = false) {
  const page = await browser.newPage({ viewport: { width: 200, height: 150 }, ignoreHTTPSErrors: true });
  page.setDefaultTimeout(180_000);
  await page.addInitScript(prepare, streamOnly);
  await page.goto(`${url.replace(/\/$/, '')}/?name=chromium&graphics=plain`);
  const until = (condition, argument, timeout) =>
    page.waitForFunction(condition, argument, { polling: 50, timeout });
  await until(() => window.orrery?.session?.predicting === 'on');
  await page.evaluate(
    () => (window.orrery.session.host.readControls = () => ({ move: [0, 1], look: [0.01, 0] })),
  );
  return {
    page,
    until,
    movesTo: (transport, timeout) =>
      until((name) => window.orrery.session.transport === name, transport, timeout),
    measure: (seconds) => page.evaluate(measure, seconds),
  };
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const [url, seconds, only] = process.argv.slice(2);
  const browser = await launch();
  try {
    const player = await walk(browser, url, only === 'stream');
    // If it never gets there, the line says so.
    if (!only) await player.movesTo('datagrams', LONGEST_WAIT_FOR_DATAGRAMS_MS).catch(() => {});
    await player.measure(SETTLE_SECONDS);
    console.log(JSON.stringify(await player.measure(Number(seconds))));
  } finally {
    await browser.close();
  }
}
