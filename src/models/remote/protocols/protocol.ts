import type { Options } from '../../../core/options';
import type { Http } from '../http';

export interface Protocol {
  /** "Connect a Classifier" offers it by its title, shows the example of a URL, and asks for these options. */
  readonly title: string;
  readonly example: string;
  readonly requires?: readonly Asked[];
  readonly accepts?: readonly Asked[];
  /** Asks a server what it can about its model, and returns the way to query it. */
  connect(server: Server, signal: AbortSignal): Connection | Promise<Connection>;
}

type Asked = 'labels' | 'servedModel' | 'requestTemplate' | 'scoresPath' | 'scores';

export interface Server {
  readonly url: URL;
  readonly http: Http;
  readonly options: Options;
}

export interface Connection {
  /**
   * One row for each text, in order. The caller validates both the count and the rows.
   * @param seconds for each text that is the first of a pair, the second. There are none unless it `takesPairs`.
   */
  ask(texts: readonly string[], signal: AbortSignal, seconds: readonly (string | undefined)[]): Promise<Row[]>;
  readonly takesPairs?: boolean;
  /** What the numbers are, if the protocol says. */
  readonly scores?: Options['scores'];
  /** The rest is whatever the server declares. */
  readonly model?: string;
  readonly labels?: readonly string[];
  readonly mostTexts?: number;
  readonly mostTokens?: number;
}

/** One text's scores as the server gave them. A class without a name is known by its place. */
export interface Row {
  readonly scores: readonly number[];
  readonly labels?: readonly string[];
  /** Whether the labels came apart from any one text's scores, or as the keys of an object, and not in its own list. */
  readonly labelsAre?: 'shared' | 'keys';
  /** The name of the best class, from a server that names no other. */
  readonly winner?: string;
}

/** The URL with `ending` in place of whichever `known` ending its path has. Users give a server's root or its route. */
export function route(url: URL, known: RegExp, ending: string): URL {
  const target = new URL(url);
  target.pathname = url.pathname.replace(/\/+$/, '').replace(known, '') + ending;
  return target;
}
