// Headless Chromium with software WebGL. $CHROMIUM names the program, unless it is `chromium` on the PATH.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { chromium } from 'playwright-core';

export const options = { timeout: 600_000 };

export async function launch() {
  const executablePath =
    process.env.CHROMIUM ?? execFileSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim();
  const args = ['--use-angle=swiftshader', '--enable-unsafe-swiftshader', '--disable-quic'];
  return chromium.launch({ executablePath, args });
}

/** Runs in the page. Drawing flat out in software would starve the server and the page's own timers. */
function drawSeldom() {
  const request = window.requestAnimationFrame;
  const waiting = [];
  const flush = (now) => waiting.splice(0).forEach((callback) => callback(now));
  window.requestAnimationFrame = (callback) =>
    waiting.push(callback) === 1 && setTimeout(request, 150, flush);
}

/** Opens a small page. `close` fails if it logged an error or asked another host for anything. */
export async function visit(browser, address, query) {
  const page = await browser.newPage({ viewport: { width: 400, height: 300 } });
  const faults = [];
  page.setDefaultTimeout(180_000);
  page.on('pageerror', (error) => faults.push(error.stack));
  page.on(
    'console',
    (line) => line.type() === 'error' && !line.text().includes('WebSocket') && faults.push(line.text()),
  );
  page.on('request', (request) => new URL(request.url()).host === address || faults.push(request.url()));
  await page.addInitScript(drawSeldom);
  await page.goto(`http://${address}/?${new URLSearchParams(query)}`);
  await page.waitForFunction(() => window.orrery?.eye);
  const close = async () => {
    await page.close();
    assert.deepEqual(faults, []);
  };
  return { page, close };
}

/** The share of the next picture's pixels that `accept(red, green, blue)` takes. */
export async function shareOfPixels(page, accept) {
  const pixels = await page.evaluate(async () => {
    await new Promise(requestAnimationFrame);
    const context = new OffscreenCanvas(120, 80).getContext('2d');
    context.drawImage(document.querySelector('canvas'), 0, 0, 120, 80);
    return [...context.getImageData(0, 0, 120, 80).data];
  });
  return (
    pixels.filter((red, i) => i % 4 === 0 && accept(red, pixels[i + 1], pixels[i + 2])).length /
    (pixels.length / 4)
  );
}

export const grass = (red, green, blue) => green > 1.1 * red && green > 1.2 * blue;
