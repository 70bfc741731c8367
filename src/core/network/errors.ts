/** Why a request brought no reply, in the same words for the hub, a victim and any other host. */
import { codeOf, messageOf } from '../failure';

/** The codes by which OpenSSL says that no authority that it knows has signed a certificate. */
const UNKNOWN_AUTHORITY = /SELF_SIGNED|UNABLE_TO_GET_ISSUER|UNABLE_TO_VERIFY|CERT_UNTRUSTED/;

/** Node reads the system's certificates only from 22.19, and only if asked. That of VS Code 1.100 is older. */
const HOW_TO_TRUST =
  'its certificate is not trusted, and this program may not see those that the system trusts; put the path of a PEM file ' +
  'of its authority in the environment variable NODE_EXTRA_CA_CERTS or, in the editor, in the setting rtdGuard.caFile, ' +
  'and then reload the window';

/** A clause, which holds the remedy if there is one. */
export function describeNetworkError(error: unknown): string {
  const cause = rootOf(error);
  return UNKNOWN_AUTHORITY.test(String(codeOf(cause))) ? `${messageOf(cause)}: ${HOW_TO_TRUST}` : messageOf(cause);
}

/** No retry cures one, whether the certificate is unknown, expired or for another host. */
export function isCertificateError(error: unknown): boolean {
  const code = String(codeOf(rootOf(error)));
  return code.includes('CERT') || UNKNOWN_AUTHORITY.test(code);
}

/** Fetch says only "fetch failed", and a host with several addresses fails once for each. */
function rootOf(error: unknown): unknown {
  const cause = error instanceof Error && error.cause !== undefined ? error.cause : error;
  return cause instanceof AggregateError ? cause.errors[0] : cause;
}
