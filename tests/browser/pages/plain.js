import * as gy from '../node_modules/gyre/dist/index.js';
import { root } from '../node_modules/gyre/dist/solvers.js';
import { job } from './job.js';

globalThis.outcome = job(gy).then((answer) => ({
  answer,
  root: root((x) => x.sub(3), 0).x.item(),
  isolated: crossOriginIsolated,
}));
