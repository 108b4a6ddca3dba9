import { valueAt } from '../support/json';
import { draftOf, type Reach, reachesOf, type Synthesise } from './influence';
import { type Props, redacted, settle } from './inputs';
import type { Objects, Wrapped } from './synthesis';

/** The objects to register, and the fields of theirs that outputs reach. */
export interface Plan {
  readonly objects: Objects;
  readonly reaches: readonly Reach[];
}

export async function planOf(
  args: Props,
  wrapped: Wrapped,
  make: Synthesise,
  warn: (text: string) => void,
): Promise<Plan> {
  const settled = await settle(args);
  const secrets = settled.sources.filter(({ secret }) => secret).map(({ path }) => valueAt(settled.props, path));
  const warnSafely = (text: string): void => warn((redacted(new Error(text), secrets) as Error).message);
  try {
    let draft = draftOf(settled, wrapped, make);
    if (draft.failure) {
      // A complaint about one of our own guesses would only confuse.
      const hint = /unknown\d/.test(draft.failure.message) ? '' : `; so far, ${draft.failure.message}`;
      warnSafely(`its args cannot be checked or shown until all are known${hint}`);
    }
    const props = (await wrapped.prepare?.(draft.props, warnSafely)) ?? draft.props;
    if (props !== draft.props) draft = { ...draft, props, objects: make(props) };
    const reaches = settled.sources.flatMap((source) => reachesOf(source, draft, wrapped, make));
    return { objects: draft.objects, reaches };
  } catch (error) {
    throw redacted(error, secrets);
  }
}
