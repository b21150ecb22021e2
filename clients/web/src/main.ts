import { Blender } from './blend.js';
import { Stage } from './draw/stage.js';
import { bindKeys } from './keys.js';
import { describe, download, element, option, setStatus } from './page.js';
import { Game } from './play/game.js';
import { Sim } from './sim.js';
import { Viewer } from './view/viewer.js';

function createStage(sim: Sim): Stage {
  try {
    return new Stage(sim, element('picture'), element('labels'), option('graphics') === 'plain');
  } catch (error) {
    throw new Error(`This page needs WebGL 2: ${describe(error)}`);
  }
}

async function main(): Promise<void> {
  const sim = await Sim.load(await (await download('sim.wasm')).arrayBuffer());
  const stage = createStage(sim);
  bindKeys({ KeyH: () => document.body.classList.toggle('bare') });
  const orrery =
    document.body.dataset.page === 'view' ? await Viewer.open(new Blender(sim), stage) : new Game(sim, stage);
  Object.assign(window, { orrery }); // for the browser's console
}

addEventListener('error', ({ message }) => setStatus(`The page has failed: ${message}`));
main().catch((error: unknown) => setStatus(describe(error)));
