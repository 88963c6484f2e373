// The JavaScript that Emscripten writes beside the module.
import type { Core } from './bindings.js';

export type Glue = Core & Record<'Builder' | 'Callable' | 'Variable', { prototype: object }>;

export default function start(hooks: {
  locateFile(name: string): string;
  instantiateWasm(imports: WebAssembly.Imports, receive: (instance: WebAssembly.Instance) => object): object;
}): Promise<Glue>;
