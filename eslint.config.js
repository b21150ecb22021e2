import js from '@eslint/js';
import globals from 'globals';
import typescript from 'typescript-eslint';

const ASSEMBLYSCRIPT = ['sdk/**/*.ts', 'examples/**/*.ts'];

export default typescript.config(
  { ignores: ['build/', '**/dist/'] },
  js.configs.recommended,
  {
    // Tests run in Node and hand functions to the browser.
    files: ['**/*.{js,mjs,cjs}'],
    languageOptions: { globals: { ...globals.node, ...globals.browser } },
  },
  {
    // AssemblyScript, whose types its own compiler checks. A hook takes all its parameters, used or not.
    files: ASSEMBLYSCRIPT,
    extends: [typescript.configs.recommended],
    rules: { '@typescript-eslint/no-unused-vars': ['error', { argsIgnorePattern: '^_' }] },
  },
  {
    files: ['**/*.ts'],
    ignores: ASSEMBLYSCRIPT,
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      'no-restricted-properties': [
        'error',
        { property: 'innerHTML', message: "Users' text must stay text." },
      ],
    },
  },
);
