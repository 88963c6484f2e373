// Each example runs as it stands, and is checked against mathematics or plain JavaScript.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { parseFloatWav, wavFile } from '../cli/wav.mjs';
import { assertClose, noise, run, scratchFolder } from '../js/support.mjs';

/** Runs an example, and gives its exports and what it printed. */
async function runExample(t, name) {
  const log = t.mock.method(console, 'log', () => {});
  const exports = await import(`../../examples/${name}.mjs`);
  log.mock.restore();
  const printed = log.mock.calls.map((call) => call.arguments[0]).join('\n');
  assert.doesNotMatch(printed, /undefined|NaN/);
  return { ...exports, printed };
}

const sum = (values) => values.reduce((total, value) => total + value, 0);
const mean = (values) => sum(values) / values.length;
const dot = (a, b) => sum(a.map((value, index) => value * b[index]));
const distance = (a, b) => Math.hypot(...a.map((value, index) => value - b[index]));

function convolve(image, kernel) {
  const reach = (kernel.length - 1) / 2;
  const around = (y, x) =>
    sum(kernel.map((row, j) => sum(row.map((k, i) => k * (image[y + reach - j]?.[x + reach - i] ?? 0)))));
  return image.map((row, y) => row.map((_, x) => around(y, x)));
}

test('deblur solves the damped normal equations, and stops sooner at a looser tolerance', async (t) => {
  const example = await runExample(t, 'deblur');
  const [sharp, kernel, image] = ['sharp', 'kernel', 'image'].map((name) => example[name].toArray());
  const blurred = convolve(sharp, kernel);
  const target = convolve(blurred, kernel).flat();
  const pixels = image.flat();
  const reached = convolve(convolve(image, kernel), kernel)
    .flat()
    .map((value, index) => value + 1e-5 * pixels[index]);
  assert.ok(distance(reached, target) <= 1e-6 * Math.hypot(...target));
  assert.ok(distance(pixels, sharp.flat()) < distance(blurred.flat(), sharp.flat()) / 5);

  const sooner = example.deblur(example.blurred, example.kernel, 1e-3);
  assert.ok(sooner.converged.item() && sooner.trips.item() < example.trips.item());
});

test('split-step follows the exact soliton, and the fit finds the coupling', async (t) => {
  const { evolve, fit, soliton, g, printed } = await runExample(t, 'soliton');
  const exact = Array.from({ length: 256 }, (_, index) => {
    const x = (index * 40) / 256 - 20;
    const height = 1 / Math.cosh(x - 2);
    return { re: height * Math.cos(2 * x - 1.5), im: height * Math.sin(2 * x - 1.5) };
  });
  assertClose(evolve(soliton(1, 0), 1), exact, 1e-4);
  assertClose(g, 1.5, 1e-4);
  assert.match(printed, /g = 1\.5000/);
  assertClose(fit(soliton(2, 0), soliton(2, 1), 2.5).g, 2, 1e-4);
});

test('Hamiltonian Monte Carlo draws from the exact Gaussian posterior', async (t) => {
  const { xs, ys, samples, accepted } = await runExample(t, 'hmc');
  const [a, b, c] = [4 * xs.length + 1, 4 * sum(xs), 4 * dot(xs, xs) + 1];
  const covariance = [
    [c, -b],
    [-b, a],
  ].map((row) => row.map((value) => value / (a * c - b * b)));
  const centre = covariance.map((row) => dot(row, [4 * sum(ys), 4 * dot(xs, ys)]));

  const offsets = samples
    .transpose()
    .toArray()
    .map((values, i) => values.map((value) => value - centre[i]));
  // 20,000 independent draws would have standard errors of 0.007 and 0.01 in these units.
  for (const i of [0, 1]) {
    assertClose(mean(offsets[i]) / Math.sqrt(covariance[i][i]), 0, 0.03);
    for (const j of [0, 1]) {
      assertClose(dot(offsets[i], offsets[j]) / offsets[i].length / covariance[i][j], 1, 0.05);
    }
  }
  const share = mean(accepted.toArray());
  assert.ok(share > 0.7 && share < 1, `${share} accepted`);
});

test('the trained weights repeat unseen bits in a plain JavaScript network', async (t) => {
  const { weights, losses } = await runExample(t, 'rnn');
  assert.ok(losses[0] > 0.5 && losses.at(-1) < 0.01, `the loss went from ${losses[0]} to ${losses.at(-1)}`);

  const [input, output] = [weights.input.read().toArray(), weights.output.read().toArray()];
  const columns = weights.recurrent.transpose().toArray();
  const bits = Array.from(noise(200), Math.sign);
  let state = input.map(() => 0);
  const answers = bits.map((bit) => {
    state = columns.map((column, unit) => Math.tanh(dot(state, column) + bit * input[unit]));
    return dot(state, output);
  });
  assertClose(answers.slice(3), bits.slice(0, -3), 0.2);
});

test("batched orbits agree with Kepler's equation, each in its own number of steps", async (t) => {
  const { orbits, eccentricities, place, steps } = await runExample(t, 'orbits');
  const kepler = (e, time) => {
    let anomaly = time;
    for (let trip = 0; trip < 5000; trip++) anomaly = time - e * Math.sin(anomaly);
    return { re: Math.cos(anomaly) + e, im: Math.sqrt(1 - e * e) * Math.sin(anomaly) };
  };
  const expected = (time) => eccentricities.toArray().map((e) => kepler(e, time));
  assertClose(place, expected(2 * Math.PI), 1e-5);
  assertClose(orbits(eccentricities, 4).place, expected(4), 1e-5);

  const counts = steps.toArray();
  assert.ok(counts.at(-1) > 3 * counts[0], `${counts[0]} and ${counts.at(-1)} steps`);
  assert.deepEqual(orbits(eccentricities.slice(0, 1), 2 * Math.PI).steps.toArray(), [counts[0]]);
});

test('the fitted ODE is a minimum for a plain Runge-Kutta solver, and its two kinds of error bar agree', async (t) => {
  const { best, errors, samples, truth, times, observed, NOISE } = await runExample(t, 'fit-ode');
  const h = times.get(1).item() / 100;
  const misfit = ({ birth, hunting, death, feeding }) => {
    const slope = ([x, y]) => [x * (birth - hunting * y), y * (feeding * x - death)];
    let counts = [10, 5];
    const moved = (k, by) => counts.map((count, i) => count + by * k[i]);
    const squares = observed.toArray().map((row) => {
      const square = (distance(counts.map(Math.log), row) / NOISE) ** 2;
      for (let step = 0; step < 100; step++) {
        const middle = slope(moved(slope(counts), h / 2));
        const again = slope(moved(middle, h / 2));
        const [first, last] = [slope(counts), slope(moved(again, h))];
        counts = moved([0, 1].map((i) => first[i] + 2 * middle[i] + 2 * again[i] + last[i]), h / 6);
      }
      return square;
    });
    return sum(squares);
  };
  const found = Object.fromEntries(Object.keys(truth).map((name) => [name, best[name].item()]));
  for (const [name, value] of Object.entries(found)) {
    const error = errors[name].item();
    for (const shift of [-error / 100, error / 100]) assert.ok(misfit({ ...found, [name]: value + shift }) > misfit(found), name);
    assertClose((value - truth[name]) / error, 0, 3);
    assertClose(samples[name].mean().sub(value).div(error), 0, 0.4);
    assertClose(samples[name].std().div(error), 1, 0.25);
  }
});

test('clean-speech takes out rumble, hum and hiss, and keeps the voice', (t) => {
  const wave = (hertz, time) => Math.sin(2 * Math.PI * hertz * time);
  // Three syllables a second, of a voice whose pitch rises.
  const voice = (time) =>
    Math.max(wave(3, time), 0) ** 2 * sum([1, 2, 3, 5].map((k) => (0.2 / k) * wave(k * (260 + 10 * time), time)));
  const spoil = (hiss, index) => {
    const time = index / 44_100;
    return voice(time) + 0.2 * wave(20, time) + 0.1 * wave(60, time) + 0.05 * wave(180, time) + 0.05 * hiss;
  };
  const folder = scratchFolder(t);
  const [input, output] = [join(folder, 'in.wav'), join(folder, 'out.wav')];
  writeFileSync(input, wavFile([Array.from(noise(88_200), spoil)], { bytes: 4, float: true, rate: 44_100 }));
  run(process.execPath, ['examples/clean-speech.mjs', input, output, '60']);

  const { rate, samples } = parseFloatWav(readFileSync(output));
  assert.deepEqual([rate, samples.length], [16_000, 32_000]);
  const pure = samples.map((_, index) => voice(index / rate));
  const middle = (values) => values.slice(2000, -2000);
  const decibels = 20 * Math.log10(Math.hypot(...middle(pure)) / distance(middle(samples), middle(pure)));
  // It begins at -8 dB, and the hiss below 8 kHz alone would leave 12 dB.
  assert.ok(decibels > 18, `the voice is ${decibels} dB above what is left`);
});

test('the equaliser follows its target, by the response of its sections in plain arithmetic', async (t) => {
  const { RATE, frequencies, target, sos, converged } = await runExample(t, 'equaliser');
  const decibelsAt = (hertz) => {
    const angle = (2 * Math.PI * hertz) / RATE;
    const size = (terms) => Math.hypot(...[Math.cos, Math.sin].map((f) => dot(terms, [0, angle, 2 * angle].map(f))));
    return sum(sos.toArray().map((row) => 20 * Math.log10(size(row.slice(0, 3)) / size(row.slice(3)))));
  };
  assert.ok(converged.item());
  const errors = frequencies.toArray().map((hertz, index) => Math.abs(decibelsAt(hertz) - target.data[index]));
  assert.ok(Math.max(...errors) < 0.7 && mean(errors) < 0.25);
});

test('register finds the motion, and leaves only the noise', async (t) => {
  const { motion, truth, aligned, fixed, moving } = await runExample(t, 'register');
  for (const [name, tolerance] of Object.entries({ angle: 2e-3, zoom: 2e-3, down: 0.01, right: 0.01 }))
    assertClose(motion[name], truth[name], tolerance);
  const misfit = (image) => distance([...image.data], fixed.data) / Math.sqrt(fixed.size);
  assert.ok(misfit(aligned) < 0.021 && misfit(moving) > 0.2);
});
