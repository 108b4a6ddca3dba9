export * from './agent-clock';
export * from './commands';
export * from './failures';
export { type Role, ROLES } from './fields';
export * from './link';
export * from './messages';
export * from './queries';
export * from './views';
