// Traps and stack overflows inside the module. Each test has a process to itself, since a trap stops the runtime.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { inNewProcess } from './support.mjs';

/** A module whose export `0` has a routine's signature, and is one `unreachable`. */
const TRAPPING_MODULE = [
  [0, 97, 115, 109, 1, 0, 0, 0],
  [1, 8, 1, 96, 3, 127, 127, 127, 1, 127],
  [3, 2, 1, 0],
  [7, 5, 1, 1, 48, 0, 0],
  [10, 5, 1, 3, 0, 0, 11],
].flat();

const TRAPPED = ['GyreError', 'internal', 'RuntimeError'];

test('a trap in generated code is an internal error, whichever way it was called', () => {
  const main = async (gy, bytes) => {
    const trapping = new WebAssembly.Module(Uint8Array.from(bytes));
    const { Module } = WebAssembly;
    const calls = [(f) => f(1), (f) => f.profile(1), (f) => f.runAsync([1]), (f) => f.runInto(null, 1)];
    const outcomes = [];
    for (const call of calls) {
      await gy.init();
      const v = gy.variable(5);
      const f = gy.compile((x) => {
        v.assign(6);
        v.assignAdd(gy.forLoop(1e6, (_, y) => y.mul(0.5).add(1), x));
      });
      WebAssembly.Module = new Proxy(Module, { construct: () => trapping });
      const error = await (async () => call(f))().catch((thrown) => thrown);
      WebAssembly.Module = Module;
      outcomes.push([error.name, error.code, error.cause.name, v.read()]);
    }
    return outcomes;
  };
  assert.deepEqual(inNewProcess(main, { input: TRAPPING_MODULE }), Array(4).fill([...TRAPPED, 5]));
});

test('a trap in any other entry stops the runtime until init, and variables can be rescued', () => {
  const main = async (gy, bytes) => {
    const { 0: trap } = new WebAssembly.Instance(new WebAssembly.Module(Uint8Array.from(bytes))).exports;
    let isArmed = false;
    const armed =
      (call) =>
      (...args) =>
        isArmed ? trap() : call(...args);
    const construct = (Instance, [module, imports]) => {
      for (const [name, call] of Object.entries(imports.env ?? {})) imports.env[name] = armed(call);
      return new Instance(module, imports);
    };
    WebAssembly.Instance = new Proxy(WebAssembly.Instance, { construct });
    const outcome = async (action) => {
      try {
        return await action();
      } catch (error) {
        return [error.name, error.code, error.cause.name];
      }
    };

    const inputs = { x: { dtype: 'float64', shape: [] } };
    const [traced, declared] = [gy.compile((x) => x.add(1)), gy.compile(({ x }) => x.add(2), { inputs })];
    const entries = [
      () => gy.variable(1),
      () => gy.toNpy(1),
      () => declared.save(),
      () => gy.add([1, 2], [1, 2, 3]),
      () => gy.compile((x) => gy.forLoop(2, (_, y) => ((isArmed = true), y.sin()), x))((isArmed = false)),
    ];
    const outcomes = [];
    for (const entry of entries) {
      await gy.init();
      const v = gy.variable(5);
      const [bump, loaded] = [gy.compile(() => v.assignAdd(1)), gy.load(declared.save())];
      const works = () => [traced(1), declared({ x: 1 }), gy.mul(2, 2)];
      works();
      bump();
      const pending = [bump.runAsync(), bump.runAsync()].map((run) => outcome(() => run));
      isArmed = true;
      const first = outcome(entry);
      isArmed = false;
      const stopped = await Promise.all([first, outcome(works), ...pending]);
      await gy.init();
      const lost = await Promise.all([bump, () => v.assign(1), () => loaded({ x: 1 })].map(outcome));
      const rescued = gy.variable(v);
      rescued.assignAdd(1);
      for (const old of [v, bump, loaded]) old.dispose();
      outcomes.push([stopped, lost, works(), rescued.read()]);
    }
    return outcomes;
  };
  const expected = [Array(4).fill(TRAPPED), Array(3).fill(TRAPPED), [2, 3, 4], 7];
  assert.deepEqual(inNewProcess(main, { input: TRAPPING_MODULE }), Array(5).fill(expected));
});

test('when the call stack runs out inside the module, the call changes nothing and the runtime works on', () => {
  const main = async (gy) => {
    await gy.init();
    const v = gy.variable(0);
    const f = gy.compile(() => {
      v.assignAdd(1);
      gy.print('v', v);
    });
    const { log } = console;
    const overflow = () => overflow() + 1;
    // The module hands a printed line to an array, from deep inside a run.
    const { push } = Array.prototype;
    Array.prototype.push = function (...items) {
      return items[0] === 'v 1' ? overflow() : push.apply(this, items);
    };
    const kinds = new Set();
    // Enough to use up the module's own stack, if each left its frames there.
    for (let call = 0; call < 20_000; call++) {
      try {
        f();
      } catch (error) {
        kinds.add([error.name, error.code, error.cause.name].join());
      }
    }
    Array.prototype.push = push;
    const after = v.read();
    console.log = () => {};
    f();
    console.log = log;
    return [[...kinds], after, v.read()];
  };
  assert.deepEqual(inNewProcess(main, { flags: ['--stack-size=100'] }), [
    ['GyreError,internal,RangeError'],
    0,
    1,
  ]);
});

test("endless recursion in the caller's code leaves variables usable and right", () => {
  const main = async (gy) => {
    await gy.init();
    const v = gy.variable(0);
    const bump = gy.compile(() => v.assignAdd(1));
    let calls = 0;
    const faults = [];
    for (const call of [bump, () => v.assignAdd(1), () => bump.runInto(null)]) {
      // Each depth of padding makes the stack run out at another point of the call.
      for (let padding = 0; padding < 40; padding++) {
        const recurse = () => {
          call();
          calls++;
          recurse();
        };
        try {
          ((..._) => recurse())(...Array(padding));
        } catch (error) {
          if ((error.cause ?? error).name !== 'RangeError') faults.push(error.message);
        }
      }
    }
    bump();
    return [faults, v.read().item() - calls];
  };
  assert.deepEqual(inNewProcess(main, { flags: ['--stack-size=200'] }), [[], 1]);
});
