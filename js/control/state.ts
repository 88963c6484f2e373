// The state of a loop. Variables in it are passed by reference, so the core never sees them there.
import type { Id } from '../core/bindings.js';
import { GyreError } from '../error.js';
import { Variable } from '../state/variable.js';
import type { Trace } from '../trace/trace.js';
import { leavesLike } from '../tree/match.js';
import { type Flat, unflatten } from '../tree/structure.js';

export class LoopState {
  /** Those of the leaves that the loop carries. */
  readonly paths: string[];
  readonly #op: string;
  readonly #trace: Trace;
  readonly #init: Flat;

  constructor(op: string, trace: Trace, init: Flat) {
    this.#op = op;
    this.#trace = trace;
    this.#init = init;
    this.paths = this.#carried(init.paths);
  }

  get count(): number {
    return this.paths.length;
  }

  initial(): Id[] {
    return this.#trace.arguments(this.#op, { leaves: this.#carried(this.#init.leaves), paths: this.paths });
  }

  /** The state, from the first of these values. */
  tree(ids: readonly Id[]): unknown {
    let next = 0;
    const leaves = this.#init.leaves.map((leaf) =>
      leaf instanceof Variable ? leaf : this.#trace.tensor(ids[next++]),
    );
    return unflatten(this.#init.structure, leaves);
  }

  /** The carried values in the state that the body returned. */
  next(state: unknown): Id[] {
    const op = this.#op;
    const { structure, leaves: initial, paths } = this.#init;
    const leaves = leavesLike(structure, state, {
      op,
      path: 'state',
      expected: 'init',
      found: "the body's result",
    });
    initial.forEach((leaf, index) => {
      if (leaf instanceof Variable && leaves[index] !== leaf) {
        throw new GyreError(
          'type',
          `${op}: ${paths[index]} is a variable, passed by reference, so the body must return that same variable ` +
            'there. Change it with assign(), or start from v.read() to carry its value',
        );
      }
    });
    return this.#trace.values(op, { leaves: this.#carried(leaves), paths: this.paths });
  }

  #carried<T>(items: readonly T[]): T[] {
    return items.filter((_, index) => !(this.#init.leaves[index] instanceof Variable));
  }
}
