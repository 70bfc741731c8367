import { type CancellationToken, ProgressLocation, window } from 'vscode';
import { type Attempt, isFailure } from '../core/failure';
import { count } from '../core/phrases';
import { toExtension } from '../protocol';
import type { Server } from './server';

/** Shows the progress of a request that counts its steps. Undefined if it was cancelled. */
export function withSteps<T extends object>(
  server: Server,
  title: string,
  request: (token: CancellationToken) => Promise<Attempt<T>>,
): Thenable<Attempt<T> | undefined> {
  return window.withProgress(
    { location: ProgressLocation.Notification, title, cancellable: true },
    async (bar, token) => {
      let shown = 0;
      const listener = server.on(toExtension.steps, ({ done, total }) => {
        bar.report({ message: `${count(done)} of ${count(total)}`, increment: (100 * (done - shown)) / total });
        shown = done;
      });
      try {
        const answer = await request(token);
        return token.isCancellationRequested && isFailure(answer) ? undefined : answer;
      } finally {
        listener.dispose();
      }
    },
  );
}
