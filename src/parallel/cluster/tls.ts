// Checks the TLS options of a connection to the server. No message quotes them, since any might be a private key.

import { createPrivateKey, X509Certificate } from "node:crypto";
import { isIP } from "node:net";
import type { ConnectionOptions } from "node:tls";
import { ArgumentError } from "brooklet";
import { checkOptions } from "../../library/shared/checks.js";

/** Each is the contents of a PEM file. */
export interface TlsOptions {
  /** The certificate authorities to trust, in place of Node's own. */
  readonly ca?: string | Uint8Array;
  /** This machine's certificate, for a server that asks for one. */
  readonly cert?: string | Uint8Array;
  /** That certificate's private key. */
  readonly key?: string | Uint8Array;
}

/** Node would ignore a `ca` that is no certificate, and blame the server's. */
function pemOf(what: keyof TlsOptions, given: TlsOptions[keyof TlsOptions]): string | undefined {
  if (given === undefined) return undefined;
  try {
    const text = typeof given === "string" ? given : new TextDecoder().decode(given);
    if (what === "key") createPrivateKey(text);
    else new X509Certificate(text);
    return text;
  } catch {
    const wanted = what === "key" ? "a private key with no passphrase" : "a certificate";
    throw new ArgumentError(`the TLS '${what}' must be the contents of a PEM file that holds ${wanted}`);
  }
}

/** The options for Node's `tls.connect`, or nothing for a plain connection. */
export function tlsFor({ protocol, hostname }: URL, given: TlsOptions | undefined): ConnectionOptions | undefined {
  if (given !== undefined && (typeof given !== "object" || ArrayBuffer.isView(given)))
    throw new ArgumentError("'tls' must be an object, with any of ca, cert and key");
  const options = checkOptions("tls", given ?? {}, { ca: "any", cert: "any", key: "any" });
  const [ca, cert, key] = (["ca", "cert", "key"] as const).map((what) => pemOf(what, options[what]));
  if (protocol !== "rediss:") {
    if (given) throw new ArgumentError("TLS options need a URL that starts with rediss://");
    return undefined;
  }
  if (!cert !== !key) throw new ArgumentError("the TLS 'cert' and 'key' must be given together");
  if (cert && key && !new X509Certificate(cert).checkPrivateKey(createPrivateKey(key)))
    throw new ArgumentError("the TLS 'key' is not the key of the 'cert'");
  // Node sends the server's name (SNI) only when it is told to, and an address may not be sent as one.
  return { ca, cert, key, servername: isIP(hostname.replace(/[[\]]/g, "")) ? undefined : hostname };
}
