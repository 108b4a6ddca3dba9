import { execFile } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { rootCertificates } from 'node:tls';
import * as z from 'zod';
import { schemaErrors } from '../../api/schema/validate';
import { messageOf } from '../../runtime/log';
import { formatFieldError } from '../../support/field-error';
import { decodeText } from '../../support/saved-text';
import { credentialsAmong, isInScope, type PullCredential } from './credentials';

export interface CredentialPluginOptions {
  /** The kubelet's CredentialProviderConfig. With no such file there are no plug-ins. */
  readonly configFile: string;
  readonly binDir: string;
  readonly env: NodeJS.ProcessEnv;
}

const provider = z.object({
  name: z.string().regex(/^\w[\w.-]*$/, 'must be the name of a file'),
  apiVersion: z.string(),
  matchImages: z.array(z.string()),
  args: z.array(z.string()).nullish(),
  env: z.array(z.object({ name: z.string(), value: z.string() })).nullish(),
});
const config = z.object({ providers: z.array(provider) });
type Provider = z.infer<typeof provider>;

/** The plug-ins call their cloud over HTTPS, and a slim image has no certificate authorities but those inside Node. */
export function withCertificateAuthorities(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  if (env.SSL_CERT_FILE) return env;
  const file = join(tmpdir(), 'shardkit-ca-certificates.crt');
  writeFileSync(file, rootCertificates.join('\n'));
  return { ...env, SSL_CERT_FILE: file };
}

/** The same timeout as the kubelet's. */
const TIMEOUT_MS = 60_000;

/**
 * Runs the kubelet's credential provider plug-ins that match an image. Results are not cached, because pulls are rare.
 * A plug-in that fails is reported in `failures` and does not affect the others.
 */
export async function pluginCredentials(
  image: string,
  options: CredentialPluginOptions,
  signal?: AbortSignal,
): Promise<{ credentials: PullCredential[]; failures: string[] }> {
  const failures: string[] = [];
  const recordFailure =
    (what: string): ((error: unknown) => never[]) =>
    (error) => {
      failures.push(`${what}: ${messageOf(error)}`);
      return [];
    };
  const providers = await providersIn(options.configFile).catch(recordFailure(options.configFile));
  const matching = providers.filter(({ matchImages }) => matchImages.some((pattern) => isInScope(image, pattern)));
  const answers = await Promise.all(
    matching.map((one) =>
      runPlugin(one, image, options, signal).catch(recordFailure(`credential provider ${one.name}`)),
    ),
  );
  return { credentials: credentialsAmong(image, answers.flat()), failures };
}

async function providersIn(file: string): Promise<Provider[]> {
  if (!existsSync(file)) return [];
  const { parse } = await import('yaml');
  const value: unknown = parse(decodeText(await readFile(file)));
  const [error] = schemaErrors(config, value);
  if (error) throw new Error(formatFieldError(error));
  return (value as z.infer<typeof config>).providers;
}

async function runPlugin(
  { name, apiVersion, args, env }: Provider,
  image: string,
  options: CredentialPluginOptions,
  signal: AbortSignal | undefined,
): Promise<[string, unknown][]> {
  const variables = { ...options.env, ...Object.fromEntries((env ?? []).map(({ name, value }) => [name, value])) };
  const output = await new Promise<string>((resolve, reject) => {
    const limits = { timeout: TIMEOUT_MS, killSignal: 'SIGKILL', signal } as const;
    const child = execFile(
      join(options.binDir, name),
      args ?? [],
      { env: variables, ...limits },
      (error, stdout, stderr) =>
        error
          ? reject(new Error(stderr.trim().slice(0, 200) || `ended with ${error.signal ?? error.code}`))
          : resolve(stdout),
    );
    child.stdin?.on('error', () => {}).end(JSON.stringify({ apiVersion, kind: 'CredentialProviderRequest', image }));
  });
  try {
    return Object.entries((JSON.parse(output) as { auth?: object | null }).auth ?? {});
  } catch {
    // The parser's message would quote the output, which may hold a password.
    throw new Error('printed no CredentialProviderResponse');
  }
}
