// Headless Chromium with software WebGL. $CHROMIUM names the program, unless it is `chromium` on the PATH.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { buildSync } from 'esbuild';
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

/** Runs in the page. Shaders and triangles are nearly all of its cost, and most tests look at no pixel. */
export function drawNothing() {
  const gl = WebGL2RenderingContext.prototype;
  for (const name of Object.getOwnPropertyNames(gl))
    if (/^(draw(Arrays|Elements)|clear$|compileShader|linkProgram|useProgram)/.test(name))
      gl[name] = () => {};
  gl.getProgramParameter = (program, what) => Number(what === gl.LINK_STATUS);
}

export const PHONE = { viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true };

/** For small pages. `blind` ones have a black picture. Other settings are Playwright's. */
export async function newContext(browser, { blind, ...settings } = {}) {
  const context = await browser.newContext({ viewport: { width: 400, height: 300 }, ...settings });
  context.setDefaultTimeout(Number(process.env.PATIENCE ?? 180) * 1000);
  await context.addInitScript(drawSeldom);
  if (blind) await context.addInitScript(drawNothing);
  return context;
}

/** Opens a page. `close` fails if it logged an error or asked another host for anything. */
export async function open(browser, address, query, settings) {
  const context = await newContext(browser, settings);
  const faults = [];
  context.on('weberror', (event) => faults.push(event.error().stack));
  context.on('console', (line) => {
    if (line.type() === 'error' && !line.text().includes('WebSocket'))
      faults.push(`${line.text()} at ${line.location().url}`);
  });
  context.on('request', (request) => new URL(request.url()).host === address || faults.push(request.url()));
  const page = await context.newPage();
  await page.goto(`http://${address}/?${new URLSearchParams(query)}`);
  const close = async () => {
    await context.close();
    assert.deepEqual(faults, []);
  };
  return { page, close, faults };
}

export const playing = (page) => page.waitForFunction(() => window.orrery?.eye);

/** The same, once it shows the world. */
export async function visit(...args) {
  const opened = await open(...args);
  await playing(opened.page);
  return opened;
}

export const shows = (page, selector, text) => page.locator(selector, { hasText: text }).first().waitFor();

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

/** Imports files of src/play that need no DOM. */
export function importSource(...names) {
  const contents = names.map((name) => `export * from '../src/play/${name}.ts';`).join('');
  const stdin = { contents, resolveDir: fileURLToPath(new URL('.', import.meta.url)) };
  const [bundle] = buildSync({ stdin, bundle: true, format: 'esm', write: false }).outputFiles;
  return import(`data:text/javascript,${encodeURIComponent(bundle.text)}`);
}
