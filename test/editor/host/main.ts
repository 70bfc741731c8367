import Mocha from 'mocha';

/** Runs inside the editor, which has no terminal, so the results go back as data. */
export async function main() {
  const mocha = new Mocha({ timeout: 90_000, reporter: 'min' });
  mocha.suite.emit('pre-require', globalThis, 'suite', mocha);
  await import('./suite');
  const results: { title: string; error?: string }[] = [];
  await new Promise((resolve) => {
    mocha
      .run(resolve)
      .on('pass', ({ title }) => results.push({ title }))
      .on('fail', ({ title }, error) => results.push({ title, error: error.stack }));
  });
  return results;
}
