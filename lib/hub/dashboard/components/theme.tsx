import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { readStored, writeStored } from '../data/storage';
import { IconButton } from './button';

const NEXT = { system: 'dark', dark: 'light', light: 'system' } as const;
type Theme = keyof typeof NEXT;

const chosen = (): Theme => Object.values(NEXT).find((theme) => theme === readStored('theme')) ?? 'system';

export function applyTheme(): void {
  document.documentElement.dataset.theme = chosen();
}

export function ThemeSwitch(): VNode {
  const [theme, setTheme] = useState(chosen);
  function advance(): void {
    writeStored('theme', NEXT[theme]);
    setTheme(NEXT[theme]);
    applyTheme();
  }
  return <IconButton icon="theme" label={`Theme: ${theme}. Switch to ${NEXT[theme]}`} onClick={advance} />;
}
