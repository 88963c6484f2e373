// What every `*.bench.mjs` file uses: contenders, a way to race them, and a table for the outcome.
export { inProcess, race } from './timing.mjs';
export {
  nativeGraph,
  nativeProgram,
  NodePeer,
  PythonPeer,
  scratchFile,
  withEmptyCodeCache,
} from './processes.mjs';
export {
  checkAgreement,
  compare,
  enterFunction,
  Entrants,
  raceEntrants,
  raceForRow,
  relativeDistance,
} from './entrants.mjs';
export { compareInPlace, compareMemory } from './in-place-race.mjs';
export { Report } from './report.mjs';
export { selected } from './selection.mjs';
