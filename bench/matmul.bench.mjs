// Products of float32 matrices as WebAssembly, beside jax-js, in Node and in Chromium.
import * as gy from '../dist/index.js';
import { inChromium } from './chromium/driver.mjs';
import { compare, enterFunction, Report, selected } from './harness/index.mjs';
import { jaxJsProduct, loadJaxJs } from './peers/jax-js.mjs';
import { product, PRODUCT_SIZES } from './workloads/matmul.mjs';

const nameOf = ([rows, depth, columns]) =>
  rows === depth && depth === columns ? `${rows}²` : `${rows} × ${depth} by ${depth} × ${columns}`;

const cases = selected(PRODUCT_SIZES.map((sizes) => ({ name: nameOf(sizes), sizes })));
const report = new Report('matmul');

async function measure(engine, enterGyre, enterJaxJs) {
  for (const { name, sizes } of cases) {
    const options = { tolerance: 1e-5, target: 1, seconds: 0.3, overtime: 2 };
    report.add(
      await compare(`${name}, ${engine}`, await enterGyre(sizes), 'jax-js', await enterJaxJs(sizes), options),
    );
  }
}

await gy.init();
const jaxJs = await loadJaxJs('@jax-js/jax');
const enter = ({ call, result }) => enterFunction(call, result);
await measure(
  'Node',
  (sizes) => enter(product(gy, sizes)),
  (sizes) => enter(jaxJsProduct(jaxJs, sizes)),
);
const version = await inChromium((inPage) =>
  measure(
    'Chromium',
    (sizes) => inPage('product', sizes),
    (sizes) => inPage('jaxJsProduct', sizes),
  ),
);
report.note(`Timed: Chromium ${version}.`);
report.finish();
