import type { VNode } from 'preact';
import { useRef } from 'preact/hooks';
import { Button } from './button';
import { toast } from './toasts';

export function Address({ address }: { address: string }): VNode {
  const text = useRef<HTMLElement>(null);
  async function copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(address);
      toast(`Copied ${address}`);
    } catch {
      getSelection()?.selectAllChildren(text.current!);
      toast('The browser would not copy it. It is selected, so copy it by hand.', 'warning');
    }
  }
  return (
    <div class="address row">
      <code ref={text}>{address}</code>
      <Button icon="copy" onClick={() => void copy()}>
        Copy address
      </Button>
    </div>
  );
}
