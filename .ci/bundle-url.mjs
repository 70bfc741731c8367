// What `import.meta.url` means in a bundle, which is CommonJS.
import { pathToFileURL } from 'node:url';

const url = pathToFileURL(__filename).href;

export { url as 'import.meta.url' };
