// This file is only type-checked: against the published declarations, without the types of Node or the DOM.
import * as gy from 'gyre';
import type { Tensor, Variable } from 'gyre';

type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;

/** `is<T>()(value)` compiles only if `value` has exactly that type. */
declare function is<Expected>(): <Actual>(
  value: Actual,
  ...proof: Same<Actual, Expected> extends true ? [] : [never]
) => void;

declare const x: Tensor;
declare const v: Variable;

// Ops.
is<Tensor>()(
  x
    .add(1)
    .sum({ axis: [0], keepdims: true })
    .fft({ norm: 'ortho' }),
);
is<Tensor>()(
  gy
    .add([[1], [2]], { re: 0, im: 1 })
    .mul(v)
    .concat([x]),
);
is<Tensor>()(v.mul(gy.zeros(x.shape)).reshape([gy.dim(x, 0), -1]));
is<Tensor[]>()([...gy.random.split(gy.random.key(0))]);
// @ts-expect-error: there is no such option
x.sum({ axes: 0 });
// @ts-expect-error: there is no such type
x.astype('float16');
// @ts-expect-error: a string is no tensor
gy.add(x, '1');

// compile.
const plain = gy.compile((a, gain) => ({ y: a.mul(gain), pair: [a, 1] }));
is<{ y: Tensor; pair: [Tensor, Tensor] }>()(plain(new Float32Array(2), 0.5));
is<Promise<{ y: Tensor; pair: [Tensor, Tensor] }>>()(
  plain.runAsync([x, 1], { onProgress: ({ trips }) => trips }),
);
is<Tensor>()(plain.profile(x, v).result.y);
plain.runInto({ y: new Float32Array(2), pair: [new Float32Array(2), new Float64Array(1)] }, x, 1);
// @ts-expect-error: an argument is missing
plain(x);
// @ts-expect-error: a plain array is a branch
plain([1, 2], 1);
// @ts-expect-error: an output is missing
plain.runInto({ y: new Float32Array(2) }, x, 1);

interface Layer {
  w: Tensor;
  biases: Tensor[];
}
const apply = (layer: Layer, input: Tensor) => layer.w.matmul(input).add(layer.biases[0]).sum();
is<Tensor>()(gy.compile(apply)({ w: x, biases: [1, x] }, x));
// @ts-expect-error: a key is missing
gy.compile(apply)({ w: x }, x);

const declared = gy.compile(({ audio, trips }) => ({ y: audio.mul(trips) }), {
  inputs: { audio: { dtype: 'float32', shape: [null] }, trips: { dtype: 'int32', shape: [] } },
});
is<{ y: Tensor }>()(declared({ audio: [1, 2], trips: 3 }));
// @ts-expect-error: there is no such input
declared({ audio: x, trip: 3 });
{
  using loaded = gy.load<{ y: Tensor }>(declared.save());
  is<Tensor>()(loaded({ audio: x, trips: 1 }).y);
  is<Variable>()(loaded.variables.v0);
}

// Control flow.
is<{ u: Tensor; trips: Tensor }>()(
  gy.whileLoop(
    ({ trips }) => trips.less(9),
    ({ u, trips }) => ({ u: u.sin(), trips: trips.add(1) }),
    { u: x, trips: 0 },
  ),
);
is<[Tensor, { r: Tensor }]>()(
  gy.whileLoop(
    (s) => s.less(9),
    (s) => [s.add(1), { r: s }],
    0,
    { collect: true },
  ),
);
is<[Tensor, Variable]>()(gy.forLoop(3, (i, [sum, ref]) => [sum.add(i).add(ref.read()), ref], [0, v]));
gy.forLoop(x, (i) => v.assignAt(i, 0));
is<[Tensor, [Tensor, Tensor]]>()(gy.scan((s, { a }) => [s.add(a), [s, a]], 0, { a: x }));
is<[Tensor, null]>()(gy.scan((s) => [s, null], 0, null, { length: 3 }));
is<{ a: Tensor }>()(
  gy.cond(
    x,
    () => ({ a: 1 }),
    () => ({ a: x }),
  ),
);
gy.cond(
  true,
  () => v.assign(1),
  () => {},
);
// @ts-expect-error: the state loses a key
gy.forLoop(3, (_, { a }) => ({ a }), { a: x, b: x });
const pair = (): [Tensor, Tensor] => [x, x];
const single = () => x;
// @ts-expect-error: the branches differ
gy.cond(x, pair, single);

// Transforms.
is<Tensor>()(gy.grad(gy.grad((a) => a.sin()))(1));
is<{ w: Tensor; biases: Tensor[] }>()(gy.grad(apply)({ w: x, biases: [x] }, x));
is<[Tensor, [Tensor, { w: Tensor; biases: Tensor[] }]]>()(
  gy.valueAndGrad(apply, { argnums: [1, 0] })({ w: x, biases: [] }, x),
);
is<Tensor[]>()(gy.compile(gy.vmap(gy.grad(apply), { inAxes: [null, 0] }))({ w: x, biases: [] }, x).biases);
is<Tensor>()(gy.vmap(declared)({ audio: x, trips: x }).y);
is<Record<string, Tensor>>()(gy.grad(gy.load(declared.save()))({ audio: x }));
const pushed = gy.jvp((a, { b }) => ({ y: a.mul(b) }), [1, { b: x }], [x, { b: 1 }]);
is<{ y: Tensor }>()(pushed[0]);
is<{ y: Tensor }>()(pushed[1]);
is<[Tensor, [Tensor, Tensor]]>()(gy.vjp((a, b) => a.mul(b), [1, x], 1));
const withAux = (a: Tensor): [Tensor, { size: Tensor }] => [a.sum(), { size: a }];
is<[Tensor, { size: Tensor }]>()(gy.grad(withAux, { hasAux: true })(x));
is<[[Tensor, { size: Tensor }], Tensor]>()(gy.valueAndGrad(withAux, { hasAux: true })(x));
is<Tensor>()(gy.hessian((a) => a.sum())(x));
is<{ y: { w: Tensor } }>()(gy.jacrev(({ w }: { w: Tensor }) => ({ y: w }))({ w: x }));
is<[Tensor]>()(gy.linearTranspose((a) => a.sum(), [x])(1));
is<Tensor>()(gy.customJvp((a: Tensor) => a.exp(), ([a], [t]) => [a.exp(), t.mul(a.exp())])(1));
is<Tensor>()(gy.customVjp((a: Tensor) => a.exp(), { forward: (a) => [a.exp(), a], backward: (a, g) => [g.mul(a.exp())] })(1));
is<{ u: Tensor }>()(gy.customRoot(({ u }) => ({ u: u.sub(1) }), { u: 0 }, (_, guess) => guess));
is<[Tensor, Tensor]>()(gy.customLinearSolve((u) => u.mul(2), x, (_, b) => [b.div(2), 1], { hasAux: true }));
is<{ a: Tensor; v: Tensor }>()(gy.gradients(x, { a: x, v }));
is<[Tensor, Tensor]>()(gy.recompute([x, x], { replace: [[v, 1]] }));
// @ts-expect-error: a loss is one tensor
gy.grad((a) => [a]);
is<[[Tensor, Tensor], Tensor]>()(gy.scan(([a, b], row) => [[b, a.add(row)], a], [0, 1], x));
is<[Tensor, Tensor]>()(
  gy.cond(
    x,
    () => [x, 1],
    () => [2, x],
  ),
);
