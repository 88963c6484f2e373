// Finds and compiles gyre.wasm. Only the branch that is taken touches `URL`, `fetch` or Node's modules.
import { viewBytes, wrongKind } from '../check.js';
import { GyreError, messageOf } from '../error.js';

/** Which script of the package this is. scripts/bundle.mjs sets it, and drops the branches of the others. */
declare const SCRIPT: 'module' | 'commonjs' | 'webpack';
/** In webpack's script: gyre.wasm in base64. */
declare const EMBEDDED_MODULE: string;
/** These exist in CommonJS, which is also what a bundler may make of the ES module. */
declare const require: (name: string) => unknown;
declare const __filename: string | undefined;

interface NodeModules {
  'node:fs': {
    existsSync(path: string | URL): boolean;
    readFileSync(path: string | URL): Uint8Array<ArrayBuffer>;
  };
  'node:module': { createRequire(script: string): { resolve(name: string): string } };
}

interface NodeProcess {
  versions?: { node?: string };
  getBuiltinModule?(name: string): unknown;
}

const nodeProcess = (globalThis as { process?: NodeProcess }).process;

const HOW_TO_PASS =
  "Pass the package's file gyre/gyre.wasm as init({ wasm }): its URL or path, its bytes or a WebAssembly.Module";

/**
 * The name is a variable to keep it from bundlers, which would otherwise try to bundle it for browsers.
 * scripts/bundle.mjs marks the import for them too.
 */
async function nodeModule<Name extends keyof NodeModules>(name: Name): Promise<NodeModules[Name]> {
  const found: unknown =
    SCRIPT === 'commonjs'
      ? require(name)
      : (nodeProcess?.getBuiltinModule?.(name) ?? (await import(name)));
  return found as NodeModules[Name];
}

function isFile(location: string): boolean {
  return nodeProcess?.versions?.node !== undefined && !/^(https?|data|blob):/.test(location);
}

function pathOf(location: string): string | URL {
  return location.startsWith('file:') ? new URL(location) : location;
}

/** Beside this script or, since bundlers for Node leave the file behind, in the installed package. */
async function findModule(): Promise<string> {
  let script = import.meta.url as string | undefined;
  let beside;
  if (script !== undefined) {
    // Bundlers look for this very expression.
    beside = new URL('./gyre.wasm', import.meta.url).href;
  } else if (typeof __filename === 'string') {
    script = __filename;
    beside = script.replace(/[^/\\]*$/, 'gyre.wasm');
  } else {
    throw new Error('this bundle does not know where it is');
  }
  if (!isFile(beside) || (await nodeModule('node:fs')).existsSync(pathOf(beside))) return beside;
  return (await nodeModule('node:module')).createRequire(script).resolve('gyre/gyre.wasm');
}

function decodeBase64(encoded: string): Uint8Array<ArrayBuffer> {
  const text = atob(encoded);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return bytes;
}

async function compileFrom(location: string): Promise<WebAssembly.Module> {
  if (isFile(location))
    return new WebAssembly.Module((await nodeModule('node:fs')).readFileSync(pathOf(location)));
  const response = await fetch(location);
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  if (response.headers.get('content-type') === 'application/wasm')
    return WebAssembly.compileStreaming(response);
  return WebAssembly.compile(await response.arrayBuffer());
}

/** The error for a module that could not be found, read, compiled or started. */
export function cannotLoad(what: string, cause: unknown): GyreError {
  const [reason] = messageOf(cause).split('\n');
  const message = `init: cannot load Gyre's WebAssembly from ${what}: ${reason}. ${HOW_TO_PASS}`;
  return new GyreError('file', message, { cause });
}

async function compileOwnModule(): Promise<WebAssembly.Module> {
  let location = 'the package';
  try {
    return await (SCRIPT === 'webpack'
      ? WebAssembly.compile(decodeBase64(EMBEDDED_MODULE))
      : compileFrom((location = await findModule())));
  } catch (error) {
    throw cannotLoad(location, error);
  }
}

function locationOf(source: unknown): string {
  if (typeof source === 'string') return source;
  if (typeof URL === 'function' && source instanceof URL) return source.href;
  throw wrongKind('init: wasm', 'bytes, a WebAssembly.Module or, where there is fetch, a URL', source);
}

export async function compileModule(source: unknown): Promise<WebAssembly.Module> {
  if (source === undefined) return compileOwnModule();
  if (Object.prototype.toString.call(source) === '[object WebAssembly.Module]')
    return source as WebAssembly.Module;
  const origin = viewBytes(source) ?? locationOf(source);
  try {
    if (typeof origin === 'string') return await compileFrom(origin);
    return new WebAssembly.Module(origin as Uint8Array<ArrayBuffer>);
  } catch (error) {
    throw cannotLoad(typeof origin === 'string' ? origin : 'the given bytes', error);
  }
}
