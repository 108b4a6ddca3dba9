import { render, type VNode } from 'preact';
import { useErrorBoundary } from 'preact/hooks';
import { errorOf } from './data/api';
import { useValue } from './data/observable';
import { loadSession, visit } from './data/session';
import { NoRole, SignIn } from './pages/sign-in';
import { LoadFailure } from './parts/answered';
import { Brand } from './parts/layout';
import { Loading } from './parts/messages';
import { applyTheme } from './parts/theme';
import { Shell } from './shell';

function App(): VNode {
  const { session, error, expired } = useValue(visit);
  const [crash] = useErrorBoundary((thrown) => reportError(thrown)) as [unknown, unknown];
  if (session?.caller?.roles.length && !crash) return <Shell name={session.caller.name} />;
  const failure = crash ? errorOf(crash) : error;
  return (
    <main class="door">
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
            <h1 class="spoken">Dashboard</h1>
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
