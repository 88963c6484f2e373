import * as gy from 'gyre';

import { job } from './job.js';

globalThis.outcome = job(gy);
