import * as gy from '../node_modules/gyre/dist/index.js';
import { job } from './job.js';

globalThis.outcome = job(gy).then((answer) => ({ answer, isolated: crossOriginIsolated }));
