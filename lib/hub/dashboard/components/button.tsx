import type { ComponentChildren, VNode } from 'preact';
import { Icon, type IconName } from './icon';
import { toast } from './toasts';

interface ButtonProps {
  readonly icon?: IconName;
  readonly look?: 'primary' | 'danger' | 'plain';
  /** Why the button is disabled. It stays in the tab order, so that the reason can be found and it keeps the focus. */
  readonly disabledReason?: string;
  /** @default - submits its form */
  readonly onClick?: () => void;
  readonly children: ComponentChildren;
}

export function Button({ icon, look, disabledReason, onClick, children }: ButtonProps): VNode {
  return (
    <button
      type={onClick ? 'button' : 'submit'}
      class={`button ${look ?? ''}`}
      aria-disabled={disabledReason ? true : undefined}
      title={disabledReason}
      onClick={(event) => {
        if (!disabledReason) return onClick?.();
        event.preventDefault();
        // A touch screen does not show the `title` tooltip.
        toast(disabledReason, 'neutral');
      }}
    >
      {icon && <Icon name={icon} />}
      {children}
    </button>
  );
}

export function IconButton({ icon, label, onClick }: { icon: IconName; label: string; onClick: () => void }): VNode {
  return (
    <button type="button" class="button plain" aria-label={label} title={label} onClick={onClick}>
      <Icon name={icon} />
    </button>
  );
}
