// Fits a parametric equaliser to a target curve, through the filters' design and their frequency response.
import * as gy from 'gyre';
import { leastSquares } from 'gyre/solvers';

await gy.init();

export const RATE = 48_000;

// A curve to undo a small loudspeaker: more bass, less of its two resonances, and a little more air.
export const frequencies = gy.linspace(Math.log(30), Math.log(18_000), 200).exp();
const hump = (hertz, octaves, decibels) => frequencies.div(hertz).log2().div(octaves).square().neg().exp().mul(decibels);
export const target = hump(70, 1.2, 6).add(hump(900, 0.6, -5)).add(hump(3500, 0.5, -3)).add(hump(11_000, 0.7, 4));

// The unknowns are such that every value gives a stable filter, below the Nyquist frequency.
const bandsOf = ({ place, logQ, gainDb }) => ({ frequency: place.sigmoid().mul(RATE / 2), q: logQ.exp(), gainDb });
const design = (unknowns) => gy.biquad('peaking', { ...bandsOf(unknowns), fs: RATE });
const responseOf = (sos) => gy.sosfreqz(sos, { worN: frequencies, fs: RATE })[1].abs().log10().mul(20);

const fit = gy.compile((start) => leastSquares((unknowns) => responseOf(design(unknowns)).sub(target), start));
const start = { place: gy.tensor([-5.5, -3.5, -1.5, 0]), logQ: gy.zeros([4]), gainDb: gy.tensor([1, -1, -1, 1]) };
export const { x: best, converged } = fit(start);
export const sos = design(best);

const { frequency, q, gainDb } = gy.tree.map((values) => values.toArray().map((value) => value.toFixed(1)), bandsOf(best));
frequency.forEach((hertz, band) => console.log(`${hertz} Hz: ${gainDb[band]} dB, with a Q of ${q[band]}`));
console.log(`The response is within ${responseOf(sos).sub(target).abs().max().item().toFixed(2)} dB of the target.`);
