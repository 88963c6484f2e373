// Runs that write into the caller's arrays. Once warm, nothing here allocates.
import { describe } from '../check.js';
import { flushPrinted, hasPrinted } from '../core/module.js';
import { GyreError } from '../error.js';
import { isComplexType, partsOf, type TypedArray } from '../tensor/dtype.js';
import { gather, leavesLike } from '../tree/match.js';
import { flatten } from '../tree/structure.js';
import type { Leaf } from '../tree/types.js';
import { cancelFailedRuns, type Execution, failedRuns } from './execution.js';
import { fill, NARROW_RANGES } from './narrow.js';
import type { Port } from './port.js';
import type { Program } from './program.js';

const WORDS = { op: 'runInto', path: 'outputs', expected: 'the result', found: 'this call' };

const lengthsByExecution = new WeakMap<Execution, (number | null)[]>();

function outputLengths(execution: Execution): (number | null)[] {
  let lengths = lengthsByExecution.get(execution);
  if (lengths === undefined) {
    lengths = execution.instance.core.outputLengths(execution.address);
    lengthsByExecution.set(execution, lengths);
  }
  return lengths;
}

/** Makes all that `runInto` needs for arguments of these shapes. */
export function prepare(program: Program, leaves: readonly Leaf[]): void {
  const kept = program.borrow(leaves);
  try {
    outputLengths(kept.execution);
    kept.execution.fill(leaves);
  } finally {
    program.restore(kept);
  }
}

function canHold(target: Leaf, { dtype, storageName }: Port): target is TypedArray {
  if (!ArrayBuffer.isView(target)) return false;
  const kind = target[Symbol.toStringTag];
  return kind === storageName || (!isComplexType(dtype) && NARROW_RANGES.has(kind));
}

function refusal(program: Program, leaf: number, target: Leaf, elements: number | null): GyreError {
  const path = flatten('runInto', program.arrange(program.outputs.map(() => 0)), 'outputs').paths[leaf];
  const port = program.outputs[program.order?.[leaf] ?? leaf];
  const { dtype, storageName } = port;
  if (elements === null) {
    return new GyreError('shape', `runInto: ${path} is collected, so its length is known only after the run`);
  }
  if (!canHold(target, port)) {
    return new GyreError(
      'type',
      `runInto: ${path} is ${dtype}, which needs a ${storageName}, not ${describe(target)}`,
    );
  }
  const length = elements * partsOf(dtype);
  return new GyreError('shape', `runInto: ${path} needs a length of ${length}, not ${target.length}`);
}

function checkTargets(program: Program, execution: Execution, targets: readonly Leaf[], count: number): void {
  const lengths = outputLengths(execution);
  for (let leaf = 0; leaf < count; leaf++) {
    const index = program.order?.[leaf] ?? leaf;
    const port = program.outputs[index];
    const target = targets[leaf];
    const elements = lengths[index];
    if (!canHold(target, port) || elements === null || target.length !== elements * partsOf(port.dtype)) {
      throw refusal(program, leaf, target, elements);
    }
  }
}

/** `targets` is room for the leaves of `outputs`. They are checked first, so a bad one changes no variable. */
export function runInto(program: Program, leaves: readonly Leaf[], outputs: unknown, targets: Leaf[]): void {
  // Only the slower `leavesLike` says what is wrong with a tree.
  const count = gather(program.result, outputs, targets, 'loose') ?? leavesLike(program.result, outputs, WORDS).length;
  const kept = program.borrow(leaves);
  const { execution } = kept;
  try {
    checkTargets(program, execution, targets, count);
    execution.fill(leaves);
    execution.start();
    while (!execution.advanceSilently());
    // `targets` serves every call, and the console may make another.
    const ownTargets = hasPrinted() ? targets.slice() : targets;
    flushPrinted();
    for (let leaf = 0; leaf < count; leaf++) {
      fill(ownTargets[leaf] as TypedArray, execution.outputView(program.order?.[leaf] ?? leaf));
    }
    execution.commit();
  } catch (error) {
    failedRuns[failedRuns.length] = execution;
    cancelFailedRuns();
    flushPrinted();
    throw error;
  } finally {
    program.restore(kept);
  }
}
