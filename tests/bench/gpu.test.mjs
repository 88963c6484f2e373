// What `./dev gpu-check everyday` packs, and its verdicts on sides whose answers are scripted.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { fileURLToPath } from 'node:url';

import * as gy from 'gyre';

import { programs, workloadOf } from '../../bench/everyday/index.mjs';

await gy.init();

const bench = fileURLToPath(new URL('../../bench', import.meta.url));
const scratch = mkdtempSync(join(tmpdir(), 'gyre-gpu-check-'));
after(() => rmSync(scratch, { recursive: true }));

test('the pack has the programs with large steps, and their saved files give their results', () => {
  const folder = join(scratch, 'pack');
  execFileSync(process.execPath, [join(bench, 'gpu_pack.mjs'), folder]);
  const names = JSON.parse(readFileSync(join(folder, 'programs.json'))).map(({ name }) => name);
  assert.ok(names.includes('gray-scott') && !names.includes('phase-lock'), names.join());
  for (const program of programs.filter(({ name }) => names.includes(name))) {
    const read = (file) => readFileSync(join(folder, program.name, file));
    const { run, inputs } = workloadOf(gy, program);
    const saved = Object.keys(inputs).map((name) => [name, gy.fromNpy(read(`${name}.npy`))]);
    assert.deepEqual(gy.load(read('graph.gyre'))(Object.fromEntries(saved)).data, run(inputs).data);
  }
});

// Stands for both sides. The name of a program says what Gyre's side does with it.
const SIDE = `
import sys, time, numpy
from pathlib import Path
for line in sys.stdin:
    _, folder, file = line.strip().split("\\t")
    name = Path(folder).name if sys.argv[1] == "cuda" else "jax"
    if name == "exits": sys.exit(1)
    if name == "hangs": time.sleep(60)
    numpy.save(file, {"reversed": [3, 2, 1], "nan": [1, 2, numpy.nan], "short": [1]}.get(name, [1, 2, 3]))
    seconds = {"jax": 8, "slow": 8, "fast": 1}.get(name, 4)
    print(f"device={seconds} whole=10 magnitude=2", flush=True)
`;

function judge(names, { hasOtherDraws = false } = {}) {
  const python = process.env.GYRE_PYTHON ?? 'python3';
  const folder = mkdtempSync(join(scratch, 'scripted-'));
  const side = join(folder, 'side.py');
  writeFileSync(side, `#!/usr/bin/env ${python}${SIDE}`, { mode: 0o755 });
  const listed = names.map((name) => ({ name, elementsPerStep: 1, tolerance: 0, hasOtherDraws }));
  writeFileSync(join(folder, 'programs.json'), JSON.stringify(listed));
  const main = `
import sys, gpu_everyday, gpu_sides
gpu_sides.PEERS, gpu_sides.MOST_SECONDS_FOR_A_REQUEST = sys.argv[1], ${names.includes('hangs') ? 0.5 : 60}
gpu_everyday.main()`;
  const env = { ...process.env, GYRE_BENCH_ONLY: '' };
  return spawnSync(python, ['-B', '-c', main, side, folder], { cwd: bench, env, encoding: 'utf8' });
}

test('the target is judged by the geometric mean on the device, and missing it is no failure', () => {
  const met = judge(['fast', 'slow']);
  assert.match(met.stdout, /geometric mean of 2 .* 2\.83 x .* 1 x \|\n\n.*2 x met/);
  const missed = judge(['even', 'slow']);
  assert.match(missed.stdout, /2 x MISSED/);
  assert.deepEqual([met.status, missed.status], [0, 0]);
});

test('a wrong result or a side that exits fails, hides no other, and leaves the target unjudged', () => {
  const { status, stdout, stderr } = judge(['reversed', 'nan', 'short', 'exits', 'fast']);
  assert.equal(status, 1);
  assert.match(stderr, /failed: reversed, nan, short, exits\n/);
  assert.match(stdout, /geometric mean of 1 /);
  assert.doesNotMatch(stdout, /Target/);
});

test('a side that hangs is stopped', () => {
  assert.match(judge(['hangs']).stdout, /FAILED: gyre was stopped/);
});

test('results from other random numbers are compared by mean and deviation', () => {
  assert.match(judge(['reversed', 'short'], { hasOtherDraws: true }).stderr, /failed: short\n/);
});
