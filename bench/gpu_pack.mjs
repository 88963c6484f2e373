// `node gpu_pack.mjs FOLDER` saves the everyday programs that are large enough for a GPU. Each has a
// folder with its graph and its inputs, and programs.json lists them for gpu_everyday.py.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

import * as gy from '../dist/index.js';
import { programs, workloadOf } from './everyday/index.mjs';

// In smaller steps, most of a GPU would have nothing to do.
const LEAST_ELEMENTS_PER_STEP = 4096;

/** The mean over all the steps that one call runs on the CPU. These are counts, not times. */
function elementsPerStepOf({ run, inputs }) {
  const { steps } = run.profile(inputs);
  const total = (key) => steps.reduce((sum, step) => sum + step[key], 0);
  return Math.floor(total('elements') / total('runs'));
}

function save(folder, { run, inputs }) {
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'graph.gyre'), run.save());
  for (const [name, tensor] of Object.entries(inputs)) {
    writeFileSync(join(folder, `${name}.npy`), gy.toNpy(tensor));
  }
}

/** @param {import('./everyday/index.mjs').Program} program */
function agreementWithJax({ tolerance, otherDraws }) {
  const hasOtherDraws = otherDraws?.peers.includes('JAX') ?? false;
  return { tolerance: hasOtherDraws ? otherDraws.tolerance : tolerance, hasOtherDraws };
}

const [folder] = process.argv.slice(2);
if (!folder) {
  console.error('usage: node gpu_pack.mjs FOLDER');
  process.exit(2);
}
await gy.init();
const saved = [];
for (const program of programs) {
  const workload = workloadOf(gy, program);
  const elementsPerStep = elementsPerStepOf(workload);
  if (elementsPerStep >= LEAST_ELEMENTS_PER_STEP) {
    save(join(folder, program.name), workload);
    saved.push({ name: program.name, elementsPerStep, ...agreementWithJax(program) });
  }
  workload.run.dispose();
}
writeFileSync(join(folder, 'programs.json'), `${JSON.stringify(saved, null, 2)}\n`);
