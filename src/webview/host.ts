import type { DeskQuery, FromWebview, PanelMethod, ParamsOf, ResultOf, ToWebview } from '../protocol';

/** What the editor keeps for the webview when the window is reloaded. */
interface Kept {
  readonly query: DeskQuery;
  readonly id: string | undefined;
}

declare function acquireVsCodeApi(): {
  postMessage(message: FromWebview): void;
  getState(): Kept | undefined;
  setState(state: Kept): void;
};

export const host = acquireVsCodeApi();

export function send(message: FromWebview): void {
  host.postMessage(message);
}

/** Returns the function that ends the listening. */
export function listen(handler: (message: ToWebview) => void): () => void {
  const listener = ({ data }: MessageEvent<ToWebview>): void => handler(data);
  window.addEventListener('message', listener);
  return () => window.removeEventListener('message', listener);
}

let questions = 0;

export function ask<M extends PanelMethod>(method: M, params: ParamsOf<M>): Promise<ResultOf<M>> {
  const id = questions++;
  send({ type: 'ask', id, method, params });
  return new Promise((resolve) => {
    const stop = listen((message) => {
      if (message.type !== 'answer' || message.id !== id) return;
      stop();
      resolve(message.result as ResultOf<M>);
    });
  });
}
