// The one instance of the module, and the way its failures and printed lines reach JavaScript.
import start, { type Glue } from '#glue';

import { type Callback } from '../check.js';
import { type ErrorCode, GyreError } from '../error.js';
import type { Address, Core, Exports, Handle, Handles, Host } from './bindings.js';

let instance: { glue: Glue; exports: Exports } | undefined;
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

/** Binds a function of the module. The result throws what the function reports. */
function bind(name: string): Callback {
  const { glue } = loaded();
  glue.bind(name);
  checkCall();
  const call = glue[name] as Callback;
  return (...args) => {
    const result = call(...args);
    checkCall();
    return result;
  };
}

/** An object that makes each of its members when it is first asked for it. */
function lazyMembers(make: (name: string) => unknown): object {
  const get = (_: object, name: string | symbol) =>
    typeof name === 'string' ? (members[name] = make(name)) : undefined;
  const members = Object.create(new Proxy({}, { get })) as Record<string, unknown>;
  return members;
}

function methodsOf(kind: keyof Handles): object {
  return lazyMembers((name) => {
    const call = bind(`${kind}.${name}`);
    return function (this: Handle, ...args: unknown[]) {
      return call(this.address, ...args);
    };
  });
}

const functions = lazyMembers(bind) as Core;
const methods = {
  Builder: methodsOf('Builder'),
  Callable: methodsOf('Callable'),
  Variable: methodsOf('Variable'),
};

/** The handle of an object that the module has handed over. */
export function handleAt<Kind extends keyof Handles>(kind: Kind, address: Address): Handles[Kind] {
  return Object.create(methods[kind], { address: { value: address } }) as Handles[Kind];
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
  instance = { glue, exports: exports as Exports };
}

export function isLoaded(): boolean {
  return instance !== undefined;
}

function loaded(): { glue: Glue; exports: Exports } {
  if (instance === undefined)
    throw new GyreError('device', 'Gyre is not loaded yet: call `await init()` first');
  return instance;
}

export function core(): Core {
  return functions;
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
