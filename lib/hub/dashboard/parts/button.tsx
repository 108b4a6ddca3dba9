import type { ComponentChildren, VNode } from 'preact';
import { Icon, type IconName } from './icon';
import { toast } from './toasts';

interface ButtonProps {
  readonly icon?: IconName;
  readonly look?: 'primary' | 'danger' | 'plain';
  /** Why it cannot be pressed. It stays in the tab order, so that the reason can be found and the focus is not lost. */
  readonly obstacle?: string;
  /** @default - submits its form */
  readonly onClick?: () => void;
  readonly children: ComponentChildren;
}

export function Button({ icon, look, obstacle, onClick, children }: ButtonProps): VNode {
  return (
    <button
      type={onClick ? 'button' : 'submit'}
      class={`button ${look ?? ''}`}
      aria-disabled={obstacle ? true : undefined}
      title={obstacle}
      onClick={(event) => {
        if (!obstacle) return onClick?.();
        event.preventDefault();
        // A touch screen shows no title.
        toast(obstacle, 'neutral');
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
