// The licences of the packages that end up in dist/. One that we may not pass on fails the build.
const { readdirSync, readFileSync } = require('node:fs');
const { join } = require('node:path');

const PERMITTED = /^(MIT|ISC|0BSD|BSD-[23]-Clause|Apache-2\.0|BlueOak-1\.0\.0|BSL-1\.0|Zlib)$/;

/** Packages with one text stand under one copy of it. */
exports.licencesOf = (files) => {
  const folders = new Set(files.flatMap((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+(?=\/)/.exec(file)?.[0] ?? []));
  const byText = new Map();
  for (const folder of [...folders].sort()) {
    const read = (name) => readFileSync(join(__dirname, '..', folder, name), 'utf8');
    const { name, version, author, licenses, license = licenses?.[0].type ?? '' } = JSON.parse(read('package.json'));
    const terms = license.replace(/[()]/g, '').split(/ (?:AND|OR) /);
    if (!terms.every((term) => PERMITTED.test(term))) {
      throw new Error(`${name} has the licence "${license}". May we ship it?`);
    }
    const texts = readdirSync(join(__dirname, '..', folder)).filter((file) =>
      /^(licen[cs]e|copying|(third.party.)?notice)/i.test(file),
    );
    const text =
      texts.map((file) => read(file).trim()).join('\n\n') ||
      `By ${author?.name ?? author ?? 'its authors'}, under ${license}. The package holds no text of its own: see https://spdx.org/licenses/${terms[0]}.html`;
    byText.set(text, [...(byText.get(text) ?? []), `${name} ${version} (${license})`]);
  }
  const rule = '='.repeat(100);
  return Array.from(byText, ([text, names]) => [rule, ...names, rule, '', text, ''].join('\n')).join('\n');
};
