/** What can go wrong with one request while the server stays usable. Anything worse is a `Problem`. */

/** The server refused the request as it stands. A smaller one may pass. */
export class Rejection extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** The server said yes, but its reply cannot be used. */
export class BadReply extends Error {}
