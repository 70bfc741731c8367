import type { JSX } from 'preact';
import type { Snippet } from '../core/wording/snippet';

export function SnippetText({ snippet }: { snippet: Snippet }): JSX.Element {
  return <>{snippet.map((part, index) => (index % 2 ? <mark>{part}</mark> : part))}</>;
}
