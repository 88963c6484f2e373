// How ops are called. What they compute is the conformance suite's business.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';

import * as gy from 'gyre';

import { assertClose, assertFails, assertValues, f32, f64, i32, noise, plain } from './support.mjs';

await gy.init();

const WORDS = {
  makers: 'zeros ones full arange linspace eye fftfreq rfftfreq window',
  others: `zerosLike onesLike add sub mul div neg pow mod floorDiv square sqrt abs sign minimum maximum clip floor
    ceil round exp expm1 log log1p log2 log10 sin cos tan asin acos atan atan2 sinh cosh tanh sigmoid complex real imag
    conj angle cis equal notEqual less lessEqual greater greaterEqual logicalAnd logicalOr logicalNot isNaN isFinite
    where sum prod mean min max argmin argmax any all logsumexp median norm cumsum sort argsort reshape transpose
    broadcastTo expandDims squeeze concat stack pad flip roll astype dim slice take dynamicSlice update updateSlice
    scatterAdd matmul dot vdot solve cholesky fft ifft rfft irfft fft2 ifft2 rfft2 irfft2 fftn ifftn rfftn irfftn
    fftshift ifftshift stft istft frame overlapAdd fftconvolve dct idct stopGradient`,
};

/** Checks an expression as it runs at once and as it is recorded. */
function bothWays(expression, check) {
  check(expression());
  check(gy.compile(expression)());
}

test('every op is a function that the core knows, and a method if it takes a tensor', () => {
  const [makers, others] = [WORDS.makers, WORDS.others].map((words) => words.split(/\s+/));
  for (const name of [...makers, ...others.filter((name) => name !== 'stopGradient')]) {
    assertFails(() => gy[name](), 'value', new RegExp(`called as ${name}\\(`));
  }
  for (const name of others) {
    assert.equal(typeof f32(1)[name], 'function', name);
    assert.equal(typeof gy.variable(1)[name], 'function', name);
  }
});

test('every op of the core is exported', async () => {
  const { default: start } = await import('../../dist/gyre.js');
  const module = new WebAssembly.Module(readFileSync(new URL(import.meta.resolve('gyre/gyre.wasm'))));
  const core = await start({
    locateFile: (name) => name,
    instantiateWasm: (imports, receive) => receive(new WebAssembly.Instance(module, imports)),
  });
  core.bind('opNames');
  assert.ok(core.opNames().length > 100);
  const missing = core.opNames().filter((name) => !name.split('.').reduce((scope, key) => scope[key], gy));
  assert.deepEqual(missing, []);
});

test('ops accept plain values', () => {
  assertValues(gy.add([[1], [2]], Float32Array.of(10, 20)), [
    [11, 21],
    [12, 22],
  ]);
  assertValues(gy.where(true, { re: 1, im: 2 }, 0), { re: 1, im: 2 });
  assertValues(gy.concat([[1], f64(2), Float64Array.of(3)]), [1, 2, 3]);
});

test('concat and stack as methods put the receiver first', () => {
  assertValues(f64(1).concat(f64(2)), [1, 2]);
  assertValues(f64(1).concat([2, 3]), [1, 2, 3]);
  assertValues(f64(1).stack([f64(2), f64(3)], { axis: 1 }), [[1, 2, 3]]);
});

test('bare numbers are weak, and integers never widen floats', () => {
  const complex64 = gy.tensor([1], { dtype: 'complex64' });
  const cases = [
    [() => f32(1).mul(0.1), 'float32'],
    [() => f32(1).mul({ re: 0, im: 1 }), 'complex64'],
    [() => complex64.add(0.5), 'complex64'],
    [() => f32(1).mul(i32(2)), 'float32'],
    [() => f32(1).mul(gy.tensor(2)), 'float64'],
    [() => f32(1).mul([2]), 'float64'],
    [() => i32(1).add(1), 'int32'],
    [() => i32(1).add(-1), 'int32'],
    [() => gy.tensor(Uint32Array.of(1)).add(2 ** 31), 'uint32'],
    [() => i32(1).add(0.5), 'float64'],
    [() => i32(1).add(0.5).mul(f32(1)), 'float32'],
    [() => gy.pow(0.9, i32(3)).mul(f32(1)), 'float32'],
    [() => gy.complex(0, 1).mul(f32(1)), 'complex64'],
    [() => gy.add(1, 2), 'float64'],
  ];
  for (const [expression, dtype] of cases)
    bothWays(expression, (t) => assert.equal(t.dtype, dtype, String(expression)));
  bothWays(
    () => gy.add(0.1, 0.2),
    (t) => assert.equal(t.item(), 0.1 + 0.2),
  );
  bothWays(
    () => f32(3).mul(0.1),
    (t) => assert.equal(t.item(), Math.fround(3 * Math.fround(0.1))),
  );
});

test('a number argument is a weak float, and a weak result is double precision', () => {
  const scale = gy.compile((x, k) => x.mul(k));
  assert.equal(scale(f32(1), 2).dtype, 'float32');
  assert.equal(scale(i32(1), 2).dtype, 'float64');
  assert.equal(scale(1, 2).mul(f32(1)).dtype, 'float64');
  assert.equal(gy.variable(2).mul(f32(1)).dtype, 'float64');
});

test('calls that differ in one detail do not share a cached function', () => {
  for (const k of [0, 1, -1, 2.5, 3, -3, 2 ** 40]) assert.equal(f64(2).add(k).item(), 2 + k);
  for (const k of [2, 3, 0.5, -1, 20]) assertClose(f64(4).pow(k), [4 ** k]);
  for (const zero of [0, -0]) assert.equal(gy.div(1, zero).item(), 1 / zero);
  for (const zero of [0, -0]) assert.equal(gy.pad([1], [1, 0], { constantValues: zero }).data[0], zero);
  assertValues(gy.clip([0, 9], 5), [5, 9]);
  assertValues(gy.clip([0, 9], null, 5), [0, 5]);
  assertValues(gy.clip([0, 9], f64(1), f64(2)), [1, 2]);
});

test('creation ops default to float64, and arange of whole numbers is int32', () => {
  for (const t of [
    gy.zeros([1]),
    gy.ones(1),
    gy.full([1], 2),
    gy.eye(1),
    gy.linspace(0, 1, 2),
    gy.arange(0, 1, 0.5),
  ]) {
    assert.equal(t.dtype, 'float64');
  }
  assert.deepEqual(gy.arange(3).data, Int32Array.of(0, 1, 2));
  assert.deepEqual(gy.arange(2, { dtype: 'float32' }).data, Float32Array.of(0, 1));
  assert.deepEqual(gy.arange(5, 0, -2).data, Int32Array.of(5, 3, 1));
});

test('settings are positional or named, and sizes may be scalars', () => {
  const x = gy.arange(6).reshape([1, 2, 3]);
  assert.deepEqual(x.squeeze(0).shape, [2, 3]);
  assert.deepEqual(x.squeeze({ axis: 0 }).shape, [2, 3]);
  assert.deepEqual(x.sum({ axis: [0, -1], keepdims: true }).shape, [1, 2, 1]);
  assert.deepEqual(x.sum({ axis: null }).shape, []);
  assert.deepEqual(x.sum(undefined).shape, []);
  assert.deepEqual(
    x.pad([
      [0, 1],
      [0, 0],
      [2, 2],
    ]).shape,
    [2, 2, 7],
  );
  assertValues(gy.arange(4).slice(null, null, { step: -2 }), [3, 1]);
  bothWays(
    () => gy.zeros([x.dim(2).add(1), x.dim(1)]),
    (t) => assert.deepEqual(t.shape, [4, 2]),
  );
});

test('a count of bins cannot be run-time data', () => {
  assertFails(() => gy.compile((x, bins) => gy.histogram(x, { bins }))(f32(1, 2), 3), 'shape', /^histogram/, /plain number/);
});

test('an undefined operand is named', () => {
  assertFails(() => f32(1).add(undefined), 'type', /^add: b .* not undefined/);
});

test('indices may be whole floats, and are never clamped', () => {
  assertValues(f32(5, 6, 7).take([2, 0]), [7, 5]);
  assertFails(() => f32(5, 6, 7).take([0.5]), ['value', 'type'], /take/);
  assertFails(() => f32(5, 6, 7).take(3), 'value', /take/, /3/);
  assertFails(() => gy.compile((x, i) => x.update(i, 0))(f32(1), 1), 'value', /update/);
});

test('random keys split by iteration, and give the same numbers inside and outside compile', () => {
  const draw = () => {
    const [a, b] = gy.random.split(gy.random.key(7));
    return [gy.random.uniform(a, [4]), gy.random.uniform(gy.random.foldIn(b, 1), [4])];
  };
  assert.deepEqual(plain(gy.compile(draw)()), plain(draw()));
  assert.notDeepEqual(...plain(draw()));
});

test('istft undoes stft, at the edges and for a batch', () => {
  const x = gy.tensor(noise(2 * 333), { shape: [2, 333] });
  const spectrum = gy.stft(x, { nFft: 64 });
  assert.deepEqual(spectrum.shape, [2, 21, 33]);
  assertClose(gy.istft(spectrum, { nFft: 64, length: 333 }), x);
});

test('a singular or indefinite matrix gives no error', () => {
  assert.equal(
    gy
      .solve(
        [
          [1, 1],
          [1, 1],
        ],
        [1, 2],
      )
      .isFinite()
      .all()
      .item(),
    false,
  );
  assert.equal(
    gy
      .cholesky([[-1]])
      .isNaN()
      .item(),
    true,
  );
});

test('a bad call names the op and what is wrong, and the runtime works on', () => {
  assertFails(() => gy.add(f32(1, 2), f32(1, 2, 3)), 'shape', /^add/, /\[2]/, /\[3]/);
  assertFails(() => gy.matmul(gy.ones([2, 3]), gy.ones([2, 3])), 'shape', /^matmul/, /\[2, 3]/);
  assertFails(() => gy.less({ re: 1, im: 1 }, f32(1)), 'type', /^less/, /complex/);
  assertFails(() => f32(1).sum({ axes: 0 }), 'value', /^sum/, /'axes'/, /axis, keepdims/);
  assertFails(() => f32(1).sum(0), 'value', /sum\(x, \{ axis, keepdims }\)/);
  assertFails(() => f32(1).sum({ axis: 0.5 }), 'value', /^sum: axis/);
  assertFails(() => f32(1).sum({ axis: 2 ** 32 }), ['shape', 'value'], /^sum/);
  assertFails(() => f32(1).sum({ keepdims: 'no' }), 'type', /keepdims/);
  assertFails(() => f32(1).fft({ norm: 'unit' }), 'value', /^fft/, /unit/);
  assertFails(() => f32(1).add('1'), 'type', /^add: b/);
  assertFails(() => f32(1).astype('half'), 'type', /half/);
  assertFails(() => f32(1).flip(0, { axis: 0 }), 'value', /twice/);
  assertFails(() => gy.concat(f32(1)), 'type', /array/);
  for (const size of [-1, 1.5, NaN, Infinity])
    assertFails(() => gy.zeros([size]), ['shape', 'value', 'limit'], /^zeros/);
  assert.equal(gy.add(1, 2).item(), 3);
});
