// For the JavaScript outside ui/. Paths are from the repository's root.

import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import { readdirSync, readFileSync } from 'node:fs';

const IN_PAGE = 'src-tauri/crates/tools/browser/src/script';
const ON_THEIR_OWN = ['hooks.js', 'evaluate.js'];

/** The reader's files are joined into one function, so each sees what the others declare. */
const reader = readdirSync(IN_PAGE)
  .filter((name) => name.endsWith('.js') && !ON_THEIR_OWN.includes(name))
  .map((name) => `${IN_PAGE}/${name}`);

function declaredIn(file) {
  const declarations = /^(?:async )?(const|let|function|class) ([\w, ]+)/gm;
  return [...readFileSync(file, 'utf8').matchAll(declarations)].flatMap(([, kind, names]) =>
    names.split(',').map((name) => [name.trim(), kind === 'let' ? 'writable' : 'readonly']),
  );
}

export default defineConfig(
  { ignores: ['target', 'ui'] },
  js.configs.recommended,
  { rules: { eqeqeq: 'error' } },
  { files: ['**/*.mjs'], languageOptions: { globals: globals.node } },
  {
    files: [`${IN_PAGE}/*.js`],
    languageOptions: { sourceType: 'script', globals: { ...globals.browser, KEY: 'readonly' } },
    rules: { 'no-unused-vars': ['error', { vars: 'local' }] },
  },
  {
    files: [`${IN_PAGE}/hooks.js`],
    languageOptions: { parserOptions: { ecmaFeatures: { globalReturn: true } } },
  },
  {
    files: ['src-tauri/crates/platform/script/src/prelude/*.js'],
    languageOptions: { sourceType: 'script' },
  },
  reader.map((file) => ({
    files: [file],
    languageOptions: {
      globals: Object.fromEntries(reader.filter((other) => other !== file).flatMap(declaredIn)),
    },
  })),
);
