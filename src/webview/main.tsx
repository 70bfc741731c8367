import { type JSX, render } from 'preact';
import { isFailure } from '../core/failure';
import type { ToWebview } from '../protocol';
import { ExplanationView } from './explanation-view';
import { listen, send } from './host';

let shown = 0;

listen((message) => {
  // A new key, so that nothing chosen for one passage carries over to the next.
  if (message.type === 'show') render(<Page key={shown++} {...message} />, document.body);
});
send({ type: 'ready' });

function Page({ subject, explanation }: Extract<ToWebview, { type: 'show' }>): JSX.Element {
  if (explanation && !isFailure(explanation)) return <ExplanationView subject={subject} explanation={explanation} />;
  return (
    <main>
      <header>
        <span class="badge">{explanation ? 'Not checked' : 'Checking…'}</span>
        <h1>{subject.title}</h1>
      </header>
      {explanation && (
        <p class="failure" role="alert">
          {explanation.reason}
        </p>
      )}
      <p class="text">{subject.text}</p>
    </main>
  );
}
