import type { ComponentChildren, VNode } from 'preact';
import { useId, useLayoutEffect } from 'preact/hooks';
import type { Tone } from './messages';

interface PageHeadProps {
  readonly title: string;
  /** The parent pages, each with its link if it has one. */
  readonly breadcrumbs?: readonly (readonly [label: string, href?: string])[];
  readonly badges?: ComponentChildren;
  readonly children?: ComponentChildren;
}

export function PageHead({ title, breadcrumbs, badges, children }: PageHeadProps): VNode {
  useLayoutEffect(() => {
    document.title = `${title} · shardkit`;
  }, [title]);
  return (
    <div class="page-head">
      <div>
        {breadcrumbs && (
          <nav aria-label="Breadcrumb">
            {breadcrumbs.map(([label, href]) => (
              <span>{href ? <a href={href}>{label}</a> : label}</span>
            ))}
          </nav>
        )}
        <div class="row">
          <h1>{title}</h1>
          {badges}
        </div>
      </div>
      {children && <div class="row">{children}</div>}
    </div>
  );
}

export function Card({
  title,
  aside,
  children,
}: {
  title: string;
  aside?: ComponentChildren;
  children: ComponentChildren;
}): VNode {
  const id = useId();
  return (
    <section class="card stack" aria-labelledby={id}>
      <header>
        <h2 id={id}>{title}</h2>
        {aside && <div class="row push">{aside}</div>}
      </header>
      {children}
    </section>
  );
}

export function Stat({ label, value, note }: { label: string; value: string; note: ComponentChildren }): VNode {
  return (
    <div class="card">
      <dt>{label}</dt>
      <dd>
        {value}
        <small>{note}</small>
      </dd>
    </div>
  );
}

/** Leaves out the rows that have no value. */
export function DescriptionList({ rows }: { rows: readonly (readonly [string, ComponentChildren])[] }): VNode {
  const known = rows.filter(([, value]) => value !== undefined);
  return <dl class="facts">{known.map(([label, value]) => [<dt>{label}</dt>, <dd>{value}</dd>])}</dl>;
}

export function Bar({ label, parts }: { label: string; parts: readonly { tone: Tone; count: number }[] }): VNode {
  return (
    <div class="bar" role="img" aria-label={label} title={label}>
      {parts.map(({ tone, count }) => count > 0 && <div data-tone={tone} style={{ flexGrow: count }} />)}
    </div>
  );
}

export function Brand(): VNode {
  const icon = document.querySelector<HTMLLinkElement>('link[rel=icon]')!.href;
  return (
    <div class="brand">
      <img src={icon} alt="" width={26} height={26} />
      shardkit
    </div>
  );
}
