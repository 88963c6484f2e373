// Reading a tensor needs no cast, and what was written with casts or narrowing still compiles.
import * as gy from 'gyre';

const t = gy.tensor([1, 2]);

export const plain: number = t.item();
export const computed = (t.sum().item() * 2).toFixed(t.ndim + t.size);
export const isSmall = t.item() < 1e-6;
export const parts: gy.Complex = t.item();
export const rows: number[][] = t.toArray();
export const entry: number = t.toArray()[0];
export const single: Float32Array<ArrayBuffer> = t.data;
export const whole: Int32Array = t.data.slice(1).map((value) => value + 1);
export const sum: number = t.data.reduce((total, value) => total + value, 0);
export const listed: number[] = [...t.data, ...Array.from(t.data), t.data[0]];
// @ts-expect-error No element is text.
export const text: string = t.item();
// @ts-expect-error The data is no plain array.
export const array: number[] = t.data;

export const casts = [t.item() as number, t.item() as boolean, (t.item() as gy.Complex).re, t.data as Float64Array];
export const nested = (t.toArray() as number[]).map((value) => value + 1);
export const wide: [gy.Element, gy.NestedArray, gy.TensorData] = [t.item(), t.toArray(), t.data];
export const isTrue = t.item() === true;

export function narrowed(): number {
  const [item, list] = [t.item(), t.toArray()];
  let data = t.data;
  if (data.length === 0) data = new Float32Array(1);
  const own = t.data;
  own.forEach((value, index) => (own[index] = -value));
  const size = own instanceof Float32Array ? own[0] : own.length;
  const length = Array.isArray(list) ? list.map((each) => each).length : 0;
  return (typeof item === 'object' ? item.re : Number(item)) + size + length + gy.tensor(data).size;
}

export const indexed: gy.Tensor = t.get([null, '1:', t, Int32Array.of(0), 2]).set('0', 1, { mode: 'wrap' });
export const block: gy.Tensor = t.dynamicSlice([t, 0], [1, 1]);
export const moved: { a: gy.Tensor; b: gy.Tensor[] } = gy.tree.map((p, g) => p.sub(g), { a: t, b: [t] }, { a: 1, b: [2] });
export const back: { a: gy.Tensor } = gy.tree.ravel({ a: 1 })[1](t);
export const first: gy.Tensor = gy.tree.leaves({ a: t, b: [t] })[0];
export const chosen: { y: gy.Tensor } = gy.switchCase(t, [(x) => ({ y: x.neg() }), () => ({ y: 1 })], t);
export const contracted: gy.Tensor = gy.einsum('i,i', t, [1, 2]).add(gy.var(t)).add(t.variance());
export const [values, vectors] = gy.eigh(t);
export const slope: gy.Tensor = gy.gradient(t, 0.5, { edgeOrder: 2 }).add(gy.gradient(t)[0]);
export const solved: gy.Tensor = gy.luSolve(gy.luFactor(t), t, { trans: 1 });
export const drawn: gy.Tensor = gy.random.choice(t, 5, { p: t }).add(gy.random.gamma(t, 2, [3], { dtype: 'float32' }));
export const repeated: gy.Tensor = t.repeat(Int32Array.of(1, 2));
