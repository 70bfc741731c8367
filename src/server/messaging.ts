/** Where the protocol's ways to cancel, fail and report progress meet ours. */
import type { CancellationToken, Connection, RequestType } from 'vscode-languageserver';
import { type Attempt, messageOf } from '../core/failure';
import type { Observer } from '../core/observer';
import { toExtension } from '../protocol';
import type { Services } from './services';

const PROGRESS_INTERVAL_MS = 200;

type Handle = <P, R extends object>(
  type: RequestType<P, Attempt<R>, void>,
  work: (params: P, signal: AbortSignal) => NoInfer<Attempt<R> | Promise<Attempt<R>>>,
) => void;

export function handlerOn(connection: Connection): Handle {
  return (type, work) => {
    connection.onRequest(
      type.method,
      async (params: Parameters<typeof work>[0], token: CancellationToken): Promise<object> => {
        const controller = new AbortController();
        const listener = token.onCancellationRequested(() => controller.abort());
        try {
          return await work(params, controller.signal);
        } catch (error) {
          return { reason: controller.signal.aborted ? 'It was cancelled.' : messageOf(error) };
        } finally {
          listener.dispose();
        }
      },
    );
  };
}

export function observerOver(connection: Connection): Observer {
  const isDue = throttle();
  return {
    notice: (notice) => void connection.sendNotification(toExtension.notice, notice),
    download: (progress) =>
      void ((progress.ended || isDue()) && connection.sendNotification(toExtension.download, progress)),
  };
}

export function stepsOver(connection: Connection): Services['onSteps'] {
  const isDue = throttle();
  return (done, total) => void (isDue() && connection.sendNotification(toExtension.steps, { done, total }));
}

function throttle(): () => boolean {
  let last = -Infinity;
  return () => {
    if (performance.now() - last < PROGRESS_INTERVAL_MS) return false;
    last = performance.now();
    return true;
  };
}
