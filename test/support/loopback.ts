import { once } from 'node:events';
import { createServer, type RequestListener, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';

/** Serves on a free port of this machine, without keeping the tests from ending. */
export async function serve(listener: RequestListener, server: Server = createServer()) {
  await once(server.on('request', listener).listen(0, '127.0.0.1').unref(), 'listening');
  server.on('connection', (socket) => socket.unref());
  const { port } = server.address() as AddressInfo;
  return { server, port, url: `http://127.0.0.1:${port}`, close: () => server.close().closeAllConnections() };
}
