// The published type declarations.
import assert from 'node:assert/strict';
import { basename, join } from 'node:path';
import { test } from 'node:test';

import * as gy from 'gyre';
import ts from 'typescript';

import { root } from './support.mjs';

const folder = join(root, 'tests/js/types');
const { config } = ts.readConfigFile(join(folder, 'tsconfig.json'), ts.sys.readFile);
const { fileNames, options } = ts.parseJsonConfigFileContent(config, ts.sys, folder);
const program = ts.createProgram(fileNames, options);
const checker = program.getTypeChecker();

function exportsOf(module) {
  return checker.getExportsOfModule(module).flatMap((alias) => {
    const symbol = alias.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(alias) : alias;
    return symbol.flags & ts.SymbolFlags.ValueModule ? exportsOf(symbol) : [symbol];
  });
}

const index = checker.getSymbolAtLocation(program.getSourceFile(join(root, 'dist/types/index.d.ts')));

test('the types follow trees through compile, loops and transforms', () => {
  const host = { getCanonicalFileName: String, getCurrentDirectory: () => root, getNewLine: () => '\n' };
  assert.equal(ts.formatDiagnostics(ts.getPreEmitDiagnostics(program), host), '');
});

test('every export is declared, and has a doc comment, as has every member of a tensor', () => {
  const declared = checker.getExportsOfModule(index).map(({ name }) => name);
  assert.deepEqual(
    Object.keys(gy).filter((name) => !declared.includes(name)),
    [],
  );
  const exported = exportsOf(index);
  const members = exported
    .filter(({ name }) => ['Tensor', 'Variable', 'Compiled'].includes(name))
    .flatMap((symbol) => checker.getDeclaredTypeOfSymbol(symbol).getProperties())
    .filter(({ name }) => name !== '#private');
  const bare = [...exported, ...members].filter(
    (symbol) => symbol.getDocumentationComment(checker).length === 0,
  );
  assert.deepEqual(
    bare.map(({ name }) => name),
    [],
  );
});

test('no declaration uses any, but for the type of what is read from a tensor', () => {
  const isExempt = (node) => ts.isTypeAliasDeclaration(node) && node.name.text === 'Unchecked';
  const hasAny = (node) => !isExempt(node) && (node.kind === ts.SyntaxKind.AnyKeyword || ts.forEachChild(node, hasAny));
  const published = program.getSourceFiles().filter(({ fileName }) => fileName.includes('/dist/types/'));
  assert.ok(published.length > 10);
  assert.deepEqual(
    published.filter(hasAny).map(({ fileName }) => fileName),
    [],
  );
  const users = published.filter(({ text }) => /\bUnchecked\b/.test(text));
  assert.deepEqual(users.map(({ fileName }) => basename(fileName)).sort(), ['dtype.d.ts', 'tensor.d.ts']);
});
