// ODEs for `gyre/solvers`. Each has the name of its twin in bench/peers/with_integrators.py.

const LANES = 1000;
/** The default of JAX, and about that of SciPy. */
const DEFAULT = { rtol: 1.4e-8, atol: 1.4e-8 };
const STIFF = { rtol: 1e-6, atol: 1e-10, method: 'rosenbrock' };
const EXACT = { rtol: 1e-13, atol: 1e-15, maxTrips: 1e6 };

/**
 * `program(inputs, settings)` gives one tensor, which with `EXACT` is the answer that both sides' errors are measured from.
 * @returns {{ name: string, peer: string, target?: number, program: Function, exact: Function, inputs: object }[]}
 */
export function solvers(gy, { leastSquares, odeint }) {
  const lotkaVolterra = ([a, b, c, d], times, settings) => {
    const slope = (t, [prey, predators]) =>
      gy.stack([prey.mul(a.sub(b.mul(predators))), predators.mul(d.mul(prey).sub(c))]);
    return odeint(slope, gy.tensor([10, 5]), times, settings).ys;
  };
  const robertson = ([a, b, c], times, settings) => {
    const slope = (t, [x, y, z]) => {
      const [slow, fast] = [a.mul(x).sub(c.mul(y).mul(z)), b.mul(y.square())];
      return gy.stack([slow.neg(), slow.sub(fast), fast]);
    };
    return odeint(slope, gy.tensor([1, 0, 0]), times, settings).ys;
  };

  const [truth, times] = [gy.tensor([1.1, 0.4, 0.4, 0.1]), gy.linspace(0, 20, 50)];
  const scatter = (shape, spread) => gy.random.normal(gy.random.key(1), shape).mul(spread).exp();
  const observed = lotkaVolterra(truth, times).mul(scatter([50, 2], 0.05));
  const guess = truth.mul([1.1, 0.9, 0.9, 1.1]);
  const residuals = ({ times, observed }, settings) => (rates) => lotkaVolterra(rates, times, settings).sub(observed);

  return [
    {
      name: '1,000 ODEs by vmap',
      peer: 'JAX',
      target: 3,
      program: ({ rates, times }, settings) => gy.vmap((own) => lotkaVolterra(own, times, settings))(rates),
      inputs: { rates: truth.mul(scatter([LANES, 4], 0.2)), times },
    },
    {
      name: 'gradient of one ODE',
      peer: 'JAX',
      target: 3,
      program: (data, settings) => gy.grad((rates) => residuals(data, settings)(rates).square().sum())(data.rates),
      inputs: { rates: guess, times, observed },
    },
    {
      name: 'leastSquares through an ODE',
      peer: 'SciPy',
      target: 20,
      program: (data, settings) => leastSquares(residuals(data, settings), data.rates).x,
      inputs: { rates: guess, times, observed },
    },
    {
      name: "Robertson's stiff ODE",
      peer: 'SciPy',
      settings: STIFF,
      program: ({ rates, times }, settings) => robertson(rates, times, settings),
      inputs: { rates: gy.tensor([0.04, 3e7, 1e4]), times: gy.concat([[0], gy.pow(10, gy.linspace(-4, 6, 49))]) },
    },
  ].map(({ program, settings = DEFAULT, ...workload }) => ({
    ...workload,
    program: (inputs) => program(inputs, settings),
    exact: () => gy.compile((inputs) => program(inputs, { ...settings, ...EXACT }))(workload.inputs).data,
  }));
}
