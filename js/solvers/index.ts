// Solvers that differentiate, written on the public interface alone.
export { fixedPoint } from './fixed-point.js';
export { leastSquares } from './least-squares.js';
export { cg, type CgOptions, gmres, type GmresOptions } from './linear.js';
export { minimize } from './minimize.js';
export { nuts, type NutsOptions, type NutsResult } from './nuts.js';
export { odeint, type OdeOptions, type OdeResult } from './odeint.js';
export { adam, type AdamOptions, type AdamState, type Optimizer, sgd, type SgdOptions, type SgdState } from './optimizers.js';
export type { Scalar } from './options.js';
export type { Minimum, Solution, SolverOptions } from './progress.js';
export { root } from './root.js';
