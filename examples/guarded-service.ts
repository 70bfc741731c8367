/**
 * A classifier behind a guard. POST a text, and get its class, or a refusal if it looks reworded.
 *
 *     npx tsx guarded-service.ts my-org/my-classifier 8080
 */
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text as readText } from 'node:stream/consumers';
import { scan } from 'rtd-guard';

const [victim, port = '8080'] = process.argv.slice(2);
const MOST_BYTES = 20_000;

async function answer(request: IncomingMessage): Promise<[status: number, body: object]> {
  if (!(Number(request.headers['content-length']) <= MOST_BYTES)) {
    return [413, { error: `POST a text of at most ${MOST_BYTES} bytes.` }];
  }
  const [finding] = await scan([await readText(request)], { victim });
  // An unchecked text is not known to be clean, so it is refused too.
  if (finding?.status !== 'clear') return [422, { refused: finding?.status, reason: finding?.reason }];
  // The guard has asked the classifier already.
  return [200, { ...(finding.overall ?? finding.before) }];
}

const server = createServer((request, response) => {
  void answer(request)
    .catch((error: unknown) => {
      console.error(error);
      return [503, { error: 'The guard failed.' }] as const;
    })
    .then(([status, body]) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body)),
    );
});

// The first scan loads the models, which no request should wait for.
void scan(['A first text.'], { victim }).then(() =>
  server.listen(Number(port), '127.0.0.1', () => {
    console.log(`Listening on http://127.0.0.1:${(server.address() as AddressInfo).port}`);
  }),
);
