import assert from 'node:assert/strict';
import manifest from '../../package.json';
import { DEFAULTS, TRUSTED_OPTIONS, optionsSchema } from '../../src/core/options';

describe('the options', () => {
  it('are all editor settings, with the same defaults and descriptions', () => {
    for (const [key, schema] of Object.entries(optionsSchema.shape)) {
      const setting = manifest.contributes.configuration.properties[`rtdGuard.${key}`];
      assert.equal(setting?.description, schema.unwrap().description, key);
      if (key in DEFAULTS) assert.equal(setting.default, DEFAULTS[key], key);
    }
  });

  it('that choose a model or an endpoint are closed to an untrusted workspace', () => {
    const { restrictedConfigurations } = manifest.capabilities.untrustedWorkspaces;
    for (const key of TRUSTED_OPTIONS) assert.ok(restrictedConfigurations.includes(`rtdGuard.${key}`), key);
  });
});
