// Each entry imports this first, since loading the other modules already grows the heap.
import { setFlagsFromString } from 'node:v8';

// Left alone, V8 lets a burst of events grow the heap to several times what the caches hold.
setFlagsFromString('--optimize-for-size');
setFlagsFromString('--semi-space-growth-factor=1');
// The young generation is then so small that waking threads to help collect it costs more than they save.
setFlagsFromString('--no-parallel-scavenge');
// The work is spread thinly over much code, so the optimising compiler costs more memory than it saves time.
setFlagsFromString('--no-opt');
