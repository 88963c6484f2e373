// The programs that the benchmarks time. They import no package, so a browser page can use them too: each takes
// the initialised package.

/**
 * @typedef {object} Workload
 * @property {string} name
 * @property {Function} run Compiled with declared inputs, so it can be saved. It gives one tensor.
 * @property {Record<string, unknown>} inputs Its argument: tensors and numbers.
 * @property {number} per The trips in one call, where times are given for one trip; otherwise 1.
 */

export { griffinLim } from './griffin-lim.mjs';
export { mandelbrot } from './mandelbrot.mjs';
export { richardsonLucy } from './richardson-lucy.mjs';
export { resonator, scalar } from './scalar.mjs';
export { splitStep, splitStepGradient, splitStepLargeAngles } from './split-step.mjs';
