// Start-up. Each test needs a process in which Gyre is not loaded yet.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { assertClose, inNewProcess, run } from './support.mjs';

test('importing and starting print nothing, and install no handlers or globals', () => {
  const source = `
    const state = () => JSON.stringify([process.eventNames().map((name) => [String(name), process.listenerCount(name)]), Object.keys(globalThis)]);
    const before = state();
    const gy = await import('gyre');
    await gy.init();
    gy.fft([1, 2]);
    process.exitCode = state() === before ? 0 : 1;`;
  assert.deepEqual(
    run(process.execPath, ['--input-type=module', '--disallow-code-generation-from-strings'], {
      input: source,
    }),
    { stdout: '', stderr: '' },
  );
});

test('use before init says what to do, and functions can be defined before it', () => {
  const results = inNewProcess(async (gy) => {
    const x = gy.tensor([1, 2]);
    const f = gy.compile(({ x }) => x.sum(), { inputs: { x: { dtype: 'float32', shape: [null] } } });
    const early = await (async () => x.sum())().catch((error) => [error.name, error.message]);
    await Promise.all([gy.init(), gy.init()]);
    const v = gy.variable(4);
    await gy.init({ wasm: 'ignored' });
    return [early, f({ x }), v.read()];
  });
  assert.deepEqual(results, [['GyreError', 'Gyre is not loaded yet: call `await init()` first'], 3, 4]);
});

for (const form of ['url', 'path', 'bytes', 'buffer', 'module']) {
  test(`wasm may be given as ${form}`, () => {
    const main = async (gy, form) => {
      const { readFileSync } = await import('node:fs');
      const { fileURLToPath } = await import('node:url');
      const url = new URL(import.meta.resolve('gyre/gyre.wasm'));
      const bytes = new Uint8Array(readFileSync(url));
      const forms = {
        url,
        path: fileURLToPath(url),
        bytes,
        buffer: bytes.buffer,
        module: new WebAssembly.Module(bytes),
      };
      await gy.init({ wasm: forms[form] });
      return gy.add(1, 2);
    };
    assert.equal(inNewProcess(main, { input: form }), 3);
  });
}

test('it asks for bytes, and given them needs nothing that an AudioWorklet lacks', () => {
  const main = async () => {
    const { readFileSync } = await import('node:fs');
    const vm = await import('node:vm');
    const read = (name) => readFileSync(new URL(import.meta.resolve(name)));
    const lines = [];
    const context = vm.createContext(
      { console: { log: (line) => lines.push(line), error() {} } },
      { codeGeneration: { strings: false } },
    );
    const module = new vm.SourceTextModule(read('gyre').toString(), { context });
    await module.link(() => {});
    await module.evaluate();
    const gy = module.namespace;
    lines.push(await gy.init().catch(({ code, message }) => [code, message.includes('init({ wasm })')]));
    await gy.init({ wasm: read('gyre/gyre.wasm') });
    const f = gy.compile((x) => {
      gy.print('größe', x);
      return gy
        .forLoop(1000, (_, y) => y.add(1), x)
        .rfft()
        .real();
    });
    const x = Float32Array.of(1, 2);
    return [f.profile(x).result, await f.runAsync([x]), lines];
  };
  const flags = ['--experimental-vm-modules', '--no-warnings'];
  assert.deepEqual(inNewProcess(main, { flags }), [
    [2003, -1],
    [2003, -1],
    [['file', true], 'größe [1, 2]', 'größe [1, 2]'],
  ]);
});

test('bad options and files are refused, and init can be tried again', () => {
  const codes = inNewProcess(async (gy) => {
    const empty = Uint8Array.of(0, 97, 115, 109, 1, 0, 0, 0);
    const attempts = [
      { engine: 'kiss' },
      { fftEngine: 'fftw' },
      { maxMemory: -1 },
      { jit: 'no' },
      { wasm: 7 },
      { wasm: 'missing.wasm' },
      { wasm: empty.subarray(1) },
      { wasm: empty },
      {},
    ];
    const codes = [];
    for (const options of attempts)
      codes.push(
        await gy.init(options).then(
          () => gy.add(1, 2),
          (error) => error.code,
        ),
      );
    return codes;
  });
  assert.deepEqual(codes, ['value', 'value', 'value', 'type', 'type', 'file', 'file', 'file', 3]);
});

test('an unknown FFT engine is refused in the words of the C interface, and nothing is left loaded', () => {
  const [message, code] = inNewProcess(async (gy) => {
    const refusal = await gy.init({ fftEngine: 'fftw' }).catch((error) => error.message);
    try {
      return [refusal, gy.add(1, 2).item()];
    } catch (error) {
      return [refusal, error.code];
    }
  });
  assert.equal(message, "init: fftEngine must be 'simd' or 'kiss', but it is 'fftw'");
  assert.equal(code, 'device');
});

test('fftEngine chooses the engine, and jit changes no bit', () => {
  const main = async (gy, options) => {
    await gy.init(options);
    let modules = 0;
    const construct = (target, args) => (modules++, new target(...args));
    WebAssembly.Module = new Proxy(WebAssembly.Module, { construct });
    const x = gy.forLoop(
      100_000,
      (_, y) => y.mul(3.7).mul(gy.sub(1, y)),
      gy.linspace(0.1, 0.9, 60, { dtype: 'float32' }),
    );
    return { x, spectrum: x.fft(), modules };
  };
  const [usual, plainest] = [{}, { fftEngine: 'kiss', jit: false }].map((input) =>
    inNewProcess(main, { input }),
  );
  assert.deepEqual(usual.x, plainest.x);
  assert.deepEqual([usual.modules > 0, plainest.modules], [true, 0]);
  assert.notDeepEqual(usual.spectrum, plainest.spectrum);
  assertClose(usual.spectrum, plainest.spectrum, 1e-6);
});
