// The state of a loop, between its tree and the core's lists. See core/binding/constructs.hpp.
import type { CoreInitialState, CoreSource, Id, Place } from '../core/bindings.js';
import { sourceIn } from '../state/recompute.js';
import { Variable } from '../state/variable.js';
import type { Trace } from '../trace/trace.js';
import { leavesLike } from '../tree/match.js';
import { type Flat, unflatten } from '../tree/structure.js';

export class LoopState {
  readonly initial: CoreInitialState;
  readonly #op: string;
  readonly #trace: Trace;
  readonly #init: Flat;

  constructor(op: string, trace: Trace, init: Flat) {
    this.#op = op;
    this.#trace = trace;
    this.#init = init;
    const { leaves, paths } = init;
    const entries = leaves.map((leaf, index) =>
      leaf instanceof Variable ? leaf.handle : trace.argument(`${op}: ${paths[index]}`, leaf),
    );
    this.initial = { entries, paths };
  }

  /** The state, from the first of these places. */
  tree(places: readonly Place[]): unknown {
    const leaves = this.#init.leaves.map((leaf, index) => {
      const id = places[index];
      return id === null ? leaf : this.#trace.tensor(id);
    });
    return unflatten(this.#init.structure, leaves);
  }

  /** The places that follow the state, none of which holds a variable. */
  rows(places: readonly Place[]): Id[] {
    return places.slice(this.#init.leaves.length) as Id[];
  }

  /** The leaves of the state that the body returned. */
  next(state: unknown): CoreSource[] {
    const op = this.#op;
    const { structure, leaves, paths } = this.#init;
    const words = { op, path: 'state', expected: 'init', found: "the body's result" };
    return leavesLike(structure, state, words).map((leaf, index) =>
      // A function does not use a variable that it only hands on.
      leaf instanceof Variable && leaf === leaves[index]
        ? leaf.handle
        : sourceIn(this.#trace, `${op}: ${paths[index]}`, leaf),
    );
  }

  /** Closes the loop. */
  end(results: CoreSource[]): Place[] {
    return this.#trace.builder.endLoop(this.#op, this.initial, results);
  }
}
