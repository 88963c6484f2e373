// Each public interface must spell out the core's error codes in its own language.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';

/** The first group of each match of `item` within the first group of `list`. */
function namesIn(path, list, item) {
  const [, text] = list.exec(readFileSync(new URL(`../../${path}`, import.meta.url), 'utf8'));
  return Array.from(text.matchAll(item), ([, name]) => name.toLowerCase());
}

test('every interface lists the error codes of the core, in its order', () => {
  const codes = namesIn('core/base/error.hpp', /enum class ErrorCode[^{]*{([^}]*)}/, /(\w+)/g);
  assert.ok(codes.includes('shape'));
  const lists = [
    ['core/base/error.cpp', /std::array names{([^}]*)}/, /"(\w+)"/g],
    ['core/api/include/gyre/gyre.h', /GYRE_OK = 0,([^}]*)}/, /GYRE_ERROR_(\w+) =/g],
    ['core/api/include/gyre/cpp/error.hpp', /enum class ErrorCode[^{]*{([^}]*)}/, /(\w+) =/g],
    ['js/error.ts', /type ErrorCode =([^;]*);/, /'(\w+)'/g],
  ];
  for (const [path, list, item] of lists) assert.deepEqual(namesIn(path, list, item), codes, path);
});
