// Usage: node scripts/tidy.mjs JOBS [FILE...]. Runs clang-tidy on the files, or on all C and C++ sources.
//
// Most of its time goes on library headers, so the files of a folder are joined and checked as one. A batch
// that fails is split, since its files may only clash with each other: faults are reported from single files.
import { execFile, execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, extname, resolve } from 'node:path';
import { promisify } from 'node:util';

const [jobs, ...named] = process.argv.slice(2);
const SCRATCH = 'build/tidy';
const COMMANDS = readFileSync('build/compile_commands.json', 'utf8');

/**
 * clang-tidy cannot read another compiler's precompiled header. It gives a file the flags of its nearest
 * neighbour, so the build's joined files are said to lie beside their sources.
 */
function writeCommands() {
  const commands = COMMANDS.replace(/ -Winvalid-pch.*? -o /g, ' -o ').replaceAll('/build/joined/', '/');
  writeFileSync(resolve(SCRATCH, 'compile_commands.json'), commands);
}

function allSources() {
  const args = ['ls-files', '--cached', '--others', '--exclude-standard', '--', '*.cpp', '*.c'];
  const files = execFileSync('git', args, { encoding: 'utf8' }).trim().split('\n');
  if (COMMANDS.includes('GYRE_WITH_CUDA')) return files;
  console.error('clang-tidy: there is no CUDA toolkit, so the CUDA back end is left out');
  return files.filter((file) => !/^(native|tests)\/cuda\//.test(file));
}

/**
 * Files outside the native build borrow the flags of a neighbour, and need these folders as well.
 * @param {string} file
 */
function extraFlags(file) {
  // One SIMD target is enough: the code is the same for all.
  const flags = ['-DHWY_COMPILE_ONLY_STATIC', '-Wno-everything', '-ferror-limit=0'];
  flags.push(...['core', 'core/api/include', 'wasm'].map((folder) => `-I${resolve(folder)}`));
  if (file.startsWith('wasm/')) flags.push(`-idirafter${process.env.GYRE_EMSCRIPTEN_INCLUDE}`);
  if (dirname(file) === 'wasm') flags.push(`-include${resolve('scripts/tidy-embind.h')}`);
  return flags.map((flag) => `--extra-arg=${flag}`);
}

/**
 * The joined text stands in for the first file, and so gets its flags. Gives clang-tidy's findings, if any.
 * @param {string[]} files @param {string} text @param {number} worker
 */
async function tidy(files, text, worker) {
  const [joined, overlay] = ['txt', 'json'].map((ending) => resolve(SCRATCH, `${worker}.${ending}`));
  writeFileSync(joined, text);
  const roots = [{ type: 'file', name: resolve(files[0]), 'external-contents': joined }];
  writeFileSync(overlay, JSON.stringify({ version: 0, 'use-external-names': false, roots }));
  const args = ['-p', SCRATCH, '--quiet', `--vfsoverlay=${overlay}`, ...extraFlags(files[0]), files[0]];
  try {
    await promisify(execFile)('clang-tidy', args, { maxBuffer: Infinity });
    return '';
  } catch (error) {
    const { stdout, message } = /** @type {Error & { stdout?: string }} */ (error);
    return stdout || message;
  }
}

/**
 * Parts the files that have errors from the rest or, failing that, halves the batch.
 * @param {string[]} files @param {string[]} texts @param {string} findings
 */
function split(files, texts, findings) {
  const fileOfLine = texts.flatMap((text, index) => text.split('\n').map(() => files[index]));
  const errors = [...findings.matchAll(/\.c(?:pp)?:(\d+):\d+: error/g)];
  const blamed = new Set(errors.map(([, line]) => fileOfLine[Number(line) - 1]));
  const parts = [true, false].map((side) => files.filter((file) => blamed.has(file) === side));
  const half = files.length >> 1;
  return parts.every((part) => part.length > 0) ? parts : [files.slice(0, half), files.slice(half)];
}

/** @param {string[]} files */
function batchesOf(files) {
  const kindOf = (/** @type {string} */ file) => `${dirname(file)}/*${extname(file)}`;
  return [...new Set(files.map(kindOf))].map((kind) => files.filter((file) => kindOf(file) === kind));
}

const queue = batchesOf(named.length > 0 ? named : allSources()).sort((a, b) => a.length - b.length);

/** @param {number} worker */
async function work(worker) {
  for (let files = queue.pop(); files !== undefined; files = queue.pop()) {
    const texts = files.map((file) => readFileSync(file, 'utf8'));
    const findings = await tidy(files, texts.join('\n'), worker);
    if (findings === '') continue;
    if (files.length > 1) {
      queue.push(...split(files, texts, findings));
    } else {
      console.error(`clang-tidy ${files[0]}:\n${findings}`);
      process.exitCode = 1;
    }
  }
}

mkdirSync(SCRATCH, { recursive: true });
writeCommands();
await Promise.all(Array.from({ length: Number(jobs) }, (_, worker) => work(worker)));
