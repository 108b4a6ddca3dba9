import type { VNode } from 'preact';
import { PageHead } from '../components/layout';
import { Placeholder } from '../components/messages';
import { linkTo } from '../data/location';

export function NotFound({ what, name }: { what: string; name: string }): VNode {
  return (
    <>
      <PageHead title="Not found" />
      <Placeholder icon="search" title={`There is no ${what} ${name}`}>
        <p>It may be gone, not there yet, or outside your roles. It shows here as soon as you can see it.</p>
        <a href={linkTo([])}>Go to the overview</a>
      </Placeholder>
    </>
  );
}
