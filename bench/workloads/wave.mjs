// The wave equation in a medium of varying speed, with fixed edges and a point source, written with `get` and `set`.

export function waves(gy, size, trips) {
  const normal = (seed, shape) => gy.random.normal(gy.random.key(seed), shape, { dtype: 'float32' });
  const inputs = { stiffness: normal(1, [size, size]).tanh().mul(0.1).add(0.25), source: normal(2, [trips]) };
  const field = ({ stiffness, source }) => {
    const trip = (i, [u, before]) => {
      const centre = u.get('1:-1, 1:-1');
      const around = u.get(':-2, 1:-1').add(u.get('2:, 1:-1')).add(u.get('1:-1, :-2')).add(u.get('1:-1, 2:'));
      const pull = stiffness.get('1:-1, 1:-1').mul(around.sub(centre.mul(4)));
      const next = before.set('1:-1, 1:-1', centre.mul(2).sub(before.get('1:-1, 1:-1')).add(pull));
      return [next.addAt([size / 2, size / 4], source.get(i)), u];
    };
    const start = stiffness.sub(0.25);
    return gy.forLoop(trips, trip, [start, start])[0];
  };
  const gradient = (given) => gy.grad((stiffness) => field({ ...given, stiffness }).square().sum())(given.stiffness);
  return [
    { name: `wave, ${size}²`, program: field, inputs },
    { name: `gradient of wave, ${size}²`, program: gradient, inputs },
  ];
}
