import * as gy from '../node_modules/gyre/dist/index.js';
import { job } from './job.js';

job(gy).then(postMessage, (error) => postMessage(String(error)));
