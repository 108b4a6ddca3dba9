export * from './agent-clock';
export * from './commands';
export * from './failures';
export * from './link';
export * from './messages';
export * from './queries';
export * from './roles';
export * from './views';
