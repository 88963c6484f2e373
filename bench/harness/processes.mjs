// Contenders that run in other processes: Gyre's command line, C++ programs, and peers in Python and Node.
import { execFileSync, fork, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

/** @typedef {import('./timing.mjs').Contender} Contender */

const root = fileURLToPath(new URL('../..', import.meta.url));
export const resultsFolder = join(root, 'build', 'bench');
const commandLine = join(root, 'build', 'gyre');

const pinning = ['taskset', '--cpu-list', String(availableParallelism() - 1)];
const canPin = spawnSync(pinning[0], [...pinning.slice(1), 'true']).status === 0;

/**
 * @param {string[]} command
 * @param {boolean} oneCore
 * @returns {[string, string[]]}
 */
function placed(command, oneCore) {
  const [file, ...args] = oneCore && canPin ? [...pinning, ...command] : command;
  return [file, args];
}

/**
 * A command that times itself briefly and prints a JSON object with `seconds`, which `last` keeps whole.
 * @param {string[]} command
 * @param {boolean} oneCore
 */
function selfTimed(command, oneCore) {
  return {
    /** @type {Record<string, number>} */
    last: {},
    sample() {
      const output = execFileSync(...placed(command, oneCore), { encoding: 'utf8' });
      this.last = JSON.parse(output);
      return this.last.seconds;
    },
  };
}

/**
 * Writes a graph or an input where another process can read it, and gives its path.
 * @param {string} name
 * @param {Uint8Array} bytes
 */
export function scratchFile(name, bytes) {
  const folder = join(resultsFolder, 'scratch');
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, name), bytes);
  return join(folder, name);
}

/**
 * Gives the native programs that `work` starts a cache of compiled code that is new and empty.
 * @template T
 * @param {() => Promise<T>} work
 */
export async function withEmptyCodeCache(work) {
  const before = process.env.GYRE_CODE_CACHE;
  const folder = mkdtempSync(join(tmpdir(), 'gyre-code-'));
  process.env.GYRE_CODE_CACHE = folder;
  try {
    return await work();
  } finally {
    if (before === undefined) delete process.env.GYRE_CODE_CACHE;
    else process.env.GYRE_CODE_CACHE = before;
    rmSync(folder, { recursive: true });
  }
}

/** @param {Record<string, string | number>} inputs */
const inputFlags = (inputs) => Object.entries(inputs).flatMap(([name, value]) => ['-i', `${name}=${value}`]);

/**
 * Runs a saved graph of one output, and writes that to a file.
 * @param {string} graph
 * @param {Record<string, string | number>} inputs
 * @param {string} output
 */
export function runNatively(graph, inputs, output) {
  const files = [...inputFlags(inputs), '-o', `output=${output}`];
  execFileSync(commandLine, ['run', graph, ...files, '--device', 'cpu']);
}

/**
 * One call of a saved graph in `gyre bench`.
 * @param {string} graph The path of a `.gyre` file.
 * @param {Record<string, string | number>} inputs Paths of files, or numbers.
 * @param {{ threads?: number, seconds?: number, flags?: string[] }} [options]
 */
export function nativeGraph(graph, inputs, { threads = 1, seconds = 0.1, flags = [] } = {}) {
  const command = [commandLine, 'bench', graph, '--json', '--seconds', String(seconds), ...inputFlags(inputs)];
  if (!flags.includes('--device')) command.push('--device', 'cpu');
  return selfTimed([...command, '--threads', String(threads), ...flags], threads === 1);
}

/**
 * The program `bench_NAME` of cmake/Bench.cmake, on one core. It prints `{"seconds": …}`.
 * @param {string} name
 * @param {(string | number)[]} args
 */
export function nativeProgram(name, args) {
  return selfTimed([join(root, 'build', `bench_${name}`), ...args.map(String)], true);
}

/** A Python script that calls `serve` of `peer.py`, kept running on one core. */
export class PythonPeer {
  #process;
  #replies;

  /** @param {URL} script */
  constructor(script) {
    const prefix = process.env.GYRE_REFERENCE;
    const python = prefix ? join(prefix, 'bin', 'python') : 'python3';
    const env = {
      ...process.env,
      PYTHONPATH: fileURLToPath(new URL('.', import.meta.url)),
      OMP_NUM_THREADS: '1',
      OPENBLAS_NUM_THREADS: '1',
      XLA_FLAGS: '--xla_cpu_multi_thread_eigen=false intra_op_parallelism_threads=1',
    };
    this.#process = spawn(...placed([python, fileURLToPath(script)], true), {
      env,
      stdio: ['pipe', 'pipe', 'inherit'],
    });
    this.#replies = createInterface({ input: this.#process.stdout })[Symbol.asyncIterator]();
  }

  /**
   * One of the script's workloads. `last` keeps the whole reply, `firstSeconds` included.
   * @param {string} name
   * @param {Record<string, unknown>} [settings] Its keyword arguments.
   */
  workload(name, settings = {}) {
    const contender = {
      /** @type {Record<string, number>} */
      last: {},
      /** @param {string} [resultFile] A `.npy` file for what the call gives. */
      sample: async (resultFile) => {
        this.#process.stdin.write(`${JSON.stringify({ name, settings, resultFile })}\n`);
        const reply = await this.#replies.next();
        if (reply.done) throw new Error(`the Python peer stopped during ${name}`);
        contender.last = JSON.parse(reply.value);
        return contender.last.seconds;
      },
    };
    return contender;
  }

  close() {
    this.#process.stdin.end();
  }
}

/**
 * One function of JavaScript, kept running in a process of its own, so that the engine optimises it for that
 * use alone. Like the process that runs Gyre's WebAssembly, it is not pinned. `Math.random` has a fixed seed.
 */
export class NodePeer {
  #process = fork(new URL('peer.mjs', import.meta.url), {
    serialization: 'advanced',
    execArgv: ['--random-seed=1'],
  });
  #stopped = once(this.#process, 'exit').then(() => null);

  /**
   * @param {URL} module It exports `programs`, a list of objects with a `name` and a function `byHand`.
   * @param {string} name
   * @param {Record<string, ArrayLike<number>>} inputs Typed arrays, for the argument of `byHand`.
   * @returns {Promise<import('./entrants.mjs').Entrant>}
   */
  async enter(module, name, inputs) {
    const entered = await this.#ask({ module: module.href, name, inputs });
    return { ...entered, sample: () => this.#ask('sample') };
  }

  close() {
    if (this.#process.connected) this.#process.disconnect();
  }

  async #ask(request) {
    this.#process.send(request);
    const reply = await Promise.race([once(this.#process, 'message'), this.#stopped]);
    if (reply === null) throw new Error('the JavaScript peer stopped');
    return reply[0];
  }
}
