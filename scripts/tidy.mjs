// Usage: node scripts/tidy.mjs JOBS [FILE...]. Runs clang-tidy on the files, or on all C and C++ sources.
import { execFile, execFileSync } from 'node:child_process';
import { promisify } from 'node:util';

const [jobs, ...named] = process.argv.slice(2);

function allSources() {
  const args = ['ls-files', '--cached', '--others', '--exclude-standard', '--', '*.cpp', '*.c'];
  return execFileSync('git', args, { encoding: 'utf8' }).trim().split('\n');
}

/**
 * Files outside the native build borrow the flags of a neighbour, and need these folders as well.
 * @param {string} file
 */
function extraFlags(file) {
  // One SIMD target is enough: the code is the same for all.
  const flags = ['-DHWY_COMPILE_ONLY_STATIC', '-Wno-everything', '-I../core', '-I../core/include', '-I../wasm'];
  if (file.startsWith('wasm/')) flags.push(`-idirafter${process.env.GYRE_EMSCRIPTEN_INCLUDE}`);
  return flags.map((flag) => `--extra-arg=${flag}`);
}

const queue = named.length > 0 ? named : allSources();

async function worker() {
  for (let file = queue.pop(); file !== undefined; file = queue.pop()) {
    try {
      await promisify(execFile)('clang-tidy', ['-p', 'build', '--quiet', ...extraFlags(file), file]);
    } catch (error) {
      const { stdout, message } = /** @type {Error & { stdout?: string }} */ (error);
      console.error(`clang-tidy ${file}:\n${stdout || message}`);
      process.exitCode = 1;
    }
  }
}

await Promise.all(Array.from({ length: Number(jobs) }, worker));
