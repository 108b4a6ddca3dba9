// In place of `small-heap`, for a process that runs on every node and has little to do.
import './small-heap';
import { setFlagsFromString } from 'node:v8';

// 0 leaves the growth to V8, which under the next flag allows still less.
setFlagsFromString('--heap-growing-percent=0');
setFlagsFromString('--optimize-for-size');
setFlagsFromString('--no-opt');

// Without an export, the bundler takes this file for CommonJS and runs it after the shared chunks have loaded.
export {};
