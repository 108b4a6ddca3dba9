import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { ApiError } from '../../server/contract';
import { errorOf } from '../data/api';
import { place } from '../data/location';
import { Observable, useValue } from '../data/observable';
import { sentence } from '../model/format';
import { Button } from '../parts/button';
import { Notice } from '../parts/messages';
import { toast } from '../parts/toasts';

const opened = new Observable<VNode | undefined>(undefined);
export const openDialog = (dialog: VNode): void => opened.set(dialog);
export const closeDialog = (): void => opened.set(undefined);
place.follow(closeDialog);

export function DialogHost(): VNode {
  useLayoutEffect(() => closeDialog, []);
  return <>{useValue(opened)}</>;
}

interface ActionDialogProps {
  readonly title: string;
  readonly verb: string;
  readonly danger?: boolean;
  readonly obstacle?: string;
  /** Text is a toast, and closes the dialog. Anything else takes the place of the form. */
  readonly run: (confirm: boolean | undefined, form: FormData) => Promise<string | VNode>;
  readonly children: ComponentChildren;
}

function Ownership({ error }: { error: ApiError }): VNode {
  const warnings = new Set(error.warnings?.map(({ message }) => message) ?? [error.message]);
  return (
    <Notice tone="warning" title="Something else owns this setting" role="alert">
      {[...warnings].map((message) => (
        <p>{sentence(message)}</p>
      ))}
      <label class="check">
        <input type="checkbox" class="consent" required />
        Change it all the same
      </label>
    </Notice>
  );
}

/** Asks, sends, and shows what went wrong. An ownership warning must be ticked, so a double click cannot pass it. */
export function ActionDialog({ title, verb, danger, obstacle, run, children }: ActionDialogProps): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const [{ sending, error, outcome }, setState] = useState<{ sending?: boolean; error?: ApiError; outcome?: VNode }>(
    {},
  );
  const [mine] = useState(opened.value);
  const warned = error?.code === 'NeedsConfirmation';
  const focus = (selector: string): void => dialog.current?.querySelector<HTMLElement>(selector)?.focus();

  useLayoutEffect(() => {
    const element = dialog.current!;
    element.showModal();
    return () => {
      element.close();
      if (!document.activeElement?.closest('main')) document.querySelector('main')?.focus();
    };
  }, []);
  useLayoutEffect(() => focus('.consent'), [warned]);
  useLayoutEffect(() => outcome && focus('button'), [outcome]);

  async function submit(form: HTMLFormElement): Promise<void> {
    setState({ sending: true, error: warned ? error : undefined });
    const next = await run(warned || undefined, new FormData(form)).then(
      (result) => ({ result, error: undefined }),
      (thrown) => ({ result: undefined, error: errorOf(thrown) }),
    );
    const open = opened.value === mine;
    if (typeof next.result === 'string') {
      toast(next.result);
      if (open) closeDialog();
    } else if (open) setState({ outcome: next.result, error: next.error });
    else toast(`${title}: ${next.error?.message ?? 'see the table for how it went'}`, 'warning');
  }

  return (
    <dialog
      ref={dialog}
      aria-labelledby="dialog-title"
      onClose={() => opened.value === mine && closeDialog()}
      onCancel={(event) => sending && event.preventDefault()}
    >
      <form
        class="stack"
        onSubmit={(event) => {
          event.preventDefault();
          if (!sending && !outcome && !obstacle) void submit(event.currentTarget);
        }}
      >
        <h2 id="dialog-title">{title}</h2>
        {outcome ?? (
          // Consent was given to the form as it stood.
          <div class="stack" onInput={() => error && !sending && setState({})}>
            {children}
          </div>
        )}
        {warned && <Ownership error={error} />}
        {error && !warned && (
          <Notice tone="bad" title={error.code === 'Unknown' ? 'No answer came' : 'That did not work'} role="alert">
            {sentence(error.message)}
          </Notice>
        )}
        <div class="buttons row">
          <Button onClick={closeDialog} obstacle={sending ? 'It has been sent' : undefined}>
            {outcome ? 'Close' : 'Cancel'}
          </Button>
          {!outcome && (
            <Button look={danger ? 'danger' : 'primary'} obstacle={sending ? 'It has been sent' : obstacle}>
              {sending ? 'Working…' : verb}
            </Button>
          )}
        </div>
      </form>
    </dialog>
  );
}
