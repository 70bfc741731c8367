import type { FromWebview, ToWebview } from '../protocol';

declare function acquireVsCodeApi(): { postMessage(message: FromWebview): void };

const api = acquireVsCodeApi();

export function send(message: FromWebview): void {
  api.postMessage(message);
}

/** Returns the function that ends the listening. */
export function listen(handler: (message: ToWebview) => void): () => void {
  const listener = ({ data }: MessageEvent<ToWebview>): void => handler(data);
  window.addEventListener('message', listener);
  return () => window.removeEventListener('message', listener);
}
