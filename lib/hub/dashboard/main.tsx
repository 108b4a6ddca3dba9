import { render, type VNode } from 'preact';
import { useErrorBoundary } from 'preact/hooks';
import { Brand } from './components/layout';
import { Loading } from './components/messages';
import { LoadFailure } from './components/query-view';
import { applyTheme } from './components/theme';
import { errorOf } from './data/api';
import { useValue } from './data/observable';
import { loadSession, sessionState } from './data/session';
import { NoRole, SignIn } from './pages/sign-in';
import { Shell } from './shell';

function App(): VNode {
  const { session, error, expired } = useValue(sessionState);
  const [crash] = useErrorBoundary((thrown) => reportError(thrown)) as [unknown, unknown];
  if (session?.caller?.roles.length && !crash) return <Shell name={session.caller.name} />;
  const failure = crash ? errorOf(crash) : error;
  return (
    <main class="sign-in-page">
      <div class="card stack">
        <Brand />
        {session && !failure ? (
          session.caller ? (
            <NoRole name={session.caller.name} />
          ) : (
            <SignIn ways={session.signIn} expired={expired} />
          )
        ) : (
          <>
            <h1 class="visually-hidden">Dashboard</h1>
            {failure ? (
              <LoadFailure what="the dashboard" error={failure} retry={() => location.reload()} />
            ) : (
              <Loading what="the dashboard" />
            )}
          </>
        )}
      </div>
    </main>
  );
}

applyTheme();
void loadSession();
render(<App />, document.getElementById('app')!);
