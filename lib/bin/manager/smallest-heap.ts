// The daemon imports this instead of `small-heap`: it runs on every node and is mostly idle, so memory matters most.
import './small-heap';
import { setFlagsFromString } from 'node:v8';

// 0 lets V8 choose the growth factor, which is below 30% with --optimize-for-size.
setFlagsFromString('--heap-growing-percent=0');
setFlagsFromString('--optimize-for-size');
setFlagsFromString('--no-opt');

// Without an export, the bundler takes this file for CommonJS and runs it after the shared chunks have loaded.
export {};
