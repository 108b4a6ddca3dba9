// Each entry imports this first, since loading the other modules already grows the heap.
import { setFlagsFromString } from 'node:v8';

// By default, V8 lets a burst of events grow the heap to several times what the caches hold.
setFlagsFromString('--heap-growing-percent=30');
setFlagsFromString('--semi-space-growth-factor=1');
// The young generation is then so small that collecting it in parallel costs more than it saves.
setFlagsFromString('--no-parallel-scavenge');
// A controller has few hot functions, so inlining costs the compiler memory and saves no time.
setFlagsFromString('--no-turbo-inlining');

// Without an export, the bundler takes this file for CommonJS and runs it after the shared chunks have loaded.
export {};
