import * as gy from '../node_modules/gyre/dist/index.js';
import { job } from './job.js';

const violations = [];
document.addEventListener('securitypolicyviolation', ({ blockedURI }) => violations.push(blockedURI));

async function main() {
  const answer = await job(gy);
  // This is refused too, which shows that the policy is in force and that its reports have arrived.
  const reported = new Promise((resolve) => document.addEventListener('securitypolicyviolation', resolve));
  document.head.append(Object.assign(document.createElement('script'), { textContent: '0' }));
  await reported;
  return { answer, violations };
}

globalThis.outcome = main();
