import { execFile } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import * as z from 'zod';
import { canonicalRegistry, DOCKER_HUB } from '../../support/image-reference';
import { parsedAs } from '../../support/json';
import { decodeText } from '../../support/saved-text';

/** Used to find Docker's config, and passed to credential helpers. */
export type DockerEnvironment = Readonly<Record<string, string | undefined>>;

export type RegistryCredentials =
  | { readonly kind: 'password'; readonly username: string; readonly password: string }
  /** Exchanged for an access token at the registry's token service. */
  | { readonly kind: 'refresh'; readonly token: string }
  | { readonly kind: 'access'; readonly token: string };

/** The key under which `docker login` stores Docker Hub's credentials. */
const HUB_SERVER = 'https://index.docker.io/v1/';

const text = z.string().nullish();
const entry = z.object({ auth: text, username: text, password: text, identitytoken: text, registrytoken: text });
const dockerConfig = z.object({
  auths: z.record(z.string(), entry).nullish(),
  credHelpers: z.record(z.string(), z.string()).nullish(),
  credsStore: text,
});
const helperReply = z.object({ Username: z.string(), Secret: z.string() });

/** Finds a registry's entry. A key may be a host name or, if an older Docker wrote it, a URL. */
function lookUp<T>(table: Record<string, T> | null | undefined, registry: string): T | undefined {
  const hostOf = (key: string): string => canonicalRegistry(key.replace(/^https?:\/\//, '').replace(/\/.*/, ''));
  const matches = Object.entries(table ?? {}).filter(([key]) => hostOf(key) === registry);
  return (matches.find(([key]) => key === registry || key === HUB_SERVER) ?? matches[0])?.[1];
}

function askHelper(helper: string, registry: string, env: DockerEnvironment): Promise<RegistryCredentials | undefined> {
  const program = `docker-credential-${helper}`;
  return new Promise((resolve, reject) => {
    // On Windows a helper may be a batch file, which only a shell can start.
    const child = execFile(program, ['get'], { env, shell: process.platform === 'win32' }, (error, stdout, stderr) => {
      const reply = parsedAs(helperReply, stdout);
      if (reply?.Username === '<token>') resolve({ kind: 'refresh', token: reply.Secret });
      else if (reply?.Secret) resolve({ kind: 'password', username: reply.Username, password: reply.Secret });
      else if (reply || /credentials not found/i.test(stdout + stderr)) resolve(undefined);
      else if (error?.code === 'ENOENT') {
        reject(
          new Error(`Docker's config names ${program}, which is not on the PATH; install it or remove that entry`),
        );
      } else {
        const reason = error ? (stderr || stdout).trim().slice(0, 300) : 'its answer is not the JSON expected';
        reject(new Error(`${program} gave no credentials for ${registry}: ${reason}`));
      }
    });
    // A helper may end without reading its input.
    child.stdin?.on('error', () => {}).end(registry === DOCKER_HUB ? HUB_SERVER : registry);
  });
}

function fromEntry(found: z.infer<typeof entry>): RegistryCredentials | undefined {
  if (found.registrytoken) return { kind: 'access', token: found.registrytoken };
  if (found.identitytoken) return { kind: 'refresh', token: found.identitytoken };
  const [username, ...password] = found.auth
    ? Buffer.from(found.auth, 'base64').toString().split(':')
    : [found.username, found.password];
  return username ? { kind: 'password', username, password: password.join(':') } : undefined;
}

/** What `docker login` stored for a registry, if anything. */
export async function credentialsFor(
  registry: string,
  env: DockerEnvironment,
): Promise<RegistryCredentials | undefined> {
  const file = join(env.DOCKER_CONFIG || join(env.HOME || homedir(), '.docker'), 'config.json');
  if (!existsSync(file)) return undefined;
  // The parser's error is not shown, because it would quote the file, which holds passwords.
  const config = parsedAs(dockerConfig, decodeText(readFileSync(file)).trim() || '{}');
  if (!config) throw new Error(`${file} is not a valid Docker config; repair it, or remove it and log in again`);

  const helper = lookUp(config.credHelpers, registry) ?? config.credsStore;
  if (helper && !/^[\w.-]+$/.test(helper)) {
    throw new Error(
      `${file}: ${JSON.stringify(helper)} is not a helper's name; give what follows "docker-credential-"`,
    );
  }
  const fromHelper = helper ? await askHelper(helper, registry, env) : undefined;
  return fromHelper ?? fromEntry(lookUp(config.auths, registry) ?? {});
}
