// NumPy's .npz archives, as bytes.
import { asBytes, asFlag, asText, checkOptions, isArray, isPlainObject, wrongKind } from '../check.js';
import { GyreError } from '../error.js';
import { asConcrete } from './create.js';
import { fromNpy, toNpy } from './npy.js';
import type { Tensor, TensorLike } from './tensor.js';
import type * as Zip from './zip.js';

// The library fills its tables when it is loaded, which would add a tenth to every program's start-up. The bundler
// turns this into a call that loads it on first use.
declare function require(path: './zip.js'): typeof Zip;
const zip = () => require('./zip.js');

const MOST_BYTES = 2 ** 31;
const MOST_ARRAYS = 2 ** 16 - 1;
const MOST_NAME_LENGTH = 4096;

const keyOf = (member: string) => member.replace(/\.npy$/, '');

function checkLimits(op: string, arrays: number, bytes: number): void {
  if (arrays > MOST_ARRAYS) throw new GyreError('limit', `${op}: an archive holds at most ${MOST_ARRAYS} arrays`);
  if (bytes > MOST_BYTES) throw new GyreError('limit', `${op}: the arrays are larger than the limit of 2 GiB`);
}

/**
 * Reads the bytes of a `.npz` file, compressed or not, as `fromNpy` reads each array. With `keys` it reads only
 * those, so the others may be text or Python objects.
 */
export function fromNpz(
  bytes: Uint8Array | ArrayBuffer,
  options?: { keys?: readonly string[] },
): Record<string, Tensor> {
  checkOptions('fromNpz', options, ['keys']);
  const file = asBytes('fromNpz: the file', bytes);
  if (options?.keys !== undefined && !isArray(options.keys)) throw wrongKind('fromNpz: keys', 'an array', options.keys);
  const keys = options?.keys && new Set(options.keys.map((key) => asText('fromNpz: each key', key)));

  const found: string[] = [];
  let unpackedBytes = 0;
  const filter = ({ name, size, originalSize }: Zip.UnzipFileInfo) => {
    const isWanted = keys?.has(keyOf(name)) ?? true;
    unpackedBytes += isWanted ? Math.max(size, originalSize) : 0;
    checkLimits('fromNpz', found.push(keyOf(name)), unpackedBytes);
    return isWanted;
  };
  let subject = 'this is not a whole .npz file';
  try {
    const members = Object.entries(zip().unzipSync(file, { filter }));
    const missing = [...(keys ?? [])].find((key) => !found.includes(key));
    if (missing !== undefined)
      throw new GyreError('value', `fromNpz: there is no array '${missing}'; there are ${found.join(', ')}`);
    return Object.fromEntries(
      members.map(([name, member]) => {
        subject = `the array '${keyOf(name)}'`;
        return [keyOf(name), fromNpy(member)];
      }),
    );
  } catch (cause) {
    if (!(cause instanceof Error) || cause.message.startsWith('fromNpz')) throw cause;
    const code = cause instanceof GyreError ? cause.code : 'file';
    throw new GyreError(code, `fromNpz: ${subject}: ${cause.message}`, { cause });
  }
}

/** The bytes of a `.npz` file that holds each of `arrays` under its key. */
export function toNpz(
  arrays: Readonly<Record<string, TensorLike>>,
  options?: { compressed?: boolean },
): Uint8Array<ArrayBuffer> {
  checkOptions('toNpz', options, ['compressed']);
  if (!isPlainObject(arrays)) throw wrongKind('toNpz: arrays', 'an object of tensors', arrays);
  const level = asFlag('toNpz: compressed', options?.compressed ?? false) ? 6 : 0;
  let bytes = 0;
  const members = Object.entries(arrays).map(([key, array], index): [string, Uint8Array] => {
    if (key.length > MOST_NAME_LENGTH)
      throw new GyreError('limit', `toNpz: a key has at most ${MOST_NAME_LENGTH} characters`);
    const member = toNpy(asConcrete(`toNpz: ${key}`, array));
    checkLimits('toNpz', index + 1, (bytes += member.length));
    return [`${key}.npy`, member];
  });
  // With a fixed date, the same arrays give the same bytes.
  return zip().zipSync(Object.fromEntries(members), { level, mtime: new Date(1980, 0, 1) });
}
