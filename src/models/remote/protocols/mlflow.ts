import { ALL_CLASSES } from './huggingface';
import { type Connection, type Protocol, route, type Server } from './protocol';
import { rowsUnderPredictions } from './replies';

/** When every text of a batch is a Python literal, such as "123", MLflow parses them. One sentence prevents that. */
const SURELY_NO_LITERAL = /^\s*[a-z]+ [a-z]/i;
const SENTENCE = 'Plain words.';

export const mlflow: Protocol = {
  title: 'MLflow',
  example: 'http://localhost:5000',
  accepts: ['labels'],
  connect,
};

function connect({ url, http }: Server): Connection {
  return {
    async ask(texts, signal) {
      const inputs = texts.some((text) => SURELY_NO_LITERAL.test(text)) ? texts : [...texts, SENTENCE];
      const body = { inputs, params: { top_k: ALL_CLASSES } };
      const reply = await http.post(route(url, /\/invocations$/, '/invocations'), body, inputs.length, signal);
      const rows = rowsUnderPredictions(reply);
      return inputs === texts ? rows : rows.slice(0, -1);
    },
  };
}
