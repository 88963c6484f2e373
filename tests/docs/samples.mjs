// Turns the JavaScript of a page into one program. A block sees the names of those before it, and a comment
// after a statement is a claim:
//
//   f(2); // => [1, 0.25]           its value, or what it logs, to the digits shown
//   f(-2); // throws value: words   a GyreError with this code, and these words in its message
//   f(3);
//   // prints a line                all that it prints, a comment for each line
//
// The code in a table's last column runs too, if that column is headed "Gyre".
import ts from 'typescript';

const CLAIM = /\/\/ (=>|throws|prints) /g;

function checked(statement, after, where) {
  const call = (name, ...args) => `claims.${name}(${JSON.stringify(where)}, ${args.join(', ')});`;
  const expression = statement.expression.getText();
  const [, value] = /^ *\/\/ => (.*)/.exec(after) ?? [];
  if (value !== undefined) {
    const number = /'[^']*'|(-?\b\d+(?:\.\d+)?)/g;
    const stated = value.replace(number, (text, digits) => (digits ? `new claims.Stated('${text}')` : text));
    return { claims: 1, text: call('gives', expression.replace(/^console\.log/, ''), stated) };
  }
  const [, code, words] = /^ *\/\/ throws (\w+): (.*)/.exec(after) ?? [];
  if (code !== undefined) {
    const text = call('throws', `async () => (${expression})`, `'${code}'`, JSON.stringify(words));
    return { claims: 1, text: `await ${text}` };
  }
  const lines = /^(?:\n\/\/ prints .*)*/.exec(after)[0].split('\n// prints ').slice(1);
  if (lines.length === 0) return { claims: 0, text: statement.getText() };
  return { claims: lines.length, text: call('prints', `() => (${expression})`, JSON.stringify(lines)) };
}

function rewrite(block, name, firstLine) {
  const source = ts.createSourceFile('sample.js', block, ts.ScriptTarget.Latest, true);
  const imports = source.statements.filter(ts.isImportDeclaration).map((statement) => statement.getText());
  const statements = source.statements
    .filter((statement) => !ts.isImportDeclaration(statement))
    .map((statement) => {
      if (!ts.isExpressionStatement(statement)) return { claims: 0, text: statement.getText() };
      const line = firstLine + source.getLineAndCharacterOfPosition(statement.getStart()).line;
      return checked(statement, block.slice(statement.end), `${name}:${line}`);
    });
  if (statements.reduce((count, { claims }) => count + claims, 0) !== (block.match(CLAIM) ?? []).length)
    throw new Error(`${name}:${firstLine}: a claim does not follow an expression at the top level`);
  return { imports, body: statements.map(({ text }) => text).join('\n') };
}

function tableCells(table) {
  return Array.from(table.matchAll(/\| `([^`]+)` \|$/gm), ([, cell]) => `${cell};`).join('\n');
}

/** The program, or nothing if the page has no samples. It runs in `folder`. */
export function programOf(name, markdown, folder) {
  const blocks = Array.from(
    markdown.matchAll(/^```(?:js|javascript)\n(?<block>[^]*?)^```$|^\|.*\| Gyre \|\n(?<table>(?:\|.*\n)+)/gm),
    ({ groups: { block, table }, index }) =>
      rewrite(block ?? tableCells(table), name, markdown.slice(0, index).split('\n').length + 1),
  ).filter(({ body }) => body !== '');
  if (blocks.length === 0) return undefined;
  return [
    ...new Set(["import * as gy from 'gyre';", ...blocks.flatMap(({ imports }) => imports)]),
    `import * as claims from '${new URL('claims.mjs', import.meta.url)}';`,
    'await gy.init();',
    `process.chdir(${JSON.stringify(folder)});`,
    ...blocks.map(({ body }) => `{\n${body}`),
    '}'.repeat(blocks.length),
  ].join('\n');
}
