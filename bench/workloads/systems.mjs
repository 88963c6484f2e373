// Linear systems. Each has the name of its twin in bench/peers/with_lapack.py.

const BATCH = 10000;
const POINTS = 500;

/** @returns {{ name: string, peer: string, targets: object, tolerance: number, program: Function, inputs: () => object }[]} */
export function systems(gy) {
  const noise = (dtype, ...shape) => gy.random.normal(gy.random.key(shape.at(-1)), shape).astype(dtype);
  const shifted = (a, by) => a.add(gy.eye(a.shape.at(-1), { dtype: a.dtype }).mul(by));

  const factorisations = (dtype, size) => {
    const common = { peer: 'SciPy', targets: { native: 0.5, wasm: 0.2 } };
    const square = () => noise(dtype, size, size);
    return [
      {
        ...common,
        name: `luFactor ${size}² ${dtype}`,
        program: ({ a }) => gy.luFactor(a)[0],
        inputs: () => ({ a: square() }),
      },
      {
        ...common,
        name: `cholesky ${size}² ${dtype}`,
        program: ({ a }) => gy.cholesky(a),
        inputs: () => ({ a: shifted(square().matmul(square().transpose()), size) }),
      },
    ];
  };

  const batches = (dtype, size) => {
    // Reversing the rows makes every matrix need pivoting.
    const a = () => gy.flip(shifted(noise(dtype, BATCH, size, size), 8), { axis: 1 });
    return [
      ['solve', ({ a, b }) => gy.solve(a, b), () => ({ a: a(), b: noise(dtype, BATCH, size, 1) })],
      ['inv', ({ a }) => gy.inv(a), () => ({ a: a() })],
      ['det', ({ a }) => gy.det(a), () => ({ a: a() })],
    ].map(([op, program, inputs]) => ({
      name: `${op} 10,000 × ${size}² ${dtype}`,
      peer: 'JAX',
      targets: { native: 2 },
      program,
      inputs,
    }));
  };

  /** The gradient of the log-likelihood, by the kernel's height, its width and the noise. */
  const gaussianProcess = (dtype, method, misfit) => ({
    name: `process-${method} ${POINTS} points ${dtype}`,
    peer: 'JAX',
    targets: { native: 1 },
    program: ({ x, y, logs }) =>
      gy.grad((parameters) => {
        const [height, width, variance] = [0, 1, 2].map((index) => parameters.exp().take(index));
        const gaps = x.reshape([POINTS, 1]).sub(x).div(width);
        const kernel = shifted(gaps.square().mul(-0.5).exp().mul(height), variance);
        const factor = gy.cholesky(kernel);
        const diagonal = factor.reshape([-1]).take(gy.arange(POINTS).mul(POINTS + 1));
        return misfit(factor, y).mul(-0.5).sub(diagonal.log().sum());
      })(logs),
    inputs: () => {
      const x = noise(dtype, POINTS);
      return { x, y: x.mul(3).sin(), logs: gy.tensor([0, 0, -1]).astype(dtype) };
    },
  });

  return ['float64', 'float32'].flatMap((dtype) =>
    [
      ...[100, 500].flatMap((size) => factorisations(dtype, size)),
      ...[3, 4, 5, 6, 7, 8].flatMap((size) => batches(dtype, size)),
      gaussianProcess(dtype, 'choSolve', (factor, y) => y.dot(gy.choSolve(factor, y))),
      gaussianProcess(dtype, 'solve', (factor, y) => gy.solve(factor, y).square().sum()),
    ].map((workload) => ({ ...workload, tolerance: dtype === 'float64' ? 1e-10 : 1e-3 })),
  );
}
