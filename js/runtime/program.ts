// A finished graph, and what JavaScript knows about it.
import type { CoreCallable } from '../core/bindings.js';
import { words } from '../core/module.js';
import type { Variable } from '../state/variable.js';
import type { ConcreteTensor } from '../tensor/concrete.js';
import { type Structure, unflatten } from '../tree/structure.js';
import type { Leaf } from '../tree/types.js';
import { Execution } from './execution.js';
import { Port } from './port.js';

export interface ProgramFacts {
  result: Structure;
  /** The output at each leaf of the result, if they are not in order. */
  order?: readonly number[];
  variables: readonly Variable[];
  /** It holds a constant that was computed from a variable. */
  fromVariable?: boolean;
  /** See `Trace.followsVariables`. */
  followsVariables?: boolean;
}

/** What must be given back to the module. It must not refer to its program, or that would never be collected. */
class Holdings {
  readonly callable: CoreCallable;
  /** The run that `prepare` and `runInto` keep, and the shapes that it is for. */
  kept: { execution: Execution; shapes: Uint32Array } | undefined;

  constructor(callable: CoreCallable) {
    this.callable = callable;
  }

  releaseKept(): void {
    const kept = this.kept;
    this.kept = undefined;
    kept?.execution.release();
  }

  free(): void {
    this.releaseKept();
    this.callable.delete();
  }
}

const collected = new FinalizationRegistry<Holdings>((holdings) => {
  holdings.free();
});

export class Program {
  readonly inputs: readonly Port[];
  readonly outputs: readonly Port[];
  readonly result: Structure;
  readonly order: readonly number[] | undefined;
  readonly variables: readonly Variable[];
  /** Its results rest on variables. */
  readonly fromVariable: boolean;
  readonly followsVariables: boolean;
  readonly #holdings: Holdings;
  /** An index in words. */
  readonly #shapeTable: number;

  constructor(callable: CoreCallable, facts: ProgramFacts) {
    this.#holdings = new Holdings(callable);
    collected.register(this, this.#holdings, this);
    this.#shapeTable = callable.shapeTable() >>> 2;
    this.inputs = callable.inputs().map((port) => new Port(port));
    this.outputs = callable.outputs().map((port) => new Port(port));
    this.result = facts.result;
    this.order = facts.order;
    this.variables = facts.variables;
    this.fromVariable = facts.fromVariable === true || facts.variables.length > 0;
    this.followsVariables = facts.followsVariables === true;
  }

  get callable(): CoreCallable {
    return this.#holdings.callable;
  }

  /** The result's tree, from one item for each output. */
  arrange(outputs: readonly unknown[]): unknown {
    return unflatten(this.result, this.order?.map((index) => outputs[index]) ?? outputs);
  }

  /** A run for arguments of these shapes, which the caller must release. */
  acquire(leaves: readonly Leaf[]): Execution {
    this.#writeShapes(leaves);
    return new Execution(this.callable.address, this.inputs, this.outputs);
  }

  /** A run for arguments of these shapes, which the program keeps until it is asked for other shapes. */
  keep(leaves: readonly Leaf[]): Execution {
    const start = this.#shapeTable;
    const end = this.#writeShapes(leaves);
    const holdings = this.#holdings;
    if (holdings.kept !== undefined && startsWith(words(), start, holdings.kept.shapes))
      return holdings.kept.execution;
    holdings.releaseKept();
    holdings.kept = { execution: this.acquire(leaves), shapes: words().slice(start, end) };
    return holdings.kept.execution;
  }

  run(leaves: readonly Leaf[], keepWeakness = false): ConcreteTensor[] {
    const execution = this.acquire(leaves);
    try {
      const fromVariable = execution.fill(leaves) || this.fromVariable;
      execution.complete();
      return execution.tensors(fromVariable, keepWeakness);
    } finally {
      execution.release();
    }
  }

  call(leaves: readonly Leaf[]): unknown {
    return this.arrange(this.run(leaves));
  }

  explain(leaves: readonly Leaf[]): string {
    this.#writeShapes(leaves);
    return this.callable.explain();
  }

  /** The program can still be used, and then plans again. */
  dropPlans(): void {
    this.#holdings.releaseKept();
    this.callable.dropPlans();
  }

  /** Runs that are under way go on; nothing else may use the program afterwards. */
  dispose(): void {
    if (collected.unregister(this)) this.#holdings.free();
  }

  /** Gives the index of the word after them. */
  #writeShapes(leaves: readonly Leaf[]): number {
    const memory = words();
    let next = this.#shapeTable;
    for (let index = 0; index < this.inputs.length; index++) {
      const port = this.inputs[index];
      const leaf = leaves[index];
      const rank = port.rankOf(leaf);
      memory[next++] = rank;
      for (let axis = 0; axis < rank; axis++) memory[next++] = port.sizeOf(leaf, axis);
    }
    return next;
  }
}

function startsWith(memory: Uint32Array, start: number, expected: Uint32Array): boolean {
  for (let index = 0; index < expected.length; index++)
    if (memory[start + index] !== expected[index]) return false;
  return true;
}
