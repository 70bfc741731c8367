// To build a git dependency, npm runs "npm install" in a temporary clone. Under --global that inner install is global
// too, and links the clone into the place where the outer one is about to unpack, so the package overwrites itself and
// is then deleted. This runs between the two, and puts the empty folder back.
const { existsSync, lstatSync, mkdirSync, realpathSync, unlinkSync } = require('node:fs');
const { basename, join } = require('node:path');
const { name } = require('../package.json');

const { npm_config_global_prefix: prefix = '', _PACOTE_NO_PREPARE_: isInnerInstall } = process.env;
const place = join(prefix, process.platform === 'win32' ? '' : 'lib', 'node_modules', name);
const clone = realpathSync('.');
const isLinked = existsSync(place) && lstatSync(place).isSymbolicLink() && realpathSync(place) === clone;

if (isLinked && !isInnerInstall && basename(clone).startsWith('git-clone')) {
  unlinkSync(place);
  mkdirSync(place);
}
