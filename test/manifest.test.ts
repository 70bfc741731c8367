import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import manifest from '../package.json';
import { settableSchema } from '../src/configuration/schema';
import { DEFAULTS } from '../src/core/options';
import { generatedFiles } from '../tools/manifest';
import { ROOT } from './support/files';

const { commands, configuration, walkthroughs } = manifest.contributes;

describe('the manifest', () => {
  it('is what the source says', () => {
    for (const [path, text] of Object.entries(generatedFiles())) {
      assert.equal(readFileSync(path, 'utf8').replaceAll('\r', ''), text, 'Run "npm run manifest".');
    }
  });

  it('describes every setting, and its defaults change no option', () => {
    const settings = configuration.flatMap(({ properties }) => Object.entries(properties));
    assert.deepEqual(
      settings.filter(([, { description }]) => !description),
      [],
    );
    const set = settings
      .map(([name, setting]) => [name.replace('rtdGuard.', ''), setting.default])
      .filter(([key, value]) => key in settableSchema.shape && value && JSON.stringify(value).replace(/\[]|{}/, ''));
    assert.deepEqual(Object.fromEntries(set), DEFAULTS);
  });

  it('names only commands and files that exist', () => {
    const named = JSON.stringify({ ...manifest.contributes, commands: [] }).matchAll(
      /(?:"command":"|[cC]ommand:)(rtdGuard\.\w+)/g,
    );
    for (const [, name] of named) {
      assert.ok(
        commands.some(({ command }) => command === name),
        name,
      );
    }
    const media = walkthroughs.flatMap(({ steps }) => steps.map((step) => step.media.image ?? step.media.markdown));
    for (const file of [manifest.icon, ...media]) assert.ok(existsSync(join(ROOT, file)), file);
  });
});
