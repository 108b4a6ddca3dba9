import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useLayoutEffect, useRef } from 'preact/hooks';
import { DialogHost } from './actions/dialog';
import { IconButton } from './components/button';
import { Icon } from './components/icon';
import { Brand } from './components/layout';
import { Badge, Loading, Notice } from './components/messages';
import { ThemeSwitch } from './components/theme';
import { toast, Toasts } from './components/toasts';
import { errorOf } from './data/api';
import { clusterLink, linkTo, navigate, type PageLocation, pageLocation } from './data/location';
import { useValue } from './data/observable';
import { signOut } from './data/session';
import { visible } from './data/visibility';
import { fleet, outage, resetFleet, watchFleet } from './data/watch';
import { formatDateTime, formatNumber, toSentence } from './model/format';
import { NotFound } from './pages/not-found';
import { Overview } from './pages/overview';
import { ServerPage } from './pages/server/page';
import { ServersPage } from './pages/servers/page';
import { SetPage } from './pages/set/page';
import { TemplatesPage } from './pages/templates';

function Page({ path: [section, ...rest], query }: PageLocation): VNode {
  const id = rest.join('/');
  if (!section) return <Overview />;
  if (section === 'clusters') return <Overview cluster={id} />;
  if (section === 'sets') return <SetPage id={id} />;
  if (section === 'servers') return id ? <ServerPage id={id} tab={query.get('tab')} /> : <ServersPage query={query} />;
  return section === 'templates' ? <TemplatesPage /> : <NotFound what="page" name={section} />;
}

function NavLink({ href, children }: { href: string; children: ComponentChildren }): VNode {
  return (
    <a href={href} aria-current={href === linkTo(pageLocation.value.path) ? 'page' : undefined}>
      {children}
    </a>
  );
}

function Sidebar({ name }: { name: string }): VNode {
  const clusters = [...(fleet.value?.clusters.values() ?? [])];
  const leave = (): void =>
    void signOut().catch((thrown) => toast(`Still signed in: ${errorOf(thrown).message}`, 'bad'));
  return (
    <header class="sidebar">
      <Brand />
      <nav aria-label="Main">
        <NavLink href={linkTo([])}>
          <Icon name="overview" />
          Overview
        </NavLink>
        <NavLink href={linkTo(['servers'])}>
          <Icon name="servers" />
          Servers
        </NavLink>
        <NavLink href={linkTo(['templates'])}>
          <Icon name="template" />
          Templates
        </NavLink>
      </nav>
      {clusters.length > 0 && (
        <nav aria-label="Clusters" class="cluster-links">
          <small>Clusters</small>
          {clusters.map(({ name, state, totals }) => (
            <NavLink key={name} href={clusterLink(name)}>
              <span data-tone={state === 'live' ? 'good' : 'warning'}>
                <Icon name={state === 'live' ? 'live' : 'alert'} />
              </span>
              {name}
              <small class="push">{state === 'live' ? formatNumber(totals.servers) : 'stale'}</small>
            </NavLink>
          ))}
        </nav>
      )}
      <div class="account">
        <span class="who">{name}</span>
        {outage.value ? (
          <Badge label="Offline" tone="warning" />
        ) : fleet.value ? (
          <Badge label="Live" tone="good" icon="live" />
        ) : (
          <Badge label="Loading" tone="moving" />
        )}
        <ThemeSwitch />
        <IconButton icon="leave" label="Sign out" onClick={leave} />
      </div>
    </header>
  );
}

function searchOnSlash(event: KeyboardEvent): void {
  if (event.key !== '/' || event.ctrlKey || event.metaKey) return;
  if ((event.target as Element).closest('input:not([type=checkbox]), select, dialog')) return;
  event.preventDefault();
  if (!document.getElementById('search')) navigate(linkTo(['servers']));
  // The new page is rendered in a microtask that is already queued.
  queueMicrotask(() => document.getElementById('search')?.focus());
}

export function Shell({ name }: { name: string }): VNode {
  const [here, shown, lost, known] = [useValue(pageLocation), useValue(visible), useValue(outage), useValue(fleet)];
  const main = useRef<HTMLElement>(null);
  const page = here.path.join('/');

  useEffect(() => {
    const stop = new AbortController();
    if (shown) void watchFleet(stop.signal);
    return () => stop.abort();
  }, [shown]);
  useEffect(() => {
    addEventListener('keydown', searchOnSlash);
    return () => {
      removeEventListener('keydown', searchOnSlash);
      resetFleet();
    };
  }, []);

  // After navigation, move the focus to the top of the page, as a page load does.
  const left = useRef(page);
  useLayoutEffect(() => {
    if (left.current === page) return;
    left.current = page;
    scrollTo(0, 0);
    main.current!.focus({ preventScroll: true });
  }, [page]);

  return (
    <div class="shell">
      <button class="button skip" onClick={() => main.current!.focus()}>
        Skip to the content
      </button>
      <Sidebar name={name} />
      <main ref={main} tabIndex={-1}>
        {lost && (
          <Notice tone="warning" title="Reconnecting to the hub…" role="alert">
            {toSentence(lost.error.message)}{' '}
            {known && `This page is as of ${formatDateTime(lost.since)}. Games are not affected.`}
          </Notice>
        )}
        {known ? (
          <Page key={page} {...here} />
        ) : (
          [<h1 class="visually-hidden">Loading</h1>, <Loading what="the clusters" />]
        )}
      </main>
      <DialogHost />
      <Toasts />
    </div>
  );
}
