// Finds and compiles gyre.wasm. Only the branch that is taken touches `URL`, `fetch` or Node's modules.
import { viewBytes, wrongKind } from '../check.js';
import { GyreError } from '../error.js';

interface NodeFiles {
  readFileSync(path: string | URL): Uint8Array;
}

interface NodeProcess {
  versions?: { node?: string };
  getBuiltinModule?(name: string): unknown;
}

const nodeProcess = (globalThis as { process?: NodeProcess }).process;

async function readFile(location: string): Promise<Uint8Array> {
  // The name is kept from bundlers, which would otherwise try to bundle it for browsers.
  const name = 'node:fs';
  const files: unknown =
    nodeProcess?.getBuiltinModule?.(name) ??
    (await import(/* @vite-ignore */ /* webpackIgnore: true */ name));
  return (files as NodeFiles).readFileSync(location.startsWith('file:') ? new URL(location) : location);
}

function compileBytes(bytes: Uint8Array): WebAssembly.Module {
  return new WebAssembly.Module(bytes as Uint8Array<ArrayBuffer>);
}

async function compileFrom(location: string): Promise<WebAssembly.Module> {
  const isNode = nodeProcess?.versions?.node !== undefined;
  if (isNode && !/^(https?|data|blob):/.test(location)) return compileBytes(await readFile(location));
  const response = await fetch(location);
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  if (response.headers.get('content-type') === 'application/wasm')
    return WebAssembly.compileStreaming(response);
  return WebAssembly.compile(await response.arrayBuffer());
}

function locationOf(source: unknown): string {
  if (typeof source === 'string') return source;
  if (typeof URL === 'function') {
    // Bundlers look for this very expression.
    if (source === undefined) return new URL('./gyre.wasm', import.meta.url).href;
    if (source instanceof URL) return source.href;
  }
  throw wrongKind('init: wasm', 'bytes, a WebAssembly.Module or, where there is fetch, a URL', source);
}

/** The error for a module that could not be read, compiled or started. */
export function cannotLoad(what: string, cause: unknown): GyreError {
  const reason = cause instanceof Error ? cause.message : String(cause);
  return new GyreError('file', `init: cannot load Gyre's WebAssembly from ${what}: ${reason}`, { cause });
}

export async function compileModule(source: unknown): Promise<WebAssembly.Module> {
  if (Object.prototype.toString.call(source) === '[object WebAssembly.Module]')
    return source as WebAssembly.Module;
  const origin = viewBytes(source) ?? locationOf(source);
  try {
    return typeof origin === 'string' ? await compileFrom(origin) : compileBytes(origin);
  } catch (error) {
    throw cannotLoad(typeof origin === 'string' ? origin : 'the given bytes', error);
  }
}
