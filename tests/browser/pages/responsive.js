// Draws frames and fires timers during an endless loop, then aborts it.
import * as gy from '../node_modules/gyre/dist/index.js';

async function main() {
  await gy.init();
  const v = gy.variable(0);
  const endless = gy.compile(() =>
    gy.whileLoop(
      () => v.greaterEqual(0),
      () => v.assignAdd(1),
      null,
    ),
  );
  const controller = new AbortController();
  let trips = 0;
  const onProgress = (progress) => (trips = progress.trips);
  const running = endless.runAsync([], { signal: controller.signal, onProgress });
  for (let frame = 0; frame < 10; frame++) {
    await new Promise(requestAnimationFrame);
    await new Promise((resolve) => setTimeout(resolve));
  }
  controller.abort();
  return { code: await running.catch((error) => error.code), progressed: trips > 0, value: v.read().item() };
}

globalThis.outcome = main();
