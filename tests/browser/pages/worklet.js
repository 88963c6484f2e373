// Plays a constant 1 through the processor of worklet-side.js, and gives the samples that come out.
async function main() {
  const context = new OfflineAudioContext(1, 1024, 48_000);
  const wasm = await WebAssembly.compileStreaming(fetch('../node_modules/gyre/dist/gyre.wasm'));
  await context.audioWorklet.addModule('./worklet-side.js');
  const filter = new AudioWorkletNode(context, 'smoother', { processorOptions: { wasm } });
  const { data: fault } = await new Promise((resolve) => (filter.port.onmessage = resolve));
  if (fault !== null) throw new Error(fault);
  const source = new ConstantSourceNode(context);
  source.connect(filter).connect(context.destination);
  source.start();
  return [...(await context.startRendering()).getChannelData(0)];
}

globalThis.outcome = main();
