// GYRE_BENCH_ONLY, a regular expression, runs only the programs whose names match it.

let isPartial = false;

/**
 * @template {{ name: string }} Program
 * @param {Program[]} programs
 */
export function selected(programs) {
  const pattern = new RegExp(process.env.GYRE_BENCH_ONLY ?? '');
  const chosen = programs.filter(({ name }) => pattern.test(name));
  if (chosen.length === 0) {
    throw new Error(`GYRE_BENCH_ONLY matches none of: ${programs.map(({ name }) => name).join(', ')}`);
  }
  isPartial ||= chosen.length < programs.length;
  return chosen;
}

/** Whether this process has left a program out. */
export const hasLeftOut = () => isPartial;
