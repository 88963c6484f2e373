// A report's rows as Markdown.

/** @typedef {import('./report.mjs').JudgedRow} JudgedRow */

/** @param {number} value */
const threeDigits = (value) =>
  Number(value.toPrecision(3)).toLocaleString('en', { maximumSignificantDigits: 3 });

/** @param {number} ratio */
export const formatRatio = (ratio) => `${threeDigits(ratio)} ×`;

/** @param {number | undefined} seconds */
function formatTime(seconds) {
  if (seconds === undefined) return '';
  const units = ['s', 'ms', 'µs', 'ns'];
  let unit = 0;
  while (unit < units.length - 1 && seconds * 1000 ** unit < 1) unit++;
  return `${threeDigits(seconds * 1000 ** unit)} ${units[unit]}`;
}

/** @param {number | undefined} bytes */
function formatBytes(bytes) {
  if (bytes === undefined) return '';
  return bytes < 1e6 ? `${threeDigits(bytes / 1e3)} kB` : `${threeDigits(bytes / 1e6)} MB`;
}

/** @param {JudgedRow} row */
const formatBound = ({ target, limit }) =>
  limit === undefined ? `≥ ${formatRatio(target)}` : `≤ ${formatRatio(limit)}`;

/** @param {JudgedRow} row */
const formatTarget = (row) =>
  row.met === undefined ? '' : `${formatBound(row)} ${row.met ? 'met' : 'MISSED'}`;

/** @param {JudgedRow} row */
export const labelOf = ({ workload, side }) => (side === undefined ? workload : `${workload}, ${side}`);

/** @type {Record<string, (row: JudgedRow) => string>} */
const COLUMNS = {
  Workload: labelOf,
  Gyre: (row) => formatTime(row.seconds) + formatBytes(row.bytes),
  Against: (row) => row.peer ?? '',
  'Which takes': (row) => formatTime(row.peerSeconds) + formatBytes(row.peerBytes),
  'Speed-up': (row) => (row.ratio !== undefined && row.limit === undefined ? formatRatio(row.ratio) : ''),
  Cost: (row) => (row.ratio !== undefined && row.limit !== undefined ? formatRatio(row.ratio) : ''),
  Target: formatTarget,
  'Other peer': ({ runnerUp }) => (runnerUp ? `${runnerUp.peer}, ${formatTime(runnerUp.seconds)}` : ''),
  'First call': (row) => formatTime(row.firstSeconds),
  "Peer's first": (row) => formatTime(row.peerFirstSeconds),
  'SLOWER WHEN WARM': (row) => row.slowerWhenWarm?.join(', ') ?? '',
};

/** @param {{ title: string, cells: string[] }[]} given Empty columns are left out. */
function layOut(given) {
  const columns = given
    .filter(({ cells }) => cells.some((cell) => cell !== ''))
    .map(({ title, cells }) => {
      const width = Math.max(title.length, ...cells.map((cell) => cell.length));
      return [title, '-'.repeat(width), ...cells].map((cell) => cell.padEnd(width));
    });
  const line = (_, index) => `| ${columns.map((cells) => cells[index]).join(' | ')} |`;
  return Array.from({ length: given[0].cells.length + 2 }, line).join('\n');
}

/** @param {JudgedRow[]} rows */
export function markdownTable(rows) {
  return layOut(Object.entries(COLUMNS).map(([title, cellOf]) => ({ title, cells: rows.map(cellOf) })));
}

/**
 * One line for each workload, with a column for each time and for each ratio, whose title has the target.
 * @param {JudgedRow[]} rows
 */
function sideBySide(rows) {
  const workloads = [...new Set(rows.map((row) => row.workload))];
  const columns = new Map([['Workload', workloads]]);
  const put = (title, { workload }, cell) => {
    if (!columns.has(title)) columns.set(title, Array(workloads.length).fill(''));
    columns.get(title)[workloads.indexOf(workload)] = cell;
  };
  for (const row of rows) {
    const time = (name, seconds) =>
      put(name, row, formatTime(seconds) + (row.slowerWhenWarm?.includes(name) ? ' SLOWER WHEN WARM' : ''));
    time(row.side, row.seconds);
    time(row.peer, row.peerSeconds);
    const ratio = row.limit === undefined ? `${row.peer} ÷ ${row.side}` : `${row.side} ÷ ${row.peer}`;
    const title = row.met === undefined ? ratio : `${ratio} ${formatBound(row)}`;
    put(title, row, formatRatio(row.ratio) + (row.met === false ? ' MISSED' : ''));
  }
  return layOut([...columns].map(([title, cells]) => ({ title, cells })));
}

/** @param {{ rows: JudgedRow[], notes?: string[] }} report */
export function markdownReport({ rows, notes = [] }) {
  const tables = [...new Set(rows.map((row) => row.table))].map((title) => {
    const own = rows.filter((row) => row.table === title);
    const table = own.every((row) => row.side !== undefined) ? sideBySide(own) : markdownTable(own);
    return title === undefined ? table : `#### ${title}\n\n${table}`;
  });
  const list = notes.map((note) => `\n- ${note}`).join('');
  return tables.join('\n\n') + (list && `\n${list}`);
}
