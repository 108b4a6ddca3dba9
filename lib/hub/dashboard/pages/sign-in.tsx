import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { ApiError, SessionInfo } from '../../server/contract';
import { Button } from '../components/button';
import { Field } from '../components/field';
import { PageHead } from '../components/layout';
import { Notice } from '../components/messages';
import { errorOf } from '../data/api';
import { pageLocation } from '../data/location';
import { useValue } from '../data/observable';
import { signIn, signOut } from '../data/session';
import { toSentence } from '../model/format';

function TokenForm({ only }: { only: boolean }): VNode {
  const [error, setError] = useState<ApiError>();
  return (
    <form
      class="stack"
      onSubmit={(event) => {
        event.preventDefault();
        const token = new FormData(event.currentTarget).get('token') as string;
        signIn(token.trim()).catch((thrown) => setError(errorOf(thrown)));
      }}
    >
      <Field label={only ? 'Token' : 'Or use a token'}>
        {(attributes) => <input {...attributes} name="token" type="password" required autocomplete="off" />}
      </Field>
      {error && (
        <Notice tone="bad" role="alert">
          {toSentence(error.message)}
        </Notice>
      )}
      <Button look={only ? 'primary' : undefined}>Sign in with the token</Button>
    </form>
  );
}

export function SignIn({ ways: { oidc, token }, expired }: { ways: SessionInfo['signIn']; expired?: boolean }): VNode {
  useValue(pageLocation);
  return (
    <>
      <PageHead title="Sign in" />
      {expired && (
        <Notice tone="warning" role="alert">
          Your session has ended.
        </Notice>
      )}
      {oidc && (
        <a class="button primary" href={`/auth/login?returnTo=${encodeURIComponent(location.hash || '#/')}`}>
          Continue with single sign-on
        </a>
      )}
      {token && <TokenForm only={!oidc} />}
      {!oidc && !token && (
        <p>
          Open the link that <code>shardkit dashboard</code> printed.
        </p>
      )}
    </>
  );
}

export function NoRole({ name }: { name: string }): VNode {
  const [error, setError] = useState<ApiError>();
  return (
    <>
      <PageHead title="No access yet" />
      <p>
        You have no role in any cluster. Ask whoever runs this hub to grant one to <b>{name}</b>.
      </p>
      {error && (
        <Notice tone="bad" role="alert">
          {toSentence(error.message)}
        </Notice>
      )}
      <Button icon="leave" onClick={() => void signOut().catch((thrown) => setError(errorOf(thrown)))}>
        Sign out
      </Button>
    </>
  );
}
