/**
 * Derives from the source what the editor must know before any of our code runs: the settings and menus of package.json,
 * and the extension's catalogue of formats and protocols. `npm run manifest` writes them, and a test holds them current.
 */
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { COMPRESSIONS } from '../src/core/compression';
import { FORMATS, READABLE_FORMATS } from '../src/formats';
import type { Format } from '../src/formats/format';
import { PROTOCOLS } from '../src/models/remote/protocols';
import { settingsByGroup } from './settings';

const ROOT = join(__dirname, '..');

interface Manifest {
  readonly capabilities: { readonly untrustedWorkspaces: { restrictedConfigurations: string[] } };
  readonly contributes: { configuration: object; readonly menus: Record<string, object[]> };
}

/** By path. */
export function generatedFiles(): Record<string, string> {
  const manifest = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8')) as Manifest;
  const datasets = FORMATS.filter(({ isDocument }) => !isDocument);
  // Most JSON files are not datasets, so checking is never offered for them.
  const globOf = (formats: readonly Format[]): string =>
    `**/*.{${extensionsOf(formats.filter((format) => 'read' in format && format.name !== 'json')).join()}}`;

  const groups = settingsByGroup();
  manifest.contributes.configuration = groups;
  // Nearly any of them can make a file look clear.
  manifest.capabilities.untrustedWorkspaces.restrictedConfigurations = groups.flatMap(({ properties }) =>
    Object.keys(properties),
  );
  manifest.contributes.menus['explorer/context'] = [
    {
      command: 'rtdGuard.audit',
      when: `explorerResourceIsFolder || resourceFilename =~ /${patternOf(datasets)}/i`,
      group: '7_modification@49',
    },
    {
      command: 'rtdGuard.scanResource',
      when: `explorerResourceIsFolder || resourceFilename =~ /${patternOf(FORMATS)}/i`,
      group: '7_modification@50',
    },
    {
      submenu: 'rtdGuard.dataset',
      when: `explorerResourceIsFolder || resourceFilename =~ /${patternOf(datasets)}/i`,
      group: '7_modification@51',
    },
  ];
  const catalogue = {
    generatedBy: 'npm run manifest',
    formats: READABLE_FORMATS,
    datasetNames: patternOf(datasets),
    editableDatasets: globOf(datasets),
    editableFiles: globOf(FORMATS),
    protocols: Object.entries(PROTOCOLS).map(([name, { title, example, requires = [], accepts = [] }]) => ({
      name,
      title,
      example,
      requires,
      accepts,
    })),
  };
  const asFile = (value: object): string => `${JSON.stringify(value, null, 2)}\n`;
  return {
    [join(ROOT, 'package.json')]: asFile(manifest),
    [join(ROOT, 'src/extension/catalogue.json')]: asFile(catalogue),
  };
}

function extensionsOf(formats: readonly Format[]): string[] {
  return formats.flatMap(({ extensions }) => extensions.map((extension) => extension.slice(1)));
}

/** A text format may be compressed. */
function patternOf(formats: readonly Format[]): string {
  const [text, binary] = ['read', 'readFile'].map((way) =>
    extensionsOf(formats.filter((format) => way in format)).join('|'),
  );
  return String.raw`\.((${text ?? ''})(\.(${COMPRESSIONS.join('|')}))?|${binary ?? ''})$`;
}

if (require.main === module) for (const [path, text] of Object.entries(generatedFiles())) writeFileSync(path, text);
