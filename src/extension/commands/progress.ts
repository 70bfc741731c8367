import { ProgressLocation, window } from 'vscode';
import type { RequestType } from 'vscode-languageclient';
import { type Attempt, isFailure } from '../../core/failure';
import { count } from '../../core/wording/phrases';
import { toExtension } from '../../protocol';
import { Server } from '../language-server';

/** Sends a request, and shows the steps that it counts. Undefined if it was cancelled. */
export function withSteps<P, R extends object>(
  server: Server,
  title: string,
  type: RequestType<P, Attempt<R>, void>,
  params: NoInfer<P>,
): Thenable<Attempt<R> | undefined> {
  const options = { location: ProgressLocation.Notification, title: `RTD-Guard is ${title}`, cancellable: true };
  return window.withProgress(options, async (bar, token) => {
    let shown = 0;
    const listener = server.on(toExtension.steps, ({ done, total }) => {
      bar.report({ message: `${count(done)} of ${count(total)}`, increment: (100 * (done - shown)) / total });
      shown = done;
    });
    try {
      const answer = await server.request(type, params, token);
      return token.isCancellationRequested && isFailure(answer) ? undefined : answer;
    } finally {
      listener.dispose();
    }
  });
}
