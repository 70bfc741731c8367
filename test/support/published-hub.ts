import { join } from 'node:path';
import known from '../../models/known.json';
import { DEFAULT_VICTIM } from '../../src/core/options';
import { Hub } from '../../src/models/hub/hub';
import { hubSettings } from '../../src/models/hub/settings';
import { ModelLibrary } from '../../src/models/model-library';
import { NEVER, recorder } from './fakes';
import { ROOT } from './files';
import { mockHub } from './mock-hub';

/** What a new user meets: an empty cache, and the real default models behind the public hub's protocol. */
export async function hubWithDefaultModels() {
  const observer = recorder();
  const library = new ModelLibrary(new Hub(hubSettings(process.env), observer), observer, join(ROOT, 'models'));
  return mockHub({
    [DEFAULT_VICTIM]: (await library.locateVictim(DEFAULT_VICTIM, NEVER)).folder,
    [known.encoder]: (await library.locateDiscriminator('builtin', NEVER)).folder,
  });
}
