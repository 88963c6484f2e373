// Loops, branches and transforms that are called outside `compile`.
import { typeOfLeaf } from '../runtime/leaf.js';
import { Variable } from '../state/variable.js';
import { explainingMixUp, type Flat } from '../tree/structure.js';
import type { Leaf } from '../tree/types.js';
import { currentTrace, Trace } from './trace.js';

/**
 * Calls `record` in the current trace. If there is none, it records a function for this one call and runs it;
 * `record` then gets the same tree with inputs for leaves, except for variables, which stay as they are.
 */
export function recordOrRun(op: string, args: Flat, record: (trace: Trace, args: Flat) => unknown): unknown {
  const outer = currentTrace();
  if (outer !== undefined)
    return explainingMixUp(op, args.mixUp, () => outer.construct(() => record(outer, args)));

  const inputs: Leaf[] = [];
  const program = Trace.record(op, (trace) => {
    const leaves = args.leaves.map((leaf, index) => {
      if (leaf instanceof Variable) return leaf;
      inputs.push(leaf);
      return trace.input('', typeOfLeaf(`${op}: ${args.paths[index]}`, leaf));
    });
    return explainingMixUp(op, args.mixUp, () => record(trace, { ...args, leaves }));
  });
  try {
    return program.call(inputs);
  } finally {
    program.dispose();
  }
}
