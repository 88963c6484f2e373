// Finds how one image is turned, scaled and shifted against another, and warps it back. The fit goes from blurred images
// to sharp ones, so that it need not start close.
import * as gy from 'gyre';
import { leastSquares } from 'gyre/solvers';

await gy.init();

const SIDE = 96;
const CENTRE = (SIDE - 1) / 2;
const [rows, columns] = gy.meshgrid([gy.arange(SIDE).sub(CENTRE), gy.arange(SIDE).sub(CENTRE)], { indexing: 'ij' });

function warp(image, { angle, zoom, down, right }) {
  const [cos, sin] = [gy.cos(angle).mul(zoom), gy.sin(angle).mul(zoom)];
  const y = rows.mul(cos).sub(columns.mul(sin)).add(down);
  const x = rows.mul(sin).add(columns.mul(cos)).add(right);
  return gy.mapCoordinates(image, gy.stack([y, x]).add(CENTRE), { mode: 'nearest' });
}

const register = gy.compile((moving, fixed) => {
  const refine = (motion, sigma) => {
    const [from, to] = [moving, fixed].map((image) => gy.gaussianFilter(image, sigma, { radius: 16 }));
    // The margins may show what the other image lacks.
    return [leastSquares((trial) => warp(from, trial).sub(to).get('20:-20, 20:-20'), motion, { maxTrips: 30 }).x, null];
  };
  const [motion] = gy.scan(refine, { angle: 0, zoom: 1, down: 0, right: 0 }, gy.tensor([4, 2, 0]));
  return { motion, aligned: warp(moving, motion) };
});

const [sceneKey, noiseKey] = gy.random.split(gy.random.key(3), 2);
export const moving = gy.resize(gy.random.uniform(sceneKey, [12, 12]), [SIDE, SIDE], { method: 'cubic' });
export const truth = { angle: 0.2, zoom: 0.93, down: 4.5, right: -3 };
export const fixed = warp(moving, truth).add(gy.random.normal(noiseKey, [SIDE, SIDE]).mul(0.02));

export const { motion, aligned } = register(moving, fixed);
for (const [name, value] of Object.entries(motion)) console.log(`${name}: ${value.item().toFixed(3)}; the truth is ${truth[name]}.`);
