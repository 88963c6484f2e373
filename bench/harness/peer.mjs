// The other side of `NodePeer`: enters one function, then samples it on request.
import { enterFunction } from './entrants.mjs';

process.once('message', async ({ module, name, inputs }) => {
  const { byHand } = (await import(module)).programs.find((program) => program.name === name);
  // They arrive as views of one message. A person's arrays would each have a buffer.
  const arrays = Object.fromEntries(Object.entries(inputs).map(([key, array]) => [key, array.slice()]));
  const { sample, ...entered } = await enterFunction(() => byHand(arrays));
  process.on('message', async () => process.send(await sample()));
  process.send(entered);
});
