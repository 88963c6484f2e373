// NumPy's .npy files, as bytes.
import { asBytes } from '../check.js';
import { core } from '../core/module.js';
import { ConcreteTensor } from './concrete.js';
import { asConcrete } from './create.js';
import type { Tensor, TensorLike } from './tensor.js';

/**
 * Reads the bytes of a `.npy` file of any version, byte order and number type. Integers become `int32` or
 * `uint32`, and one that does not fit is an error.
 */
export function fromNpy(bytes: Uint8Array | ArrayBuffer): Tensor {
  return ConcreteTensor.fromCore(core().fromNpy(asBytes('fromNpy: the file', bytes)));
}

/** The bytes of a `.npy` file that holds `x`. */
export function toNpy(x: TensorLike): Uint8Array<ArrayBuffer> {
  return core().toNpy(asConcrete('toNpy: x', x).toCore());
}
