// The one instance of the module, and the way its failures and printed lines reach JavaScript.
import start from '#glue';

import { type Callback } from '../check.js';
import { type ErrorCode, GyreError } from '../error.js';
import type { Core, Exports, Host } from './bindings.js';

let instance: { core: Core; exports: Exports } | undefined;
let failure: [ErrorCode, string] | undefined;
const printed: string[] = [];
let wordView = new Uint32Array(0);

export const host: Host = {
  fail(code, message) {
    failure = [code, message];
  },
  print(line) {
    printed.push(line);
  },
  now: () => (typeof performance === 'object' ? performance : Date).now() / 1000,
};

/** Throws if the last call into the module has failed. */
export function checkCall(): void {
  const pending = failure;
  if (pending === undefined) return;
  failure = undefined;
  throw new GyreError(...pending);
}

/** Writes the lines that runs have printed. `console.log` may be the user's, and may call Gyre again. */
export function flushPrinted(): void {
  if (printed.length === 0) return;
  for (const line of printed.splice(0)) console.log(line);
}

/** Makes each of an object's own functions throw what it reports. */
function checkAfterEach(object: object): void {
  const members = object as Record<string, unknown>;
  for (const [name, member] of Object.entries(members)) {
    if (typeof member !== 'function' || !/^[a-z]/.test(name)) continue;
    members[name] = function (this: unknown, ...args: unknown[]): unknown {
      const result = (member as Callback).apply(this, args);
      checkCall();
      return result;
    };
  }
}

export async function instantiate(module: WebAssembly.Module): Promise<void> {
  if (!WebAssembly.Module.exports(module).some(({ name }) => name === 'acquireRun')) {
    throw new Error("it is not Gyre's module");
  }
  let exports: unknown;
  const glue = await start({
    locateFile: (name) => name,
    instantiateWasm(imports, receive) {
      const made = new WebAssembly.Instance(module, imports);
      exports = made.exports;
      // The glue must go on with what `receive` gives: there, addresses above 2 GiB are unsigned.
      return receive(made);
    },
  });
  for (const object of [glue, glue.Builder.prototype, glue.Callable.prototype, glue.Variable.prototype]) {
    checkAfterEach(object);
  }
  instance = { core: glue, exports: exports as Exports };
}

export function isLoaded(): boolean {
  return instance !== undefined;
}

function loaded(): { core: Core; exports: Exports } {
  if (instance === undefined)
    throw new GyreError('device', 'Gyre is not loaded yet: call `await init()` first');
  return instance;
}

export function core(): Core {
  return loaded().core;
}

/** Call `checkCall` after each of these. */
export function wasm(): Exports {
  return loaded().exports;
}

/** The whole memory. Growth empties every view of it, so none may be kept across a call into the module. */
export function words(): Uint32Array<ArrayBuffer> {
  if (wordView.length === 0) wordView = new Uint32Array(wasm().memory.buffer);
  return wordView;
}
