import type { ComponentChildren, VNode } from 'preact';
import { Icon, type IconName } from './icon';

export type Tone = 'neutral' | 'good' | 'busy' | 'moving' | 'warning' | 'bad';

const ICONS: Record<Tone, IconName> = {
  neutral: 'info',
  good: 'check',
  busy: 'player',
  moving: 'clock',
  warning: 'alert',
  bad: 'alert',
};

export interface BadgeProps {
  readonly label: string;
  readonly tone: Tone;
  readonly icon?: IconName;
}

export function Badge({ label, tone, icon = ICONS[tone] }: BadgeProps): VNode {
  return (
    <span class="badge" data-tone={tone}>
      <Icon name={icon} />
      {label}
    </span>
  );
}

interface MessageProps {
  readonly title?: string;
  readonly icon?: IconName;
  readonly role?: 'alert' | 'status';
  readonly children?: ComponentChildren;
}

export function Notice({ tone, icon = ICONS[tone], title, role, children }: MessageProps & { tone: Tone }): VNode {
  return (
    <div class="notice" data-tone={tone} role={role}>
      <Icon name={icon} />
      <div>
        {title && <strong>{title}</strong>}
        {children}
      </div>
    </div>
  );
}

/** Shown in place of missing content, to explain why there is none. */
export function Placeholder({ icon = 'info', title, role, children }: MessageProps): VNode {
  return (
    <div class="placeholder" role={role}>
      <Icon name={icon} />
      {title && <strong>{title}</strong>}
      {children}
    </div>
  );
}

export function Loading({ what }: { what: string }): VNode {
  return (
    <Placeholder icon="spinner" role="status">
      Loading {what}…
    </Placeholder>
  );
}
